"""Cementing efficiency: how many kilograms of cement one of each addition is worth, from f = a (C + Σ k P) / W."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pozzolan.concrete.materials import Material, Role
from pozzolan.concrete.proportions import is_activated, materials_in, ratios, total_kg_m3
from pozzolan.errors import Refusal
from pozzolan.studies import regression
from pozzolan.studies.batches import STRENGTH
from pozzolan.studies.outcome import Outcome
from pozzolan.studies.regression import ROUNDED, SIGNIFICANCE, Fit, estimable, least_squares, varies
from pozzolan.studies.selection import Selection, amounts_of, commonest, mix_names, reasons, usual_measure
from pozzolan.wording import counted, label_of, listing, sentence

_SPARE_MIXES = 2
_POOR_R2 = 0.6
_TITLES = {
    "addition": "Addition",
    "k_value": "k-value",
    "curvature": "Coefficient of the amount squared, m³/kg",
    "curvature_error": "Its standard error, m³/kg",
    "zero_marginal_kg_m3": "Amount past which more adds nothing, kg/m³",
    "highest_kg_m3": "Highest amount tested, kg/m³",
    "a_mpa": "a = f W / C of the control, MPa",
    "equivalent_cement_kg_m3": "Cement that the additions are worth, kg/m³",
}


def study(
    table: pd.DataFrame,
    materials: Sequence[Material],
    *,
    strength: str | None,
    control: str | None,
    straight: bool,
    activated_too: bool,
    where: dict[str, str],
) -> Outcome:
    selection = Selection(table, where)
    strength = strength or usual_measure(table, STRENGTH) or STRENGTH
    f = selection.per_mix(strength)
    mixes = selection.mixes.reindex(f.index)
    binders = [material for material in materials_in(mixes) if material.role is Role.BINDER]
    cement = total_kg_m3(mixes, (m for m in binders if m.kind == "cement"))
    water = ratios(mixes, materials)["water_binder_ratio"] * total_kg_m3(mixes, binders)
    left_out = reasons(
        mixes.index,
        [
            (
                is_activated(mixes) & (not activated_too),
                "It is alkali-activated, and k-values are for Portland cement.",
            ),
            (~(water > 0), "Its amounts of binder and water are not known."),
            (cement == 0, "It has no cement."),
        ],
    )
    if len(left_out) == len(mixes):
        raise Refusal("No mix can give a k-value.", *commonest(left_out))
    mixes = mixes.drop(left_out.index)
    f, cement, water = (part[mixes.index] for part in (f, cement, water))
    additions = amounts_of(mixes)[[m.column for m in binders if m.kind != "cement"]]
    additions = additions.loc[:, additions.max() > 0]
    is_control = _controls(additions, mix_names(mixes.index, table), control)

    by_water = (cement / water)[is_control]
    a_mpa = float((f[is_control] * by_water).sum() / (by_water**2).sum())
    # The control is spent on `a`, and a mix with no addition says nothing about k.
    is_blend = additions.sum(axis=1) > 0
    used = f.index[is_blend | is_control]
    f, cement, water, additions = f[is_blend], cement[is_blend], water[is_blend], additions[is_blend]
    _require_blends(len(f), 1)
    if not (a_mpa > 0 and varies(worth := f * water / a_mpa - cement)):
        raise Refusal(f"{sentence(label_of(strength))} is 0 for the control, or does not follow the additions at all.")
    amounts, together = _joined(additions)
    fit = _fit(amounts, worth, straight=straight)
    values = _k_values(amounts, fit)
    fitted = a_mpa * (cement + fit.fitted) / water
    tables = {
        "k_values": values,
        "fit": pd.DataFrame([{"mixes": len(f), "a_mpa": a_mpa, "r2": fit.r2}]),
        "mixes": selection.listed(additions.assign(equivalent_cement_kg_m3=worth, measured=f, fitted=fitted)),
    }
    controls = mix_names(mixes.index, table)[is_control]
    findings = [
        f"From {listing(controls) if len(controls) < 4 else counted(len(controls)) + ' of plain cement'}, "
        f"a = f W / C = {a_mpa:.3f} MPa. The fit has R² {fit.r2:.3f} on {counted(len(f), 'blend')}.",
        *(_finding(row) for _, row in values.iterrows()),
    ]
    cautions = [f"{name} never vary apart, so they have one k-value, for their sum." for name in together]
    if unsure := list(values.loc[values["p_value"] > SIGNIFICANCE, "addition"]):
        cautions.append(f"These results cannot tell the k-value from 0 for: {'; '.join(unsure)}.")
    if fit.r2 < _POOR_R2:
        cautions.append("The fit is poor: these mixes differ in more than their binders. Choose one series with where.")
    cautions.append("These k-values describe these results. They do not replace those that a standard allows.")
    return selection.outcome(
        tables,
        used=used,
        titles=regression.titles(strength) | _TITLES,
        findings=findings,
        cautions=cautions,
        left_out=left_out,
        strength=strength,
    )


def _controls(additions: pd.DataFrame, names: pd.Series, control: str | None) -> pd.Series:
    is_plain = additions.sum(axis=1) == 0
    if is_plain.all():
        raise Refusal("No mix with a result has an addition, such as fly ash or slag.")
    if control is None and not is_plain.any():
        raise Refusal("k-values need a control: a mix with a result, whose only binder is cement.")
    if control is not None and not (is_plain & (names == control)).any():
        raise Refusal(f"{control} cannot be the control, which needs a result and cement as its only binder.")
    return is_plain if control is None else names == control


def _joined(additions: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Additions that keep one proportion are summed, under a name for both."""
    groups: list[list[str]] = []
    for name in additions.columns:
        alike = [group for group in groups if len(estimable(additions[[group[0], name]], ROUNDED)) == 1]
        if alike:
            alike[0].append(name)
        else:
            groups.append([name])
    named = {sentence(listing(map(label_of, group))): group for group in groups}
    amounts = pd.DataFrame({name: additions[group].sum(axis=1) for name, group in named.items()})
    return amounts, [name for name, group in named.items() if len(group) > 1]


