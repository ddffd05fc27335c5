"""How strength grows with age: each mix's hyperbola, and which law suits them all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

from pozzolan.concrete.at_age import AGE_TOLERANCE
from pozzolan.concrete.materials import Material
from pozzolan.errors import Refusal
from pozzolan.studies.outcome import Outcome
from pozzolan.studies.regression import r_squared
from pozzolan.studies.selection import Selection, commonest, mix_names, reasons
from pozzolan.wording import counted, label_of, sentence

MIN_AGES = 3
_LOG_K_DAYS = np.linspace(np.log(1e-2), np.log(1e3), 47)
_CURVE_POINTS = 80
_TITLES = {
    "fu_mpa": "Ultimate strength fu, MPa",
    "fu_error_mpa": "Standard error of fu, MPa",
    "k_days": "Age at half of fu, k, days",
    "k_error_days": "Standard error of k, days",
    "r2": "R²",
    "ages": "Ages tested",
    "best_law": "Best law over all mixes",
    "law": "Law",
    "formula": "Fitted formula, t in days",
    "aicc": "AICc",
    "akaike_weight": "Akaike weight",
    "relative_strength": "Share of the strength at the reference age",
}


@dataclass(frozen=True)
class Law:
    """`curve` takes the age as a multiple of the reference age; `formula` takes that age, then the parameters."""

    curve: Callable[..., np.ndarray]
    start: tuple[float, ...]
    formula: Callable[..., str]


LAWS = {
    "hyperbolic": Law(lambda t, a, k: a * t / (k + t), (1.2, 0.25), lambda t0, a, k: f"{a:.3g} t / ({k * t0:.3g} + t)"),
    "CEB-FIP": Law(lambda t, s: np.exp(s * (1 - t**-0.5)), (0.25,), lambda t0, s: f"exp({s:.3g} (1 - √({t0:g}/t)))"),
    "logarithmic": Law(
        lambda t, a, b: a + b * np.log(t), (1, 0.2), lambda t0, a, b: f"{a - b * np.log(t0):.3g} + {b:.3g} ln t"
    ),
    "exponential": Law(
        lambda t, a, b: -a * np.expm1(-b * t), (1.1, 3), lambda t0, a, b: f"{a:.3g} (1 - exp(-{b / t0:.3g} t))"
    ),
    "Avrami": Law(
        lambda t, a, b, n: -a * np.expm1(-b * t**n),
        (1.2, 2, 0.7),
        lambda t0, a, b, n: f"{a:.3g} (1 - exp(-{b / t0**n:.3g} t^{n:.3g}))",
    ),
}


def study(
    table: pd.DataFrame, materials: Sequence[Material], *, strength: str, reference_days: float, where: dict[str, str]
) -> Outcome:
    selection = Selection(table, where, one_mix_type=False)
    points = selection.per_mix_and_age(strength)
    fits = hyperbolas(points).reindex(selection.mixes.index)
    left_out = reasons(
        fits.index,
        [
            (~(fits["ages"] >= MIN_AGES), f"Its curve needs {label_of(strength)} at {MIN_AGES} ages or more."),
            (fits["k_days"] < np.exp(_LOG_K_DAYS[1]), "Its strength does not grow with age."),
            (fits["k_days"] > np.exp(_LOG_K_DAYS[-2]), "Its strength shows no sign of levelling off."),
        ],
    )
    if (fits := fits.drop(left_out.index).astype({"ages": int})).empty:
        raise Refusal("No mix has a curve of strength against age.", *commonest(left_out))

    points["relative_strength"] = (points["value"] / _at(points, reference_days).reindex(points.index)).to_numpy()
    pooled = points[np.isfinite(points["relative_strength"]) & points.index.duplicated(keep=False)]
    laws, curves = compare_laws(pooled["age_days"], pooled["relative_strength"], reference_days)
    names = mix_names(fits.index, table)
    findings = [
        f"{names.iloc[fits['fu_mpa'].argmax()]} tends to the highest strength, {fits['fu_mpa'].max():.1f} MPa.",
        f"Half of the ultimate strength is reached after {fits['k_days'].median():.1f} days, "
        f"as the median of {counted(len(fits))}.",
    ]
    cautions = _pooled_cautions(pooled, laws, reference_days)
    last_age = points["age_days"].groupby(level=points.index.names).max().reindex(fits.index)
    if far := int((fits["k_days"] > last_age / 2).sum()):
        cautions.append(f"For {counted(far)}, fu is over 1.5 times the curve's last tested value: test a later age.")
    if len(laws):
        best = laws.iloc[0]
        share = f"Akaike weight {best['akaike_weight']:.2f}, R² {best['r2']:.3f}"
        findings.insert(0, f"The {best['law']} law suits these mixes best ({share}).")
    tables = {
        "mixes": selection.listed(fits.assign(best_law=laws["law"].iloc[0] if len(laws) else "")),
        "laws": laws,
        "points": selection.listed(points.rename(columns={"value": strength})),
        "curves": curves,
    }
    used = fits.index.union(pooled.index.unique())
    return selection.outcome(
        tables,
        used=used,
        titles=_TITLES | {law: f"{sentence(law)}, as a share" for law in LAWS},
        findings=findings,
        cautions=cautions,
        left_out=left_out,
    )


def hyperbolas(points: pd.DataFrame) -> pd.DataFrame:
    """Least squares of f = fu t / (k + t) for all mixes at once, from `age_days` and `value` indexed by mix."""
    mixes = points.index.unique()
    mix, t, f = mixes.get_indexer(points.index), points["age_days"].to_numpy(), points["value"].to_numpy()

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(mix, values)

    # Given k, fu follows in closed form, so only k is searched for: on a grid, which then closes in.
    def solved(log_k: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        shape = t / (np.exp(log_k)[mix] + t)
        fu = total(shape * f) / total(shape**2)
        return total((f - fu[mix] * shape) ** 2), fu, shape

    log_k, steps = np.zeros(len(mixes)), _LOG_K_DAYS
    for _ in range(12):
        log_k = log_k + steps[np.argmin([solved(log_k + step)[0] for step in steps], axis=0)]
        steps = np.linspace(-1, 1, 9) * (steps[1] - steps[0])
    squares, fu, shape = solved(log_k)
    ages, k = np.bincount(mix), np.exp(log_k)
    by_k = fu[mix] * shape / (k[mix] + t)
    with np.errstate(divide="ignore", invalid="ignore"):
        scale = squares / (ages - 2) / (total(shape**2) * total(by_k**2) - total(shape * by_k) ** 2)
        columns = {
            "fu_mpa": fu,
            "k_days": k,
            "r2": 1 - squares / total((f - (total(f) / ages)[mix]) ** 2),
            "fu_error_mpa": np.sqrt(scale * total(by_k**2)),
            "k_error_days": np.sqrt(scale * total(shape**2)),
            "ages": ages,
        }
    return pd.DataFrame(columns, index=mixes)


def compare_laws(age_days: pd.Series, relative: pd.Series, reference_days: float) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The laws that these points can test, the best by AICc first, and their curves."""
    by_age = relative.groupby(age_days.to_numpy() / reference_days).agg(["mean", "size"])
    ages = np.geomspace(age_days.min(), age_days.max(), _CURVE_POINTS) if len(relative) else np.empty(0)
    n, rows, curves = len(relative), [], {"age_days": ages}
    for name, law in LAWS.items():
        counted_parameters = len(law.start) + 1  # The variance is one.
        if len(by_age) < len(law.start) or n <= counted_parameters + 1:
            continue
        found = _fitted(law, by_age)
        fitted = pd.Series(law.curve(age_days.to_numpy() / reference_days, *found), index=relative.index)
        # Points that lie on a curve leave only the solver's rounding, which must not decide between laws.
        variance = max(((relative - fitted) ** 2).mean(), 1e-12)
        aicc = n * np.log(variance) + 2 * counted_parameters * n / (n - counted_parameters - 1)
        rows.append((name, law.formula(reference_days, *found), r_squared(relative, fitted), aicc))
        curves[name] = law.curve(ages / reference_days, *found)
    laws = pd.DataFrame(rows, columns=["law", "formula", "r2", "aicc"]).astype({"r2": float, "aicc": float})
    likelihood = np.exp((laws["aicc"].min() - laws["aicc"]) / 2)
    laws = laws.assign(akaike_weight=likelihood / likelihood.sum()).sort_values("aicc", ignore_index=True)
    return laws, pd.DataFrame(curves)


