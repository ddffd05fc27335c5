"""The table of explanations. One page, one API view, one command and one job serve them all from it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import pandas as pd

from pozzolan.concrete.materials import AMOUNT_SUFFIX
from pozzolan.concrete.vocabulary import title_of
from pozzolan.learn.progress import Progress, Report
from pozzolan.learn.recipe import Recipe
from pozzolan.studies.outcome import Outcome, Tables
from pozzolan.studies.parameters import Choices, Kind, Parameter, read_parameters

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from pozzolan.learn.dataset import TrainingSet
    from pozzolan.learn.model import Model

Ranges = Mapping[str, Mapping[str, Any]]  # As `Model.ranges` gives them, and a version stores them.


@dataclass(frozen=True)
class Explanation:
    """Its two functions are named and not imported, so that listing explanations loads neither SciPy nor Plotly.

    `parameters(model.ranges)` declares what it takes. Their choices are filled in, so they need no table.
    """

    title: str
    question: str
    function: str
    drawing: str
    parameters: Callable[[Ranges], tuple[Parameter, ...]]

    def read(self, ranges: Ranges, given: Mapping[str, Any]) -> dict[str, Any]:
        """Checks the parameters without running anything, and fills in their fixed defaults."""
        return read_parameters(self.parameters(ranges), given, pd.DataFrame())

    def run(
        self, model: "Model", data: "TrainingSet", recipe: Recipe, progress: Report | None = None, /, **parameters: Any
    ) -> Outcome:
        """`data` and `recipe` are those that the model was trained with."""
        values = self.read(model.ranges, parameters)
        outcome = resolve_name(self.function)(model, data, recipe, Progress(progress, self.title), **values)
        return replace(outcome, parameters=values | outcome.parameters)

    def figures(
        self, tables: Tables, parameters: Mapping[str, Any], target: str
    ) -> "dict[str, tuple[go.Figure, pd.DataFrame]]":
        """Each figure with its data, under its heading, from a saved outcome."""
        return resolve_name(self.drawing)(tables, parameters, target)


def _inputs(ranges: Ranges) -> Choices:
    return {name: title_of(name) for name in ranges}


def _numbers(ranges: Ranges) -> Choices:
    return {name: title_of(name) for name, extent in ranges.items() if "min" in extent}


def _rows(default: int) -> Parameter:
    return Parameter(
        "rows", "Results, at most", Kind.INTEGER, default, "Drawn from the training data.", low=1, high=2_000
    )


def _sobol(ranges: Ranges) -> tuple[Parameter, ...]:
    numbers = _numbers(ranges)
    materials = {name: title for name, title in numbers.items() if name.endswith(AMOUNT_SUFFIX)}
    return (
        Parameter("inputs", "Inputs to vary", Kind.CHOICES, None, "By default those given a range, or all.", numbers),
        Parameter("low", "From", Kind.NUMBERS, help="By default the lowest value tested.", choices=numbers),
        Parameter("high", "To", Kind.NUMBERS, help="By default the highest value tested.", choices=numbers),
        Parameter(
            "balance",
            "Material that takes up the balance",
            Kind.CHOICE,
            help="It offsets the varied materials of its role. By default the main binder, if their total is fixed.",
            choices={"none": "None", **materials},
        ),
        Parameter(
            "fixed", "Other inputs", Kind.NUMBERS, help="By default as in the most typical test.", choices=numbers
        ),
        Parameter("samples", "Samples", Kind.INTEGER, 4_096, "Rounded up to a power of two.", low=256, high=65_536),
    )


EXPLANATIONS = {
    "shap": Explanation(
        "SHAP values",
        "How much does each input add to, or take from, each prediction?",
        "pozzolan.explain.effects:shap",
        "pozzolan.plots.effects:shap",
        lambda ranges: (_rows(200),),
    ),
    "dependence": Explanation(
        "Partial dependence",
        "How does the prediction follow one input, on average and for single mixes?",
        "pozzolan.explain.effects:dependence",
        "pozzolan.plots.effects:dependence",
        lambda ranges: (
            Parameter("inputs", "Inputs", Kind.CHOICES, None, "By default the six that matter most.", _inputs(ranges)),
            _rows(100),
        ),
    ),
    "surface": Explanation(
        "Two-input surface",
        "How do two inputs act together?",
        "pozzolan.explain.effects:surface",
        "pozzolan.plots.effects:surface",
        lambda ranges: (
            Parameter("first", "Across", Kind.CHOICE, None, "By default what matters most.", _numbers(ranges)),
            Parameter("second", "Up", Kind.CHOICE, None, "By default what matters next.", _numbers(ranges)),
            _rows(50),
        ),
    ),
    "importance": Explanation(
        "Importance",
        "Which inputs does the model need in order to predict mixes that it has not seen?",
        "pozzolan.explain.importance:importance",
        "pozzolan.plots.effects:importance",
        lambda ranges: (Parameter("repeats", "Shuffles of each input", Kind.INTEGER, 10, low=2, high=100),),
    ),
    "sobol": Explanation(
        "Sobol indices",
        "Over the ranges that you might use, what share of the variation does each input cause?",
        "pozzolan.explain.sobol:sobol",
        "pozzolan.plots.effects:sobol",
        _sobol,
    ),
}
