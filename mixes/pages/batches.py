"""Pages that cast, list and show batches, and the list of specimens that are due."""

from collections import Counter
from dataclasses import asdict
from functools import cached_property
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.utils import timezone

from labs.access import within
from labs.models import Role
from labs.web.forms import SuggestingInput, field_for
from labs.web.lists import ListPage
from labs.web.pages import Link, OwnLabFormPage, ProjectFormPage, ProjectPage
from mixes.models import Batch, Mix, Specimen
from mixes.pages.bench_forms import FOCUSED, AgesField, ReasonForm
from mixes.services import batches
from mixes.services.batches import FRESH_PROPERTIES, SpecimenGroup
from mixes.services.bench import just_entered
from mixes.services.bench_history import batch_history
from mixes.services.due import DAYS_AHEAD, due_specimens
from mixes.services.mixes import find_mix
from pozzolan.concrete.likeness import EXPOSURE
from pozzolan.concrete.specimens import BENCH_TESTS
from pozzolan.concrete.vocabulary import SPECIMEN_SHAPES, TERMS
from pozzolan.errors import Refusal

_SECTION = ("Batches", "batches")
_SUGGESTED_MIXES = 200
_SPARE_GROUPS = 4
_SPECIMENS_PER_PAGE = 100
_TESTS = [
    (f"{test.property} {shape}", f"{TERMS[test.property].label}, {shape}")
    for test in BENCH_TESTS
    for shape in test.shapes or SPECIMEN_SHAPES
]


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
        # Finding what waits looks at every specimen ever cast, so it is done once.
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


def _group_fields() -> dict[str, forms.Field]:
    return {
        "count": forms.IntegerField(label="How many at each age", required=False, min_value=0),
        "test": forms.ChoiceField(label="Test", choices=_TESTS, required=False),
        "ages_days": AgesField(label="Ages, days", required=False),
        "specimen_size_mm": field_for("specimen_size_mm", label="Side or diameter, mm"),
        "specimen_height_mm": field_for("specimen_height_mm", label="Height, mm"),
        **{name: field_for(name) for name in EXPOSURE},
    }


class CastPage(OwnLabFormPage):
    title = button = "Cast a batch"
    template = "mixes/cast.html"
    section = _SECTION
    role = Role.TECHNICIAN

    @cached_property
    def lab(self) -> str:
        return self.actor.lab_name_in(self.project)

    @cached_property
    def last_set(self) -> list[SpecimenGroup]:
        return batches.last_set(self.project, self.lab)

    @cached_property
    def group_numbers(self) -> range:
        return range(len(self.last_set) + _SPARE_GROUPS)

    def initial(self) -> dict[str, Any]:
        initial: dict[str, Any] = {name: self.request.GET.get(name) for name in ("mix", "mix_lab")}
        for number, group in enumerate(self.last_set):
            values = asdict(group) | {"test": f"{group.property} {group.specimen_shape}"}
            initial |= {f"{number}-{name}": value for name, value in values.items()}
        return initial | {"cast_date": timezone.localdate(), "code": batches.next_code(self.project, self.lab)}

    def prepare(self, form: forms.Form) -> None:
        mixes = within(self.project, Mix.objects.current()).order_by("-pk").values_list("code", flat=True)
        suggested = SuggestingInput(dict.fromkeys(mixes[:_SUGGESTED_MIXES]), FOCUSED)
        labs = [("", "whichever has it"), *((lab.name, lab.name) for lab in self.project.labs.all())]
        form.fields |= {
            "mix": field_for("mix", required=True, widget=suggested),
            "mix_lab": forms.ChoiceField(label="Mix's lab", choices=labs, required=False),
            "cast_date": field_for("cast_date", required=True),
            "code": field_for("batch", required=True, label="Batch code"),
            **{name: field_for(name) for name in FRESH_PROPERTIES},
        }
        for number in self.group_numbers:
            form.fields |= {f"{number}-{name}": field for name, field in _group_fields().items()}

    def render(self, template: str = "", **context: Any) -> Any:
        form, groups = context["form"], []
        for number in self.group_numbers:
            names = [f"{number}-{name}" for name in _group_fields()]
            kind, exposure = names[: -len(EXPOSURE)], names[-len(EXPOSURE) :]
            is_used = any(form[f"{number}-{name}"].value() for name in ("count", "ages_days"))
            is_exposed = any(form[name].value() for name in exposure) or "acid" in (form[names[1]].value() or "")
            groups.append({"kind": kind, "exposure": exposure, "is_used": is_used, "is_exposed": is_exposed})
        first = ["mix", *["mix_lab"] * (self.project.labs.count() > 1), "cast_date", "code"]
        groups.sort(key=lambda group: not group["is_used"])
        return super().render(template, first=first, groups=groups, fresh=FRESH_PROPERTIES, **context)

    def submit(self, **values: Any) -> str:
        batch = batches.cast_batch(
            mix=find_mix(self.project, values["mix"], mix_lab=values["mix_lab"], preferred_lab=self.lab),
            code=values["code"],
            cast_date=values["cast_date"],
            specimen_set=[group for number in self.group_numbers if (group := self._group(number, values))],
            fresh={name: values[name] for name in FRESH_PROPERTIES if values[name] is not None},
            actor=self.actor,
        )
        messages.success(self.request, f"Cast {batch}. Mark each specimen with the batch code and its number.")
        return batch.get_absolute_url()

    @staticmethod
    def _group(number: int, values: dict[str, Any]) -> SpecimenGroup | None:
        given = {name: values[f"{number}-{name}"] for name in _group_fields()}
        if given["count"] is None and given["ages_days"]:
            raise Refusal("Say how many specimens each kind has. 0 leaves a kind out.")
        name, _, shape = given.pop("test").partition(" ")
        return SpecimenGroup(property=name, specimen_shape=shape, **given) if given["count"] else None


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
