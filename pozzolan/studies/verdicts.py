"""Whether each mix meets its specified strength, under each design code's rule."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any

import pandas as pd

from pozzolan.concrete.acceptance import LATEST_TESTS, RULES, Means, Rule
from pozzolan.concrete.likeness import did_you_mean, group_numbers, numbers, present, results_of
from pozzolan.errors import Refusal, require_positive
from pozzolan.studies.batches import SERIES, STRENGTH, batch_means, first_of_each

SPECIFIED = "specified_strength_mpa"
_ROUNDING_MPA = 1e-9


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    TOO_FEW = "too few results"
    UNDATED = "dates needed"


def verdicts(
    table: pd.DataFrame, *, rules: Iterable[str] = RULES, age_days: float = 28, sigma_mpa: float | None = None
) -> pd.DataFrame:
    """One row for each rule and series (one lab's like, unexposed specimens of a mix with a specified strength).

    It has what names the series, `tests`, `sigma_mpa`, `rule` (a key of `RULES`), `verdict`, `reason` and `caution`,
    and `lowest_test_mpa` and `lowest_mean_mpa` beside `test_floor_mpa` and `mean_floor_mpa`. The standard deviation
    is that of the series' latest 35 tests unless `sigma_mpa` gives an established one.
    """
    rules = list(rules)
    if causes := [f"There is no rule {key}.{did_you_mean(key, RULES)}" for key in rules if key not in RULES]:
        raise Refusal(*causes)
    if not rules:
        raise Refusal(f"Choose a rule: {', '.join(RULES)}.")
    rows = results_of(table, STRENGTH)
    rows = rows[numbers(rows, SPECIFIED) > 0]
    if rows.empty:
        raise Refusal("No mix has both a specified strength and compressive results. Enter the specified strength.")

    # A series that has not reached the age yet still gets its verdict: too few results.
    named = present(rows, *SERIES)
    series = first_of_each(rows, group_numbers(rows, *SERIES))[[*named, SPECIFIED]]
    tests = batch_means(rows, f"{STRENGTH}@{age_days:g}").drop(columns="series")
    tests = tests.merge(series[named].reset_index(names="series"), on=named)
    by_series = tests.groupby("series")
    series = series.assign(
        tests=by_series.size().reindex(series.index, fill_value=0),
        undated=tests["date"].isna().groupby(tests["series"]).sum().reindex(series.index, fill_value=0),
        sigma_mpa=by_series.tail(LATEST_TESTS).groupby("series")["value"].std(),
        lowest_test_mpa=by_series["value"].min(),
    )
    if sigma_mpa is not None:
        require_positive(sigma_mpa=sigma_mpa)
        series["sigma_mpa"] = sigma_mpa
    judged = pd.concat(_judged(series, tests, key) for key in rules)
    return judged.sort_index(kind="stable").drop(columns="undated").reset_index(drop=True)


def _judged(series: pd.DataFrame, tests: pd.DataFrame, key: str) -> pd.DataFrame:
    rule = RULES[key]
    can_be_ordered = (series["tests"] >= rule.tests_needed) & (series["undated"] == 0)
    judged = series.assign(
        test_floor_mpa=rule.floor_of_test(series[SPECIFIED]),
        lowest_mean_mpa=_lowest_means(tests, rule).reindex(series.index).where(can_be_ordered),
        mean_floor_mpa=rule.floor_of_mean(series[SPECIFIED], series["sigma_mpa"]),
        rule=key,
    )
    # One weak test fails a series however few its tests are, and in whatever order.
    fails = (judged["lowest_test_mpa"] < judged["test_floor_mpa"] - _ROUNDING_MPA) | (
        judged["lowest_mean_mpa"] < judged["mean_floor_mpa"] - _ROUNDING_MPA
    )
    cases = [
        (fails, Verdict.FAIL.value),
        (series["tests"] < rule.tests_needed, Verdict.TOO_FEW.value),
        (series["undated"] > 0, Verdict.UNDATED.value),
    ]
    figures = judged[["tests", "undated", "lowest_test_mpa", "test_floor_mpa", "lowest_mean_mpa", "mean_floor_mpa"]]
    return judged.assign(
        verdict=pd.Series(Verdict.PASS.value, index=series.index).case_when(cases),
        reason=[_reason(row, rule) for row in figures.itertuples()],
        caution=_cautions(series, rule),
    )


def _lowest_means(tests: pd.DataFrame, rule: Rule) -> pd.Series:
    by_series = tests.groupby("series")
    if rule.means is Means.LATEST:
        return by_series.tail(LATEST_TESTS).groupby("series")["value"].mean()
    size = rule.tests_needed
    place = by_series.cumcount() + 1
    ends_a_mean = place >= size if rule.means is Means.EVERY_RUN else place % size == 0
    return tests["value"].rolling(size).mean().where(ends_a_mean).groupby(tests["series"]).min()


def _reason(row: Any, rule: Rule) -> str:
    size, parts = rule.tests_needed, []
    if row.tests < size:
        parts.append(f"The rule needs {size} tests; there {'is' if row.tests == 1 else 'are'} {row.tests}.")
    elif row.undated:
        parts.append(f"Enter the cast or test date of {row.undated} of the {row.tests} tests, to put them in order.")
    else:
        latest = f"The mean of the latest {min(row.tests, LATEST_TESTS)}"
        mean = latest if rule.means is Means.LATEST else f"The lowest mean of {size}"
        parts.append(_against(mean, row.lowest_mean_mpa, row.mean_floor_mpa))
        if rule.means is Means.SEPARATE_GROUPS and row.tests % size:
            parts.append(f"The last group has {row.tests % size} of its {size} tests, so its mean is not judged yet.")
    if row.tests:
        parts.append(_against("The lowest test", row.lowest_test_mpa, row.test_floor_mpa))
    return " ".join(parts)


def _against(what: str, value_mpa: float, floor_mpa: float) -> str:
    below = value_mpa < floor_mpa - _ROUNDING_MPA
    digits = 3 if below and floor_mpa - value_mpa < 0.1 else 1
    return f"{what} is {value_mpa:.{digits}f} MPa, {'below' if below else 'meeting'} {floor_mpa:.{digits}f} MPa."


def _cautions(series: pd.DataFrame, rule: Rule) -> pd.Series:
    kinds = series.reindex(columns=["mix_type", "specimen_shape"])
    shapes = " or ".join(f"{shape}s" for shape in rule.shapes)
    cases = [
        (kinds["mix_type"].isin(["paste", "mortar"]), "The rule is written for concrete."),
        (kinds["specimen_shape"].isna(), f"The rule is written for {shapes}, and the shape is not given."),
        (~kinds["specimen_shape"].isin(rule.shapes), f"The rule is written for {shapes}; no conversion is made."),
    ]
    return pd.Series("", index=series.index).case_when(cases)
