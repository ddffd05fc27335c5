"""A form from the parameters that a study, a ranking or an explanation declares, and their values in words."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import pandas as pd
from django import forms
from django.utils.html import escape

from labs.templatetags.pages import quantity
from labs.web.forms import NumberField, NumbersByNameField, PairsField, SuggestingInput
from pozzolan.concrete.vocabulary import title_of
from pozzolan.studies.parameters import Kind, Parameter

_MAX_OPTIONS = 300


def parameter_fields(parameters: Iterable[Parameter], table: pd.DataFrame) -> dict[str, forms.Field]:
    return {parameter.name: _field(parameter, parameter.choices_in(table)) for parameter in parameters}


def given_values(parameters: Iterable[Parameter], values: Mapping[str, Any]) -> dict[str, Any]:
    """Without those left blank, which the method takes from the data."""
    return {each.name: values[each.name] for each in parameters if values[each.name] not in (None, "", [], {})}


def described(parameters: Iterable[Parameter], values: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Each parameter's label with its value in words."""
    shown = ((each.label, _in_words(each, values.get(each.name))) for each in parameters)
    return [(label, words) for label, words in shown if words]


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
