"""Sobol indices: each input's share of the variance of predictions, alone and with its interactions."""

import math

import numpy as np
import pandas as pd
from scipy import stats

from pozzolan.concrete.materials import Role, material_of_column
from pozzolan.errors import Refusal
from pozzolan.learn.dataset import TrainingSet
from pozzolan.learn.inputs import Array, read_numbers
from pozzolan.learn.model import Model
from pozzolan.learn.progress import Progress
from pozzolan.learn.recipe import Recipe
from pozzolan.studies.outcome import Outcome, with_unit_column
from pozzolan.wording import label_of, listing, shown

# Quasi-random points are not independent, so the interval comes from whole designs, each scrambled anew.
_DESIGNS = 8
_NO_BALANCE = "none"
_ROUNDING = 0.01


def sobol(
    model: Model,
    data: TrainingSet,
    recipe: Recipe,
    progress: Progress,
    *,
    inputs: list[str] | None,
    low: dict[str, float],
    high: dict[str, float],
    balance: str | None,
    fixed: dict[str, float],
    samples: int,
) -> Outcome:
    numbers = {name: extent for name, extent in model.ranges.items() if "min" in extent}
    asked = list(dict.fromkeys([*(inputs or []), *low, *high]))
    balance = balance or _usual_balance(model, data, asked)
    inputs = asked or [name for name in numbers if name != balance and name not in fixed]
    low = {name: low.get(name, numbers[name]["min"]) for name in inputs}
    high = {name: high.get(name, numbers[name]["max"]) for name in inputs}
    base = pd.Series(_most_typical(data.sample.X), model.inputs)
    base.update(pd.Series(fixed, dtype=float))
    offset = [name for name in inputs if balance != _NO_BALANCE and _role(name) == _role(balance) is not None]
    total = base[[balance, *offset]].sum() if offset else math.inf
    _check(low, high, fixed, balance, total - sum(high[name] for name in offset))

    def predict(points: Array) -> Array:
        rows = pd.DataFrame(base.to_dict() | dict(zip(inputs, points, strict=True)))
        if offset:
            rows[balance] = total - rows[offset].sum(axis=1)
        # SciPy squeezes its results, and then fails on a single input with a single output.
        return np.tile(model.predict(rows.to_numpy()), (2, 1))

    spans = [stats.uniform(low[name], high[name] - low[name]) for name in inputs]
    size = 2 ** math.ceil(math.log2(samples / _DESIGNS))
    designs = [stats.sobol_indices(func=predict, n=size, dists=spans, rng=s) for s, _ in progress.over(range(_DESIGNS))]
    table = pd.DataFrame({"input": inputs, "low": low.values(), "high": high.values()})
    for name in ("first_order", "total_order"):
        values = np.array([getattr(design, name)[0] for design in designs]).reshape(_DESIGNS, -1)
        table[name] = values.mean(axis=0)
        table[f"{name}_margin"] = stats.t.ppf(0.975, _DESIGNS - 1) * stats.sem(values)
    table = table.sort_values("total_order", ascending=False, kind="stable", ignore_index=True)

    moved = [*inputs, balance] if offset else inputs
    held = base[[name for name in numbers if name not in moved]].dropna()
    findings = [
        f"Alone, {label_of(table['input'].iloc[0])} causes {table['first_order'].iloc[0]:.0%} of the variance."
        if table["total_order"].any()
        else "The prediction does not vary over these ranges."
    ]
    reached = {name: (low[name], high[name]) for name in inputs} | {name: (at, at) for name, at in fixed.items()}
    if offset:
        findings.append(f"The amount of {label_of(balance)} is {shown(balance, total)} less {_listed(offset)}.")
        reached[balance] = (total - sum(map(high.__getitem__, offset)), total - sum(map(low.__getitem__, offset)))
    beyond = [n for n, (least, most) in reached.items() if least < numbers[n]["min"] or most > numbers[n]["max"]]
    return Outcome(
        {
            "indices": with_unit_column(table, "input", "low", "high"),
            "held": with_unit_column(held.rename_axis("input").reset_index(name="value"), "input", "value"),
        },
        titles=_TITLES,
        findings=findings,
        cautions=[f"The model was not trained on all these values of {_listed(beyond)}."] if beyond else [],
        parameters={"inputs": inputs, "low": low, "high": high, "balance": balance, "samples": size * _DESIGNS},
    )


def _check(low: dict[str, float], high: dict[str, float], fixed: dict[str, float], balance: str, left: float) -> None:
    for name, value in (*low.items(), *high.items(), *fixed.items()):
        try:
            read_numbers(name, pd.Series([value]))
        except Refusal as refusal:
            raise Refusal(str(refusal).replace(", row 1", "")) from None
    causes = [f"{n} must rise: it goes from {low[n]:g} to {high[n]:g}." for n in low if low[n] >= high[n]]
    causes += [f"{name} cannot be both varied and fixed." for name in fixed if name in low]
    if not low:
        causes.append("Sobol indices need at least one input to vary that is a number.")
    if balance in low:
        causes.append(f"{balance} takes up the balance, so it cannot be varied as well.")
    elif left < 0:
        causes.append(f"{balance} would fall to {left:g}. Narrow the ranges, or set balance to {_NO_BALANCE}.")
    if causes:
        raise Refusal(*causes)


def _role(name: str) -> Role | None:
    material = material_of_column(name)
    return material.role if material else None


def _usual_balance(model: Model, data: TrainingSet, varied: list[str]) -> str:
    """In a replacement series the binders add up to a constant, and the main one gives way to the others."""
    binders = pd.DataFrame(data.sample.X, columns=model.inputs).filter(
        [n for n in model.inputs if _role(n) is Role.BINDER]
    )
    totals = binders.sum(axis=1)
    if binders.shape[1] < 2 or totals.std() > _ROUNDING * totals.mean():
        return _NO_BALANCE
    main = str(binders.mean().idxmax())
    return _NO_BALANCE if main in varied or binders.drop(columns=main).max().sum() > totals.min() else main


def _most_typical(X: Array) -> Array:
    """A real row, since each input's own median would make a mix that nobody cast."""
    gaps = np.abs(X - np.nanmedian(X, axis=0)) / np.maximum(np.nanstd(X, axis=0), np.finfo(float).tiny)
    return X[np.nan_to_num(gaps, nan=1.0).sum(axis=1).argmin()].copy()


def _listed(names: list[str]) -> str:
    return listing(map(label_of, names))


_TITLES = {
    "input": "Input",
    "value": "Value",
    "low": "From",
    "high": "To",
    "unit": "Unit",
    "first_order": "First order",
    "first_order_margin": "First order, 95% margin",
    "total_order": "Total",
    "total_order_margin": "Total, 95% margin",
}
