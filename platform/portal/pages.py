"""The home page and a project's overview, which span the apps."""

from typing import Any

from django.db.models import QuerySet
from django.urls import reverse

from experiments.models import Version
from experiments.services.recall import with_recalls
from labs.access import within
from labs.listing import MAX_COUNT
from labs.models import Role
from labs.web.pages import Link, Page, ProjectPage
from mixes.models import Mix, Result
from mixes.tables import properties_of
from portal.attention import attention
from worker.models import Job


def _count(rows: QuerySet) -> int:
    return rows.order_by()[: MAX_COUNT + 1].count()


def _in_figures(*counts: int) -> str:
    return f"{'over ' * (max(counts, default=0) > MAX_COUNT)}{sum(min(count, MAX_COUNT) for count in counts):,}"


class HomePage(Page):
    title = "Home"
    template = "portal/home.html"

    def buttons(self) -> list[Link]:
        return [Link("New project", reverse("project-new"))] if self.actor.is_administrator else []

    def content(self) -> dict[str, Any]:
        projects = list(self.actor.projects().prefetch_related("labs"))
        roles = [(project, self.actor.role_in(project)) for project in projects]
        return attention(self.actor, projects) | {"projects": roles}


class ProjectHomePage(ProjectPage):
    template = "portal/project.html"

    @property
    def title(self) -> str:
        return self.project.name

    def buttons(self) -> list[Link]:
        return [
            *self.offer(Role.TECHNICIAN, "Import a file", "import-new"),
            *self.offer(Role.SCIENTIST, "Train a model", "train"),
            *self.offer(Role.SCIENTIST, "Rank mixes", "ranking-new"),
        ]

    def content(self) -> dict[str, Any]:
        """Within a project, everyone sees the candidates and the jobs under way."""
        versions = self.project.versions.select_related("model", "snapshot").defer("report")
        properties, mix_count = self._properties(), _count(within(self.project, Mix.objects.current()))
        shown = attention(self.actor, [self.project])
        return shown | {
            "candidates": versions.filter(status=Version.Status.CANDIDATE),
            "jobs": shown["jobs"] | self.project.jobs.filter(status__in=Job.PENDING, parent=None),
            "mix_count": mix_count and _in_figures(mix_count),
            "result_count": _in_figures(*(found["count"] for found in properties)),
            "properties": properties,
            "champions": with_recalls(versions.filter(champion=True)),
            "rankings": self.project.rankings.all()[:5],
        }

    def _properties(self) -> list[dict[str, Any]]:
        """Each end of a range is one step along the index."""
        results, found = within(self.project, Result.objects.current()), []
        for name in properties_of(self.project):
            values = results.filter(property=name).order_by("value").values_list("value", flat=True)
            count = _count(values)
            ends = {"low": values.first(), "high": values.last()}
            found.append({"property": name, "count": count, "count_shown": _in_figures(count), **ends})
        return found
