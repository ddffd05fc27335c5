"""How other properties follow compressive strength, beside the design codes, and how all of them correlate."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import pearsonr

from pozzolan.concrete.at_age import AGE_TOLERANCE, is_fresh, split_name
from pozzolan.concrete.materials import Material
from pozzolan.concrete.vocabulary import is_property, unit_of
from pozzolan.errors import Refusal
from pozzolan.studies import regression
from pozzolan.studies.batches import STRENGTH
from pozzolan.studies.outcome import Outcome, with_unit_column
from pozzolan.studies.regression import SIGNIFICANCE, least_squares, r_squared, varies
from pozzolan.studies.selection import Selection, measures_in
from pozzolan.wording import counted, label_of, sentence

MIN_PAIRS = 4
MAX_MEASURES = 12
# Each code's multiple of the square root of the compressive strength in MPa.
CODES = {
    "flexural_strength_mpa": {"ACI 318": 0.62, "IS 456": 0.70, "ACI 363": 0.94},
    "splitting_tensile_strength_mpa": {"ACI 318": 0.56, "ACI 363": 0.59},
    "elastic_modulus_gpa": {"ACI 318": 4.7, "IS 456": 5.0},
}
_TITLES = regression.titles() | {
    "property": "Property",
    "law": "Law",
    "formula": "Formula, in the property's unit with fc in MPa",
    "a": "a",
    "a_unit": "Unit of a",
    "b": "b",
    "b_error": "Standard error of b",
    "b_unit": "Unit of b",
    "unit": "Unit",
    "pairs": "Pairs",
    "code": "Code",
    "factor": "Multiple of √fc, in the property's unit with fc in MPa",
    "measured_over_code": "Measured / code, mean",
    "below_code_pct": "Results below the code, %",
    "first": "First",
    "second": "Second",
    "r": "Pearson's r",
}


def study(table: pd.DataFrame, materials: Sequence[Material], *, where: dict[str, str]) -> Outcome:
    selection = Selection(table, where)
    laws, pairs, cautions = [], [], []
    for name in (name for name in table.columns if is_property(name) and name != STRENGTH and not is_fresh(name)):
        try:
            law, points = _law(name, _paired(selection, name))
        except Refusal as refusal:
            cautions.append(f"{sentence(label_of(name))} has no law. {refusal}")
        else:
            laws.append(law)
            pairs.append(points)
    values = responses_of(selection, most_measured(table))
    correlations = _correlations(values)
    if not laws and correlations.empty:
        raise Refusal(
            f"Relations need two properties, or two ages, that vary over {MIN_PAIRS} mixes or more.", *cautions
        )

    tables, findings, used = {}, [], values.index
    if laws:
        paired = pd.concat(pairs)
        codes, used = _against_codes(paired), used.union(paired.index.unique())
        points = selection.listed(paired[["age_days", STRENGTH, "property", "measured", "fitted"]])
        tables = {
            "laws": pd.DataFrame(laws).astype({"a_unit": "str", "b_unit": "str"}),
            "codes": codes,
            "pairs": with_unit_column(points, "property", "measured", "fitted"),
        }
        findings = [_finding(law) for law in laws] + [
            f"Measured {label_of(row['property'])} is {row['measured_over_code']:.2f} times {row['code']}'s on average."
            for _, row in codes.iterrows()
        ]
        weak = [law["property"] for law in laws if law["p_value"] > SIGNIFICANCE]
        cautions += [f"{sentence(label_of(name))} follows strength no more than chance allows." for name in weak]
        if len(codes):
            cautions.append("ACI's formulas take cylinder strengths and IS 456's cube strengths. None is converted.")
    if len(correlations):
        top = correlations.iloc[0]
        findings.append(
            f"The closest pair is {label_of(top['first'])} and {label_of(top['second'])}: "
            f"r = {top['r']:.3f} over {counted(top['mixes'])}."
        )
    tables = {name: part for name, part in (tables | {"correlations": correlations}).items() if len(part)}
    return selection.outcome(tables, used=used, titles=_TITLES, findings=findings, cautions=cautions)


def most_measured(table: pd.DataFrame) -> list[str]:
    """Of ages so close that each stands in for the other, such as 90 and 91 days, only the commoner."""
    counts = measures_in(table)
    chosen: dict[str, tuple[str, float]] = {}
    for name in sorted(counts, key=lambda name: -counts[name]):
        base, age = split_name(name)[0], split_name(name)[1] or 0.0
        close = (abs(age - at) <= AGE_TOLERANCE * max(age, at) for of, at in chosen.values() if of == base)
        if len(chosen) < MAX_MEASURES and not any(close):
            chosen[name] = base, age
    return list(chosen)


def responses_of(selection: Selection, names: list[str]) -> pd.DataFrame:
    """One row a mix, with those of `names` that the chosen results give."""
    values = {}
    for name in names:
        with suppress(Refusal):
            values[name] = selection.per_mix(name)
    return pd.DataFrame(values, index=selection.mixes.index).dropna(how="all")


def _paired(selection: Selection, name: str) -> pd.DataFrame:
    """The property beside the compressive strength of the same mix at the same age."""
    strength, other = (selection.per_mix_and_age(n).set_index("age_days", append=True) for n in (STRENGTH, name))
    both = pd.DataFrame({STRENGTH: strength["value"], "measured": other["value"]})
    return both[(both > 0).all(axis=1)].reset_index("age_days")


def _law(name: str, pairs: pd.DataFrame) -> tuple[dict, pd.DataFrame]:
    """a fc^b for what the codes cover, and a exp(-b fc) for the rest. Fitted on logarithms: scatter grows with size."""
    fc, measured = pairs[STRENGTH], pairs["measured"]
    if len(pairs) < MIN_PAIRS:
        raise Refusal(f"It needs {MIN_PAIRS} values with a compressive strength at the same age, and has {len(pairs)}.")
    if not (varies(fc) and varies(measured)):
        raise Refusal("Either it or the compressive strength is the same in every pair.")
    is_power = name in CODES
    fit = least_squares(pd.DataFrame({"a": 1.0, "b": np.log(fc) if is_power else -fc}), measured.map(np.log))
    a, (b, error, p_value) = np.exp(fit.terms["coefficient"]["a"]), fit.terms.iloc[1]
    fitted = fit.fitted.map(np.exp)
    law = {
        "property": name,
        "law": "power" if is_power else "exponential",
        "formula": f"{a:.4g} fc^{b:.3f}" if is_power else f"{a:.5g} exp({-b:.4g} fc)",
        "a": a,
        "a_unit": f"{unit_of(name)} per MPa^b" if is_power else unit_of(name) or None,
        "b": b,
        "b_error": error,
        "b_unit": None if is_power else "per MPa",
        "p_value": p_value,
        "r2": r_squared(measured, fitted),
        "pairs": len(pairs),
    }
    return law, pairs.assign(property=name, fitted=fitted.to_numpy())


def _finding(law: dict) -> str:
    formula = f"{law['formula']} {unit_of(law['property'])}".rstrip()
    fit = f"R² {law['r2']:.3f} on {law['pairs']} pairs"
    return f"{sentence(label_of(law['property']))} = {formula}, with fc in MPa ({fit})."


def _against_codes(pairs: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for name, own in pairs.groupby("property", sort=False):
        for code, factor in CODES.get(str(name), {}).items():
            ratio = own["measured"] / (factor * own[STRENGTH] ** 0.5)
            rows.append((name, code, factor, ratio.mean(), 100 * (ratio < 1).mean()))
    return pd.DataFrame(rows, columns=["property", "code", "factor", "measured_over_code", "below_code_pct"])


def _correlations(values: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for first, second in combinations(values.columns, 2):
        both = values[[first, second]].dropna()
        if len(both) >= MIN_PAIRS and varies(both[first]) and varies(both[second]):
            rows.append((first, second, *pearsonr(both[first], both[second]), len(both)))
    found = pd.DataFrame(rows, columns=["first", "second", "r", "p_value", "mixes"])
    return found.sort_values("r", key=abs, ascending=False, kind="stable", ignore_index=True)
