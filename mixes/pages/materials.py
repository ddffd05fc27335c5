"""Pages for materials, and for the columns kept beyond the vocabulary."""

from functools import cached_property
from typing import Any

from django import forms
from django.utils.text import slugify

from labs.audit import history_of
from labs.models import Role
from labs.templatetags.pages import kept_title
from labs.web.forms import field_for, fields_of
from labs.web.lists import ListPage
from labs.web.pages import Link, ProjectFormPage
from mixes.models import Material
from mixes.services.materials import OXIDE_NAMES, save_material, set_input
from pozzolan.concrete.materials import CATALOGUE
from pozzolan.errors import Refusal

_SECTION = ("Materials", "materials")


class MaterialsPage(ListPage):
    title = "Materials"
    model = Material
    when_empty = "A material appears here, with typical values, when a mix first uses it."

    def buttons(self) -> list[Link]:
        add = self.offer(Role.SCIENTIST, "Add a material", "material-new")
        return add + self.offer(Role.SCIENTIST, "Other columns", "columns")

    def content(self) -> dict[str, Any]:
        return {"note": "Materials start with typical values. Published CO₂ factors vary severalfold: enter your own."}


class NewMaterialForm(forms.Form):
    kind = forms.ChoiceField(choices=[(name, material.label) for name, material in CATALOGUE.items()])
    label = forms.CharField(
        required=False,
        max_length=60,
        label="Your name for it",
        help_text="To tell two of a kind apart, or for one that the list lacks: “class C”, “red mud”.",
    )


class NewMaterialPage(ProjectFormPage):
    title = button = "Add a material"
    section = _SECTION
    role = Role.SCIENTIST
    form_class = NewMaterialForm

    def submit(self, **values: Any) -> str:
        words = slugify(values["label"].replace("_", " ")).replace("-", "_")
        if values["label"] and not words:
            raise Refusal("The name needs a Latin letter or a digit. You can change its label afterwards.")
        name = f"{values['kind']}__{words}" if words else values["kind"]
        return save_material(project=self.project, name=name, actor=self.actor).get_absolute_url()


class MaterialPage(ProjectFormPage):
    template = "mixes/material.html"
    section = _SECTION
    role = Role.VIEWER
    role_to_submit = Role.SCIENTIST

    @cached_property
    def material(self) -> Material:
        return self.find(Material.objects.all(), name=self.kwargs["name"])

    @property
    def title(self) -> str:
        return self.material.label

    def content(self) -> dict[str, Any]:
        return {"material": self.material, "history": history_of(self.material), "oxide_names": OXIDE_NAMES}

    def initial(self) -> dict[str, Any]:
        return vars(self.material) | self.material.oxides

    def prepare(self, form: forms.Form) -> None:
        form.fields |= fields_of(Material, Material.CONSTANTS)
        if self.material.typical.co2_is_per_solids:
            form.fields["co2_kg_per_kg"].help_text = "For each kg of solids, which follow from the mix's molarity."
        form.fields |= {name: field_for(name) for name in OXIDE_NAMES}

    def submit(self, **values: Any) -> str:
        oxides = {name: share for name in OXIDE_NAMES if (share := values.pop(name)) is not None}
        save_material(project=self.project, name=self.material.name, oxides=oxides, **values, actor=self.actor)
        return self.project.url("materials")


class ColumnsPage(ProjectFormPage):
    title = "Other columns"
    section = _SECTION
    role = Role.SCIENTIST

    @property
    def introduction(self) -> str:
        if not self.project.kept_columns.exists():
            return "Columns of imported files that Pozzolan has no name for are kept, and appear here."
        return (
            "These columns were kept as files or the bench gave them. Tick those that models should use as inputs. "
            "Leave out outcomes and running numbers, which would flatter a model."
        )

    def prepare(self, form: forms.Form) -> None:
        for column in self.project.kept_columns.all():
            field = forms.BooleanField(label=kept_title(column.name), required=False, initial=column.is_input)
            form.fields[f"column_{column.pk}"] = field

    def submit(self, **values: Any) -> str:
        for column in self.project.kept_columns.all():
            set_input(column=column, is_input=values.get(f"column_{column.pk}", column.is_input), actor=self.actor)
        return self.project.url("materials")
