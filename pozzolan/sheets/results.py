"""The results in a table's rows, one record each, however the columns lay them out."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pozzolan.concrete.records import RESULT_CONDITIONS
from pozzolan.concrete.vocabulary import TERMS, Group, Type
from pozzolan.errors import Refusal
from pozzolan.sheets import limits, loads
from pozzolan.sheets.dates import disagree
from pozzolan.sheets.findings import SKIP_BAD_ROWS, Findings
from pozzolan.sheets.headers import LOAD
from pozzolan.sheets.layout import Table
from pozzolan.sheets.meanings import DIMENSIONS, Field, Meaning
from pozzolan.sheets.measures import flag_unusual, in_own_unit, measure
from pozzolan.sheets.report import Choice, Options
from pozzolan.sheets.rows import Rows
from pozzolan.sheets.specimens import EXPOSURE, specimen_of
from pozzolan.wording import counted, listing

# What a row says of its hardened specimen, and not of a fresh test beside it.
_OF_A_SPECIMEN = (
    "specimen",
    "test_date",
    "actual_age_days",
    "test_method",
    "specimen_shape",
    *DIMENSIONS[:2],
    "result_count",
    "result_deviation",
    *EXPOSURE,
)


@dataclass(frozen=True, eq=False)
class Series:
    """One column's results, row by row."""

    field: Field
    name: str
    values: np.ndarray
    own: dict[str, np.ndarray]  # Conditions that are this column's and not the row's.


def read_series(fields: list[Field], rows: Rows, table: Table, options: Options) -> list[Series]:
    """In a row, single results outrank loads, and both outrank a mean. What is outranked is not another result."""
    tests: dict[Meaning, list[Field]] = defaultdict(list)
    are_loads_details = table.is_export and any(each.is_result and each.name != LOAD for each in fields)
    for each in fields:
        if each.name == LOAD and are_loads_details:
            rows.fill(LOAD, measure(each, table.findings))
        elif each.is_result and not each.is_unclear:
            name = each.name
            if name == LOAD:
                name = loads.property_of_load(each, fields, table.titles, options, table.findings)
            meaning = each.meaning
            tests[Meaning(name, meaning.age_days, shape=meaning.shape, exposure=meaning.exposure)].append(each)
    found = [series for test, group in tests.items() for series in _read_test(test, group, rows, table)]
    return sorted(found, key=lambda series: fields.index(series.field))


def _read_test(test: Meaning, group: list[Field], rows: Rows, table: Table) -> list[Series]:
    findings = table.findings

    def having(*statistics: str, load: bool = False) -> list[Field]:
        return [each for each in group if each.meaning.statistic in statistics and (each.name == LOAD) == load]

    singles = [_series(each, test.name, measure(each, findings), rows) for each in having("", "single")]
    is_free = ~np.any([np.zeros(len(rows.known), dtype=bool), *(_has_number(s.field) for s in singles)], axis=0)
    loaded = having("", "single", load=True)
    for series, each in zip(singles, loaded, strict=False) if len(singles) == len(loaded) else ():
        series.own[LOAD] = measure(each, findings, ~is_free)
    is_optional = bool(singles or having("mean"))
    replicates = singles + [_from_load(each, test.name, rows, findings, is_free, is_optional) for each in loaded]
    is_free &= np.all([is_free, *(np.isnan(series.values) for series in replicates)], axis=0)
    means = [_series(each, test.name, measure(each, findings, is_free), rows) for each in having("mean")]
    for series in means:
        _check_mean(series, replicates, findings)
        series.values[~is_free] = np.nan
    for each in having("deviation"):
        deviations = measure(each, findings, is_free | (len(singles) == 1 and not means))
        for series in means or singles[: len(singles) == 1]:
            series.own["result_deviation"] = deviations
    if len(replicates) > 1 or means:
        for series in replicates:
            series.own["result_count"] = np.full(len(is_free), np.nan)
    return replicates + means


def _has_number(each: Field) -> np.ndarray:
    return ~np.isnan(each.numbers.values) if each.numbers else each.cells.filled


def _series(each: Field, name: str, values: np.ndarray, rows: Rows) -> Series:
    own = specimen_of(each, rows, name)
    if each.meaning.age_days is not None:
        own["age_days"] = np.full(len(values), each.meaning.age_days)
    if each.numbers and each.meaning.term and not np.isnan(each.numbers.deviations).all():
        own["result_deviation"] = in_own_unit(
            each.numbers, each.numbers.deviations, each.meaning.unit, each.meaning.term
        )
    if name == "acid_mass_loss_pct":
        values[rows.is_control & (values == 0)] = np.nan  # No loss before the acid is no result.
    return Series(each, name, values, own)


