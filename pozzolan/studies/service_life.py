"""Each mix's time to corrosion, and its spread when cover, diffusion and threshold are uncertain."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from pozzolan.concrete.materials import Material
from pozzolan.errors import Refusal
from pozzolan.studies import chloride
from pozzolan.studies.outcome import Outcome
from pozzolan.studies.selection import Selection, commonest, control_mix, mix_names
from pozzolan.wording import counted

_DRAWS = 40_000
_ACCURATE_BELOW_C = 2_000
_AGEING = {"none": "and no ageing", "life-365": "and Life-365's ageing", "given": "and the given ageing"}
_TITLES = {
    "diffusion_m2_s": "Diffusion coefficient D, m²/s",
    "ageing_exponent": "Ageing exponent m",
    "ratio_to_control": "Times the control's",
    "p10_years": "10% have started by, years",
    "p50_years": "50% have started by, years",
    "p90_years": "90% have started by, years",
    "started_pct": "Chance of corrosion within the design life, %",
}


def study(
    table: pd.DataFrame,
    materials: Sequence[Material],
    *,
    control: str | None,
    design_life_years: float,
    cover_scatter_pct: float,
    diffusion_scatter_pct: float,
    critical_scatter_pct: float,
    where: dict[str, str],
    **exposure: Any,
) -> Outcome:
    selection = Selection(table, where, one_mix_type=False)
    exposure["source"] = source = exposure["source"] or chloride.source_in(table)
    mixes = selection.mixes
    lives, left_out = chloride.lives(mixes, selection.per_mix(source).reindex(mixes.index), exposure)
    if lives.empty:
        raise Refusal("No mix has a service life.", *commonest(left_out))
    years, names = lives["initiation_years"], mix_names(lives.index, table)
    reference = control_mix(mixes.loc[lives.index], names, control, years)
    if reference is not None:
        lives.insert(1, "ratio_to_control", years / years[reference])

    # A mix's D only scales its clock, so one set of draws serves every mix.
    cover, diffusion, critical = _lognormal(cover_scatter_pct, diffusion_scatter_pct, critical_scatter_pct)
    needed = chloride.resistance_m2(
        cover_mm=exposure["cover_mm"] * cover,
        surface_pct=exposure["surface_pct"],
        critical_pct=exposure["critical_pct"] * critical,
    )
    needed = np.sort(needed / diffusion)
    clock = (lives["diffusion_m2_s"], lives["ageing_exponent"], chloride.age_at_test_days(exposure))
    for pct in (10, 50, 90):
        lives[f"p{pct}_years"] = chloride.years_until(needed[_DRAWS * pct // 100], *clock).replace(np.inf, np.nan)
    lives["started_pct"] = 100 * np.searchsorted(needed, chloride.ingress_m2(design_life_years, *clock)) / _DRAWS

    best: Any = years.idxmax()
    against = f", {years[best] / years[reference]:.2f} times {names[reference]}'s" if reference is not None else ""
    findings = [
        f"{names[best]} lasts longest before corrosion starts: {years[best]:.1f} years{against}.",
        f"That is under {exposure['cover_mm']:g} mm of cover, with {exposure['surface_pct']:g}% chloride at the "
        f"surface and a threshold of {exposure['critical_pct']:g}%, {_AGEING[exposure['ageing']]}.",
        f"The design life of {design_life_years:g} years is reached by {(years >= design_life_years).sum():,} of "
        f"{counted(len(years))}. For {names[best]}, the chance that corrosion starts within it is "
        f"{lives['started_pct'][best]:.0f}%.",
    ]
    scatter = (
        f"The spread assumes coefficients of variation of {cover_scatter_pct:g}% for cover, "
        f"{diffusion_scatter_pct:g}% for D and {critical_scatter_pct:g}% for the threshold."
    )
    return selection.outcome(
        {"mixes": selection.listed(lives)},
        used=lives.index,
        titles=_TITLES,
        findings=findings,
        cautions=[*_cautions(lives, source, ages=exposure["ageing"] != "none"), scatter],
        left_out=left_out,
        source=source,
        control=None if reference is None else names[reference],
    )


def _lognormal(*scatters_pct: float) -> np.ndarray:
    """A row of factors with mean 1 for each coefficient of variation, the same every time."""
    sigma = np.sqrt(np.log1p((np.array(scatters_pct)[:, None] / 100) ** 2))
    return np.random.default_rng(0).lognormal(-(sigma**2) / 2, sigma, (len(sigma), _DRAWS))


def _cautions(lives: pd.DataFrame, source: str, *, ages: bool) -> list[str]:
    ratio = "" if ages or "ratio_to_control" not in lives else " The ratio to the control does not depend on them."
    cautions = [f"Set the surface and threshold chloride for your exposure, both on one basis.{ratio}"]
    if source.startswith(chloride.CHARGE):
        high = int((lives[source] > _ACCURATE_BELOW_C).sum())
        above = f" It is less accurate above {_ACCURATE_BELOW_C} C, which concerns {counted(high)}." if high else ""
        cautions.append(f"D is estimated from the charge passed, by Berke and Hicks's formula.{above}")
    elif source.startswith("chloride_migration"):
        cautions.append("The migration coefficient is taken as D. It is usually the larger, which shortens the life.")
    if lives["p90_years"].isna().any():
        cautions.append("A blank time means never: the threshold is then above the surface chloride.")
    return cautions
