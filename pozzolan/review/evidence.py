"""The two sides of a review."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pozzolan.concrete.table import aligned
from pozzolan.concrete.vocabulary import Group
from pozzolan.learn.dataset import TrainingSet
from pozzolan.learn.inputs import Array, group_of
from pozzolan.learn.model import Model
from pozzolan.learn.progress import Progress
from pozzolan.learn.recipe import Recipe
from pozzolan.learn.training import predictions_from


@dataclass(frozen=True, eq=False)
class Candidate:
    """`results` is its snapshot, indexed by result id. `out_of_fold` is in the order of `data.tests`."""

    model: Model
    recipe: Recipe
    results: pd.DataFrame
    data: TrainingSet
    out_of_fold: pd.DataFrame

    @property
    def groups(self) -> Array:
        """For each test, a number that it shares with the others of its mix and of near-equal mixes."""
        return self.data.sample.groups_in_table_order

    def held_out(self, folds: Array, progress: Progress) -> Array:
        """Predictions for each fold of tests from the whole recipe on all the others. Fold -1 is always trained on."""
        sample, predicted = self.data.sample, np.full(self.data.rows, np.nan)
        for fold, part in progress.over(np.unique(folds[folds >= 0]).tolist()):
            held = folds[sample.positions] == fold
            predicted[sample.positions[held]] = predictions_from(self.recipe, sample[~held], sample.X[held], part)
        return predicted


@dataclass(frozen=True, eq=False)
class Champion:
    """`corrections` maps the id of each later correction to the id of the result in `results` that it corrects."""

    model: Model
    results: pd.DataFrame
    corrections: Mapping[int, int]


def predict_stored(model: Model, results: pd.DataFrame) -> pd.DataFrame:
    """A result that the model cannot answer for gets a blank prediction."""
    return model.predict_table(inputs_of(model, results)).reindex(results.index)


def inputs_of(model: Model, results: pd.DataFrame) -> pd.DataFrame:
    """From a project's table, which lacks the columns that no row fills. A row with a new material is dropped."""
    known = [column.name for column in model.schema.columns]
    amounts = [
        str(name) for name in results if group_of(str(name)) is Group.AMOUNT and name not in model.schema.ignored
    ]
    has_new_material = (results[[name for name in amounts if name not in known]] > 0).any(axis=1)
    return aligned(results[~has_new_material], known)
