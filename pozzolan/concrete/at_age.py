"""A property at an age, such as `compressive_strength_mpa@28`: which results it means, and their one value."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from pozzolan.concrete.likeness import (
    BATCH,
    EXPOSURE,
    MIX,
    SPECIMEN,
    batch_numbers,
    did_you_mean,
    group_numbers,
    mix_keys,
    narrowed,
    numbers,
    results_of,
)
from pozzolan.concrete.vocabulary import PROPERTIES, Group, is_property
from pozzolan.errors import Refusal

AGE_TOLERANCE = 0.05
_AGES_SHOWN = 12


def split_name(name: str) -> tuple[str, float | None]:
    """The property and the age in days, if one is given."""
    base, at, age = name.partition("@")
    if not is_property(base):
        raise Refusal(f"{base} is not a measured property.{did_you_mean(base, PROPERTIES)}")
    if not at:
        return base, None
    if is_fresh(base):
        raise Refusal(f"{base} is measured on fresh concrete and has no age. Leave out @{age}.")
    age_days = float(pd.to_numeric(age, errors="coerce"))
    if not 0 <= age_days < math.inf:
        raise Refusal(f"{name}: the age after @ must be a number of days, as in {base}@28.")
    return base, age_days


def is_fresh(name: str) -> bool:
    return name in PROPERTIES and PROPERTIES[name].group is Group.FRESH


def names_at_ages(rows: pd.DataFrame, name: str) -> list[str]:
    """`name@age` for each age of these results, youngest first."""
    return [f"{name}@{age:g}" for age in sorted(numbers(rows, "age_days").dropna().unique())]


def results_behind(
    table: pd.DataFrame, name: str, *, where: Mapping[str, str] | None = None, by_batch: bool = False
) -> pd.DataFrame:
    """The rows that `name` means: for each mix, or each batch, those at that age or else at its nearest within 5%."""
    base, age_days = split_name(name)
    rows = narrowed(table, base, where or {})
    if age_days is not None:
        groups = batch_numbers(rows, *SPECIMEN) if by_batch else group_numbers(rows, *mix_keys(table))
        return _nearest_age(rows, age_days, groups)
    if not is_fresh(base) and numbers(rows, "age_days").nunique(dropna=False) > 1:
        ages = names_at_ages(rows, base)
        more = f", or one of {len(ages) - _AGES_SHOWN} more" if len(ages) > _AGES_SHOWN else ""
        raise Refusal(f"{base} was measured at several ages. Choose {', '.join(ages[:_AGES_SHOWN])}{more}.")
    return rows


def mean_per_mix(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    """`value`, the mean of batch means, and `count`, the specimens behind it. The index is the mix, with its lab."""
    keys = mix_keys(rows)
    means = mean_of_batches(rows, column, group_numbers(rows, *keys))
    return means.set_axis(rows[keys].drop_duplicates().set_index(keys).index)


def mean_of_batches(rows: pd.DataFrame, column: str, groups: pd.Series) -> pd.DataFrame:
    """`value` and `count` by group. Within a batch, a reported mean weighs as much as its specimens."""
    count = numbers(rows, "result_count").fillna(1).to_numpy()
    parts = pd.DataFrame({"total": numbers(rows, column).to_numpy() * count, "count": count})
    batches = parts.groupby([groups.to_numpy(), batch_numbers(rows, "age_days").to_numpy()]).sum()
    by_group = batches.assign(value=batches["total"] / batches["count"]).groupby(level=0)
    return pd.DataFrame({"value": by_group["value"].mean(), "count": by_group["count"].sum().astype(int)})


def value_per_result(table: pd.DataFrame, name: str) -> pd.Series:
    """A measured input for each row: from its own batch, or else from its mix. With no `@`, at the row's own age.

    Specimens like the row's own come first. Where only a blend of unlike ones is left, the value is unknown.
    """
    base, age_days = split_name(name)
    scopes = [(*MIX, *BATCH, *SPECIMEN), (*MIX, *BATCH), (*MIX, *SPECIMEN), tuple(mix_keys(table))]
    numbered = table.reset_index(drop=True)
    rows = results_of(numbered, base)
    by_own_age = age_days is None and not is_fresh(base)
    values = pd.Series(np.nan, index=numbered.index)
    for scope in scopes:
        groups = group_numbers(numbered, *scope)
        if by_own_age:
            groups = _groups_at_own_age(groups, numbers(numbered, "age_days"), rows.index)
        chosen = rows if age_days is None else _nearest_age(rows, age_days, groups[rows.index])
        of_chosen = groups[chosen.index]
        alike = group_numbers(chosen, *SPECIMEN, *EXPOSURE).groupby(of_chosen).nunique() == 1
        values = values.fillna(groups.map(mean_of_batches(chosen, base, of_chosen)["value"].where(alike)))
    return values.set_axis(table.index).rename(name)


def _nearest_age(rows: pd.DataFrame, age_days: float, groups: pd.Series) -> pd.DataFrame:
    """Each group's rows at that age, or else at its nearest age within 5%."""
    ages = numbers(rows, "age_days")
    # Of two ages equally near, the younger is taken: their mean would be an interpolation.
    distance = ((ages - age_days).abs() + 1e-9 * (ages > age_days)).where(_is_near(ages, age_days))
    return rows[distance == distance.groupby(groups.to_numpy()).transform("min")]


def _is_near(ages: pd.Series, wanted: pd.Series | float) -> pd.Series:
    return (ages - wanted).abs() <= AGE_TOLERANCE * wanted + 1e-9


def _groups_at_own_age(groups: pd.Series, ages: pd.Series, measured: pd.Index) -> pd.Series:
    """Split each group by the nearest age at which it was measured."""
    asked = pd.DataFrame({"group": groups, "age": ages}).dropna().sort_values("age")
    known = asked[asked.index.isin(measured)].assign(found=lambda known: known["age"])
    found = pd.merge_asof(asked, known, on="age", by="group", direction="nearest")["found"].set_axis(asked.index)
    ages = found.where(_is_near(found, asked["age"])).reindex(ages.index).fillna(ages)
    return group_numbers(pd.DataFrame({"group": groups, "age": ages}), "group", "age")
