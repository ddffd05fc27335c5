"""What inputs do to predictions: SHAP values, partial dependence with its single curves, and the two-input surface."""

from itertools import product

import numpy as np
import pandas as pd

from pozzolan.concrete.vocabulary import with_unit
from pozzolan.errors import Refusal
from pozzolan.learn.dataset import TrainingSet
from pozzolan.learn.inputs import Array, Column
from pozzolan.learn.model import Model
from pozzolan.learn.progress import Progress
from pozzolan.learn.recipe import Recipe
from pozzolan.studies.outcome import Outcome, with_unit_column
from pozzolan.wording import counted, label_of, listing, sentence, shown

_GRID_POINTS = 25
_DEFAULT_INPUTS = 6
_UNTESTED = (
    "Inputs are changed with all others held, so some combinations were never tested or do not fill a cubic metre. "
    "This shows the model, and is no proof of cause."
)


def shap(model: Model, data: TrainingSet, recipe: Recipe, progress: Progress, *, rows: int) -> Outcome:
    tests = _drawn(data, rows)
    contributions = model.explain_table(tests.drop(columns=model.target), progress.report)
    sizes = contributions[model.inputs].abs().mean().sort_values(ascending=False, kind="stable")
    leaders = (f"{label_of(str(name))} ({shown(model.target, size)})" for name, size in sizes.head(3).items())
    in_target_unit = {"mean_abs_shap": "Mean |SHAP|", "base_value": "Base value", "prediction": "Prediction"} | {
        f"contributions.{name}": sentence(label_of(name)) for name in model.inputs
    }
    return Outcome(
        {
            "importance": pd.DataFrame({"input": sizes.index, "mean_abs_shap": sizes.to_numpy()}),
            "contributions": contributions,
            "inputs": tests,
        },
        titles={"input": "Input"} | {key: with_unit(title, model.target) for key, title in in_target_unit.items()},
        findings=[f"Over {counted(len(tests), 'result')}, predictions move most with {listing(leaders)}."],
        cautions=["Inputs that vary together share their effect in a way that the data cannot settle."],
    )


def dependence(
    model: Model, data: TrainingSet, recipe: Recipe, progress: Progress, *, inputs: list[str] | None, rows: int
) -> Outcome:
    X, curves = model.schema.encode(_drawn(data, rows)), []
    inputs = inputs or _by_influence(model, data)[:_DEFAULT_INPUTS]
    for name, part in progress.over(inputs):
        column, grid = _grid(model, data, name)
        predicted = _with_values(model, X, [name], grid[:, None], part)
        # Parquet keeps one type a column, so a text input's values have a column of their own.
        at = (
            {"value": np.nan, "choice": np.take(column.choices, grid.astype(int))}
            if column.choices
            else {"value": grid}
        )
        points = pd.DataFrame({"input": name, "value": np.nan, "choice": ""} | at)
        curves += [points.assign(row=row + 1, prediction=values) for row, values in enumerate(predicted.T)]
    single = pd.concat(curves, ignore_index=True)
    mean = single.groupby(["input", "value", "choice"], sort=False, dropna=False)["prediction"].mean().reset_index()
    spans = mean.groupby("input")["prediction"].agg(np.ptp).nlargest(3)
    moves = (f"{shown(model.target, span)} with {label_of(str(name))}" for name, span in spans.items())
    return Outcome(
        {"dependence": with_unit_column(mean, "input", "value"), "curves": with_unit_column(single, "input", "value")},
        titles={"input": "Input", "value": "Value", "unit": "Unit", "choice": "Choice", "row": "Result"}
        | {"prediction": with_unit("Prediction", model.target)},
        findings=[f"Over the tested range, the mean prediction moves by {listing(moves)}."],
        cautions=[_UNTESTED],
        parameters={"inputs": inputs},
    )


def surface(
    model: Model, data: TrainingSet, recipe: Recipe, progress: Progress, *, first: str, second: str, rows: int
) -> Outcome:
    spare = (n for n in _by_influence(model, data) if "min" in model.ranges[n] and n not in (first, second))
    names = [first or next(spare, ""), second or next(spare, "")]
    if not all(names) or names[0] == names[1]:
        raise Refusal("A surface needs two different inputs that are numbers.")
    grid = np.array(list(product(*(_grid(model, data, name, even=True)[1] for name in names))))
    mean = _with_values(model, model.schema.encode(_drawn(data, rows)), names, grid, progress).mean(axis=1)
    top = (f"{label_of(name)} {shown(name, value)}" for name, value in zip(names, grid[mean.argmax()], strict=True))
    return Outcome(
        {
            "surface": pd.DataFrame(grid, columns=names).assign(prediction=mean),
            "tested": data.tests[names].dropna().drop_duplicates(ignore_index=True),
        },
        titles={"prediction": with_unit("Mean prediction", model.target)},
        findings=[f"The mean prediction is highest, {shown(model.target, mean.max())}, at {listing(top)}."],
        cautions=[_UNTESTED],
        parameters={"first": names[0], "second": names[1]},
    )


def _drawn(data: TrainingSet, rows: int) -> pd.DataFrame:
    return data.tests.sample(min(data.rows, rows), random_state=0).sort_index().reset_index(drop=True)


def _grid(model: Model, data: TrainingSet, name: str, even: bool = False) -> tuple[Column, Array]:
    place = model.inputs.index(name)
    column, values = model.schema.varied[place], data.sample.X[:, place]
    if column.choices:
        return column, np.sort(pd.Series(values).value_counts().index[:_GRID_POINTS].to_numpy())
    spaced = np.geomspace if name == "age_days" and column.low > 0 else np.linspace
    grid, tested = spaced(column.low, column.high, _GRID_POINTS), np.unique(values[~np.isnan(values)])
    return column, grid if even or len(tested) > _GRID_POINTS else np.unique(np.r_[grid[1:-1], tested])


def _with_values(model: Model, X: Array, names: list[str], points: Array, progress: Progress) -> Array:
    """For each point, the predictions for all of `X` with the named inputs set to it."""
    places, answers = [model.inputs.index(name) for name in names], []
    for start, _ in progress.over(range(0, len(points), _GRID_POINTS)):
        some = points[start : start + _GRID_POINTS]
        changed = np.tile(X, (len(some), 1))
        changed[:, places] = np.repeat(some, len(X), axis=0)
        answers.append(model.predict(changed).reshape(len(some), -1))
    return np.vstack(answers)


def _by_influence(model: Model, data: TrainingSet) -> list[str]:
    """The inputs, by how far predictions move when each takes another result's value."""
    X, others = data.sample.X[np.random.default_rng(0).integers(data.rows, size=(2, 200))]
    usual, swaps = model.predict(X), np.eye(X.shape[1], dtype=bool)
    moves = [np.abs(model.predict(np.where(swap, others, X)) - usual).mean() for swap in swaps]
    return [model.inputs[place] for place in np.argsort(np.negative(moves), kind="stable")]
