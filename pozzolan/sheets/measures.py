"""A column of numbers in the vocabulary's unit, with its impossible cells refused and its unusual ones flagged."""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np

from pozzolan.concrete.materials import Role, material_of_column
from pozzolan.concrete.vocabulary import Group, Term, Type
from pozzolan.sheets.columns import USUAL_AGES
from pozzolan.sheets.findings import Findings, quoted
from pozzolan.sheets.headers import COMPRESSIVE
from pozzolan.sheets.layout import Table
from pozzolan.sheets.meanings import IGNORE, KEEP, Field, Meaning
from pozzolan.sheets.numbers import COMMA, POINT, Numbers, decimal_mark
from pozzolan.sheets.report import Choice, Options
from pozzolan.sheets.units import converted, folded, is_own_unit, units_of
from pozzolan.wording import listing

# Where the median must lie for no other usual unit to be plausible. Other terms go by their `usual` range.
_SETTLING = {
    COMPRESSIVE: (12, 110),
    "splitting_tensile_strength_mpa": (1.2, 10),
    "flexural_strength_mpa": (1.5, 15),
    "elastic_modulus_gpa": (10, 65),
    "slump_mm": (31, 290),
    "slump_flow_mm": (200, 900),
    "load_kn": (20, 4_000),
    "resistivity_ohm_m": (math.inf, math.inf),
    "curing_temp_c": (-30, 45),
    "curing_days": (1, 14),
    "specified_strength_mpa": (12, 110),
    **dict.fromkeys(["specimen_size_mm", "specimen_height_mm", "specimen_length_mm"], (35, 700)),
    "loaded_area_mm2": (1_200, 1e5),
    "span_mm": (80, 1_000),
    "drying_shrinkage_microstrain": (20, 3_000),
}
_LOSSES = {"acid_mass_loss_pct", "drying_shrinkage_microstrain"}
_NOT_YET = (
    r"#div/0!|#n/a|\?+|pending|unknown|tb[acd]|not (?:yet )?(?:tested|measured|available|done|reported)|n\.?[dt]\.?"
    r"|hold|spare|reserve"
)
_SCALES = {"fraction": "2%", "percent": "0.02%"}
_MARKS = {POINT: POINT, "point": POINT, COMMA: COMMA, "comma": COMMA}


def blocks(each: Field) -> bool:
    """Only a result, an age, a date or an amount stops an import."""
    is_value = each.is_result and each.meaning.statistic != "deviation"
    return is_value or each.is_in(Group.AMOUNT) or each.name in {"age_days", "exposure_days"}


def read_numbers(fields: list[Field], table: Table, options: Options) -> None:
    numeric = [each for each in fields if (term := each.meaning.term) and term.type is Type.NUMBER]
    mark = _MARKS.get(options.values.get("decimal_mark", "")) or decimal_mark(each.cells for each in numeric)
    numeric += [each for each in fields if each.is_kept and each.cells.looks_numeric]
    for each in (each for each in numeric if each.numbers is None):
        # Where commas part the cells, nobody parts thousands with a point.
        each.numbers = each.cells.numbers(mark, point_is_decimal=table.separator == COMMA or table.is_export)


def ask_decimal_mark(fields: list[Field], findings: Findings) -> None:
    unsure = [(each, each.numbers.ambiguous) for each in fields if each.numbers and each.meaning.term and blocks(each)]
    for each, where in [(each, where) for each, where in unsure if where.any()][:1]:
        at = int(np.argmax(where))
        text = each.cells.text.iloc[at]
        small, large = text.replace(COMMA, POINT), text.replace(COMMA, "").replace(POINT, "")
        marks = ["comma", "point"] if COMMA in text else ["point", "comma"]
        choices = [
            Choice(f"{value}: the decimal mark is a {mark}", "values", "decimal_mark", mark)
            for value, mark in zip([small, large], marks, strict=True)
        ]
        message = f"{text} could be {small} or {large}, and no other cell shows which. Say what the decimal mark is."
        findings.ask(message, each, choices, at=at)