def _from_load(
    each: Field, name: str, rows: Rows, findings: Findings, is_free: np.ndarray, is_optional: bool
) -> Series:
    load_kn = np.where(is_free, measure(each, findings, is_free), np.nan)
    series = _series(each, name, load_kn, rows)
    shape = series.own.get("specimen_shape", rows.text("specimen_shape").to_numpy(dtype=object))
    values = loads.strength_mpa(
        name, load_kn, shape, {key: series.own.get(key, rows.numbers(key)) for key in loads.GEOMETRY}
    )
    term, lacking = TERMS[name], ~np.isnan(load_kn) & np.isnan(values)
    if is_optional:
        findings.flag(each, lacking, lambda _: f"The load is left out. {loads.lacking(name)}")
    elif lacking.any() and np.isnan(values).all():
        shapes = [Choice(kind.capitalize(), "values", "specimen_shape", kind) for kind in ("cube", "cylinder")]
        sizes = [Choice(f"{size} mm", "values", "specimen_size_mm", size) for size in ("100", "150")]
        findings.ask(loads.lacking(name), each, sizes if shape.any() else shapes)
    else:
        findings.refuse(each, lacking, lambda _: loads.lacking(name))
    too_high = values > term.possible[1]
    findings.refuse(
        each, too_high, lambda at: f"It gives a strength that is impossible: {term.impossibility(values[at])}"
    )
    values[too_high] = np.nan
    flag_unusual(each, term, findings, values)
    return replace(series, values=values, own={**series.own, LOAD: load_kn})


def _check_mean(mean: Series, replicates: list[Series], findings: Findings) -> None:
    if sum(not np.isnan(series.values).all() for series in replicates) < 2:
        return
    mean.field.note = "A check on the replicates; a result only in rows that have none."
    found = pd.DataFrame({at: series.values for at, series in enumerate(replicates)}).mean(axis=1).to_numpy()
    stated = mean.values
    differs = np.abs(stated - found) > 0.02 * np.abs(found) + 0.06 * (np.abs(found) > 1)
    findings.flag(
        mean.field, differs, lambda at: f"The mean is {stated[at]:.4g} but its replicates give {found[at]:.4g}."
    )


def gather(series: list[Series], fields: list[Field], rows: Rows, mix_ids: np.ndarray, table: Table) -> pd.DataFrame:
    """One row a result, in the sheet's order. `at` is its row's place in the table."""
    count = sum(int((~np.isnan(each.values)).sum()) for each in series)
    if count > limits.MAX_RESULTS:
        raise Refusal(f"The table has {count:,} results, and {limits.MAX_RESULTS:,} is the limit. Split it.")
    places = [np.flatnonzero(~np.isnan(each.values)) for each in series]
    at = np.concatenate([np.zeros(0, dtype=int), *places])
    column = np.repeat(np.arange(len(series)), list(map(len, places)))
    results = pd.DataFrame({"at": at, "column": column, "mix_id": mix_ids[at]})
    results["property"] = pd.array([each.name for each in series], dtype="str").take(column)
    results["value"] = np.concatenate([[], *(each.values[where] for each, where in zip(series, places, strict=True))])
    for name in (*RESULT_CONDITIONS, LOAD, *loads.GEOMETRY[2:]):
        results[name] = _condition(name, series, places, rows, at)
    is_fresh = np.array([each.field.is_in(Group.FRESH) for each in series], dtype=bool)[column]
    beside_hardened = is_fresh & np.isin(at, at[~is_fresh])
    has_own_deviation = np.array(["result_deviation" in each.own for each in series], dtype=bool)[column]
    for name in (*_OF_A_SPECIMEN, *loads.GEOMETRY[2:]):
        _blank(results, name, beside_hardened & ~(has_own_deviation & (name == "result_deviation")))
    _blank(results, "age_days", is_fresh)
    for name in EXPOSURE:
        _blank(results, name, np.array([bool(each.field.meaning.exposure) for each in series], dtype=bool)[column])
    _require_ages(results, is_fresh, series, fields, rows, table)
    results = results[~_repeats(results, is_fresh, series, fields, rows, table)]
    return results.sort_values(["at", "column"], ignore_index=True)


