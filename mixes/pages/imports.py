"""The import wizard: upload, see what each column was taken to mean, correct it, preview, accept."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import pandas as pd
from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from unfold.widgets import UnfoldAdminFileFieldWidget

from labs.blobs import read_blob
from labs.models import Role
from labs.web.downloads import file_download, table_download
from labs.web.forms import PairsField, SuggestingInput
from labs.web.lists import ListPage
from labs.web.pages import Link, ProjectFormPage, ProjectPage
from mixes.models import Import
from mixes.services import imports
from mixes.services.examining import File
from pozzolan.concrete.materials import AMOUNT_SUFFIX, CATALOGUE
from pozzolan.concrete.vocabulary import TERMS, Group, title_of
from pozzolan.sheets import Choice, Options, template
from pozzolan.sheets.limits import MAX_FILE_BYTES

_SECTION = ("Imports", "imports")
_PROBLEMS_SHOWN = 100


class ImportsPage(ListPage):
    title = "Imports"
    model = Import
    when_empty = "Nothing has been imported yet. Upload a spreadsheet as your lab keeps it."

    def buttons(self) -> list[Link]:
        return self.offer(Role.TECHNICIAN, "Import a file", "import-new")


class TemplatePage(ProjectPage):
    title = "Blank template"

    def get(self, request: HttpRequest) -> HttpResponseBase:
        return table_download(template(), "pozzolan-template", self.kwargs["extension"])


class UploadPage(ProjectFormPage):
    title = "Import a file"
    section = _SECTION
    role = Role.TECHNICIAN
    button = "Read the file"
    introduction = "Upload a spreadsheet as your lab keeps it. You will see how it was read before anything is stored."

    def buttons(self) -> list[Link]:
        return [self.link("Blank template", "template", "xlsx")]

    def prepare(self, form: forms.Form) -> None:
        formats = f"CSV, XLSX, XLS or ODS, up to {MAX_FILE_BYTES // 2**20} MB."
        # Beside a plain file input, Unfold's script writes the file's name into the nearest text field.
        form.fields["file"] = forms.FileField(help_text=formats, widget=UnfoldAdminFileFieldWidget)
        if self.actor.may(Role.MANAGER, self.project):
            form.fields["lab"] = forms.CharField(
                max_length=200,
                initial=self.actor.lab_name_in(self.project) if self.is_in_a_lab else "",
                widget=SuggestingInput(self.project.labs.all()),
                help_text="Whose results these are, unless the file has a lab column.",
            )

    def submit(self, **values: Any) -> str:
        file = File.read(values["file"], Options(lab=values.get("lab") or self.actor.lab_name_in(self.project)))
        return imports.upload(project=self.project, file=file, actor=self.actor).get_absolute_url()


class _OfImport(ProjectPage):
    section = _SECTION

    @cached_property
    def upload(self) -> Import:
        return self.find(Import.objects.all())


class ImportPage(_OfImport, ProjectFormPage):
    """One form holds every correction, so that none is lost whichever button is pressed."""

    template = "mixes/import.html"
    role = Role.VIEWER
    role_to_submit = Role.TECHNICIAN
    takes_names = True

    @property
    def title(self) -> str:
        return self.upload.filename

    @cached_property
    def answers(self) -> Options:
        return imports.options_of(self.upload)

    @cached_property
    def columns(self) -> list[dict[str, Any]]:
        return self.upload.report.get("columns", [])

    @cached_property
    def findings(self) -> dict[str, list[dict[str, Any]]]:
        return {kind: self.upload.report.get(kind, [])[:_PROBLEMS_SHOWN] for kind in ("problems", "notices")}

    @cached_property
    def choices(self) -> dict[str, Choice]:
        offered = (choice for found in self.findings.values() for problem in found for choice in problem["choices"])
        return {c["argument"]: Choice(c["label"], c["option"], c["key"], c["value"]) for c in offered}

    def buttons(self) -> list[Link]:
        buttons = [self.link("Download the original", "import-original", self.upload.pk)]
        if self.upload.status == Import.Status.IMPORTED and self.upload.revision_id:
            buttons += self.offer(imports.role_to_undo(self.upload, self.actor), "Undo", "import-undo", self.upload.pk)
        return buttons

    def get(self, request: HttpRequest) -> HttpResponseBase:
        job = self.upload.job
        if job and (job.is_pending or not self.upload.report):
            return redirect(job)
        return super().get(request)

    def initial(self) -> dict[str, Any]:
        return {
            "sheet": self.upload.report.get("sheet"),
            "values": self.answers.values,
            "skip": " ".join(self.answers.skip),
        }

    def prepare(self, form: forms.Form) -> None:
        sheets = self.upload.report.get("sheets", [])
        form.fields["sheet"] = forms.ChoiceField(choices=[(name, name) for name in sheets], required=False)
        form.fields["values"] = PairsField(
            required=False,
            label="The same for every row",
            help_text="One on each line, such as age_days = 28 or specimen_shape = cube.",
        )
        form.fields["skip"] = forms.CharField(required=False, label="Cells and rows to skip", help_text="As in F14 22.")
        for column in self.columns:
            widget = forms.TextInput({"list": "meanings", "aria-label": f"Meaning of column {column['letter']}"})
            field = forms.CharField(required=False, initial=column["meaning"], widget=widget)
            form.fields[f"column_{column['letter']}"] = field

    def render(self, template: str = "", **context: Any) -> Any:
        rows = [(column, context["form"][f"column_{column['letter']}"]) for column in self.columns]
        return super().render(template, columns=rows, **context)

    def content(self) -> dict[str, Any]:
        report, preview = self.upload.report, self.upload.report.get("preview", {})
        names = [name for name, term in TERMS.items() if term.group is not Group.COMPUTED]
        may_change = self.actor.may(imports.role_to_change(self.upload, self.actor), self.project)
        return self.findings | {
            "upload": self.upload,
            "report": report,
            "is_open": self.upload.status == Import.Status.DRAFT and may_change,
            "preview": pd.DataFrame(preview.get("data"), columns=preview.get("columns")),
            "meanings": {name: title_of(name) for name in [*(kind + AMOUNT_SUFFIX for kind in CATALOGUE), *names]},
        }

    def submit(self, **values: Any) -> str:
        action = self.request.POST.get("action", "")
        if action == "discard":
            imports.discard_draft(draft=self.upload, actor=self.actor)
            return self.project.url("imports")
        options = Options(lab=self.answers.lab) if action == "reset" else self._corrected(values)
        if action in self.choices:
            options = options.answered(self.choices[action])
        if action == "accept" and options == self.answers:
            job = imports.accept_by_size(draft=self.upload, actor=self.actor)
            return job.get_absolute_url() if job.is_pending else job.result_url
        if action == "accept":
            messages.info(self.request, "The file was read again with your changes. Check it, then import.")
        return imports.reread(draft=self.upload, options=options, actor=self.actor).get_absolute_url()

    def _corrected(self, values: dict[str, Any]) -> Options:
        if values["sheet"] and values["sheet"] != self.upload.report["sheet"]:
            return Options(sheet=values["sheet"], lab=self.answers.lab)  # The other answers were about the old sheet.
        mapping = dict(self.answers.mapping)
        for column in self.columns:
            meaning = values[f"column_{column['letter']}"]
            if not meaning:
                mapping.pop(column["key"], None)
            elif meaning != column["meaning"]:
                mapping[column["key"]] = meaning
        return replace(self.answers, mapping=mapping, values=values["values"], skip=values["skip"].split())


class OriginalPage(_OfImport):
    title = "Original file"

    def get(self, request: HttpRequest) -> HttpResponseBase:
        return file_download(read_blob(self.upload.original), self.upload.filename)


class UndoPage(_OfImport, ProjectFormPage):
    title = button = "Undo the import"
    role = Role.TECHNICIAN

    @property
    def introduction(self) -> str:
        return (
            f"The results from {self.upload} leave the project, and those that it corrected come back. "
            "Its mixes stay if other results need them. The history keeps all of it."
        )

    def prepare(self, form: forms.Form) -> None:
        form.fields["reason"] = forms.CharField(required=False)

    def submit(self, **values: Any) -> str:
        imports.undo(upload=self.upload, **values, actor=self.actor)
        return self.upload.get_absolute_url()
