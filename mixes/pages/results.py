"""Pages that list, show, log, correct, void and export results."""

from functools import cached_property
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase

from labs.models import Role
from labs.templatetags.pages import kept_title, quantity
from labs.web.forms import NumberField, choices_of, field_for
from labs.web.lists import ListPage
from labs.web.pages import Link, OwnLabFormPage, ProjectFormPage, ProjectPage
from mixes.exports import export_download
from mixes.models import Result
from mixes.pages.bench_forms import FOCUSED, ReasonForm
from mixes.pages.mixes import OfMix
from mixes.services.bench import specimen_of
from mixes.services.results import correct_result, lineage, log_result, readings_of, void_result
from mixes.tables import properties_of
from pozzolan.concrete.records import RESULT_CONDITIONS
from pozzolan.concrete.vocabulary import OWN_PROPERTY_PREFIX, PROPERTIES, title_of

_OPTIONAL = [name for name in RESULT_CONDITIONS if name not in {"lab", "age_days", "actual_age_days"}]


class ResultsPage(ListPage):
    title = "Results"
    model = Result
    when_empty = "There are no results yet. Import a spreadsheet, or open a mix and log one."

    def buttons(self) -> list[Link]:
        exports = [self.link("Export CSV", "export", "csv"), self.link("Export XLSX", "export", "xlsx")]
        return self.offer(Role.TECHNICIAN, "Import a file", "import-new") + exports


class ExportPage(ProjectPage):
    title = "Export"

    def get(self, request: HttpRequest) -> HttpResponseBase:
        return export_download(self.project, self.kwargs["extension"])


class _ResultFormPage(ProjectFormPage):
    template = "mixes/result_form.html"
    role = Role.TECHNICIAN

    def prepare(self, form: forms.Form) -> None:
        form.fields |= {name: field_for(name) for name in ["age_days", *_OPTIONAL]}

    def content(self) -> dict[str, Any]:
        return {"optional": _OPTIONAL}


class NewResultPage(OfMix, _ResultFormPage, OwnLabFormPage):
    title = button = "Log a result"

    def trail(self) -> list[Link]:
        return [*super().trail(), Link(self.mix.code, self.mix.get_absolute_url())]

    def content(self) -> dict[str, Any]:
        return super().content() | {"first": ["property", "value", "age_days"], "optional": [*_OPTIONAL, "own"]}

    def prepare(self, form: forms.Form) -> None:
        super().prepare(form)
        names = dict.fromkeys([*PROPERTIES, *properties_of(self.project)])
        form.fields["property"] = forms.ChoiceField(choices=choices_of(names))
        form.fields["value"] = NumberField()
        form.fields["own"] = forms.RegexField(
            r"^[a-z0-9]+(_[a-z0-9]+)*$",
            required=False,
            label="A property that the list lacks",
            help_text="With its unit, as in abrasion_depth_mm.",
        )

    def submit(self, **values: Any) -> str:
        if own := values.pop("own"):
            values["property"] = OWN_PROPERTY_PREFIX + own
        result = log_result(mix=self.mix, **values, actor=self.actor)
        messages.success(self.request, f"Logged {quantity(result.value, result.property)}.")
        return self.mix.get_absolute_url()


class OfResult(ProjectPage):
    section = ("Results", "results")

    @cached_property
    def result(self) -> Result:
        return self.find(Result.objects.published().select_related("mix", "lab"))

    @cached_property
    def specimen(self) -> Any:
        return specimen_of(self.result)


class ResultPage(OfResult):
    template = "mixes/result.html"

    @property
    def title(self) -> str:
        return str(self.result)

    def buttons(self) -> list[Link]:
        if self.result.retired_id or not self.actor.may(Role.TECHNICIAN, self.project, self.result.lab):
            return []
        has_readings = self.specimen and self.specimen.property == self.result.property and readings_of(self.result)
        by_readings = [self.link("Correct the readings", "specimen-correct", self.specimen.pk)] if has_readings else []
        return [
            *by_readings,
            self.link("Correct", "result-correct", self.result.pk),
            self.link("Void", "result-void", self.result.pk),
        ]

    def content(self) -> dict[str, Any]:
        details = {kept_title(name): value for name, value in self.result.details.items()}
        conditions = {name: getattr(self.result, name) for name in RESULT_CONDITIONS} | details
        return {
            "result": self.result,
            "specimen": self.specimen,
            "conditions": conditions,
            "lineage": lineage(self.result),
        }


class _ChangeOfResult(OfResult, ProjectFormPage):
    role = Role.TECHNICIAN

    def trail(self) -> list[Link]:
        return [*super().trail(), Link(str(self.result), self.result.get_absolute_url())]

    def prepare(self, form: forms.Form) -> None:
        super().prepare(form)
        form.fields["reason"] = ReasonForm().fields["reason"]


class CorrectResultPage(_ChangeOfResult, _ResultFormPage):
    title = button = "Correct"

    @property
    def value_shown(self) -> float:
        """A strength that was worked out from a load has sixteen digits."""
        return float(f"{self.result.value:.6g}")

    def content(self) -> dict[str, Any]:
        return super().content() | {"first": ["value", "age_days"]}

    def initial(self) -> dict[str, Any]:
        return vars(self.result) | {"value": self.value_shown}

    def prepare(self, form: forms.Form) -> None:
        super().prepare(form)
        form.fields["value"] = NumberField(label=title_of(self.result.property))
        form.fields["value"].widget.attrs |= FOCUSED

    def submit(self, **values: Any) -> str:
        if values["value"] == self.value_shown:
            values["value"] = self.result.value
        return correct_result(result=self.result, **values, actor=self.actor).get_absolute_url()


class VoidResultPage(_ChangeOfResult):
    title = button = "Void"
    introduction = "A void result stays in the history, and is left out of exports, models and rankings from now on."

    def submit(self, **values: Any) -> str:
        voided = void_result(result=self.result, **values, actor=self.actor)
        return (self.specimen or voided).get_absolute_url()
