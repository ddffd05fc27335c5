"""One entry of a comparison: a recipe trained and validated on folds that depend only on the data and the seed."""

import json
import time
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from pozzolan.learn.dataset import TrainingSet
from pozzolan.learn.folds import held_out_masks
from pozzolan.learn.leaderboard import leaderboard
from pozzolan.learn.methods import methods_paragraph
from pozzolan.learn.modelfile import library_versions
from pozzolan.learn.progress import Progress, Report
from pozzolan.learn.recipe import LEARNERS, Recipe
from pozzolan.learn.sample import Sample
from pozzolan.learn.space import Parameters
from pozzolan.learn.training import Training, train
from pozzolan.learn.validation import validate

__all__ = ["Entry", "leaderboard", "methods_paragraph", "run_entry"]

_CURVE_POINTS = 25


@dataclass(frozen=True, eq=False)
class Entry:
    """`random_rows` and `estimators` are refits with the final parameters, as a paper would make them."""

    data: TrainingSet
    recipe: Recipe
    training: Training
    random_rows: pd.DataFrame
    estimators: pd.DataFrame
    elapsed_seconds: float

    def tables(self) -> dict[str, pd.DataFrame]:
        """All that the leaderboard, the figures and the methods paragraph need. One that does not apply is empty."""
        groups = self.data.sample.groups_in_table_order
        trials = [
            {name: value for name, value in trial.items() if name != "parameters"} | trial["parameters"]
            for trial in self.training.trials
        ]
        run = asdict(self.recipe) | {
            "target": self.data.target,
            "inputs": json.dumps(self.data.inputs),
            "parameters": json.dumps(self.training.parameters),
            "libraries": json.dumps(library_versions()),
            "elapsed_seconds": self.elapsed_seconds,
        }
        return {
            "out_of_fold": self.training.out_of_fold.assign(group=groups),
            "random_rows": self.random_rows.assign(group=groups),
            "trials": pd.DataFrame(trials or {"trial": [], "rmse": []}),
            "estimators": self.estimators,
            "run": pd.DataFrame([run]),
        }


def run_entry(data: TrainingSet, recipe: Recipe, progress: Report | None = None) -> Entry:
    started, learner = time.perf_counter(), LEARNERS[recipe.learner]
    training = train(data, recipe, _within(progress, 0, 0.75))
    parameters = {name: training.parameters[name] for name in {*learner.defaults, *learner.space}}
    random_rows = validate(data, recipe, "row_folds", _within(progress, 0.75, 0.9), parameters).points
    estimators = _estimator_curve(data.sample, recipe, parameters, Progress(progress, "Counting estimators", 0.9))
    return Entry(data, recipe, training, random_rows, estimators, time.perf_counter() - started)


def _within(report: Report | None, start: float, end: float) -> Report:
    return lambda share, message: Progress(report, message, start, end)(share)


def _estimator_curve(sample: Sample, recipe: Recipe, parameters: Parameters, progress: Progress) -> pd.DataFrame:
    learner = LEARNERS[recipe.learner]
    if not learner.size:
        return pd.DataFrame({"estimators": [], "rmse": [], "r2": []})
    counts = np.unique(np.geomspace(1, parameters[learner.size], _CURVE_POINTS).round().astype(int)).tolist()
    predicted = np.empty((len(counts), len(sample.y)))
    for held, part in progress.over(held_out_masks(sample.groups, recipe.seed)):
        stages = learner.predictor.rehearsal(sample[~held], sample.X[held], recipe.seed)
        predicted[:, held] = list(stages(parameters, counts, part))
    mse = np.mean((np.clip(predicted, *sample.possible) - sample.y) ** 2, axis=1)
    return pd.DataFrame({"estimators": counts, "rmse": np.sqrt(mse), "r2": 1 - mse / (sample.y.var() or np.nan)})