def settle_units(fields: list[Field], findings: Findings) -> None:
    """Assume the vocabulary's unit for a column that names none only if its values are plausible in no other."""
    families = defaultdict(list)
    for each in fields:
        if each.numbers and each.meaning.term and each.meaning.term.group is not Group.AMOUNT and not each.is_unclear:
            families[each.name].append(each)
    for family in families.values():
        stated = {each.meaning.unit for each in family if not each.meaning.statistic} - {""}
        stated = stated or {each.meaning.unit for each in family} - {""}
        for each in family:
            if not each.meaning.unit and len(stated) == 1 and (each.meaning.statistic or not _is_named(each)):
                each.change(unit=next(iter(stated)) if each.meaning.statistic or _in_scale(each, family) else "")
        bare = [each for each in family if not each.meaning.unit and not _is_named(each)]
        _assume_unit([each for each in bare if each.meaning.statistic != "deviation"], findings)
    for each in fields:
        if each.name in _LOSSES and each.meaning.statistic != "deviation":
            _settle_sign(each, findings)
        if blocks(each) and (each.name.endswith("_pct") or each.meaning.unit.startswith("%")):
            _doubt_percent(each, findings)


def _is_named(each: Field) -> bool:
    """A vocabulary name carries its unit."""
    return each.is_told or each.clues.is_exact


def _unitless(fields: list[Field]) -> np.ndarray:
    parts = [n.values[~np.any([np.isnan(n.values), *n.units.values()], axis=0)] for f in fields if (n := f.numbers)]
    return np.concatenate([[], *parts])


def _in_scale(each: Field, family: list[Field]) -> bool:
    """Whether a column is of a size with the others of its property, which state their unit."""
    these, those = _unitless([each]), _unitless([other for other in family if other.meaning.unit])
    return bool(len(these) and len(those) and np.median(those) / 2.5 <= np.median(these) <= 2.5 * np.median(those))


def _assume_unit(bare: list[Field], findings: Findings) -> None:
    values = _unitless(bare)
    if not len(values) or (term := bare[0].meaning.term) is None or len(units := units_of(term)) < 2:
        return
    low, high = _SETTLING.get(term.name, term.usual)
    typical = float(np.median(np.abs(values) if term.name in _LOSSES else values))
    if term.name == "age_days":
        is_settled = bool(np.isin(values, USUAL_AGES).mean() > 0.5 or np.isin([7, 28], values).any())
    else:
        is_settled = low <= typical <= high or term.unit == "%"
    if is_settled and term.unit != "%":
        findings.tell(f"No unit is given. Taken as {term.unit}, which alone fits the values.", bare[0])
    for each in bare:
        if is_settled:
            each.note = each.note or f"No unit is given; taken as {term.unit}."
        elif blocks(each):
            ask_unit(each, findings, f"No unit is given, and values near {typical:g} do not settle it.")
        else:
            choices = [each.choice(unit, replace(each.meaning, unit=unit)) for unit in units]
            each.set_aside(KEEP, f"Kept as it is, since no unit is given. Give one to use it as {each.meaning.label}.")
            each.suggestions = [choice.value for choice in choices]
            findings.tell(each.note, each, choices)


def ask_unit(each: Field, findings: Findings, reason: str) -> None:
    units = units_of(each.meaning.term) if each.meaning.term else []
    choices = {unit: replace(each.meaning, unit=unit) for unit in units}
    each.ask(findings, f"{reason} Say which unit it is in: {listing(units, 'or')}.", choices)


def _settle_sign(each: Field, findings: Findings) -> None:
    """A loss is often written as a negative change."""
    values = each.numbers.values if each.numbers else np.zeros(0)
    is_negative = (values < 0).sum() > (values > 0).sum()
    is_change = any(word in folded(each.header) for word in ("change", "gain", "variation"))
    if each.meaning.sign or each.clues.is_exact or each.is_unclear or not (is_negative or is_change):
        return
    if is_negative and is_change:
        each.change(sign="negated")
        each.note = "A negative change is taken as a loss."
        findings.tell(each.note, each)
    elif np.nansum(np.abs(values)):
        negated, same = replace(each.meaning, sign="negated"), replace(each.meaning, sign="as_written")
        choices = {"a loss is negative here": negated, "a loss is positive here": same}
        each.ask(findings, "Say whether a loss is written as a negative number or as a positive one.", choices)


