"""What needs a person's attention in some projects. None of it reads more as the projects' results grow."""

from datetime import timedelta
from typing import Any

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from experiments.models import Surprise, Version
from experiments.services.recall import with_recalls
from experiments.services.surprises import open_surprises
from labs.access import Actor
from labs.models import Project, Role
from mixes.models import Import
from mixes.services.due import due_counts
from mixes.services.failures import Failure, recent_failures
from worker.models import Job

_SHOWN = 20
_FAILED_JOBS_SHOWN_FOR = timedelta(days=1)


def attention(actor: Actor, projects: list[Project]) -> dict[str, Any]:
    """For `portal/attention.html`. Each person sees what they can act on."""
    managed = [project for project in projects if actor.may(Role.MANAGER, project)]
    due = due_counts(actor, projects)
    return {
        "due": [(project, due[project.pk]) for project in projects if project.pk in due],
        "failures": _failures(actor, projects),
        "candidates": _versions().filter(project__in=managed, status=Version.Status.CANDIDATE),
        "recalled": _recalled_champions([project for project in projects if actor.may(Role.SCIENTIST, project)]),
        "flags": _flags(actor, projects),
        "drafts": _drafts(actor, projects),
        "jobs": _jobs(actor, projects),
    }


def _versions() -> QuerySet[Version]:
    return Version.objects.select_related("model", "project", "snapshot").defer("report")


def _failures(actor: Actor, projects: list[Project]) -> list[Failure]:
    """Those of the actor's own lab. A manager sees every lab's."""
    return [
        failure
        for failure in recent_failures(projects)
        if actor.may(Role.MANAGER, failure.mix.project) or failure.lab == actor.lab_name_in(failure.mix.project)
    ]


def _recalled_champions(projects: list[Project]) -> list[Version]:
    stale = list(_versions().filter(project__in=projects, champion=True, data_revision__lt=F("project__data_revision")))
    by_project = ([version for version in stale if version.project_id == project.pk] for project in projects)
    return [version for versions in by_project for version in with_recalls(versions) if version.recalled]


def _flags(actor: Actor, projects: list[Project]) -> QuerySet[Surprise]:
    """Those of the actor's own lab. An administrator may act for any lab, and so sees all."""
    flags = open_surprises().filter(project__in=projects)
    if not actor.is_administrator:
        flags = flags.filter(result__lab__memberships__user=actor.user, result__lab__memberships__project=F("project"))
    return flags[:_SHOWN]


def _drafts(actor: Actor, projects: list[Project]) -> QuerySet[Import]:
    """Files that the actor uploaded and may believe to be stored. One that is being read is among the jobs."""
    drafts = Import.objects.filter(author=actor.user, project__in=projects, status=Import.Status.DRAFT)
    return drafts.exclude(job__status__in=Job.PENDING).select_related("project").defer("report")[:_SHOWN]


def _jobs(actor: Actor, projects: list[Project]) -> QuerySet[Job]:
    """What the actor started and may have walked away from: still under way, or lately failed."""
    failed = Q(status=Job.Status.FAILED, finished_at__gte=timezone.now() - _FAILED_JOBS_SHOWN_FOR)
    own = Job.objects.filter(author=actor.user, project__in=projects, parent=None).select_related("project")
    return own.filter(Q(status__in=Job.PENDING) | failed)