def _condition(name: str, series: list[Series], places: list[np.ndarray], rows: Rows, at: np.ndarray) -> pd.Series:
    kind = TERMS[name].type
    if kind is Type.DATE:
        return rows.known.reindex(columns=[name])[name].astype("datetime64[s]").iloc[at].reset_index(drop=True)
    if not any(name in each.own for each in series):
        return pd.Series(rows.text(name).array.take(at) if kind is Type.TEXT else rows.numbers(name)[at])
    of_row = rows.text(name).to_numpy(dtype=object) if kind is Type.TEXT else rows.numbers(name)
    parts = [each.own.get(name, of_row)[where] for each, where in zip(series, places, strict=True)]
    return pd.Series(np.concatenate(parts), dtype="str" if kind is Type.TEXT else float)


def _blank(results: pd.DataFrame, name: str, where: np.ndarray) -> None:
    if where.any():
        results[name] = results[name].mask(where, "") if results[name].dtype == "str" else results[name].mask(where)


def _require_ages(
    results: pd.DataFrame, is_fresh: np.ndarray, series: list[Series], fields: list[Field], rows: Rows, table: Table
) -> None:
    findings, at = table.findings, results["at"].to_numpy()
    of_row = rows.numbers("age_days")
    # The row's dates are those of one test, so they cannot go with a column of another age.
    is_other_age = disagree(results["age_days"].to_numpy(), of_row[at])
    for name in ("test_date", "actual_age_days"):
        _blank(results, name, is_other_age)
    ages = next((each for each in fields if each.name in {"age_days", "test_date"}), None)
    if ages and all("age_days" in each.own or each.field.is_in(Group.FRESH) for each in series):
        for column in np.unique(results["column"][is_other_age]):
            _ask_which_age(series[column].field, findings)
    ageless = np.zeros(len(of_row), dtype=bool)
    ageless[at[results["age_days"].isna().to_numpy() & ~is_fresh]] = True
    ageless &= ~np.isin(findings.rows, list(findings.bad_rows))
    if not ageless.any() or any(each.is_unclear for each in fields):
        return
    choices = [Choice(f"{days} days", "values", "age_days", days) for days in ("7", "28")]
    if np.isnan(of_row).all():
        column = series[int(results["column"][results["age_days"].isna() & ~is_fresh].iloc[0])].field
        findings.ask(
            "Nothing gives the age of these results. Map an age or both dates, or set age_days.", column, choices
        )
    else:
        blank = findings.rows[ageless].tolist()
        findings.bad_rows.update(blank)
        is_a_run = blank[-1] - blank[0] < len(blank)
        skip = (
            Choice("Skip them", "skip", value="-".join(map(str, sorted({blank[0], blank[-1]}))))
            if is_a_run
            else SKIP_BAD_ROWS
        )
        message = f"No age in {counted(len(blank), 'row')} with results: {listing(blank)}."
        advice = "Set their age in days, as in age_days=28 (the other rows keep theirs), or skip them."
        findings.ask(f"{message} {advice}", ages, [*choices, skip])


def _ask_which_age(each: Field, findings: Findings) -> None:
    if not each.is_told or each.is_remembered:
        message = f"The column is for {each.meaning.age_days:g} days, and some rows give another age. Say which holds."
        choices = {
            "the column's age": each.meaning,
            "each row's age": replace(each.meaning, age_days=None, by_row="by_row"),
        }
        each.ask(findings, message, choices)


def _repeats(
    results: pd.DataFrame, is_fresh: np.ndarray, series: list[Series], fields: list[Field], rows: Rows, table: Table
) -> np.ndarray:
    """A slump, or a result with an age of its own, is often copied beside each of its batch's specimens."""
    has_own_age = np.array(["age_days" in each.own for each in series], dtype=bool)[results["column"]]
    at, names = results["at"].to_numpy(), {each.name for each in fields}
    # The rows of specimens, tested or not yet. A row that holds nothing but the value is a test of its own.
    of_specimen = np.isin(at, at[~is_fresh & ~has_own_age]) & bool(names & {"age_days", "test_date", "specimen"})
    if not table.is_export and names & {"age_days", "test_date"}:
        of_specimen |= is_fresh & ~np.isnan(rows.numbers("age_days")[at])
    if "specimen" in names:
        of_specimen |= is_fresh & np.isin(at, at[~is_fresh])
    copied = of_specimen & (is_fresh | has_own_age)
    repeats = np.zeros(len(results), dtype=bool)
    repeats[copied] = results[copied].duplicated(["mix_id", "column", "value", "lab", "source", "batch", "cast_date"])
    for column, count in results["column"][repeats].value_counts().items():
        message = f"Repeated beside each specimen of a batch, and taken once: {counted(count, 'repeat')} left out."
        table.findings.tell(message, series[column].field)  # type: ignore[call-overload]
    return repeats
