"""What each column means, from its header, the labels above it and the columns beside it. Where in doubt, it asks."""

import itertools
import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from pozzolan.concrete.materials import AMOUNT_SUFFIX, Role, material_of_column
from pozzolan.concrete.vocabulary import PROPERTIES, Group, Type, is_property, term_named
from pozzolan.sheets.findings import Findings
from pozzolan.sheets.headers import (
    COMPRESSIVE,
    LOAD,
    STRENGTHS,
    Clues,
    kept_name,
    read_header,
    takes_an_age,
    unit_of_label,
)
from pozzolan.sheets.layout import Table
from pozzolan.sheets.meanings import DIMENSIONS, IGNORE, KEEP, Field, Meaning, mapped_fields
from pozzolan.sheets.numbers import COMMA, POINT
from pozzolan.sheets.report import Choice, Options
from pozzolan.sheets.spellings import SHAPES
from pozzolan.sheets.units import DOSES, about_dose, factor, units_of
from pozzolan.wording import listing

USUAL_AGES = (1, 2, 3, 4, 5, 7, 10, 14, 21, 28, 42, 56, 60, 63, 84, 90, 91, 112, 120, 180, 182, 270, 360, 364, 365)
_ONLY_COMPRESSIVE_MPA = 15
_EXPOSURE_CLASS = r"X(?:0|[CDSFA]\d).*|[FSWC][0-3]|mild|moderate|(?:very )?severe|extreme"
_SIZE = "[ (,]*[0-9]+(?: ?mm| ?[x\u00d7] ?[0-9]+)+[ )]*"
_A_SHAPE = f"(?:{_SIZE})?(?:{'|'.join(SHAPES.values())})(?:{_SIZE})?"
SOLUTIONS = ("sodium_hydroxide", "potassium_hydroxide", "sodium_silicate")  # Each comes as a solution and as a solid.


def interpret(table: Table, options: Options) -> list[Field]:
    fields = mapped_fields(table, options)
    for each in fields:
        _inherit_dose(each)
        if not each.is_told:
            _propose(each, table)
    subjects = _subjects(fields)
    _name_qualifiers(fields, subjects, table, options)
    for each in fields:
        if len(each.candidates) > 1 and each.clues.statistic == "deviation" and each in subjects:
            each.meaning = Meaning(subjects[each].name if subjects[each].name in each.candidates else KEEP)
        elif len(each.candidates) > 1:
            _choose(each, fields, options, table.findings)
    for each in fields:
        _qualify(each, table.findings, is_aged_by_row=has_row_ages(fields, options))
    _read_header_numbers(fields, table.findings)
    for each, subject in subjects.items():
        if each.is_result and each.meaning.statistic and each.name == subject.name and each.meaning.age_days is None:
            each.change(age_days=subject.meaning.age_days, shape=each.meaning.shape or subject.meaning.shape)
    return fields


def has_row_ages(fields: list[Field], options: Options) -> bool:
    names = {each.name for each in fields} | set(options.values)
    return "age_days" in names or {"cast_date", "test_date"} <= names


def _subjects(fields: list[Field]) -> dict[Field, Field]:
    """What each column would be a statistic of: the one before it, unless deviations come before their values."""

    def is_value(each: Field) -> bool:
        is_measured = each.is_result or each.clues.is_qualifier or any(map(takes_an_age, each.candidates))
        return is_measured and not _is_deviation(each) and each.clues.statistic != "other"

    subjects = {each: left for left, each in itertools.pairwise(fields)}
    rights = {each: right for each, right in itertools.pairwise(fields) if is_value(right)}
    deviations = list(filter(_is_deviation, fields))
    follow = all(each in subjects and is_value(subjects[each]) for each in deviations)
    if not follow and all(each in rights for each in deviations):
        subjects |= {each: rights[each] for each in deviations}
    # A deviation takes its name from its subject, so it comes last.
    return dict(sorted(subjects.items(), key=lambda pair: _is_deviation(pair[0])))


def _is_deviation(each: Field) -> bool:
    return each.clues.statistic == "deviation" or (each.name == "result_deviation" and not each.clues.is_exact)


def _inherit_dose(each: Field) -> None:
    """Under "Admixtures (oz/cwt)", a plain "HRWR" is in that unit."""
    materials = filter(None, map(material_of_column, (each.name, *each.clues.names)))
    if not (each.clues.unit or each.clues.is_exact) and any(m.role is Role.ADMIXTURE for m in materials):
        doses = [unit for unit in map(unit_of_label, each.above) if unit in DOSES]
        each.clues = replace(each.clues, unit=next(iter(doses), ""))


