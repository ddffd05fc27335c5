"""Pages that start and show comparisons of learners."""

from functools import cached_property
from typing import Any

import pandas as pd
from django import forms
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from experiments.models import Comparison
from experiments.pages.models import RecipeForm, RecipePage
from experiments.services import comparisons
from experiments.services.recall import with_recalls
from labs.models import Role
from labs.templatetags.pages import estimate
from labs.web.downloads import table_download
from labs.web.lists import ListPage
from labs.web.pages import Link, ProjectFormPage, ProjectPage
from pozzolan.concrete.vocabulary import unit_of
from pozzolan.learn.recipe import LEARNERS, TUNERS
from pozzolan.plots.comparison import FIGURES

_SECTION = ("Comparisons", "comparisons")
# Each one's heading, in which {} stands for the target's unit, and its factor.
_METRICS = {
    "rmse": ("RMSE, {}", 1),
    "mae": ("Mean absolute error, {}", 1),
    "bias": ("Bias, {}", 1),
    "mse": ("Mean squared error, ({})²", 1),
    "mape": ("Mean absolute error, %", 1),
    "nrmse": ("RMSE over the range, %", 100),
    "a20": ("Within ±20%, %", 100),
    "r2": ("R²", 1),
    "r": ("Pearson's r", 1),
    "coverage": ("In the 90% interval, %", 100),
    "interval_width": ("Width of that interval, {}", 1),
}


def _every_metric(board: pd.DataFrame, target: str) -> pd.DataFrame:
    def with_intervals(name: str, factor: float) -> list[str]:
        rows = board[[name, f"{name}_low", f"{name}_high"]].astype(float).to_numpy() * factor
        return ["{} ({} to {})".format(*(estimate(value, "") for value in row)) for row in rows]

    unit = unit_of(target) or "own unit"
    columns = {heading.format(unit): with_intervals(name, factor) for name, (heading, factor) in _METRICS.items()}
    return board[["entry"]].assign(**columns)


class ComparisonsPage(ListPage):
    title = "Comparisons"
    model = Comparison
    when_empty = "Compare learners and tuners in one step, on the same results and the same folds by mix."

    def buttons(self) -> list[Link]:
        return self.offer(Role.SCIENTIST, "Compare learners", "comparison-new")


class CompareForm(RecipeForm):
    learners = forms.MultipleChoiceField(
        choices=[(name, learner.label) for name, learner in LEARNERS.items()],
        initial=comparisons.USUAL_LEARNERS,
        widget=forms.CheckboxSelectMultiple({"class": "pz-ticks"}),
    )
    tuners = forms.MultipleChoiceField(
        choices=[(comparisons.UNTUNED, "Untuned"), *((name, tuner.label) for name, tuner in TUNERS.items())],
        initial=[comparisons.UNTUNED],
        widget=forms.CheckboxSelectMultiple({"class": "pz-ticks"}),
        help_text="Each learner is run with each of these.",
    )


class NewComparisonPage(RecipePage):
    title = button = "Compare learners"
    section = _SECTION
    form_class = CompareForm
    introduction = (
        "Every entry is scored on the same mixes that it has not seen, with its tuning repeated in each fold."
    )

    def content(self) -> dict[str, Any]:
        return {"main_fields": ["target", "learners", "tuners"], "recipe_fields": ["trials", "seconds", "seed"]}

    def submit(self, **values: Any) -> str:
        return comparisons.request_comparison(
            project=self.project, **values, queue=True, actor=self.actor
        ).get_absolute_url()


class _OfComparison(ProjectPage):
    section = _SECTION

    @cached_property
    def comparison(self) -> Comparison:
        return self.find(Comparison.objects.all())


class ComparisonPage(_OfComparison, ProjectFormPage):
    template = "experiments/comparison.html"
    role = Role.VIEWER
    role_to_submit = Role.SCIENTIST

    @property
    def title(self) -> str:
        return str(self.comparison)

    def get(self, request: HttpRequest) -> HttpResponseBase:
        job = self.comparison.job
        return redirect(job) if job and not self.comparison.best else super().get(request)

    def buttons(self) -> list[Link]:
        return [
            self.link(f"Leaderboard as {kind.upper()}", "leaderboard", self.comparison.pk, kind)
            for kind in ("csv", "xlsx")
        ]

    def prepare(self, form: forms.Form) -> None:
        form.fields["entry"] = forms.CharField()
        form.fields["name"] = forms.CharField(
            label="Register as a version of the model", required=False, help_text="The property's name, if left blank."
        )

    def content(self) -> dict[str, Any]:
        comparison = with_recalls([self.comparison])[0]
        board, entries = comparisons.leaderboard_of(comparison), comparisons.entry_tables(comparison)
        drawn = {title: draw(entries, board, comparison.target) for title, draw in FIGURES.values()}
        return {
            "comparison": comparison,
            "target": comparison.target,
            "board": _every_metric(board, comparison.target),
            "entries": [
                entry | {"label": LEARNERS[entry["learner"]].label}
                for entry in board.astype(object).where(board.notna(), None).to_dict("records")
            ],
            "figures": {title: figure for title, figure in drawn.items() if figure},
        }

    def submit(self, **values: Any) -> str:
        job = comparisons.request_registration(comparison=self.comparison, **values, queue=True, actor=self.actor)
        return job.get_absolute_url()


class LeaderboardPage(_OfComparison):
    title = "Leaderboard"

    def get(self, request: HttpRequest) -> HttpResponseBase:
        return table_download(comparisons.leaderboard_of(self.comparison), "leaderboard", self.kwargs["extension"])
