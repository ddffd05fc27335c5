from collections.abc import Iterable

from django.contrib import admin
from django.contrib.admin.views.main import ChangeList
from django.db.models import Prefetch, Q, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html_join

from experiments.models import Comparison, Derived, Model, Ranking, Study, Version
from experiments.services.recall import with_recalls
from labs.templatetags.pages import badge, estimate, in_words, label_of
from labs.web.lists import ProjectAdmin
from labs.web.site import site


def _links(versions: Iterable[Version]) -> str:
    return format_html_join(", ", '<a href="{}">version {}</a>', ((v.get_absolute_url(), v.number) for v in versions))


@admin.register(Model, site=site)
class ModelAdmin(ProjectAdmin):
    list_display = ["title", "predicts", "in_service", "error", "waiting_for_review"]
    search_fields = ["name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        listed = Version.objects.filter(Q(champion=True) | Q(status=Version.Status.CANDIDATE)).defer("report")
        return super().get_queryset(request).prefetch_related(Prefetch("versions", listed.select_related("project")))

    @admin.display(description="name", ordering="name")
    def title(self, model: Model) -> str:
        return in_words(model.name)

    def predicts(self, model: Model) -> str:
        return label_of(model.target)

    def in_service(self, model: Model) -> str:
        return _links(version for version in model.versions.all() if version.champion)

    @admin.display(description="RMSE on new mixes")
    def error(self, model: Model) -> str:
        return "".join(str(estimate(v.metrics["rmse"], model.target)) for v in model.versions.all() if v.champion)

    def waiting_for_review(self, model: Model) -> str:
        return _links(version for version in model.versions.all() if not version.champion)


class DerivedAdmin(ProjectAdmin):
    list_select_related = ["author", "snapshot"]

    def get_changelist_instance(self, request: HttpRequest) -> ChangeList:
        changelist = super().get_changelist_instance(request)
        with_recalls(changelist.result_list)
        return changelist

    def title(self, row: Derived) -> str:
        return in_words(row)

    def data(self, row: Derived) -> str:
        return badge("recalled" if row.recalled else "stale" if row.is_stale else "current")

    def saved_by(self, row: Derived) -> str:
        return row.author_name


@admin.register(Ranking, site=site)
class RankingAdmin(DerivedAdmin):
    list_display = ["name", "winner", "mixes", "data", "saved_by", "created_at"]
    search_fields = ["name"]


@admin.register(Study, site=site)
class StudyAdmin(DerivedAdmin):
    list_display = ["title", "finding", "data", "saved_by", "created_at"]

    def finding(self, study: Study) -> str:
        return study.findings[0] if study.findings else ""


@admin.register(Comparison, site=site)
class ComparisonAdmin(DerivedAdmin):
    list_display = ["title", "best_entry", "data", "saved_by", "created_at"]
    list_select_related = [*DerivedAdmin.list_select_related, "job"]

    def best_entry(self, comparison: Comparison) -> str:
        return comparison.best or (badge(comparison.job.status) if comparison.job else "")
