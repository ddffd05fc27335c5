"""A first look at one property's results and the numbers that might explain them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pozzolan.concrete.at_age import results_behind, split_name
from pozzolan.concrete.likeness import MIX, present, results_of
from pozzolan.concrete.vocabulary import Group, Type, is_property, term_named
from pozzolan.errors import Refusal
from pozzolan.studies.selection import amounts_of

CORRELATION_LIMIT = 0.85
_FENCE_IQRS = 1.5
_INPUT_GROUPS = {Group.AMOUNT, Group.CONDITION, Group.RATIO, Group.EXPOSURE}


@dataclass(frozen=True)
class Overview:
    target: str
    values: pd.DataFrame  # One row a result, on the table's index: the numeric inputs, then the target.
    statistics: pd.DataFrame  # By column: count, missing, mean, deviation, min, q1, median, q3, max, skewness, outliers
    outliers: pd.DataFrame  # On the table's index: mix, name, value, and the fences `low` and `high`.
    correlations: pd.DataFrame  # Pearson's r between the columns that vary.
    correlated_inputs: pd.DataFrame  # first, second, r; beyond 0.85 either way, the strongest first.


def properties_in(table: pd.DataFrame) -> list[str]:
    """The properties that have ordinary results, the most measured first."""
    counts = {name: len(results_of(table, name)) for name in filter(is_property, table.columns)}
    return sorted((name for name, count in counts.items() if count), key=lambda name: -counts[name])


def overview(table: pd.DataFrame, target: str | None = None, *, further_inputs: Iterable[str] = ()) -> Overview:
    """Of `target` (by default the most measured property) at all ages, or at one with `@`. Each result counts once."""
    if not (target := target or next(iter(properties_in(table)), None)):
        raise Refusal("There are no results yet.")
    base, age_days = split_name(target)
    rows = results_of(table, base) if age_days is None else results_behind(table, target)
    if rows.empty:
        raise Refusal(f"No unexposed result gives {target}. There are results for {', '.join(properties_in(table))}.")
    values = _inputs(rows, set(further_inputs)).assign(**{target: rows[base]}).astype(float)
    statistics = _statistics(values)
    outliers = _outliers(rows, values, statistics)
    statistics["outliers"] = outliers["name"].value_counts().reindex(statistics.index, fill_value=0)
    correlations = values.loc[:, statistics["max"] > statistics["min"]].corr(min_periods=3)
    between_inputs = correlations.drop(index=target, columns=target, errors="ignore")
    return Overview(target, values, statistics, outliers, correlations, _correlated(between_inputs))


def _inputs(rows: pd.DataFrame, further: set[str]) -> pd.DataFrame:
    def is_input(name: str) -> bool:
        term = term_named(name)
        if term is None:
            return name in further and pd.api.types.is_numeric_dtype(rows[name])
        return term.type is Type.NUMBER and term.group in _INPUT_GROUPS

    inputs = rows[[name for name in rows.columns if is_input(name)]].astype(float)
    amounts = amounts_of(inputs)
    inputs[amounts.columns] = amounts
    unused = [name for name in amounts if not amounts[name].max() > 0]
    return inputs.drop(columns=unused).dropna(axis=1, how="all")


def _statistics(values: pd.DataFrame) -> pd.DataFrame:
    described = values.describe().T.rename(columns={"std": "deviation", "25%": "q1", "50%": "median", "75%": "q3"})
    described.insert(1, "missing", values.isna().sum())
    # Standardised first, because pandas takes the tiny moments of a diffusion coefficient for zero.
    skewness = ((values - described["mean"]) / described["deviation"]).skew().where(described["max"] > described["min"])
    return described.astype({"count": int}).assign(skewness=skewness)


def _outliers(rows: pd.DataFrame, values: pd.DataFrame, statistics: pd.DataFrame) -> pd.DataFrame:
    """Tukey's fences. A column whose middle half is one value has none: every use of a rare material would be one."""
    reach = _FENCE_IQRS * (statistics["q3"] - statistics["q1"]).replace(0, np.nan)
    lows, highs = statistics["q1"] - reach, statistics["q3"] + reach
    found = []
    for name in values.columns:
        outside = (values[name] < lows[name]) | (values[name] > highs[name])
        mixes = rows.loc[outside, present(rows, *MIX)]
        found.append(mixes.assign(name=name, value=values[name][outside], low=lows[name], high=highs[name]))
    return pd.concat(found)


def _correlated(correlations: pd.DataFrame) -> pd.DataFrame:
    r = correlations.to_numpy()
    first, second = np.nonzero(np.triu(np.abs(r) > CORRELATION_LIMIT, k=1))
    names = correlations.columns
    pairs = pd.DataFrame({"first": names[first], "second": names[second], "r": r[first, second]})
    return pairs.sort_values("r", key=abs, ascending=False, kind="stable", ignore_index=True)
