"""Pages that list, show and correct batches, and the list of specimens that are due."""

from collections import Counter
from functools import cached_property
from typing import Any

from django import forms
from django.core.paginator import Paginator

from labs.access import within
from labs.models import Role
from labs.web.forms import field_for
from labs.web.lists import ListPage
from labs.web.pages import Link, ProjectFormPage, ProjectPage
from mixes.models import Batch, Specimen
from mixes.pages.bench_forms import ReasonForm
from mixes.services import batches
from mixes.services.batches import FRESH_PROPERTIES
from mixes.services.bench import just_entered
from mixes.services.bench_history import batch_history
from mixes.services.due import DAYS_AHEAD, due_specimens

_SECTION = ("Batches", "batches")
_SPECIMENS_PER_PAGE = 100


class BatchesPage(ListPage):
    title = "Batches"
    model = Batch
    when_empty = "No batch has been cast yet. Cast one, and its specimens appear in the due list on their days."

    def buttons(self) -> list[Link]:
        return self.offer(Role.TECHNICIAN, "Cast a batch", "batch-new")


class DuePage(ProjectPage):
    title = "Due"
    template = "mixes/due.html"

    @cached_property
    def labs(self) -> list[str]:
        return [lab.name for lab in self.project.labs.all()]

    @cached_property
    def lab(self) -> str:
        """One's own unless another is asked for. A name that is not the project's means every lab."""
        name = self.request.GET.get("lab", self.actor.lab_name_in(self.project))
        return name if name in self.labs else ""

    def buttons(self) -> list[Link]:
        return self.offer(Role.TECHNICIAN, "Cast a batch", "batch-new")

    def content(self) -> dict[str, Any]:
        due = due_specimens(self.project, self.lab, days_ahead=DAYS_AHEAD)
        statuses = dict(due.values_list("pk", "status"))
        pages = Paginator(list(statuses), _SPECIMENS_PER_PAGE).get_page(self.request.GET.get("page"))
        specimens = within(self.project, Specimen.objects.with_status()).filter(pk__in=list(pages))
        first = next((specimen for specimen in specimens if statuses[specimen.pk] != Specimen.Status.CURING), None)
        return {
            "pages": pages,
            "specimens": specimens,
            "counts": Counter(statuses.values()),
            "first": first if first and self.actor.may(Role.TECHNICIAN, self.project, first.batch.lab) else None,
            "days_ahead": DAYS_AHEAD,
            "just_entered": just_entered(self.project, self.actor),
        }


class _OfBatch(ProjectPage):
    section = _SECTION

    @cached_property
    def batch(self) -> Batch:
        return self.find(Batch.objects.select_related("mix", "lab"))


class BatchPage(_OfBatch):
    template = "mixes/batch.html"

    @property
    def title(self) -> str:
        return self.batch.code

    @cached_property
    def specimens(self) -> list[Any]:
        return list(Specimen.objects.with_status().filter(batch=self.batch).order_by("pk"))

    def buttons(self) -> list[Link]:
        if not self.actor.may(Role.TECHNICIAN, self.project, self.batch.lab):
            return []
        statuses, buttons = {specimen.status for specimen in self.specimens}, [self.link("Cast another", "batch-new")]
        if Specimen.Status.TESTED not in statuses:
            buttons.append(self.link("Correct the date", "batch-redate", self.batch.pk))
        if statuses - {Specimen.Status.TESTED, Specimen.Status.WRITTEN_OFF}:
            buttons.append(self.link("Write off", "batch-write-off", self.batch.pk))
        return buttons

    def content(self) -> dict[str, Any]:
        return {
            "batch": self.batch,
            "specimens": self.specimens,
            "fresh": self.batch.results().current().filter(specimen="", property__in=FRESH_PROPERTIES).order_by("pk"),
            "history": batch_history(self.batch),
        }


class _ChangeOfBatch(_OfBatch, ProjectFormPage):
    role = Role.TECHNICIAN
    form_class = ReasonForm

    def trail(self) -> list[Link]:
        return [*super().trail(), Link(self.batch.code, self.batch.get_absolute_url())]


class RedateBatchPage(_ChangeOfBatch):
    title = button = "Correct the date"
    introduction = "The specimens' due dates move with it."

    def prepare(self, form: forms.Form) -> None:
        form.fields = {"cast_date": field_for("cast_date", required=True, initial=self.batch.cast_date), **form.fields}

    def submit(self, **values: Any) -> str:
        return batches.redate_batch(batch=self.batch, **values, actor=self.actor).get_absolute_url()


class WriteOffBatchPage(_ChangeOfBatch):
    title = button = "Write off"
    introduction = "The specimens that are still waiting leave the due list. Results that were entered stay."

    def submit(self, **values: Any) -> str:
        batches.write_off_batch(batch=self.batch, **values, actor=self.actor)
        return self.batch.get_absolute_url()
