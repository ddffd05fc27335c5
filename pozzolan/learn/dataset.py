"""From all of a project's results to the rows and columns that one model trains on."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pozzolan.concrete.at_age import is_fresh, value_per_result
from pozzolan.concrete.likeness import (
    EXPOSURE,
    MIX,
    SPECIMEN,
    batch_numbers,
    did_you_mean,
    matches,
    numbers,
    present,
    results_of,
)
from pozzolan.concrete.proportions import ratios
from pozzolan.concrete.vocabulary import PROPERTIES, Group, is_property, term_named
from pozzolan.errors import Refusal
from pozzolan.learn.inputs import group_of, term_of
from pozzolan.learn.sample import Sample, too_few_mixes

_INPUT_GROUPS = {Group.ORIGIN, Group.AMOUNT, Group.CONDITION, Group.RATIO, Group.EXPOSURE}
_AFTER_CASTING = {"age_days", "curing_temp_c", "curing_days", *SPECIMEN, "specimen_height_mm"}


@dataclass(frozen=True)
class TrainingSet:
    """`tests` has one row a test, its replicates averaged; `sample` is the same as numbers."""

    target: str
    tests: pd.DataFrame
    sample: Sample
    result_ids: list[Any]
    left_out: list[str]

    @property
    def inputs(self) -> list[str]:
        return list(self.sample.inputs.names)

    @property
    def rows(self) -> int:
        return len(self.tests)

    @property
    def mixes(self) -> int:
        return self.sample.mixes


def training_set(
    table: pd.DataFrame,
    target: str,
    *,
    extra_inputs: Iterable[str] = (),
    where: Mapping[str, Collection[Any]] = {},
    include_exposed: bool = False,
) -> TrainingSet:
    """`table` is a `result_table`. Columns outside the vocabulary, and measured ones, are inputs only if named."""
    extra_inputs = list(dict.fromkeys(extra_inputs))
    results = _without_restated_ratios(training_results(table, target, extra_inputs, where, include_exposed))
    if absent := [name for name in extra_inputs if name not in results]:
        raise Refusal(*(f"{name} is not known for any result of {target}, so it is no input." for name in absent))

    unused = [name for name in table.columns if term_of(name) is None and name not in extra_inputs]
    left_out = present(results, *unused)
    names = [name for name in results.columns if name in extra_inputs or _is_input(name, results[name], target)]
    tests = _average_replicates(results, target, names)
    codes = tests.groupby(mix, dropna=False).ngroup().to_numpy() if (mix := present(tests, *MIX)) else None
    try:
        sample = Sample.of(tests[names], tests[target].to_numpy(), target, codes, unused)
        sample.require_enough()
    except Refusal as refusal:
        hints = [f"These columns are inputs only if named as such: {', '.join(left_out)}."] if left_out else []
        raise Refusal(*refusal.causes, *hints) from None
    return TrainingSet(target, tests, sample, results.index.tolist(), left_out)


def training_results(
    table: pd.DataFrame,
    target: str,
    extra_inputs: list[str],
    where: Mapping[str, Collection[Any]],
    include_exposed: bool,
) -> pd.DataFrame:
    """The rows behind a training set, with their measured inputs. They may yet be too few."""
    _check_names(table, target, extra_inputs, where)
    measured = {name: value_per_result(table, name) for name in extra_inputs if is_property(name.partition("@")[0])}
    return chosen_results(table.assign(**measured), target, where, include_exposed)


def _check_names(table: pd.DataFrame, target: str, extra_inputs: list[str], where: Iterable[str]) -> None:
    causes = []
    if not is_property(target):
        known = [name for name in table.columns if is_property(name)] or PROPERTIES
        causes.append(f"{target} is not a measured property. Choose from: {', '.join(known)}.")
    elif target not in table:
        causes += [f"There are no results of {target}.", too_few_mixes(target, 0)]
    for name in extra_inputs:
        base = name.partition("@")[0]
        if base == target:
            causes.append(f"{name} cannot be an input: it is the target itself.")
        elif group_of(name) in {Group.IDENTITY, Group.READING}:
            causes.append(f"{name} cannot be an input: it identifies a result or says how it was read.")
        elif name not in table and not (is_property(base) and base in table):
            causes.append(f"{name} cannot be an input: no result has it.{did_you_mean(base, table.columns)}")
    causes += [
        f"Results cannot be filtered by {name}: none has it.{did_you_mean(name, table.columns)}"
        for name in where
        if name not in table
    ]
    if causes:
        raise Refusal(*causes)


def chosen_results(
    table: pd.DataFrame, target: str, where: Mapping[str, Collection[Any]], exposed: bool
) -> pd.DataFrame:
    results = results_of(table, target, exposed=exposed or any(name in where for name in EXPOSURE))
    if results.empty and table[target].notna().any():
        raise Refusal(f"Every result of {target} is of an exposed specimen. Those are left out unless asked for.")
    for name, allowed in where.items():
        values = [allowed] if isinstance(allowed, str) else list(allowed)
        meets = pd.Series(False, index=results.index)
        for value in values:
            meets |= matches(results, name, value)
        if not meets.any():
            raise Refusal(f"No result of {target} is left where {name} is {' or '.join(map(str, values))}.")
        results = results[meets]
    if results.empty:
        raise Refusal(too_few_mixes(target, 0))
    return results


def _is_input(name: str, column: pd.Series, target: str) -> bool:
    term = term_named(name)
    if term is None or (is_fresh(target) and name in _AFTER_CASTING):
        return False
    # A material that only other results' mixes hold is one that this model never saw.
    return bool((column > 0).any()) if term.group is Group.AMOUNT else term.group in _INPUT_GROUPS


def _without_restated_ratios(results: pd.DataFrame) -> pd.DataFrame:
    """A given ratio counts only where the amounts do not tell it. Columns left with no value go."""
    if given := [name for name in results.columns if group_of(name) is Group.RATIO]:
        derived = ratios(results.drop(columns=given))
        results = results.assign(**{name: results[name].mask(derived[name].notna()) for name in given})
    return results.dropna(axis=1, how="all")


def _average_replicates(results: pd.DataFrame, target: str, names: list[str]) -> pd.DataFrame:
    # Summed in the order of their values, so that not even the last digit depends on the order of rows.
    results = results.sort_values(present(results, target, "result_count"))
    test = batch_numbers(results, "age_days", *names).to_numpy()
    count = numbers(results, "result_count").fillna(1.0)
    means = (results[target] * count).groupby(test).sum() / count.groupby(test).sum()
    columns = present(results, *dict.fromkeys([*MIX, "lab", "age_days", *names]))
    tests = results.loc[~pd.Index(test).duplicated(), columns].assign(**{target: means.to_numpy()})
    return tests.sort_values([*columns, target], ignore_index=True)
