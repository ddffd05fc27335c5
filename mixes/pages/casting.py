"""The page that casts a batch."""

from dataclasses import asdict
from functools import cached_property
from typing import Any

from django import forms
from django.contrib import messages
from django.utils import timezone

from labs.access import within
from labs.models import Role
from labs.web.forms import SuggestingInput, field_for
from labs.web.pages import Link, OwnLabFormPage
from mixes.models import Mix
from mixes.pages.bench_forms import FOCUSED, AgesField
from mixes.services import batches
from mixes.services.batches import FRESH_PROPERTIES, SpecimenGroup
from mixes.services.mixes import find_mix
from pozzolan.concrete.likeness import EXPOSURE
from pozzolan.concrete.specimens import BENCH_TESTS
from pozzolan.concrete.vocabulary import SPECIMEN_SHAPES, TERMS
from pozzolan.errors import Refusal

_SUGGESTED_MIXES = 200
_SPARE_GROUPS = 4
_TESTS = [
    (f"{test.property} {shape}", f"{TERMS[test.property].label}, {shape}")
    for test in BENCH_TESTS
    for shape in test.shapes or SPECIMEN_SHAPES
]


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
    section = ("Batches", "batches")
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

    def buttons(self) -> list[Link]:
        return [self.link("Add a mix", "mix-new")]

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
