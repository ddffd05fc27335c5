"""Each row's amounts in kg/m³, checked against the file's totals and against the volume that they fill."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pozzolan.concrete.materials import Role, material_of_column
from pozzolan.concrete.proportions import materials_in, total_kg_m3, yield_m3
from pozzolan.concrete.vocabulary import Group
from pozzolan.sheets.findings import Findings, quoted
from pozzolan.sheets.layout import Table
from pozzolan.sheets.meanings import BALANCE, KEEP, Field, Meaning
from pozzolan.sheets.measures import flag_unusual, measure
from pozzolan.sheets.report import Choice, Options
from pozzolan.sheets.spellings import TOTALS
from pozzolan.sheets.units import PER_BATCH, SHARES

_ABOUT_A_CUBIC_METRE = (0.88, 1.12)
_USUAL_YIELD_M3 = (0.85, 1.15)
_GRAVITY_BY_ROLE = {Role.BINDER: 2.6, Role.ACTIVATOR: 1.4, Role.FIBRE: 1.3}
_SCALE = Choice("They are batch masses: scale each mix to one cubic metre", "scale_to_cubic_metre")
_UNITS = {
    "kg/m3": "They are in kg/m³",
    "lb/yd3": "They are in lb/yd³",
    KEEP: "They are no amounts: keep them as they are",
}


def _is_bare(each: Field) -> bool:
    stated = each.is_told or each.clues.is_exact or (each.numbers and each.numbers.units)
    return not each.meaning.unit and not stated and bool(each.cells.filled.any())


def apply_amount_unit(fields: list[Field], options: Options) -> None:
    unit = options.values.get("amount_unit")
    for each in fields:
        is_amount = each.is_in(Group.AMOUNT) or each.name in TOTALS
        if unit in _UNITS and is_amount and (_is_bare(each) or (each.meaning.unit in PER_BATCH and not each.is_told)):
            if unit == KEEP:
                each.set_aside(KEEP, "")
            elif each.meaning.unit not in {"L", "mL"}:
                each.change(unit=unit)
            else:
                each.change(unit=f"{each.meaning.unit}/m3")


def doubt_bare_amounts(fields: list[Field], findings: Findings) -> None:
    """Beside pounds, an amount with no unit is hardly in kg/m³, and the volume says nothing of a small one."""
    amounts = [each for each in fields if each.is_in(Group.AMOUNT) and not each.is_unclear]
    if any(each.meaning.unit == "lb/yd3" for each in amounts):
        for each in filter(_is_bare, amounts):
            choices = {unit: replace(each.meaning, unit=unit) for unit in ("lb/yd3", "kg/m3", *SHARES)}
            message = "No unit is given, and other amounts are in lb/yd³. Say which unit it is in."
            each.ask(findings, message, {**choices, "another, such as oz/cwt: keep it as it is": Meaning(KEEP)})


def read_amounts(fields: list[Field], constants: dict[str, float], table: Table, options: Options) -> pd.DataFrame:
    """One column a material, NaN where blank. Columns that were mapped to one material are added up."""
    findings, given = table.findings, [each for each in fields if each.is_in(Group.AMOUNT)]
    values = {each: measure(each, findings, check_range=False) for each in given}
    totals = {each: measure(each, findings, check_range=False) for each in fields if each.name in TOTALS}
    _resolve_shares(values, totals, findings)
    amounts = pd.DataFrame(index=range(len(findings.rows)))
    for each, column in values.items():
        amounts[each.name] = amounts[each.name].add(column, fill_value=0) if each.name in amounts else column
        _flag_words(each, findings)
    for name, constant in constants.items():
        amounts[name] = amounts[name].fillna(constant) if name in amounts else constant
    for each, total in totals.items():
        _check_total(each, total, amounts, findings)
    if not table.is_export and not any(each.is_unclear for each in fields):
        _water_from_ratio(fields, amounts, findings)
    volume = _volume_m3(amounts)
    scale = 1 / volume if options.scale_to_cubic_metre else np.ones(len(amounts))
    if options.scale_to_cubic_metre:
        findings.tell("Each mix's amounts are scaled to fill one cubic metre, air aside, at typical densities.")
        amounts = amounts.mul(scale, axis=0).round(6)
    elif not _unit_is_settled(fields, volume, findings):
        return amounts
    for each, column in values.items():
        _check_range(each, column * scale, findings)
    return amounts


def _water_from_ratio(fields: list[Field], amounts: pd.DataFrame, findings: Findings) -> None:
    """Masses and a w/b with no water column describe a mix with water, not a dry one."""
    materials = list(materials_in(amounts))
    binders = [material for material in materials if material.role is Role.BINDER]
    ratio = next((each for each in fields if each.name in {"water_binder_ratio", "water_cement_ratio"}), None)
    if not ratio or not binders or any(material.role in {Role.WATER, Role.ACTIVATOR} for material in materials):
        return
    cements = [material for material in binders if material.kind == "cement"]
    base = total_kg_m3(amounts, binders if "binder" in ratio.name else cements).to_numpy()
    # The ratio's own cells are reported where it is read.
    amounts["water_kg_m3"] = np.round(measure(ratio, findings, False) * np.where(base > 0, base, np.nan), 6)
    if "cement" in ratio.name and cements != binders and not (ratio.is_told or ratio.clues.is_exact):
        message = "No column gives the water. Say whether this ratio is to the cement alone or to all the binders."
        ratio.ask(
            findings, message, {"the cement alone": ratio.meaning, "all the binders": Meaning("water_binder_ratio")}
        )
    else:
        findings.tell("No column gives the water, so it is worked out from this ratio.", ratio)


def _flag_words(each: Field, findings: Findings) -> None:
    if each.numbers:
        nothing = each.cells.filled & np.isnan(each.numbers.values) & each.cells.matching(r"n\W?a\W?|nan|null")
        findings.flag(each, nothing, lambda at: f"{quoted(each.cells.text.iloc[at])} is taken as none of it.")


def _is_binder(each: Field, kind: str = "") -> bool:
    material = material_of_column(each.name)
    return material is not None and material.role is Role.BINDER and kind in {"", material.kind}


def _resolve_shares(values: dict[Field, np.ndarray], totals: dict[Field, np.ndarray], findings: Findings) -> None:
    """Percentages of the binder or of the cement, and the balance of a total binder, as masses."""

    def binders(share: str, kind: str = "") -> np.ndarray:
        chosen = [
            f for f in values if _is_binder(f, kind) and (f.meaning.unit if f.meaning.unit in SHARES else "") == share
        ]
        return np.nansum([np.zeros(len(findings.rows)), *(values[each] for each in chosen)], axis=0)

    of_binder, of_cement = SHARES
    balances = [each for each in values if each.meaning.statistic == BALANCE]
    cement, share = binders("", "cement"), binders(of_binder)
    binder = (binders("") + binders(of_cement) * cement) / np.where(share < 1, 1 - share, np.nan)
    for total in [
        *(totals[each] for each in totals if each.name == "total_binder"),
        *(values[each] for each in balances),
    ]:
        binder = np.where(np.isnan(total), binder, total)
    for each in [each for each in values if each.meaning.unit in SHARES]:
        base = binder if each.meaning.unit == of_binder else cement * (not balances)
        lacking = (values[each] > 0) & ~(base > 0)
        findings.refuse(each, lacking, lambda _: "The row lacks the mass that this is a share of.", whole_row=True)
        values[each] = np.round(values[each] * base, 6)
    for each in balances:
        others = [column for other, column in values.items() if _is_binder(other) and other is not each]
        values[each] = np.round(values[each] - np.nansum(others, axis=0), 6)
        findings.refuse(each, values[each] < 0, lambda _: "The other binders add up to more.", whole_row=True)


def _check_total(each: Field, total: np.ndarray, amounts: pd.DataFrame, findings: Findings) -> None:
    role = TOTALS[each.name]
    materials = [material for material in materials_in(amounts) if material.role is role]
    parts = total_kg_m3(amounts, materials).to_numpy()
    differs = np.abs(total - parts) > np.maximum(0.01 * total, 2)
    each.note = f"A total: checked against the {role}s, and not stored."
    lacks_cement = role is Role.BINDER and all(material.kind != "cement" for material in materials)
    if lacks_cement and parts.any() and 2 * differs.sum() > len(differs) and not each.is_told:
        rest = Meaning("cement_kg_m3", unit=each.meaning.unit, statistic=BALANCE)
        choices = {"the rest is cement": rest, "it is only a check": each.meaning}
        each.ask(findings, "The binders do not add up to this total, and no column gives cement. Say why.", choices)
    elif materials:
        message = "The total is {:g} but the {}s add up to {:g}. Is an ingredient missing?"
        findings.flag(each, differs, lambda at: message.format(total[at], role, parts[at]))


def _volume_m3(amounts: pd.DataFrame) -> np.ndarray:
    typical = [
        replace(material, specific_gravity=material.specific_gravity or _GRAVITY_BY_ROLE[material.role])
        for material in materials_in(amounts)
    ]
    return yield_m3(amounts, typical).to_numpy()


def _unit_is_settled(fields: list[Field], volume: np.ndarray, findings: Findings) -> bool:
    given = [each for each in fields if each.is_in(Group.AMOUNT)]
    unsure = [each for each in given if _is_bare(each) or each.meaning.unit in PER_BATCH]
    # Until every column is understood, the volume means nothing.
    if np.isnan(volume).all() or any(each.is_unclear and not each.is_result for each in fields):
        return not unsure
    typical = float(np.nanmedian(volume))
    low, high = _ABOUT_A_CUBIC_METRE
    if unsure and not low <= typical <= high:
        message = f"The amounts are not given per m³, and as kg they fill {typical:.3g} m³. Say what they are."
        choices = [_SCALE, *(Choice(label, "values", "amount_unit", unit) for unit, label in _UNITS.items())]
        findings.ask(message, unsure[0], choices)
        for each in unsure:
            each.is_unclear, each.note = True, message
        return False
    if unsure:
        findings.tell(
            f"Amounts are taken as kg/m³, since they then fill about a cubic metre ({typical:.2f}).", unsure[0]
        )
    for each in unsure:
        each.note = each.note or "Taken as kg/m³, by the volume that the amounts fill."
    low, high = _USUAL_YIELD_M3
    odd = (volume < low) | (volume > high)
    findings.flag(None, odd, lambda at: f"The amounts fill {volume[at]:.2f} m³, not about 1. They are kept.", [_SCALE])
    return True


def _check_range(each: Field, values: np.ndarray, findings: Findings) -> None:
    if term := each.meaning.term:
        too_much = values > term.possible[1]
        advice = "Correct it or skip the row."
        findings.refuse(each, too_much, lambda at: f"{term.impossibility(values[at])} {advice}", whole_row=True)
        flag_unusual(each, term, findings, np.where(too_much, np.nan, values))
