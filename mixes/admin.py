from datetime import date
from typing import Any

from django.contrib import admin, messages
from django.db.models import Prefetch, Q, QuerySet
from django.http import HttpRequest

from labs.access import within
from labs.templatetags.pages import badge, label_of, quantity
from labs.web.lists import LabFilter, ProjectAdmin, project_of
from labs.web.site import site
from mixes.models import Batch, Import, Material, Mix, Result, Specimen
from mixes.tables import properties_of
from pozzolan.concrete.materials import Role, material_of_column
from pozzolan.concrete.vocabulary import title_of

MAX_MIXES_FOUND = 1_000


@admin.register(Material, site=site)
class MaterialAdmin(ProjectAdmin):
    list_display = ["label", "role", "specific_gravity", "co2_kg_per_kg", "co2_source", "cost_per_kg"]
    search_fields = ["name", "label"]

    def role(self, material: Material) -> str:
        return material.typical.role


@admin.register(Mix, site=site)
class MixAdmin(ProjectAdmin):
    list_display = ["code", "lab", "binder", "water", "mix_type"]
    list_filter = [LabFilter]
    list_select_related = ["lab"]
    ordering = ["-pk"]
    search_fields = ["code", "source"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return within(project_of(request), Mix.objects.current())

    @admin.display(description="binder, kg/m³")
    def binder(self, mix: Mix) -> str:
        return " · ".join(f"{label} {amount:g}" for label, amount in _amounts(mix, Role.BINDER))

    @admin.display(description="water, kg/m³")
    def water(self, mix: Mix) -> str:
        return " + ".join(f"{amount:g}" for _, amount in _amounts(mix, Role.WATER))


def _amounts(mix: Mix, role: Role) -> list[tuple[str, float]]:
    largest_first = sorted(mix.amounts.items(), key=lambda item: -item[1])
    return [(m.label, amount) for name, amount in largest_first if (m := material_of_column(name)) and m.role is role]


@admin.register(Batch, site=site)
class BatchAdmin(ProjectAdmin):
    list_display = ["code", "mix", "cast_date", "waiting", "next_due", "lab"]
    list_filter = [LabFilter]
    list_select_related = ["mix", "lab"]
    ordering = ["-cast_date", "-pk"]
    search_fields = ["code", "mix__code"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        waiting = Prefetch("specimens", Specimen.objects.waiting(), to_attr="waiting_specimens")
        return super().get_queryset(request).prefetch_related(waiting)

    @admin.display(description="specimens waiting")
    def waiting(self, batch: Any) -> int:
        return len(batch.waiting_specimens)

    def next_due(self, batch: Any) -> date | None:
        return batch.waiting_specimens[0].due_date if batch.waiting_specimens else None


class PropertyFilter(admin.SimpleListFilter):
    title = parameter_name = "property"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, str]]:
        return [(name, title_of(name)) for name in properties_of(project_of(request))]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(property=self.value()) if self.value() else queryset


class RetiredFilter(admin.SimpleListFilter):
    title = parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, str]]:
        return [("retired", "Corrected, void or undone")]

    def choices(self, changelist: Any) -> Any:
        default, retired = super().choices(changelist)
        return [default | {"display": "Current"}, retired]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(retired__isnull=self.value() != "retired")


@admin.register(Result, site=site)
class ResultAdmin(ProjectAdmin):
    list_display = ["code", "measured", "result", "age", "specimen_code", "lab"]
    list_filter = [PropertyFilter, LabFilter, RetiredFilter]
    list_select_related = ["mix", "lab"]
    ordering = ["-pk"]
    search_fields = ["mix__code"]
    search_help_text = "A mix or its source, or a batch's whole code."

    def get_sortable_by(self, request: HttpRequest) -> list[str]:
        return ["result"] if request.GET.get("property") else []  # Values of different properties do not compare.

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> tuple[QuerySet, bool]:
        if not (text := search_term.strip()):
            return queryset, False
        mixes = Mix.objects.filter(Q(code__icontains=text) | Q(source__icontains=text), project=project_of(request))
        # Given the ids, the database uses its indexes. Given the query, it may go through every result.
        ids = list(mixes.order_by("-pk").values_list("pk", flat=True)[: MAX_MIXES_FOUND + 1])
        if len(ids) > MAX_MIXES_FOUND:
            warning = f"These are the results of only the newest {MAX_MIXES_FOUND:,} mixes that match. Type more of it."
            self.message_user(request, warning, messages.WARNING)
        return queryset.filter(Q(mix__in=ids[:MAX_MIXES_FOUND]) | Q(batch=text)), False

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return within(project_of(request), Result.objects.published())

    @admin.display(description="mix")
    def code(self, result: Result) -> str:
        return result.mix.code

    @admin.display(description="property")
    def measured(self, result: Result) -> str:
        return label_of(result.property) + (f" after {result.exposure}" if result.exposure else "")

    @admin.display(ordering="value")
    def result(self, result: Result) -> object:
        return quantity(result.value, result.property)

    @admin.display(ordering="age_days")
    def age(self, result: Result) -> object:
        return quantity(result.age_days, "age_days")

    @admin.display(description="batch, specimen")
    def specimen_code(self, result: Result) -> str:
        return ", ".join(filter(None, [result.batch, result.specimen]))


@admin.register(Import, site=site)
class ImportAdmin(ProjectAdmin):
    list_display = ["filename", "state", "new_results", "lab", "uploaded_by", "created_at"]
    list_filter = ["status"]
    list_select_related = ["author"]
    search_fields = ["filename"]

    @admin.display(description="status")
    def state(self, upload: Import) -> str:
        return badge(upload.status)

    def new_results(self, upload: Import) -> int | None:
        return upload.report.get("results")

    def lab(self, upload: Import) -> str:
        return upload.options["lab"]

    def uploaded_by(self, upload: Import) -> str:
        return upload.author_name
