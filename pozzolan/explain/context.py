"""What surrounds one prediction: its curve over age, and the nearest mixes that were really tested."""

import numpy as np
import pandas as pd

from pozzolan.concrete.likeness import MIX, numbers, present
from pozzolan.learn.folds import describes_mix
from pozzolan.learn.model import Model

_CURVE_POINTS = 40
_CLOSEST_TESTS = 10_000  # Ordering all of a large project's would take longer than the rest of an answer.


def curve_over_age(model: Model, row: pd.DataFrame) -> pd.DataFrame | None:
    """One row's predictions across the ages of the training data. None if age is no input."""
    if (ages := model.ranges.get("age_days")) is None:
        return None
    ages_days = np.geomspace(max(ages["min"], ages["max"] / 1e4), ages["max"], _CURVE_POINTS)
    rows = row.iloc[[0] * _CURVE_POINTS].assign(age_days=ages_days).reset_index(drop=True)
    return model.predict_table(rows)[["prediction", "lower", "upper"]].assign(age_days=ages_days)


def nearest_tests(model: Model, tests: pd.DataFrame, row: pd.DataFrame, count: int = 5) -> pd.DataFrame:
    """The closest mixes, each with its test at the closest age. `distance` is in standard deviations of the inputs."""
    stored, asked = model.schema.encode(tests), model.schema.encode(row)[0]
    squares = np.zeros(len(tests))
    for place, column in enumerate(model.schema.varied):
        if describes_mix(column) or column.name.startswith("curing_"):
            values, wanted = stored[:, place], asked[place]
            gaps = (values != wanted) * 1.0 if column.choices else (values - wanted) / (np.nanstd(values) or 1.0)
            squares += np.where(np.isnan(values) | np.isnan(wanted), np.isnan(values) != np.isnan(wanted), gaps**2)
    is_close = squares <= np.sort(squares)[:_CLOSEST_TESTS][-1]
    tests, squares = tests[is_close], squares[is_close]
    age_gaps = (np.log1p(numbers(tests, "age_days")) - np.log1p(numbers(row, "age_days").iloc[0])).abs()
    ranked = tests.assign(distance=np.sqrt(squares)).iloc[np.lexsort((age_gaps.fillna(0), squares))]
    return ranked.drop_duplicates(present(tests, *MIX)).head(count)
