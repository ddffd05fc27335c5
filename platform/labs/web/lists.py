"""The admin's lists, with their search, filters, sorting and counts held to one project."""

from typing import Any, ClassVar

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponseBase
from unfold.admin import ModelAdmin
from unfold.views import ChangeList

from labs.access import within
from labs.listing import Listing
from labs.models import Project
from labs.web.pages import ProjectPage, page_of
from labs.web.site import site


def project_of(request: HttpRequest) -> Project:
    page = page_of(request)
    assert page, "Lists are served only by a ListPage."
    return page.project


class LabFilter(admin.SimpleListFilter):
    title = parameter_name = "lab"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, str]]:
        return [(lab.name, lab.name) for lab in project_of(request).labs.all()]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(lab__name=self.value()) if self.value() else queryset


class _Pages(Paginator):
    template_name = "pages/pagination.html"
    object_list: Any

    def __init__(self, rows: QuerySet, *options: Any) -> None:
        super().__init__(rows, *options)
        self.object_list = Listing(rows)

    @property
    def is_cut_short(self) -> bool:
        return self.object_list.is_cut_short


class _Rows(ChangeList):
    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        if not self.multi_page:  # The admin passes its paginator by when there is one page.
            self.result_list = self.paginator.page(1).object_list

    def url_for_result(self, result: Any) -> str:
        return result.get_absolute_url()


class ProjectAdmin(ModelAdmin):
    """Lists only. Rows change through services, from the pages that the list links to."""

    actions = None
    change_list_template = "pages/list.html"
    list_per_page = 50
    paginator = _Pages
    preserve_filters = False
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return within(project_of(request), super().get_queryset(request))

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        """The admin's own filter for a relation would list the related rows of every project."""
        return [
            (entry, admin.RelatedOnlyFieldListFilter)
            if isinstance(entry, str) and self.opts.get_field(entry).is_relation
            else entry
            for entry in self.list_filter
        ]

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """The admin would also filter on any other field that the address names."""
        offered = {getattr(entry, "parameter_name", entry) for entry in self.list_filter}
        return lookup.partition("__")[0] in offered and super().lookup_allowed(lookup, value, request)

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return _Rows

    def has_view_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return True  # ListPage has checked the role.

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


class ListPage(ProjectPage):
    model: ClassVar[type[Model]]
    when_empty: ClassVar[str]  # What to do next.

    def get(self, request: HttpRequest) -> HttpResponseBase:
        return site.get_model_admin(self.model).changelist_view(request, self.frame() | self.content())
