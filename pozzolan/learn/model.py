"""A trained model, as it is served: tables in the vocabulary in, predictions and explanations out."""

from dataclasses import dataclass
from functools import cache
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from pozzolan.concrete.at_age import value_per_result
from pozzolan.concrete.likeness import present
from pozzolan.concrete.vocabulary import Group, is_property
from pozzolan.explain.shapley import absorb, representatives, shapley_values
from pozzolan.learn.conformal import COVERAGE, Calibration
from pozzolan.learn.inputs import Array, Column, Inputs, Table, read_numbers, read_text
from pozzolan.learn.learners import LEARNERS
from pozzolan.learn.predictor import Predictor
from pozzolan.learn.progress import Progress, Report
from pozzolan.learn.sample import Sample
from pozzolan.learn.space import Parameters

_TREE_SHAP_ROWS = 100


@dataclass(frozen=True)
class Model:
    """`background` holds a few encoded training rows, which explanations compare a mix with."""

    target: str
    learner: str
    schema: Inputs
    predictor: Predictor
    calibration: Calibration
    possible: tuple[float, float]
    background: Array

    @classmethod
    def fit(cls, sample: Sample, learner: str, parameters: Parameters, seed: int, progress: Progress) -> Self:
        predictor, calibration = LEARNERS[learner].predictor.fit_calibrated(sample, parameters, seed, progress)
        background = representatives(sample.X, sample.y)
        return cls(sample.target, learner, sample.inputs, predictor, calibration, sample.possible, background)

    @property
    def inputs(self) -> list[str]:
        return list(self.schema.names)

    @property
    def ranges(self) -> dict[str, dict[str, Any]]:
        """For a form: each input's `min` and `max` or its `choices`, a `typical` value, and if it is `optional`."""
        return {
            column.name: (
                {"choices": list(column.choices)} if column.choices else {"min": column.low, "max": column.high}
            )
            | {"typical": column.typical, "optional": column.has_blanks or column.group is Group.ORIGIN}
            for column in self.schema.varied
        }

    def predict(self, X: Array) -> Array:
        """Predictions for a matrix from `schema.encode`."""
        return np.clip(self.predictor.predict(X), *self.possible) if len(X) else np.empty(0)

    def interval(self, X: Array, coverage: float = COVERAGE) -> Array:
        """Three rows: the predictions for a matrix from `schema.encode`, their lower and their upper bounds."""
        multiplier = self.calibration.multiplier(coverage)
        return np.clip(self.predictor.interval(X, multiplier), *self.possible) if len(X) else np.empty((3, 0))

    def predict_table(self, frame: pd.DataFrame, coverage: float = COVERAGE) -> pd.DataFrame:
        """`outside` names the inputs that are out of range. A row that lacks a needed number gets no prediction."""
        return pd.DataFrame(self.predict_columns(frame, coverage), index=frame.index, copy=False)

    def predict_columns(self, table: Table, coverage: float = COVERAGE) -> dict[str, Array]:
        """As `predict_table`, in plain arrays."""
        values, X, complete = self._read(table)
        answers = np.full((3, len(X)), np.nan)
        answers[:, complete] = self.interval(X[complete], coverage)
        outside = self.outside(table, values)
        columns = dict(zip(("prediction", "lower", "upper"), answers, strict=True))
        return columns | {"in_range": outside == "", "outside": outside}

    def explain_table(self, frame: pd.DataFrame, progress: Report | None = None) -> pd.DataFrame:
        """SHAP values in the target's unit: `base_value` and the inputs' columns add up to `prediction`."""
        _, X, complete = self._read(frame)
        table = np.full((len(frame), len(self.inputs) + 2), np.nan)
        if complete.any():
            prediction = self.predict(X[complete])
            base, shares = self._shap(X[complete], Progress(progress, "Explaining"))
            shares = absorb(shares, prediction - base)
            table[complete] = np.column_stack([np.full(len(shares), base), shares, prediction])
        return pd.DataFrame(table, index=frame.index, columns=["base_value", *self.inputs, "prediction"])

    def outside(self, table: Table, values: dict[str, Array]) -> Array:
        """For each row, the names of the columns whose `values` training never saw the like of."""
        excluded = {column.name: column.excludes(values[column.name]) for column in self.schema.columns}
        if "exposure" not in excluded and "exposure" in table:
            excluded["exposure"] = read_text("exposure", table["exposure"]) != ""
        flags = np.array(list(excluded.values())).T
        outside = np.full(len(flags), "", dtype=object)
        for row in np.flatnonzero(flags.any(axis=1)):
            outside[row] = ", ".join(compress(excluded, flags[row]))
        return outside

    def _read(self, table: Table) -> tuple[dict[str, Array], Array, Array]:
        values = self.schema.read(self._with_measured_inputs(pd.DataFrame(table)) if "mix" in table else table)
        X = self.schema.matrix(values)
        needed = [_is_needed(column) for column in self.schema.varied]
        blank = np.isnan(X)
        return values, X, np.asarray(~(blank[:, needed].any(axis=1) | blank.all(axis=1)))

    def _with_measured_inputs(self, frame: pd.DataFrame) -> pd.DataFrame:
        """An export holds a measured input on rows of its own, from which it is joined as it was in training."""
        for name in self.schema.names:
            base = name.partition("@")[0]
            if is_property(base) and base in frame:
                needed = present(frame, base, "age_days", "exposure_days", "result_count")
                joined = value_per_result(
                    frame.assign(**{each: read_numbers(each, frame[each]) for each in needed}), name
                )
                given = read_numbers(name, frame[name]) if name in frame else np.nan
                frame = frame.assign(**{name: np.where(np.isnan(given), joined, given)})
        return frame

    def _predict_roughly(self, X: Array) -> Array:
        return np.clip(self.predictor.predict_roughly(X), *self.possible)

    def _shap(self, X: Array, progress: Progress) -> tuple[float, Array]:
        parts = []
        for start, _ in progress.over(range(0, len(X), _TREE_SHAP_ROWS)):
            if (part := self.predictor.tree_shap(X[start : start + _TREE_SHAP_ROWS], self.background)) is None:
                # These are many small products, for which threads cost far more than they give on a busy machine.
                with _thread_pools().limit(limits=1, user_api="blas"):
                    return shapley_values(self._predict_roughly, X, self.background, progress)
            parts.append(part)
        return parts[0][0], np.vstack([shares for _, shares in parts])


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _is_needed(column: Column) -> bool:
    return not (column.choices or column.has_blanks)
