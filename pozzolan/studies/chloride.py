"""The time until chloride starts corrosion, by Fick's second law."""

from collections.abc import Mapping
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from pozzolan.concrete.proportions import is_activated
from pozzolan.errors import Refusal, require_positive
from pozzolan.studies.selection import reasons, share_of_binder, usual_measure
from pozzolan.wording import label_of

CHARGE = "rcpt_coulombs"
SOURCES = ("chloride_diffusion_m2_s", "chloride_migration_m2_s", CHARGE)
YEAR_DAYS = 365
AGEING_ENDS_YEARS = 25
_YEAR_S = YEAR_DAYS * 86_400
_normal_quantile = np.vectorize(NormalDist().inv_cdf, otypes=[float])


def berke_hicks_m2_s(coulombs: Any) -> Any:
    """The diffusion coefficient from the charge passed (Berke and Hicks): 0.0103e-8 Q^0.84 cm²/s."""
    return 0.0103e-12 * coulombs**0.84


def life_365_exponent(*, fly_ash_pct: Any, slag_pct: Any) -> Any:
    """How fast diffusion slows with age (Life-365), from the shares of the binder."""
    return np.minimum(0.2 + 0.4 * (fly_ash_pct / 50 + slag_pct / 70), 0.6)


def resistance_m2(*, cover_mm: Any, surface_pct: float, critical_pct: Any) -> Any:
    """The integral of D over time at which the steel sees the threshold: x² / (4 erfinv(1 - Ccr/Cs)²)."""
    reached = critical_pct < surface_pct
    # erfinv(1 - r) is -Φ⁻¹(r/2) / √2.
    quantile = _normal_quantile(np.where(reached, critical_pct / surface_pct, 0.5) / 2)
    return np.where(reached, (cover_mm / 1000) ** 2 / (2 * quantile**2), np.inf)


def ingress_m2(years: Any, diffusion_m2_s: Any, exponent: Any = 0.0, test_age_days: float = 28) -> Any:
    """The integral from casting of D (t0/t)^m, which stops ageing at 25 years."""
    ageing = np.minimum(years, AGEING_ENDS_YEARS)
    last_m2_s = diffusion_m2_s * (test_age_days / YEAR_DAYS / ageing) ** exponent
    return last_m2_s * (ageing / (1 - exponent) + years - ageing) * _YEAR_S


def years_until(needed_m2: Any, diffusion_m2_s: Any, exponent: Any = 0.0, test_age_days: float = 28) -> Any:
    """The inverse of `ingress_m2`."""
    share = needed_m2 / ingress_m2(AGEING_ENDS_YEARS, diffusion_m2_s, exponent, test_age_days)
    while_ageing, after = np.minimum(share, 1) ** (1 / (1 - exponent)), np.maximum(share - 1, 0) / (1 - exponent)
    return AGEING_ENDS_YEARS * (while_ageing + after)


def initiation_years(
    diffusion_m2_s: Any, *, cover_mm: float, surface_pct: float, critical_pct: float, **ageing: Any
) -> Any:
    """`ageing` is the `exponent` and `test_age_days` of `ingress_m2`."""
    require_positive(cover_mm=cover_mm, surface_pct=surface_pct, critical_pct=critical_pct)
    if critical_pct >= surface_pct:
        raise Refusal(
            f"The threshold, {critical_pct:g}%, is not below the surface chloride, {surface_pct:g}%, so corrosion "
            "would never start. Give both on one basis."
        )
    needed = resistance_m2(cover_mm=cover_mm, surface_pct=surface_pct, critical_pct=critical_pct)
    return years_until(needed, diffusion_m2_s, **ageing)


def source_in(table: pd.DataFrame) -> str:
    """What most mixes have; of equals, a measured coefficient before a charge."""
    ordered = table[[name for name in table.columns if name not in SOURCES] + [n for n in SOURCES if n in table]]
    if not (source := usual_measure(ordered, *SOURCES)):
        raise Refusal("Service life needs results of chloride diffusion, chloride migration or charge passed.")
    return source


def lives(mixes: pd.DataFrame, measured: pd.Series, exposure: Mapping[str, Any]) -> tuple[pd.DataFrame, pd.Series]:
    """From each mix's value of the `source`, its life and what leads to it; and the reasons of those that get none.

    `exposure` holds the parameters of `catalogue.CHLORIDE_EXPOSURE`.
    """
    source = exposure["source"]
    from_charge = source.partition("@")[0] == CHARGE
    exponent = _exponents(mixes, exposure)
    portland_only = (from_charge or exposure["ageing"] == "life-365") and not exposure["activated_too"]
    left_out = reasons(
        mixes.index,
        [
            (measured.isna(), f"It has no {label_of(source)}."),
            (measured <= 0, f"Its {label_of(source)} is 0."),
            (is_activated(mixes) & portland_only, "It is alkali-activated, and the formula is for Portland cement."),
            (exponent.isna(), "Life-365's ageing needs its amounts of binder."),
        ],
    )
    measured, exponent = measured.drop(left_out.index), exponent.drop(left_out.index)
    diffusion = berke_hicks_m2_s(measured) if from_charge else measured
    at = {name: exposure[name] for name in ("cover_mm", "surface_pct", "critical_pct")}
    years = initiation_years(diffusion, **at, exponent=exponent, test_age_days=age_at_test_days(exposure))
    columns = {"initiation_years": years, source: measured, "diffusion_m2_s": diffusion, "ageing_exponent": exponent}
    return pd.DataFrame(columns), left_out


def age_at_test_days(exposure: Mapping[str, Any]) -> float:
    age_days = float(exposure["source"].partition("@")[2] or 0)
    if exposure["ageing"] != "none" and not age_days:
        raise Refusal(f"Ageing starts from the age at the test, and {exposure['source']} names none.")
    return age_days or 1.0


def _exponents(mixes: pd.DataFrame, exposure: Mapping[str, Any]) -> pd.Series:
    given = exposure["ageing_exponent"]
    if (given is not None) != (exposure["ageing"] == "given"):
        raise Refusal("Choose ageing=given together with an ageing_exponent, or leave out both.")
    if exposure["ageing"] == "life-365":
        fly_ash, slag = (100 * share_of_binder(mixes, kind) for kind in ("fly_ash", "slag"))
        return life_365_exponent(fly_ash_pct=fly_ash, slag_pct=slag)
    return pd.Series(given or 0.0, index=mixes.index)