def _propose(each: Field, table: Table) -> None:
    """The names that fit the header, its unit and the cells."""
    clues = each.clues
    if each.is_aside or each.heads_others:
        each.set_aside(IGNORE, "Notes beside the table." if each.is_aside else "Says what each row's value is.")
        return
    if table.is_export and not clues.is_exact and each.header == kept_name(each.header) and not term_named(each.header):
        each.clues = Clues(phrase=each.header)
        return
    names = clues.names
    if clues.phrase == "strength" and names:  # Unqualified, it is what the nearest label above says, or compressive.
        labels = map(read_header, [*each.above, *table.titles])
        above = ([name for name in label.mentions if name in STRENGTHS] for label in labels)
        names = tuple(next(filter(None, above), names))
    if "sodium_hydroxide_kg_m3" in names and clues.unit in {"m", "mol/L"}:
        names = ("naoh_molarity",)
    elif (clues.phrase, clues.unit) == ("e", "GPa"):
        names = ("elastic_modulus_gpa",)
    elif names == ("specimen",) and each.cells.filled.any() and each.cells.matching(f"{_A_SHAPE}|").all():
        names = ("specimen_shape",)
    each.candidates = tuple(name for name in names if fits(name, each))
    if len(each.candidates) == 1:
        each.meaning = Meaning(each.candidates[0])
    elif not each.cells.filled.any():
        each.set_aside(IGNORE, "Empty.")


def fits(name: str, each: Field) -> bool:
    clues, term = each.clues, Meaning(name).term
    if term is None or term.group is Group.COMPUTED:
        return False
    if clues.is_exact:
        return True
    is_result, is_amount = takes_an_age(name), term.group is Group.AMOUNT
    has_numbers = each.cells.plain.any() or each.cells.looks_numeric or clues.unit or name in DIMENSIONS
    conditions = [
        term.type is not Type.NUMBER or has_numbers,
        not clues.unit or (term.type is Type.NUMBER and factor(clues.unit, term)),
        clues.age_days is None or (is_result and term.group is not Group.FRESH),
        not clues.statistic or (is_result and clues.statistic != "other"),
        not clues.shape or is_result or name in DIMENSIONS,
        clues.number is None or is_result or is_amount,
        name != "exposure" or not each.cells.matching(_EXPOSURE_CLASS).any(),
    ]
    return all(conditions)


def _name_qualifiers(fields: list[Field], subjects: dict[Field, Field], table: Table, options: Options) -> None:
    """Headers such as "28 d", "Cube 2" and "SD" take their property from above or from beside them."""
    is_only_hope = not any(takes_an_age(name) for each in fields for name in (each.name, *each.candidates))
    means = [each.header for each in fields if each.is_result and each.clues.statistic == "mean"]
    unnamed = []
    for each in sorted(fields, key=_is_deviation):
        clues, subject = each.clues, subjects.get(each)
        is_told_deviation = each.name == "result_deviation" and not clues.is_exact
        is_bare = clues.is_qualifier or clues.names == ("value",) or (not clues.phrase and clues.unit in {"MPa", "psi"})
        if not is_told_deviation and (each.is_told or each.name != KEEP or not is_bare or clues.statistic == "other"):
            continue
        if subject and subject.is_result and (is_told_deviation or clues.statistic):
            each.meaning = Meaning(subject.name, statistic=clues.statistic or "deviation")
        elif not is_told_deviation and each.cells.looks_numeric:
            is_replicate = bool(re.match("specimen|sample|cube|cyl|rep|trial", each.header, re.IGNORECASE))
            labels = [*each.above, *(table.titles if is_only_hope else ()), *(means if is_replicate else ())]
            if name := _property_for(each, labels, options):
                each.meaning = Meaning(name)
            elif (clues.age_days is not None and not clues.unit) or is_only_hope:
                unnamed.append(each)
    # "Trial 1" beside "Average (MPa)": in a table of strengths alone, one column with a unit speaks for all.
    named = {each.name for each in fields if each.is_result}
    if is_only_hope and named == {COMPRESSIVE} and not any(each.clues.unit for each in unnamed):
        for each in unnamed:
            each.meaning = Meaning(COMPRESSIVE)
    else:
        _ask_property(unnamed, table.findings)


def _property_for(each: Field, labels: list[str], options: Options) -> str:
    told = options.values.get("property", "")
    names = [told] if is_property(told) else []
    for clues in map(read_header, labels):
        mentioned = [name for name in clues.names or clues.mentions if takes_an_age(name)]
        names += mentioned if len(mentioned) == 1 else []
    if each.clues.unit not in {"", "GPa"} and (to_mpa := factor(each.clues.unit, PROPERTIES[COMPRESSIVE])):
        # The decimal mark is settled later, and 5,120 psi is a strength under only one of them.
        is_high = any(_are_only_compressive(each.cells.numbers(mark).values * to_mpa) for mark in (POINT, COMMA))
        names += [COMPRESSIVE] * (is_high or each.clues.shape == "cube")
    if each.clues.unit in {"kN", "kip"}:
        names.append(LOAD)
    return next((name for name in names if fits(name, each)), "")


