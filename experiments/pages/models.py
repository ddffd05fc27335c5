"""Pages that list, train and review models."""

from functools import cached_property
from typing import Any
from urllib.parse import quote

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator

from experiments.models import Model, Review
from experiments.services import registry
from experiments.services.recall import with_recalls
from experiments.services.retraining import retrain_if_due, set_policy
from experiments.services.training import request_training
from labs.models import Role
from labs.templatetags.pages import in_words
from labs.web.forms import PairsField, choices_of, fields_of
from labs.web.lists import ListPage
from labs.web.pages import Link, ProjectFormPage, ProjectPage
from mixes.tables import properties_of
from pozzolan.learn.recipe import DEFAULT_LEARNER, DEFAULT_TRIALS, LEARNERS, TUNERS

_SECTION = ("Models", "models")
_VERSIONS_PER_PAGE = 50


class ModelsPage(ListPage):
    title = "Models"
    model = Model
    when_empty = "There are no models yet. Once the project has results, train one: there is nothing to tune."

    def buttons(self) -> list[Link]:
        return self.offer(Role.SCIENTIST, "Train a model", "train")


class RecipeForm(forms.Form):
    """What training one model and comparing several both ask."""

    trials = forms.IntegerField(initial=DEFAULT_TRIALS, label="Trials of a tuner")
    seconds = forms.IntegerField(initial=0, label="Or its time, s (0 for no limit)")
    seed = forms.IntegerField(initial=0)
    extra_inputs = forms.CharField(
        required=False,
        label="Measured inputs",
        help_text="Properties that will be known when predicting, such as slump_mm or compressive_strength_mpa@28.",
    )
    where = PairsField(required=False, label="Only results where", help_text="Such as mix_type = concrete | mortar.")
    include_exposed = forms.BooleanField(required=False, label="Include specimens exposed to acid, heat or frost")

    def clean_extra_inputs(self) -> list[str]:
        return self.cleaned_data["extra_inputs"].replace(",", " ").split()

    def clean_where(self) -> dict[str, list[str]]:
        return {name: [one.strip() for one in text.split("|")] for name, text in self.cleaned_data["where"].items()}


class TrainForm(RecipeForm):
    name = forms.CharField(required=False, help_text="The property's name, if left blank.")
    learner = forms.ChoiceField(
        choices=[(key, entry.label) for key, entry in LEARNERS.items()], initial=DEFAULT_LEARNER
    )
    tuner = forms.ChoiceField(choices=[("", "None"), *((key, t.label) for key, t in TUNERS.items())], required=False)


class RecipePage(ProjectFormPage):
    template = "experiments/train.html"
    role = Role.SCIENTIST
    takes_names = True

    def initial(self) -> dict[str, Any]:
        return {"target": "compressive_strength_mpa"}

    def prepare(self, form: forms.Form) -> None:
        targets = choices_of(properties_of(self.project))
        form.fields = {"target": forms.ChoiceField(label="What to predict", choices=targets)} | form.fields


class TrainPage(RecipePage):
    title = "Train a model"
    section = _SECTION
    form_class = TrainForm
    button = "Train"
    introduction = (
        "The results are frozen as they are now, and the model is scored on mixes that it has not seen. "
        "It goes into service only when a manager approves it."
    )

    def content(self) -> dict[str, Any]:
        return {"main_fields": ["target", "name"], "recipe_fields": ["learner", "tuner", "trials", "seconds", "seed"]}

    def initial(self) -> dict[str, Any]:
        model = self.project.models.filter(name=self.request.GET.get("model", "")).first()
        if model is None:
            return super().initial()
        where = {name: " | ".join(allowed) for name, allowed in model.selection["where"].items()}
        as_text = {"where": where, "extra_inputs": " ".join(model.selection["extra_inputs"])}
        name = {"name": "" if model.name == model.target else model.name}
        return vars(model) | model.recipe | model.selection | as_text | name

    def submit(self, **values: Any) -> str:
        return request_training(project=self.project, **values, queue=True, actor=self.actor).get_absolute_url()


class OfModel(ProjectPage):
    section = _SECTION

    @cached_property
    def model(self) -> Model:
        return self.find(Model.objects.all(), name=self.kwargs["model"])


class InModel(OfModel):
    def trail(self) -> list[Link]:
        return [*super().trail(), Link(in_words(self.model), self.model.get_absolute_url())]


class ModelPage(OfModel):
    template = "experiments/model.html"

    @property
    def title(self) -> str:
        return self.model.name

    def buttons(self) -> list[Link]:
        champion = self.model.champion
        buttons = [self.link("Predict", "predict", self.model.name)] if champion else []
        if self.actor.may(Role.SCIENTIST, self.project):
            buttons.append(Link("Train a new version", f"{self.project.url('train')}?model={quote(self.model.name)}"))
        if champion and champion.replaced_id:
            buttons += self.offer(Role.MANAGER, "Roll back", "roll-back", self.model.name)
        return buttons

    def content(self) -> dict[str, Any]:
        versions = self.model.versions.select_related("author", "project", "snapshot").defer("report")
        pages = Paginator(versions, _VERSIONS_PER_PAGE).get_page(self.request.GET.get("page"))
        reviews = Review.objects.filter(version__in=list(pages)).select_related("author", "version")
        return {
            "model": self.model,
            "pages": pages,
            "versions": with_recalls(pages),
            "reviews": reviews.defer("version__report"),
        }


class RollBackPage(InModel, ProjectFormPage):
    title = button = "Roll back"

    @property
    def introduction(self) -> str:
        champion = self.model.champion
        if champion is None or champion.replaced is None:
            return "There is no earlier champion to go back to."
        return (
            f"Version {champion.replaced.number} goes back into service at once, in place of version {champion.number}."
        )

    def prepare(self, form: forms.Form) -> None:
        form.fields["note"] = forms.CharField(required=False)

    def submit(self, **values: Any) -> str:
        registry.roll_back(model=self.model, **values, actor=self.actor)
        return self.model.get_absolute_url()


class PolicyPage(InModel, ProjectFormPage):
    title = "Retraining"
    role = Role.SCIENTIST
    introduction = (
        "A new version is also trained when a result that the last one used is corrected, voided or undone. "
        "It is only ever a candidate: nothing goes into service without a person."
    )

    def initial(self) -> dict[str, Any]:
        return vars(self.model)

    def prepare(self, form: forms.Form) -> None:
        form.fields |= fields_of(Model, Model.POLICY)

    def submit(self, **values: Any) -> str:
        return set_policy(model=self.model, **values, actor=self.actor).get_absolute_url()


class RetrainPage(InModel, ProjectFormPage):
    title = button = "Apply the policy now"
    role = Role.SCIENTIST

    def submit(self, **values: Any) -> str:
        if job := retrain_if_due(model=self.model, queue=True, actor=self.actor):
            return job.get_absolute_url()
        messages.info(self.request, "No new version is due.")
        return self.model.get_absolute_url()
