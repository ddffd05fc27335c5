"""The revisions of a project's data, and the rows that they add and retire."""

from typing import Self

from django.db import models
from django.db.models import Q

from labs.models import Authored, Lab, Project
from pozzolan.concrete.records import MAX_TEXT_LENGTH
from worker.models import Job


def optional_text() -> "models.CharField[str, str]":
    return models.CharField(max_length=MAX_TEXT_LENGTH, blank=True)


def optional_number() -> "models.FloatField[float | None, float | None]":
    return models.FloatField(null=True, blank=True)


class Revision(Authored):
    """One write to a project's data. An import's has no number, and shows nothing, until it is published."""

    class Action(models.TextChoices):
        IMPORT = "import", "imported"
        UNDO = "undo", "import undone"
        LOG = "log", "logged"
        CORRECT = "correct", "corrected"
        VOID = "void", "voided"
        MIX = "mix", "mix changed"
        MATERIAL = "material", "material changed"

    project = models.ForeignKey(Project, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField(null=True)
    action = models.CharField(max_length=10, choices=Action)
    reason = models.TextField(blank=True)
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")

    class Meta:
        indexes = [
            models.Index(fields=["id"], condition=Q(number=None), name="unpublished_revisions"),
            models.Index(fields=["project", "action", "number"], name="revisions_by_action"),
        ]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_revision_per_number")]

    def __str__(self) -> str:
        return f"revision {self.number}"


class RecordQuerySet(models.QuerySet):
    def published(self) -> Self:
        # Against the few unpublished revisions, which is far cheaper than a join.
        return self.exclude(added__in=Revision.objects.filter(number=None))

    def current(self) -> Self:
        return self.published().filter(retired=None)

    def as_of(self, project: Project) -> Self:
        """The project's rows as they were at the `data_revision` that `project` holds."""
        later = Revision.objects.filter(project=project, number__gt=project.data_revision)
        return (
            self.published()
            .filter(project=project)
            .filter(Q(retired=None) | Q(retired__in=later))
            .exclude(added__in=later)
        )


class Record(models.Model):
    """A row that is never deleted: one revision adds it, and another may retire it."""

    # Projects and labs are never deleted, and checking both for each row would take a third of a large import's time.
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False, db_constraint=False)
    lab = models.ForeignKey(Lab, models.PROTECT, related_name="+", db_index=False, db_constraint=False)
    added = models.ForeignKey(Revision, models.PROTECT, related_name="+")
    retired = models.ForeignKey(Revision, models.PROTECT, null=True, related_name="+", db_index=False)

    objects = RecordQuerySet.as_manager()

    class Meta:
        abstract = True
