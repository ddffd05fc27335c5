"""Second thoughts about columns once the others are known: totals, solids, initials and near misses."""

import itertools
import re

import numpy as np
import pandas as pd

from pozzolan.concrete.materials import AMOUNT_SUFFIX, Role, material_of_column
from pozzolan.concrete.vocabulary import Group, is_property, term_named
from pozzolan.sheets import spellings
from pozzolan.sheets.columns import SOLUTIONS, fits, has_row_ages
from pozzolan.sheets.findings import Findings
from pozzolan.sheets.headers import kept_name, snake_case
from pozzolan.sheets.layout import Table
from pozzolan.sheets.meanings import IGNORE, KEEP, Field, Meaning, similar_names
from pozzolan.sheets.report import Options
from pozzolan.sheets.units import BY_VOLUME, DOSES, SHARES, about_dose, factor, folded

_COARSEST_SAND_MM = 5
_GRADES = {"each grade is one mix": Meaning("mix"), "keep it as it is": Meaning(KEEP)}
_WHOLE_BINDERS = ("cement_kg_m3", "other_binder_kg_m3")


def reconsider(fields: list[Field], options: Options, table: Table) -> None:
    for left, each in itertools.pairwise(fields):
        is_unheaded = not each.header and not each.is_told and each.place == left.place + 1
        if is_unheaded and left.is_result and each.cells.plain.any() and each.cells.looks_numeric:
            each.meaning = left.meaning  # As its twin, it is asked about: a header may have spanned both.
    for each in sorted(fields, key=lambda each: each.name in spellings.TOTALS):
        if not each.is_told and not each.is_unclear:
            _doubt(each, fields, options, table)
    # Beside "Strength after acid", a plain "Strength" is the controls'.
    strengths = [each for each in fields if each.is_in(Group.STRENGTH)]
    exposed = [each for each in strengths if re.search(spellings.ABOUT_EXPOSURE, folded(each.header))]
    for at, each in enumerate(strengths):
        if each not in exposed and each.name in {other.name for other in exposed}:
            each.change(exposure="unexposed" if each.clues.phrase or not at else strengths[at - 1].meaning.exposure)


def _doubt(each: Field, fields: list[Field], options: Options, table: Table) -> None:
    if each.name == KEEP and not table.is_export and each.cells.looks_numeric:
        _doubt_unknown(each, fields, table.findings)
    elif each.name in spellings.TOTALS or each.name == "aggregate_kg_m3":
        _doubt_total(each, fields, table.findings)
    elif each.clues.is_exact or each.name == KEEP:
        return
    elif each.is_in(Group.AMOUNT):
        _doubt_amount(each, fields, table.findings)
    elif each.name == "acid_mass_loss_pct":
        said = " ".join([*table.titles, *(other.header for other in fields), *options.values])
        if not re.search("acid|h2so4|hcl|exposure", folded(said)):
            each.set_aside(KEEP, "Nothing says that this loss was in acid.")
    elif each.name in {"mix", "specimen"}:
        _doubt_code(each, fields, options, table.findings)
    elif each.clues.phrase == "time" and has_row_ages([other for other in fields if other is not each], options):
        each.set_aside(KEEP, "")
    elif each.clues.phrase in {"temp", "temperature"}:
        _doubt_temperature(each, fields, table.findings)


def _amounts(fields: list[Field], role: Role | None = None) -> list[Field]:
    return [each for each in fields if (material := material_of_column(each.name)) and role in {None, material.role}]


def _doubt_unknown(each: Field, fields: list[Field], findings: Findings) -> None:
    clues = each.clues
    materials = [name for name in clues.mentions if material_of_column(name)]
    unread = [name for name in materials if name not in {other.name for other in fields}]
    weighed = [other for other in _amounts(fields) if other.clues.unit not in SHARES]
    each.suggestions = list(dict.fromkeys([*clues.mentions, *similar_names(each.header)]))[:3]
    each.suggestions = [name for name in each.suggestions if term_named(name)]
    sieve = re.fullmatch(rf"({spellings.SIEVE_SIZE}) *(?:[(\[].*)?", folded(each.header))
    if sieve and weighed and clues.unit in {"mm", *(other.clues.unit for other in weighed)}:
        kind = "coarse" if float(re.findall(r"[\d.]+", sieve[1])[-1]) > _COARSEST_SAND_MM else "fine"
        name = f"{kind}_aggregate__{snake_case(sieve[1])}{AMOUNT_SUFFIX}"
        each.meaning = Meaning(name, unit=weighed[0].meaning.unit if clues.unit == "mm" else clues.unit)
    elif clues.phrase in spellings.INITIALS and clues.number is None and clues.age_days is None:
        names = [name for name in spellings.INITIALS[clues.phrase] if fits(name, each)]
        if names := [name for name in names if name not in {other.name for other in fields}]:
            each.ask_which(findings, "Too short to be sure of. It could be", map(Meaning, names))
    elif each.holds_results:
        own = Meaning(f"property__{re.sub('[^a-z0-9_]', '', kept_name(each.header)).strip('_') or 'other'}")
        each.ask(
            findings, "This test is not a known one. Name it.", {"our own property": own, "ignore it": Meaning(IGNORE)}
        )
    elif unread and clues.names and clues.unit == "%" and weighed:
        meanings = [Meaning(name, unit=unit) for name in unread for unit in (BY_VOLUME, *SHARES)]
        shares = {f"{to.label}, {to.unit}": to for to in meanings if to.term and factor(to.unit, to.term)}
        each.ask(findings, "Say what this is a percentage of.", {**shares, "neither: keep it": Meaning(KEEP)})
    elif materials and clues.unit in {"kg/m3", "lb/yd3"} and not re.search("densit|weight", folded(each.header)):
        label = re.sub("[^a-z0-9]+", "_", kept_name(re.sub(r"[(\[].*|.kg.?m3", "", each.header))).strip("_")
        own_names = [
            f"{name.removesuffix(AMOUNT_SUFFIX).partition('__')[0]}__{label}{AMOUNT_SUFFIX}" for name in materials
        ]
        each.ask_which(findings, "This amount could be", map(Meaning, [*materials[:2], own_names[0]]))
    else:
        _say_why_kept(each, unread, findings, beside_masses=bool(weighed))


