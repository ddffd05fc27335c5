"""Pages that make and show rankings."""

from functools import cached_property
from typing import Any

import pandas as pd
from django import forms
from django.http import HttpRequest, HttpResponseBase

from experiments.models import Ranking
from experiments.pages.outcomes import drawn, saved_table
from experiments.pages.parameters import given_values, parameter_fields
from experiments.services.ranking import (
    all_tables,
    firmness_of,
    firmness_subject,
    rank_and_queue_firmness,
    request_firmness,
)
from experiments.services.recall import with_recalls
from labs.models import Role
from labs.templatetags.pages import label_of
from labs.web.forms import NumberField, NumberPairsField, PairsField
from labs.web.lists import ListPage
from labs.web.pages import Link, ProjectFormPage, ProjectPage
from mixes.tables import whole_table
from pozzolan.concrete.vocabulary import Group, is_property, term_named, title_of
from pozzolan.decide import firmness
from pozzolan.decide.criteria import LIFE
from pozzolan.decide.grey import ZETA
from pozzolan.decide.ranking import criteria_in
from pozzolan.errors import Refusal
from pozzolan.plots.ranking import firmness_figures, ranking_figures
from pozzolan.studies.catalogue import CHLORIDE_EXPOSURE
from worker.models import Job

_SECTION = ("Rankings", "rankings")
_GOALS = {"": "not used", "maximize": "larger", "minimize": "smaller", "nearest": "nearest the target"}
_NUMBERS = {"nearest": "Target", "weights": "Weight", "at_least": "At least", "at_most": "At most"}


class RankingsPage(ListPage):
    title = "Rankings"
    model = Ranking
    when_empty = "There are no rankings yet. Rank the mixes on strength, durability and carbon together."

    def buttons(self) -> list[Link]:
        return self.offer(Role.SCIENTIST, "Rank mixes", "ranking-new")


class RankingForm(forms.Form):
    name = forms.CharField(required=False, max_length=200)
    fill = forms.BooleanField(required=False, label="Let the models in service predict what a mix lacks")
    weighting = forms.ChoiceField(
        choices=[("given", "As given above"), ("entropy", "From the data, by entropy")], label="Weights"
    )
    zeta = NumberField(initial=ZETA, label="Distinguishing coefficient ζ")
    where = PairsField(required=False, label="Only results where", help_text="Such as specimen_shape = cube.")
    scale_from = NumberPairsField(required=False, label="Fix a scale's low end", help_text="Such as co2_kg_m3 = 150.")
    scale_to = NumberPairsField(required=False, label="Fix a scale's high end", help_text="Such as co2_kg_m3 = 450.")
    scatter_pct = NumberPairsField(
        required=False, label="One specimen's scatter, %", help_text="From the replicates, if left out."
    )


