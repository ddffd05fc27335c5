"""Columns that seem to mean the same: replicates, varieties, restatements, or a question."""

from collections import Counter, defaultdict

import numpy as np

from pozzolan.concrete.materials import AMOUNT_SUFFIX
from pozzolan.concrete.vocabulary import Group, Type
from pozzolan.sheets.findings import Findings
from pozzolan.sheets.headers import kept_name, rank
from pozzolan.sheets.layout import Table
from pozzolan.sheets.meanings import IGNORE, KEEP, Field, Meaning
from pozzolan.sheets.units import converted
from pozzolan.wording import listing


def part_twins(fields: list[Field], findings: Findings) -> None:
    groups = defaultdict(list)
    for each in fields:
        if each.meaning.term and not each.is_unclear:
            meaning, statistic = each.meaning, each.meaning.statistic.replace("single", "")
            groups[meaning.name, meaning.age_days, meaning.shape, meaning.exposure, statistic].append(each)
    for group in groups.values():
        if len(group) > 1:
            _part(sorted(group, key=lambda each: not each.cells.filled.any()), findings)


def _part(group: list[Field], findings: Findings) -> None:
    first = group[0]
    is_amount, is_date = first.is_in(Group.AMOUNT), first.name.endswith("_date")
    labels = [_label(each) for each in group]
    if is_amount and len(set(labels)) == len(labels) and "__" not in first.name and not any(f.is_told for f in group):
        for each, label in zip(group, labels, strict=True):
            each.change(name=each.name.replace(AMOUNT_SUFFIX, f"__{label}{AMOUNT_SUFFIX}") if label else each.name)
    elif first.is_result:
        _part_results(group, findings)
    elif is_amount or is_date or first.name in {"age_days", "exposure_days"} or _are_rival_codes(group):
        _ask_unless_settled(group, findings, "add it to the other" if is_amount else "")
    elif not _never_together(group):
        best = min(group, key=lambda each: (not each.is_told, not each.cells.filled.any(), rank(each.clues, each.name)))
        for each in group:
            if each is not best:
                each.set_aside(KEEP, f"Column {best.letter} is taken as the {best.meaning.label}.")


def _are_rival_codes(group: list[Field]) -> bool:
    """Tables side by side each have their own mix column."""
    first, second = group[:2]
    return (
        first.name == "mix"
        and first.clues.phrase == second.clues.phrase
        and not first.cells.text.equals(second.cells.text)
    )


def _label(each: Field) -> str:
    number = "" if each.clues.number is None else f"{each.clues.number:g}".replace(".", "_")
    return "_".join(filter(None, [each.clues.variety, number]))


def _never_together(group: list[Field]) -> bool:
    return bool(np.sum([each.cells.filled for each in group], axis=0).max(initial=0) <= 1)


def _part_results(group: list[Field], findings: Findings) -> None:
    numbered = [each for each in group if each.clues.number is not None and each.clues.number != each.meaning.age_days]
    if 1 < len(numbered) == len(group) - 1:
        odd = next(each for each in group if each not in numbered)
        if not odd.is_told and _agree(_raw(odd), np.mean([_raw(each) for each in numbered], axis=0)):
            odd.change(statistic="mean")
            group = numbered
    replicates = defaultdict(list)
    for each in group:
        replicates[each.clues.number if len(numbered) == len(group) else None].append(each)
    for twins in replicates.values():
        if len(twins) > 1:
            _ask_unless_settled(twins, findings, "a replicate")


def _ask_unless_settled(group: list[Field], findings: Findings, as_well: str) -> None:
    first, *others = sorted(group, key=lambda each: not each.is_told)
    for each in others:
        if not each.is_told and (not each.cells.filled.any() or _restates(each, first)):
            each.set_aside(IGNORE, f"Restates column {first.letter}." if each.cells.filled.any() else "Empty.")
    group = [each for each in group if each.name != IGNORE]
    if len(group) == 1 or _never_together(group):
        return
    message = f"Columns {listing(each.letter for each in group)} could each be the {first.meaning.label}."
    for each in group:
        if not each.is_told or not as_well:
            this = {as_well or f"this is the {each.meaning.label}": each.meaning}
            choices = {**this, "keep it as it is": Meaning(KEEP), "ignore it": Meaning(IGNORE)}
            each.ask(findings, f"{message} Say what this one is.", choices)
            each.meaning = Meaning(KEEP)


def _restates(each: Field, first: Field) -> bool:
    """The same values in another unit. In one unit they could be equal replicates, or equal doses."""
    term = first.meaning.term
    if term is None or term.type is not Type.NUMBER:
        return False
    if each.meaning.unit.startswith("% of") and not first.meaning.unit.startswith("% of"):
        return True
    return each.meaning.unit != first.meaning.unit and _agree(
        *(converted(_raw(f), f.meaning.unit, term) for f in (each, first))
    )


def _raw(each: Field) -> np.ndarray:
    return each.numbers.values if each.numbers else np.full(len(each.cells.text), np.nan)


def _agree(these: np.ndarray, those: np.ndarray) -> bool:
    given = ~np.isnan(these) & ~np.isnan(those)
    is_covered = 2 * given.sum() > (~np.isnan(these)).sum()
    return bool(is_covered and np.isclose(these[given], those[given], rtol=0.03, atol=0.06).mean() >= 0.9)


def name_kept(fields: list[Field], table: Table) -> None:
    seen: Counter[str] = Counter()
    for each in fields:
        if each.is_kept:
            name = kept_name(each.header or f"column_{each.letter.lower()}", verbatim=table.is_export)
            while seen[name] and seen[f"{name}_{seen[name] + 1}"]:
                seen[name] += 1
            each.kept_as = f"{name}_{seen[name] + 1}" if seen[name] else name
            seen[each.kept_as] += 1
