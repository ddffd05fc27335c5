"""The page that predicts one mix."""

from functools import cached_property
from typing import Any

import pandas as pd
from django import forms
from django.http import HttpResponse

from experiments.models import Version
from experiments.pages.models import InModel
from experiments.services.recall import with_recalls
from experiments.services.registry import find_version
from experiments.services.serving import assess
from labs.access import within
from labs.models import Role
from labs.templatetags.pages import label_of, quantity
from labs.web.forms import SuggestingInput, field_for
from labs.web.pages import ProjectFormPage
from mixes.models import Mix
from mixes.services.mixes import find_mix
from mixes.tables import mix_records
from pozzolan.concrete.materials import material_of_column
from pozzolan.concrete.table import mix_table
from pozzolan.concrete.vocabulary import term_named, title_of
from pozzolan.plots.review import predicted_curve, waterfall

_MIXES_SUGGESTED = 500


class PredictPage(InModel, ProjectFormPage):
    title = button = "Predict"
    template = "experiments/predict.html"
    role = Role.VIEWER

    @cached_property
    def version(self) -> Version:
        number = self.request.GET.get("version", "")
        return find_version(self.model, int(number) if number.isdecimal() else None)

    @cached_property
    def chosen_mix(self) -> dict[str, Any]:
        """All of a stored mix, and not only the form's inputs, so that a material the model never saw is refused."""
        if not (code := self.request.GET.get("mix", "").strip()):
            return {}
        mix = find_mix(self.project, code, preferred_lab=self.actor.lab_name_in(self.project))
        known = [*(extent["name"] for extent in self.version.inputs), *self.version.constants]
        amounts = [name for name in known if material_of_column(name)]
        of_mix = {name: None for name in known if (term := term_named(name)) is None or term.of_mix}
        stored = mix_table(mix_records(Mix.objects.filter(pk=mix.pk))).iloc[0]
        return (
            of_mix
            | dict.fromkeys(amounts, 0.0 if mix.amounts else None)
            | {str(name): stored[name] for name in stored.index}
        )

    def content(self) -> dict[str, Any]:
        mixes = within(self.project, Mix.objects.current()).order_by("-pk")
        return {
            "version": with_recalls([self.version])[0],
            "target": self.model.target,
            "names": [extent["name"] for extent in self.version.inputs],
            "constants": {
                name: value for name, value in self.version.constants.items() if name not in {"lab", "source"}
            },
            "codes": mixes.values_list("code", flat=True)[:_MIXES_SUGGESTED],
        }

    def initial(self) -> dict[str, Any]:
        typical = {extent["name"]: extent["typical"] for extent in self.version.inputs}
        return typical | {"lab": self.actor.lab_name_in(self.project), "source": ""} | self.chosen_mix

    def prepare(self, form: forms.Form) -> None:
        for extent in self.version.inputs:
            name, required = extent["name"], not extent["optional"]
            if "choices" in extent:
                widget = SuggestingInput(extent["choices"])
                form.fields[name] = forms.CharField(label=title_of(name), required=required, widget=widget)
            else:
                trained_on = f"Trained on {extent['min']:.4g} to {quantity(extent['max'], name)}"
                form.fields[name] = field_for(name, required=required, help_text=trained_on)

    def submit(self, **values: Any) -> HttpResponse:
        found, target = assess(self.version, pd.DataFrame([self.chosen_mix | values])), self.model.target
        prediction = found.contributions["prediction"]
        return self.render(
            form=self.make_form(self.request.POST),
            answer=found.answer,
            outside=[label_of(name) for name in str(found.answer["outside"]).split(", ") if name],
            curve=None if found.curve is None else predicted_curve(found.curve, values["age_days"], prediction, target),
            waterfall=waterfall(found.contributions, target),
            base_value=found.contributions["base_value"],
            nearest=found.nearest.filter(list(dict.fromkeys(["mix", target, *values]))),
        )
