"""The home page and a project's overview, which span the apps."""

from typing import Any

from django.urls import reverse

from experiments.models import Version
from experiments.services.recall import with_recalls
from labs.models import Role
from labs.web.pages import Link, Page, ProjectPage
from mixes.services.summary import measured_in, mix_count
from portal.attention import attention
from worker.models import Job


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
        properties, shown = measured_in(self.project), attention(self.actor, [self.project])
        return shown | {
            "candidates": versions.filter(status=Version.Status.CANDIDATE),
            "jobs": shown["jobs"] | self.project.jobs.filter(status__in=Job.PENDING, parent=None),
            "mix_count": mix_count(self.project),
            "result_count": sum(found.count for found in properties),
            "properties": properties,
            "champions": with_recalls(versions.filter(champion=True)),
            "rankings": self.project.rankings.all()[:5],
        }