def _fitted(law: Law, by_age: pd.DataFrame) -> np.ndarray:
    ages, means, weights = by_age.index.to_numpy(), by_age["mean"].to_numpy(), np.sqrt(by_age["size"].to_numpy())
    with np.errstate(over="ignore"):
        return least_squares(lambda p: weights * (law.curve(ages, *p) - means), law.start, bounds=(0, np.inf)).x


def _at(points: pd.DataFrame, age_days: float) -> pd.Series:
    """Each mix's value at that age, or at its nearest within 5%."""
    near = points.assign(off=(points["age_days"] - age_days).abs()).sort_values(["off", "age_days"])
    near = near[near["off"] <= AGE_TOLERANCE * age_days + 1e-9]
    return near.loc[~near.index.duplicated(), "value"]


def _pooled_cautions(pooled: pd.DataFrame, laws: pd.DataFrame, reference_days: float) -> list[str]:
    if laws.empty:
        return [f"The laws are not compared: too few mixes have a result at {reference_days:g} days and another age."]
    cautions = [
        f"The laws are compared on strengths divided by each mix's own at {reference_days:g} days. "
        f"So {pooled.index.nunique():,} of the {len(pooled):,} points are 1 by construction, "
        "which overstates the evidence."
    ]
    if len(laws) > 1 and laws["aicc"][1] - laws["aicc"][0] < 2:
        cautions.append(f"The {laws['law'][1]} law is within 2 of the best AICc: the data hardly tell the two apart.")
    return cautions
