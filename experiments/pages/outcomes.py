"""What the pages of studies, rankings and explanations share: a form from declared parameters, and the saved tables."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import pandas as pd
from django import forms
from django.http import Http404, HttpResponseBase
from django.utils.html import escape

from experiments.models import SavedOutcome
from labs.templatetags.pages import quantity
from labs.web.downloads import table_download
from labs.web.forms import NumberField, NumbersByNameField, PairsField, SuggestingInput
from pozzolan.concrete.vocabulary import term_named, title_of
from pozzolan.studies.outcome import column_title
from pozzolan.studies.parameters import Kind, Parameter

_MAX_OPTIONS = 300
_HEADINGS = {
    "anova": "Analysis of variance",
    "scaled": "Step 1: each criterion scaled from 0 to 1, where 1 is best",
    "coefficients": "Step 2: grey relational coefficients, whose weighted mean is the grade",
    "errors": "Standard errors",
    "pareto": "Pareto front",
    "chances": "Chance of being first, and range of ranks",
    "weights": "Weights at which the winner changes",
    "drops": "Mixes without which the winner changes",
    "best": "The best mix so far",
    "codes": "Against the design codes",
    "contributions": "What each input adds to each prediction",
    "curves": "Points on each curve",
    "dependence": "Points on the mean curves",
    "factors": "CO₂ factors and costs",
    "fit": "How well it fits",
    "held": "Inputs that were held",
    "indices": "Sobol indices",
    "inputs": "The results that were explained",
    "k_values": "k-value of each addition",
    "laws": "Fitted laws",
    "left_out": "Mixes left out, and why",
    "optimum": "Best value of each factor",
    "pairs": "Paired results",
    "parts": "CO₂ from each material",
    "points": "Results that were fitted",
    "scores": "Each mix on each component",
    "surface": "Points on the surface",
    "terms": "Terms of the equation",
    "tested": "What has been tested",
}


def parameter_fields(parameters: Iterable[Parameter], table: pd.DataFrame) -> dict[str, forms.Field]:
    return {parameter.name: _field(parameter, parameter.choices_in(table)) for parameter in parameters}


def given_values(parameters: Iterable[Parameter], values: Mapping[str, Any]) -> dict[str, Any]:
    """Without those left blank, which the method takes from the data."""
    return {each.name: values[each.name] for each in parameters if values[each.name] not in (None, "", [], {})}


def described(parameters: Iterable[Parameter], values: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Each parameter's label with its value in words."""
    shown = ((each.label, _in_words(each, values.get(each.name))) for each in parameters)
    return [(label, words) for label, words in shown if words]


def saved_table(tables: Mapping[str, pd.DataFrame], name: str, extension: str) -> HttpResponseBase:
    if name not in tables:
        raise Http404
    return table_download(tables[name], name, extension)


def table_list(outcome: SavedOutcome, tables: Mapping[str, pd.DataFrame], address: str) -> list[dict[str, Any]]:
    """For `experiments/tables.html`. A table downloads from `address`, followed by its name and an extension."""
    return [
        {
            "title": _HEADINGS.get(name) or name.replace("_", " ").capitalize(),
            "frame": frame.assign(**{str(key): _as_titles(column) for key, column in frame.items()}),
            "titles": {key: column_title(outcome.titles, name, str(key)) for key in frame},
            "url": address + name,
        }
        for name, frame in tables.items()
        if not frame.empty
    ]


def _as_titles(column: pd.Series) -> pd.Series:
    """A column whose cells are all names of the vocabulary, as people read them."""
    is_names = column.dtype == "str" and all(term_named(name.partition("@")[0]) for name in column.dropna().unique())
    return column.map(title_of, na_action="ignore") if is_names else column


def _field(parameter: Parameter, choices: Mapping[str, str]) -> forms.Field:
    options: dict[str, Any] = {
        "label": parameter.label,
        "initial": parameter.default,
        "help_text": escape(parameter.help),
    }
    options["required"] = False
    match parameter.kind:
        case Kind.FLAG:
            return forms.BooleanField(**options)
        case Kind.CHOICE if parameter.others_allowed or len(choices) > _MAX_OPTIONS:
            return forms.CharField(widget=SuggestingInput(dict(islice(choices.items(), _MAX_OPTIONS))), **options)
        case Kind.CHOICE:
            automatic = [("", "From the data")] if parameter.default is None else []
            return forms.ChoiceField(choices=[*automatic, *choices.items()], **options)
        case Kind.CHOICES:
            return forms.MultipleChoiceField(
                choices=list(choices.items()), widget=forms.CheckboxSelectMultiple, **options
            )
        case Kind.NUMBERS:
            return NumbersByNameField(choices, **options)
        case Kind.PAIRS:
            return PairsField(**options)
    return NumberField(**options)


def _in_words(parameter: Parameter, value: Any) -> str:
    labels = parameter.choices if isinstance(parameter.choices, Mapping) else {}
    match value:
        case None | False:
            return ""
        case True:
            return "yes"
        case dict():
            return "; ".join(
                f"{title_of(name).partition(',')[0]}: {quantity(one, name)}" for name, one in value.items()
            )
        case list():
            return "; ".join(_in_words(parameter, one) for one in value)
        case str():
            return labels.get(value) or title_of(value)
    return f"{value:.4g}" if isinstance(value, float) else str(value)
