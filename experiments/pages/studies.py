"""Pages that run and show studies and searches for new mixes."""

from functools import cached_property
from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponseBase

from experiments.methods import METHODS
from experiments.models import Study
from experiments.pages.outcomes import drawn, saved_table
from experiments.pages.parameters import described, given_values, parameter_fields
from experiments.services.recall import with_recalls
from experiments.services.studies import cast_proposal, start_study
from experiments.storage import read_tables
from labs.models import Role
from labs.templatetags.pages import in_words
from labs.web.lists import ListPage
from labs.web.pages import Link, OwnLabFormPage, ProjectFormPage, ProjectPage
from mixes.tables import whole_table
from pozzolan.decide.catalogue import SEARCHES
from pozzolan.studies.outcome import Method
from worker.models import Job

_SECTION = ("Studies and mix design", "studies")


def _next_page(job: Job) -> str:
    return job.get_absolute_url() if job.is_pending else job.result_url


class StudiesPage(ListPage):
    title = _SECTION[0]
    model = Study
    when_empty = "Nothing has been saved yet. Choose a question above: one click gives a first answer."

    def content(self) -> dict[str, Any]:
        return {"methods": METHODS, "above_list": "experiments/methods.html"}


class NewStudyPage(ProjectFormPage):
    section = _SECTION
    role = Role.SCIENTIST
    button = "Run and save"

    @cached_property
    def method(self) -> Method:
        if self.kwargs["kind"] not in METHODS:
            raise Http404
        return METHODS[self.kwargs["kind"]]

    @property
    def title(self) -> str:
        return self.method.title

    @property
    def introduction(self) -> str:
        return self.method.question

    def initial(self) -> dict[str, Any]:
        number = self.request.GET.get("like", "")
        like = self.project.studies.filter(pk=number).first() if number.isdecimal() else None
        return like.asked["parameters"] | {"models": like.asked["models"]} if like else {}

    def prepare(self, form: forms.Form) -> None:
        form.fields |= parameter_fields(self.method.parameters, whole_table(self.project))
        serving = list(self.project.models.filter(versions__champion=True).values_list("name", "target"))
        if self.kwargs["kind"] in SEARCHES and len({target for _, target in serving}) < len(serving):
            form.fields["models"] = forms.MultipleChoiceField(
                choices=[(name, in_words(name)) for name, _ in serving],
                required=False,
                widget=forms.CheckboxSelectMultiple,
                help_text="Several predict one property. Choose one for each.",
            )

    def submit(self, **values: Any) -> str:
        asked = {"parameters": given_values(self.method.parameters, values), "models": values.get("models", [])}
        return _next_page(start_study(project=self.project, kind=self.kwargs["kind"], **asked, actor=self.actor))


class _OfStudy(ProjectPage):
    section = _SECTION

    @cached_property
    def study(self) -> Study:
        return self.find(Study.objects.all())


class _InStudy(_OfStudy, ProjectFormPage):
    def trail(self) -> list[Link]:
        return [*super().trail(), Link(str(self.study), self.study.get_absolute_url())]


class StudyPage(_OfStudy):
    template = "experiments/study.html"

    @property
    def title(self) -> str:
        return str(self.study)

    def buttons(self) -> list[Link]:
        change = Link("Change the parameters", f"{self.project.url('study-new', self.study.kind)}?like={self.study.pk}")
        return [change] if self.actor.may(Role.SCIENTIST, self.project) else []

    def content(self) -> dict[str, Any]:
        study = with_recalls([self.study])[0]
        proposals = read_tables(study.tables).get("recipes") if study.kind in SEARCHES else None
        return {
            "saved": study,
            "rerun_url": self.project.url("study-rerun", study.pk),
            "drawn": drawn(
                study, lambda tables: study.method.figures(tables, study.parameters), study.get_absolute_url()
            ),
            "parameters": described(study.method.parameters, study.parameters),
            "recipes": None if proposals is None else proposals.rename(columns={"rank": "proposal"}),
            "ranks": [] if proposals is None else proposals["rank"].tolist(),
        }


class StudyTablePage(_OfStudy):
    title = "Download"

    def get(self, request: HttpRequest) -> HttpResponseBase:
        return saved_table(read_tables(self.study.tables), self.kwargs["table"], self.kwargs["extension"])


class RerunStudyPage(_InStudy):
    title = button = "Run again on today's data"
    role = Role.SCIENTIST

    def submit(self, **values: Any) -> str:
        return _next_page(start_study(project=self.project, **self.study.asked, actor=self.actor))


class CastProposalPage(_InStudy, OwnLabFormPage):
    title = button = "Cast a proposal"
    role = Role.TECHNICIAN

    def prepare(self, form: forms.Form) -> None:
        form.fields["rank"] = forms.IntegerField(label="Proposal")

    def submit(self, **values: Any) -> str:
        return cast_proposal(study=self.study, **values, actor=self.actor).get_absolute_url()
