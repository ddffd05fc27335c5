from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from labs.listing import distinct_texts
from labs.models import AuditEntry, Membership, Role
from labs.templatetags.pages import in_words
from labs.web.lists import LabFilter, ProjectAdmin, project_of
from labs.web.pages import page_of
from labs.web.site import site


@admin.register(Membership, site=site)
class MemberAdmin(ProjectAdmin):
    list_display = ["user", "lab", "role"]
    list_filter = [LabFilter, "role"]
    list_select_related = ["user", "lab"]
    search_fields = ["user__username"]

    def get_list_display_links(self, request: HttpRequest, list_display: Any) -> list[str] | None:
        """A member's page is for managers."""
        page = page_of(request)
        return ["user"] if page and page.actor.may(Role.MANAGER, page.project) else None


def _spoken(action: str) -> str:
    return action.replace(".", ": ").replace("_", " ").capitalize()


def _rounded(detail: Any) -> Any:
    """A strength that was worked out from a load has sixteen digits."""
    if isinstance(detail, dict):
        return {name: _rounded(inner) for name, inner in detail.items()}
    return f"{detail:.6g}" if isinstance(detail, float) else detail


class ActionFilter(admin.SimpleListFilter):
    title = parameter_name = "action"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, str]]:
        actions = distinct_texts(project_of(request).audit_entries.all(), "action")
        return [(action, _spoken(action)) for action in actions]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(action=self.value()) if self.value() else queryset


@admin.register(AuditEntry, site=site)
class AuditEntryAdmin(ProjectAdmin):
    list_display = ["created_at", "who", "what", "about", "particulars"]
    list_display_links = None
    list_filter = [ActionFilter]
    list_select_related = ["author"]
    search_fields = ["subject", "author__username"]

    def who(self, entry: AuditEntry) -> str:
        return entry.author_name

    def what(self, entry: AuditEntry) -> str:
        return _spoken(entry.action)

    def about(self, entry: AuditEntry) -> str:
        return in_words(entry.subject)

    @admin.display(description="details")
    def particulars(self, entry: AuditEntry) -> str:
        return in_words(AuditEntry(details=_rounded(entry.details)).summary())
