"""Training with validation. Each fold repeats the whole recipe, tuning and calibration included, without its mixes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pozzolan.learn.dataset import TrainingSet
from pozzolan.learn.folds import held_out_masks
from pozzolan.learn.inputs import Array
from pozzolan.learn.learners import LEARNERS
from pozzolan.learn.metrics import score
from pozzolan.learn.model import Model
from pozzolan.learn.progress import Progress, Report
from pozzolan.learn.recipe import Recipe
from pozzolan.learn.sample import Sample
from pozzolan.learn.space import Parameters
from pozzolan.learn.tuning import Trial, tune

_BATCH_ROWS = 2_000


@dataclass(frozen=True)
class Training:
    """A trial's `rmse` chose the parameters, so it flatters them: `metrics` is the honest figure."""

    model: Model
    metrics: dict[str, float | None]
    out_of_fold: pd.DataFrame
    parameters: Parameters
    trials: list[Trial]
    rows: int
    mixes: int


def train(data: TrainingSet, recipe: Recipe, progress: Report | None = None) -> Training:
    sample = data.sample
    masks = held_out_masks(sample.groups, recipe.seed)
    whole, steps = Progress(progress), len(masks) + 1
    answers = np.empty((3, data.rows))
    for fold, held in enumerate(masks):
        part = whole.part(fold / steps, (fold + 1) / steps, f"Validating on fold {fold + 1} of {len(masks)}")
        model, _, _ = follow(recipe, sample[~held], part.part(0, 0.95))
        for rows, _ in part.part(0.95, 1).over(np.array_split(np.flatnonzero(held), 1 + held.sum() // _BATCH_ROWS)):
            answers[:, sample.positions[rows]] = model.interval(sample.X[rows])
    model, parameters, trials = follow(recipe, sample, whole.part(1 - 1 / steps, 1, "Fitting on all results"))
    whole.part(0, 1, "Trained")(1)

    measured = data.tests[data.target].to_numpy()
    out_of_fold = data.tests.filter(["mix", "lab", "age_days"]).assign(
        measured=measured, predicted=answers[0], lower=answers[1], upper=answers[2]
    )
    return Training(
        model,
        score(measured, *answers),
        out_of_fold,
        parameters | model.predictor.learned(),
        trials,
        data.rows,
        data.mixes,
    )


def follow(recipe: Recipe, sample: Sample, progress: Progress) -> tuple[Model, Parameters, list[Trial]]:
    """Tunes, fits and calibrates on this sample alone."""
    parameters, trials, rest = _tuned(recipe, sample, progress)
    return Model.fit(sample, recipe.learner, parameters, recipe.seed, rest), parameters, trials


def predictions_from(recipe: Recipe, sample: Sample, X: Array, progress: Progress) -> Array:
    """What the model from `follow` would predict. Without intervals, most learners need one fit in place of six."""
    parameters, _, rest = _tuned(recipe, sample, progress)
    predictor = LEARNERS[recipe.learner].predictor.fit(sample, parameters, recipe.seed, rest)
    return np.clip(predictor.predict(X), *sample.possible)


def _tuned(recipe: Recipe, sample: Sample, progress: Progress) -> tuple[Parameters, list[Trial], Progress]:
    split = recipe.trials / (recipe.trials + 5) if recipe.tuner else 0
    return *tune(recipe, sample, progress.part(0, split)), progress.part(split, 1)
