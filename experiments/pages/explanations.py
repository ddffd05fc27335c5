"""The page that shows a version's explanations, and asks for them."""

from functools import cached_property, partial
from typing import Any

import pandas as pd
from django import forms
from django.http import Http404, HttpRequest, HttpResponseBase

from experiments.models import Explanation
from experiments.pages.outcomes import drawn, saved_table
from experiments.pages.parameters import described, given_values, parameter_fields
from experiments.pages.versions import InVersion
from experiments.services.training import request_explanation
from experiments.storage import read_tables
from labs.models import Role
from labs.web.pages import ProjectFormPage
from pozzolan.explain.catalogue import EXPLANATIONS
from pozzolan.studies.parameters import Parameter


class _OfExplanation(InVersion):
    @cached_property
    def kind(self) -> str:
        if self.kwargs["kind"] not in EXPLANATIONS:
            raise Http404
        return self.kwargs["kind"]

    @cached_property
    def saved(self) -> Explanation | None:
        return self.version.explanations.filter(kind=self.kind).first()


class ExplanationPage(_OfExplanation, ProjectFormPage):
    title = "Explanation"
    template = "experiments/explanation.html"
    role = Role.VIEWER
    role_to_submit = Role.SCIENTIST
    button = "Explain this version"

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return EXPLANATIONS[self.kind].parameters(self.version.ranges)

    def initial(self) -> dict[str, Any]:
        return self.saved.asked if self.saved else {}

    def prepare(self, form: forms.Form) -> None:
        form.fields |= parameter_fields(self.parameters, pd.DataFrame())

    def content(self) -> dict[str, Any]:
        method, saved = EXPLANATIONS[self.kind], self.saved
        content = {"version": self.version, "kinds": EXPLANATIONS, "method": method, "saved": saved}
        if saved is None:
            return content
        figures = partial(method.figures, parameters=saved.parameters, target=self.model.target)
        return content | {
            "drawn": drawn(saved, figures, self.version.url("explanation", self.kind), closed=True),
            "parameters": described(self.parameters, saved.parameters),
        }

    def submit(self, **values: Any) -> str:
        asked = given_values(self.parameters, values)
        return request_explanation(
            version=self.version, kind=self.kind, parameters=asked, queue=True, actor=self.actor
        ).get_absolute_url()


class ExplanationTablePage(_OfExplanation):
    title = "Download"

    def get(self, request: HttpRequest) -> HttpResponseBase:
        tables = read_tables(self.saved.tables) if self.saved else {}
        return saved_table(tables, self.kwargs["table"], self.kwargs["extension"])