def _say_why_kept(each: Field, unread: list[str], findings: Findings, *, beside_masses: bool) -> None:
    """`unread` are the materials that its header mentions and that no other column gives."""
    clues = each.clues
    if unread and clues.unit in DOSES:
        each.note, each.suggestions = about_dose(clues.unit), []
        findings.tell(f"Kept as it is. {each.note}", each)
    elif (clues.unit in {"MPa", "psi", "GPa"} or any(map(is_property, clues.mentions))) and not clues.statistic:
        findings.tell("Not taken as a result. If it is one, map it to a property, or to property__NAME.", each)
    elif beside_masses and unread and (clues.names or len(clues.mentions) == 1):
        each.note = f"Not counted as {Meaning(unread[0]).label}, since it does not read as a mass in a cubic metre."
        findings.tell(each.note, each)
    elif beside_masses and clues.unit in {"kg/m3", "lb/yd3"}:
        each.note = "Not counted as a material. If it is one, map it to its kind, as in other_binder__NAME_kg_m3."
        findings.tell(each.note, each)


def _doubt_code(each: Field, fields: list[Field], options: Options, findings: Findings) -> None:
    """A bare "ID" may number the rows, and a "Sample" may be all that names the mix."""
    amounts = pd.DataFrame({other.letter: other.cells.text for other in _amounts(fields)})
    others = [other for other in fields if other is not each]
    is_described = "mix" in options.values or any(
        other.is_unclear or ((term := other.meaning.term) and term.of_mix) for other in others
    )
    if each.clues.phrase == "grade" and is_described:
        each.set_aside(KEEP, "")
    elif each.clues.phrase == "grade":
        each.ask(findings, "No other column names the mix. Say whether each grade is one mix.", _GRADES)
    elif each.clues.phrase in {"id", "code"} and each.cells.text.is_unique and amounts.duplicated().any():
        each.set_aside(KEEP, "It differs within one composition, so it is not the mix's code.")
        each.is_about_a_test = True
    elif each.name == "specimen" and not is_described:
        each.ask_which(findings, "No other column names the mix. This could be the", map(Meaning, ["mix", "specimen"]))


def _doubt_total(each: Field, fields: list[Field], findings: Findings) -> None:
    is_binder = each.name == "total_binder"
    parts = [other for other in _amounts(fields, Role.BINDER if is_binder else Role.AGGREGATE) if other is not each]
    if each.clues.is_exact or not each.cells.filled.any():
        return
    if is_binder and not parts and not any(other.is_unclear for other in fields):
        each.ask_which(findings, "No column says what the binder is. It could be", map(Meaning, _WHOLE_BINDERS))
    elif not is_binder and len(parts) == 1 and each.name == "aggregate_kg_m3":
        other = "coarse_aggregate_kg_m3" if "fine" in parts[0].name else "fine_aggregate_kg_m3"
        each.ask_which(findings, "This could be", [Meaning(other), Meaning("total_aggregate")])
    elif not is_binder:
        each.change(name="total_aggregate" if parts else "aggregate_kg_m3")


def _doubt_amount(each: Field, fields: list[Field], findings: Findings) -> None:
    """An amount that may already be counted in another."""
    solution = each.name.replace("_solid", "")
    solutions = [other for other in fields if other is not each and solution in (other.name, *other.candidates)]
    is_activated = any(name.startswith(SOLUTIONS) for other in fields for name in (other.name, *other.candidates))
    choices = {f"a further amount of {each.meaning.label}": each.meaning, "already counted: keep it": Meaning(KEEP)}
    if solution != each.name and solutions:
        each.ask(findings, f"This may be the solids of {solutions[0].header}, or a further amount. Say which.", choices)
    elif each.name == "water_kg_m3" and is_activated and re.search("eff|total", each.clues.phrase):
        each.ask(findings, "This may include the water of the activator solutions. Say whether it does.", choices)


def _doubt_temperature(each: Field, fields: list[Field], findings: Findings) -> None:
    """A bare temperature is the curing's if each mix has one. The fresh concrete's differs by batch."""
    codes = [other.cells.text for other in fields if other.name == "mix"]
    varies = bool(codes) and (each.cells.text[each.cells.filled].groupby(codes[0]).nunique() > 1).any()
    is_furnace = np.any(each.cells.matching(r"[2-9]\d\d(?:\.\d*)?|1\d\d\d"))
    if is_furnace:
        choices = {
            "the heat that the specimens were exposed to": Meaning("exposure_concentration"),
            "the curing's": each.meaning,
        }
        each.ask(findings, "Say whether this temperature is an exposure's or the curing's.", choices)
    elif varies or "concrete" in folded(each.header) or sum(other.name == each.name for other in fields) > 1:
        each.set_aside(KEEP, "Nothing says that this is the curing temperature.")
        each.suggestions = ["curing_temp_c"]
    else:
        each.note = "Taken as the curing temperature."
        findings.tell(each.note, each, [each.choice("keep it as it is", Meaning(KEEP))])