class NewRankingPage(ProjectFormPage):
    title = "Rank mixes"
    template = "experiments/ranking_form.html"
    section = _SECTION
    role = Role.SCIENTIST
    form_class = RankingForm

    @cached_property
    def table(self) -> pd.DataFrame:
        return whole_table(self.project)

    @cached_property
    def like(self) -> dict[str, Any]:
        number = self.request.GET.get("like", "")
        ranking = self.project.rankings.filter(pk=number).first() if number.isdecimal() else None
        return ranking.asked if ranking else {}

    @cached_property
    def criteria(self) -> list[str]:
        earlier = [name for key in (*_GOALS, *_NUMBERS) for name in self.like.get(key, [])]
        return list(dict.fromkeys([*criteria_in(self.table), *earlier]))

    def initial(self) -> dict[str, Any]:
        goals = {f"goal:{name}": goal for goal in _GOALS for name in self.like.get(goal, [])}
        numbers = {f"{key}:{name}": value for key in _NUMBERS for name, value in self.like.get(key, {}).items()}
        return self.like | self.like.get("service_life", {}) | goals | numbers

    def prepare(self, form: forms.Form) -> None:
        form.fields |= parameter_fields(CHLORIDE_EXPOSURE, self.table)
        for name in self.criteria:
            goal = forms.Select({"aria-label": title_of(name)})
            form.fields[f"goal:{name}"] = forms.ChoiceField(choices=list(_GOALS.items()), required=False, widget=goal)
            for key, label in _NUMBERS.items():
                form.fields[f"{key}:{name}"] = field = NumberField(required=False)
                field.widget.attrs["aria-label"] = f"{label}: {title_of(name)}"

    def render(self, template: str = "", **context: Any) -> Any:
        form = context["form"]
        groups: dict[bool, list[tuple[str, list[forms.BoundField]]]] = {True: [], False: []}
        for name in self.criteria:
            fields, term = [form[f"{key}:{name}"] for key in ("goal", *_NUMBERS)], term_named(name)
            is_outcome = is_property(name.partition("@")[0]) or (term is not None and term.group is Group.COMPUTED)
            groups[is_outcome or any(field.value() for field in fields)].append((name, fields))
        names = {"more": ["weighting", "zeta", "where", "scale_from", "scale_to", "scatter_pct"]}
        names["exposure"] = [parameter.name for parameter in CHLORIDE_EXPOSURE] if LIFE in self.criteria else []
        return super().render(template, outcomes=groups[True], proportions=groups[False], **names, **context)

    def submit(self, **values: Any) -> str:
        goals = {name: goal for name in self.criteria if (goal := values[f"goal:{name}"])}
        asked = {key: values[key] for key in RankingForm.base_fields}
        asked |= {goal: [name for name in goals if goals[name] == goal] for goal in ("maximize", "minimize")}
        for key in _NUMBERS:
            asked[key] = {name: value for name in self.criteria if (value := values[f"{key}:{name}"]) is not None}
        if aimless := [name for name in goals if goals[name] == "nearest" and name not in asked["nearest"]]:
            raise Refusal(*(f"{title_of(name)} needs a target." for name in aimless))
        asked["service_life"] = given_values(CHLORIDE_EXPOSURE, values)
        return rank_and_queue_firmness(project=self.project, **asked, actor=self.actor).get_absolute_url()


class _OfRanking(ProjectPage):
    section = _SECTION

    @cached_property
    def ranking(self) -> Ranking:
        return self.find(Ranking.objects.all())


class _InRanking(_OfRanking, ProjectFormPage):
    role = Role.SCIENTIST

    def trail(self) -> list[Link]:
        return [*super().trail(), Link(self.ranking.name, self.ranking.get_absolute_url())]


class RankingPage(_OfRanking):
    template = "experiments/ranking.html"

    @property
    def title(self) -> str:
        return self.ranking.name

    def buttons(self) -> list[Link]:
        change = Link("Change the criteria", f"{self.project.url('ranking-new')}?like={self.ranking.pk}")
        return [change] if self.actor.may(Role.SCIENTIST, self.project) else []

    def content(self) -> dict[str, Any]:
        ranking, firm = with_recalls([self.ranking])[0], firmness_of(self.ranking)
        where = [(label_of(name), value) for name, value in ranking.parameters["where"].items()]
        return {
            "saved": ranking,
            "rerun_url": self.project.url("ranking-rerun", ranking.pk),
            "drawn": drawn(ranking, ranking_figures, ranking.get_absolute_url()),
            "parameters": [("Coefficient ζ", ranking.parameters["zeta"]), *where],
            "firmness_job": self.project.jobs.filter(subject=firmness_subject(ranking), status__in=Job.PENDING).first(),
            "firmness": firm,
            "firmness_drawn": firm and drawn(firm, firmness_figures, ranking.get_absolute_url(), closed=True),
        }


class RankingTablePage(_OfRanking):
    title = "Download"

    def get(self, request: HttpRequest) -> HttpResponseBase:
        return saved_table(all_tables(self.ranking), self.kwargs["table"], self.kwargs["extension"])


class RerunRankingPage(_InRanking):
    title = button = "Run again on today's data"

    def submit(self, **values: Any) -> str:
        return rank_and_queue_firmness(project=self.project, **self.ranking.asked, actor=self.actor).get_absolute_url()


class FirmnessPage(_InRanking):
    title = button = "Test how firm it is"

    def prepare(self, form: forms.Form) -> None:
        form.fields |= parameter_fields(firmness.PARAMETERS, pd.DataFrame())

    def submit(self, **values: Any) -> str:
        asked = given_values(firmness.PARAMETERS, values)
        return request_firmness(ranking=self.ranking, **asked, queue=True, actor=self.actor).get_absolute_url()
