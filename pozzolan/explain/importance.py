"""Permutation importance on held-out mixes, beside the gain of the model's trees where it has any."""

import numpy as np
import pandas as pd

from pozzolan.concrete.vocabulary import with_unit
from pozzolan.learn.dataset import TrainingSet
from pozzolan.learn.folds import held_out_masks
from pozzolan.learn.model import Model
from pozzolan.learn.progress import Progress
from pozzolan.learn.recipe import LEARNERS, Recipe
from pozzolan.learn.tuning import tune
from pozzolan.studies.outcome import Outcome
from pozzolan.wording import label_of, shown

_MAX_ROWS_A_FOLD = 1_000


def importance(model: Model, data: TrainingSet, recipe: Recipe, progress: Progress, *, repeats: int) -> Outcome:
    """The served model has seen every mix, so the recipe is followed again for each fold."""
    sample, random = data.sample, np.random.default_rng(recipe.seed)
    inputs = len(model.inputs)
    plain, shuffled, count = 0.0, np.zeros((inputs, repeats)), 0
    for held, part in progress.over(held_out_masks(sample.groups, recipe.seed)):
        parameters, _ = tune(recipe, sample[~held], part.part(0, 0.4))
        predictor = LEARNERS[recipe.learner].predictor.fit(sample[~held], parameters, recipe.seed, part.part(0.4, 0.6))
        test = sample[random.permutation(np.flatnonzero(held))[:_MAX_ROWS_A_FOLD]]
        # Values come from all results: among a fold's own few mixes, an input may hardly vary.
        donors = sample.X[random.integers(data.rows, size=(repeats, len(test.y)))]
        plain += np.sum((np.clip(predictor.predict(test.X), *sample.possible) - test.y) ** 2)
        count += len(test.y)
        for place, _ in part.part(0.6, 1).over(range(inputs)):
            changed = np.where(np.arange(inputs) == place, donors, test.X).reshape(-1, inputs)
            predicted = np.clip(predictor.predict(changed), *sample.possible).reshape(repeats, -1)
            shuffled[place] += np.sum((predicted - test.y) ** 2, axis=1)
    rmse = np.sqrt(plain / count)
    rises = np.sqrt(shuffled / count) - rmse
    table = pd.DataFrame(
        {"input": model.inputs, "rmse_rise": rises.mean(axis=1), "deviation": rises.std(axis=1, ddof=1)}
    )
    if (gain := model.predictor.gain()) is not None:
        table["gain_pct"] = 100 * gain / (gain.sum() or 1.0)
    table = table.sort_values("rmse_rise", ascending=False, kind="stable", ignore_index=True)
    name, rise = table["input"].iloc[0], table["rmse_rise"].iloc[0]
    return Outcome(
        {"importance": table},
        titles={
            "input": "Input",
            "rmse_rise": with_unit("Rise in RMSE when shuffled", model.target),
            "deviation": with_unit("Its standard deviation over shuffles", model.target),
            "gain_pct": "Share of the trees' gain, %",
        },
        findings=[
            f"Shuffling {label_of(name)} matters most: it takes the RMSE on unseen mixes from "
            f"{shown(model.target, rmse)} to {shown(model.target, rmse + rise)}."
        ],
        cautions=["An input that others restate can look unimportant, since the model may lean on those instead."],
    )