def _are_only_compressive(values_mpa: np.ndarray) -> bool:
    """No tensile strength is this high."""
    is_high = (values_mpa > _ONLY_COMPRESSIVE_MPA) & (values_mpa < 300)
    return bool(2 * is_high.sum() > (~np.isnan(values_mpa)).sum())


def _ask_property(unnamed: list[Field], findings: Findings) -> None:
    if not unnamed:
        return
    message = f"Nothing says what was measured under {listing(each.header for each in unnamed)}. Name the property."
    names = [*STRENGTHS, "rcpt_coulombs"]
    findings.ask(message, unnamed[0], [Choice(PROPERTIES[name].label, "values", "property", name) for name in names])
    for each in unnamed:
        each.is_unclear, each.note = True, message
        each.suggestions = [str(Meaning(name, each.clues.age_days)) for name in names]


def _choose(each: Field, fields: list[Field], options: Options, findings: Findings) -> None:
    """Of several meanings, take the one that no other column has. Otherwise ask."""
    taken = {other.name.partition("__")[0].removesuffix(AMOUNT_SUFFIX) for other in fields} | set(options.values)
    if has_row_ages(fields, options) or any(other.clues.age_days for other in fields if other.is_result):
        taken.add("age_days")
    free = [name for name in each.candidates if name.removesuffix(AMOUNT_SUFFIX) not in taken]
    # Specified strengths are round numbers, and a column of ages needs a result to be the age of.
    is_only_result = "age_days" in taken and not any(other.is_result for other in fields)
    if "specified_strength_mpa" in free and (is_only_result or each.cells.matching(r".*[.,]\d*[1-9].*").any()):
        free = [COMPRESSIVE] if COMPRESSIVE in free else free
    if len(free) == 1 and not free[0].startswith(SOLUTIONS):
        each.meaning = Meaning(free[0])
        each.note = f"Taken as {each.meaning.label}, which is all that the rest of the file leaves it to be."
        findings.tell(each.note, each)
    else:
        each.ask_which(findings, "This could be", map(Meaning, each.candidates))


def _qualify(each: Field, findings: Findings, *, is_aged_by_row: bool) -> None:
    """What the meaning leaves open, the header supplies, and then the labels above it."""
    meaning, clues, term = each.meaning, each.clues, each.meaning.term
    if term is None or term.type is not Type.NUMBER:
        return
    if not meaning.unit and clues.unit in DOSES and term.group is Group.AMOUNT:
        each.ask(findings, about_dose(clues.unit), {"keep it as it is": Meaning(KEEP), "ignore it": Meaning(IGNORE)})
        return
    if not meaning.unit and clues.unit and not factor(clues.unit, term):
        choices = {unit: replace(meaning, unit=unit) for unit in units_of(term)}
        each.ask(findings, f"{clues.unit} does not say how much {meaning.label} this is. Name the unit.", choices)
        return
    units = [meaning.unit, clues.unit, *map(unit_of_label, () if clues.is_exact else each.above)]
    each.change(unit=next((unit for unit in units if unit and factor(unit, term)), ""))
    if each.is_result or each.name in DIMENSIONS:
        each.change(shape=meaning.shape or clues.shape)
    if each.is_result:
        above = map(read_header, each.above)
        about = [label for label in above if label.is_qualifier or each.name in (*label.names, *label.mentions)]
        ages = [meaning.age_days, clues.age_days, *(label.age_days for label in about if not is_aged_by_row)]
        ages = [] if each.is_in(Group.FRESH) or meaning.by_row else ages
        each.change(
            age_days=next((age for age in ages if age is not None), None),
            shape=each.meaning.shape or next((label.shape for label in about if label.shape), ""),
            statistic=meaning.statistic or clues.statistic.replace("other", ""),
        )


def _read_header_numbers(fields: list[Field], findings: Findings) -> None:
    """The 2 of "Strength 2" counts replicates, and the 28 of "fc28" is an age."""
    families = defaultdict(list)
    for each in fields:
        is_open = each.meaning.age_days is None and not each.meaning.by_row
        if each.is_result and each.clues.number is not None and is_open:
            families[each.name, each.meaning.shape].append(each)
    for family in families.values():
        numbers = {each.clues.number for each in family}
        if numbers == set(range(1, len(numbers) + 1)):
            continue
        for each in family:
            aged = replace(each.meaning, age_days=each.clues.number)
            if each.is_in(Group.FRESH):
                each.meaning = each.meaning if each.is_told else Meaning(KEEP)
            elif numbers <= set(USUAL_AGES) and not any(other.name == "age_days" for other in fields):
                each.meaning = aged
            elif not each.is_told:
                choices = {aged.label: aged, "a replicate at the row's age": replace(each.meaning, by_row="by_row")}
                each.ask(findings, f"{each.clues.number:g} could be an age in days or a replicate. Say which.", choices)