def _doubt_percent(each: Field, findings: Findings) -> None:
    """A cell that a spreadsheet shows as 2% holds 0.02, and its format cannot be read."""
    material = material_of_column(each.name)
    suspect = (
        (1 if material.role is Role.BINDER else 0.05) if material else 0.2 if each.name.endswith("_pct") else 0.002
    )
    is_open = not (each.meaning.scale or each.clues.is_exact or each.is_unclear)
    if is_open and each.cells.typed.any() and 0 < np.abs(_unitless([each])).max(initial=0) <= suspect:
        choices = {f"0.02 is {read}": replace(each.meaning, scale=scale) for scale, read in _SCALES.items()}
        each.ask(findings, "These may be fractions that the sheet shows as percentages. Say which.", choices)


def in_own_unit(numbers: Numbers, values: np.ndarray, unit: str, term: Term) -> np.ndarray:
    """A unit in a cell outranks the column's."""
    result = converted(values, unit, term)
    for own, where in numbers.units.items():
        result[where] = converted(values[where], unit if own == "%" and unit.startswith("%") else own, term)
    return result


def measure(each: Field, findings: Findings, used: np.ndarray | bool = True, *, check_range: bool = True) -> np.ndarray:
    """The column's values, NaN where blank or bad. Only the `used` cells can be a problem."""
    numbers, term = each.numbers, each.meaning.term
    if numbers is None or term is None or each.is_unclear:
        return np.full(len(each.cells.text), np.nan)
    values = in_own_unit(numbers, numbers.values, each.meaning.unit, term)
    values = (
        values * (-1 if each.meaning.sign == "negated" else 1) * (100 if each.meaning.scale == "fraction" else 1) + 0
    )
    unreadable = numbers.unreadable | (np.isnan(values) & ~np.isnan(numbers.values))
    if (each.is_result or each.name == "age_days") and unreadable.any():
        waiting = each.cells.matching(_NOT_YET)
        findings.flag(each, waiting & used, lambda at: f"{quoted(each.cells.text.iloc[at])} is taken as blank.")
        unreadable &= ~waiting
    low, high = (0, math.inf) if each.meaning.statistic == "deviation" or not check_range else term.possible
    impossible = (values < low) | (values > high)
    if _refuse_column(each, findings, unreadable & used, impossible & used, values):
        return np.full_like(values, np.nan)
    _report(each, term, findings, (unreadable | impossible | (numbers.ambiguous & (not blocks(each)))) & used, values)
    values[impossible] = np.nan
    if check_range and each.meaning.statistic != "deviation":
        flag_unusual(each, term, findings, np.where(used, values, np.nan))
    return values


def _refuse_column(
    each: Field, findings: Findings, unreadable: np.ndarray, impossible: np.ndarray, values: np.ndarray
) -> bool:
    """When most cells are bad, the column's meaning is at fault."""
    term, given = each.meaning.term, int((~np.isnan(values) | unreadable).sum())
    if term is None or not blocks(each) or given < 3:
        return False
    has_units = len(units_of(term)) > 1
    if has_units and 2 * (impossible & (values > 0)).sum() > given:
        ask_unit(each, findings, f"Most values are impossible: {term.impossibility(values[impossible][0])}")
    elif has_units and each.is_remembered and each.is_result and 2 * (values < term.usual[0]).sum() > given:
        ask_unit(each, findings, "In the unit that this lab gave before, most values are unusually low.")
    elif 2 * unreadable.sum() > given > 10:
        example = quoted(each.cells.text[unreadable].iloc[0])
        message = f"Most cells, such as {example}, cannot be read as {each.meaning.label}. Say what the column is."
        each.ask(findings, message, {"keep it as it is": Meaning(KEEP), "ignore it": Meaning(IGNORE)})
    return each.is_unclear


def _report(each: Field, term: Term, findings: Findings, bad: np.ndarray, values: np.ndarray) -> None:
    def describe(at: int) -> str:
        if np.isnan(values[at]):
            unit = term.unit if is_own_unit(each.meaning.unit, term) else each.meaning.unit
            return f"{quoted(each.cells.text.iloc[at])} cannot be read as a number{f' in {unit}' * bool(unit)}."
        return term.impossibility(values[at]) or f"{term.show(values[at])} is below 0."

    if blocks(each):
        findings.refuse(each, bad, lambda at: f"{describe(at)} Correct it or skip it.", whole_row=not each.is_result)
    else:
        findings.flag(each, bad, lambda at: f"{describe(at)} It is not used.")


def flag_unusual(each: Field, term: Term, findings: Findings, values: np.ndarray) -> None:
    low, high = term.usual
    findings.flag(
        each, (values < low) | (values > high), lambda at: f"{term.show(values[at])} is unusual, and is kept."
    )