def _require_blends(blends: int, k_values: int) -> None:
    if blends < (needed := k_values + _SPARE_MIXES):
        raise Refusal(f"It takes {needed} blends with a result to give {counted(k_values, 'k-value')}, not {blends}.")


def _fit(amounts: pd.DataFrame, worth: pd.Series, *, straight: bool) -> Fit:
    """Squares are added one at a time, the clearest first, while they are significant."""
    _require_blends(len(amounts), len(amounts.columns))
    free = estimable(amounts, ROUNDED)
    if tied := [name for name in amounts.columns if name not in free]:
        raise Refusal(f"{listing(tied)} never varied apart from {listing(free).lower()}. Test a mix in which it does.")
    design = amounts
    while not straight and len(amounts) > len(design.columns) + _SPARE_MIXES:
        trials = [design.assign(**{f"{name}²": amounts[name] ** 2}) for name in amounts if f"{name}²" not in design]
        trials = [trial for trial in trials if len(estimable(trial, ROUNDED)) == len(trial.columns)]
        fits = [least_squares(trial, worth) for trial in trials]
        p_values = np.nan_to_num([fit.terms["p_value"].iloc[-1] for fit in fits], nan=1.0)
        if not trials or p_values.min() > SIGNIFICANCE or least_squares(design, worth).r2 > 1 - 1e-12:
            break
        design = trials[p_values.argmin()]
    return least_squares(design, worth)


def _k_values(amounts: pd.DataFrame, fit: Fit) -> pd.DataFrame:
    values = fit.terms.loc[amounts.columns].rename(columns={"coefficient": "k_value"})
    squares = fit.terms.reindex(amounts.columns + "²").set_axis(amounts.columns)
    turn = -values["k_value"] / (2 * squares["coefficient"])
    return values.assign(
        curvature=squares["coefficient"],
        curvature_error=squares["standard_error"],
        zero_marginal_kg_m3=turn.where((squares["coefficient"] < 0) & turn.between(0, amounts.max())),
        highest_kg_m3=amounts.max(),
    ).reset_index(names="addition")


def _finding(row: pd.Series) -> str:
    text = f"{row['addition']}: k = {row['k_value']:.3g} (standard error {row['standard_error']:.2g})"
    if np.isnan(row["curvature"]):
        return f"{text}."
    text += f" at a small dose, {'falling' if row['curvature'] < 0 else 'rising'} as the dose grows."
    turn = row["zero_marginal_kg_m3"]
    return text if np.isnan(turn) else f"{text} Past {turn:.4g} kg/m³, more adds nothing."
