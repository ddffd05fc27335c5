"""Asking a model about whole mixes: one property, at one age, on one kind of specimen."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd

from pozzolan.concrete.at_age import is_fresh, split_name
from pozzolan.concrete.likeness import OF_TEST, numbers, present
from pozzolan.concrete.materials import material_of_column
from pozzolan.concrete.vocabulary import Group, is_property, term_named
from pozzolan.errors import Refusal
from pozzolan.wording import label_of, listing

COVERAGE = 0.9
_DEVIATIONS = NormalDist().inv_cdf((1 + COVERAGE) / 2)
_AT_ONCE = 2_000


class Model(Protocol):
    """What is needed of a `pozzolan.learn.model.Model`."""

    @property
    def target(self) -> str: ...

    @property
    def inputs(self) -> list[str]: ...

    @property
    def ranges(self) -> dict[str, dict[str, Any]]: ...

    def predict_table(self, frame: pd.DataFrame, coverage: float = ...) -> pd.DataFrame: ...


@dataclass(frozen=True)
class Oracle:
    """`conditions` are the age, specimen and origin that every mix is asked about at."""

    name: str
    model: Model
    conditions: dict[str, Any]
    unseen: list[str]  # Amounts of materials that the model was not trained with.

    @classmethod
    def of(cls, model: Model, name: str, results: pd.DataFrame, mixes: pd.DataFrame) -> Self:
        """The conditions are those of `results`, so that a prediction compares with them."""
        _, age_days = split_name(name)
        of_test = [input_ for input_ in model.inputs if input_ in {*OF_TEST, "age_days"}]
        conditions = {input_: model.ranges[input_]["typical"] for input_ in of_test}
        for column in [*of_test, *present(results, *OF_TEST)] if len(results) else []:
            conditions[column] = results.reindex(columns=[column])[column].mode(dropna=False)[0]
        # A lab's offset applies only if these results are all that lab's.
        for column in present(results, "lab", "source"):
            if results[column].nunique(dropna=False) == 1:
                conditions[column] = results[column].iloc[0]
        if age_days is not None:
            conditions["age_days"] = age_days
        return cls(name, model, conditions, _unseen(model, mixes))

    @property
    def measured_inputs(self) -> list[str]:
        return [name for name in self.model.inputs if is_property(name.partition("@")[0])]

    def __call__(self, mixes: pd.DataFrame, coverage: float = COVERAGE) -> pd.DataFrame:
        """`prediction`, `lower` and `upper`, and `outside`: what the model has not seen the like of, or ""."""
        described = [name for name in mixes.columns if describes_mix(name) or name in self.model.inputs]
        needed = [name for name in self.model.inputs if name not in described]
        frame = mixes[[name for name in described if name not in {*self.unseen, "lab", "source"}]]
        frame = frame.reset_index(drop=True).assign(**dict.fromkeys(needed, np.nan) | self.conditions)
        starts = range(0, len(frame) or 1, _AT_ONCE)
        parts = [self.model.predict_table(frame.iloc[start : start + _AT_ONCE], coverage) for start in starts]
        answers = pd.concat(parts).set_axis(mixes.index)[["prediction", "lower", "upper", "outside"]]
        for name in present(mixes, *self.unseen):
            has_it = numbers(mixes, name) > 0
            answers = answers.mask(has_it, axis=0).assign(outside=answers["outside"].mask(has_it, name))
        return answers


def oracle_models(models: Iterable[Model]) -> Mapping[str, Model]:
    """Each property's model. Two for one property would leave it to chance which is used."""
    by_target: dict[str, Model] = {}
    for model in models:
        if by_target.setdefault(model.target, model) is not model:
            raise Refusal(f"Several models predict {label_of(model.target)}. Choose one.")
    return by_target


def describes_mix(name: str) -> bool:
    term = term_named(name)
    return term is not None and term.of_mix and term.group in {Group.AMOUNT, Group.CONDITION, Group.RATIO}


def deviation(answers: pd.DataFrame) -> pd.Series:
    """The standard deviation that the usual interval implies, by its longer side: the other may be cut off at 0."""
    sides = answers[["lower", "upper"]].sub(answers["prediction"], axis=0).abs()
    return sides.max(axis=1) / _DEVIATIONS


def labels_in(outside: str) -> str:
    return listing(map(label_of, outside.split(", ")))


def at_age(name: str, age_days: float | None) -> str:
    return name if "@" in name or is_fresh(name) or age_days is None else f"{name}@{age_days:g}"


def _unseen(model: Model, mixes: pd.DataFrame) -> list[str]:
    """A material that is no input either never varied in training or was never there. The model refuses the latter."""
    typical = {name: known["typical"] for name, known in model.ranges.items()}
    unseen = []
    for name in mixes.columns:
        if material_of_column(name) and name not in typical:
            try:
                model.predict_table(pd.DataFrame([typical | {name: 1.0}]))
            except Refusal:
                unseen.append(name)
    return unseen
