"""What was cast at the bench, and when it is due."""

from functools import cached_property
from typing import Any, Self

from django.db import models
from django.db.models import Case, Exists, F, OuterRef, Q, Subquery, Value, When
from django.utils import timezone

from labs.models import Lab, Project
from mixes.models.records import RecordQuerySet, optional_number, optional_text
from mixes.models.results import Mix, Result
from pozzolan.concrete.records import MAX_TEXT_LENGTH

_IS_WAITING = Q(has_result=False, written_off_because="")


class Batch(models.Model):
    """One casting of a mix. Results name it by its code, so that an imported sheet can name it too."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="batches")
    mix = models.ForeignKey(Mix, models.PROTECT, related_name="batches")
    lab = models.ForeignKey(Lab, models.PROTECT, related_name="+", db_index=False)
    code = models.CharField("batch", max_length=MAX_TEXT_LENGTH)
    cast_date = models.DateField()

    class Meta:
        verbose_name_plural = "batches"
        constraints = [models.UniqueConstraint(fields=["project", "lab", "code"], name="one_batch_per_code_and_lab")]

    def __str__(self) -> str:
        return self.code

    def get_absolute_url(self) -> str:
        return self.project.url("batch", self.pk)

    def results(self) -> RecordQuerySet:
        """With those that were corrected, voided or undone."""
        return Result.objects.published().filter(mix=self.mix_id, lab=self.lab_id, batch=self.code)


def _result_of_specimen() -> RecordQuerySet:
    codes = {"mix": "batch__mix", "lab": "batch__lab", "batch": "batch__code", "specimen": "code"}
    return Result.objects.current().filter(**{name: OuterRef(theirs) for name, theirs in codes.items()})


class SpecimenQuerySet(models.QuerySet):
    def waiting(self) -> Self:
        return self.filter(_IS_WAITING)

    def named_by(self, result: Result) -> Self:
        return self.filter(
            batch__mix=result.mix_id, batch__lab=result.lab_id, batch__code=result.batch, code=result.specimen
        )

    def note_results(self) -> None:
        """After results that may name them were added or retired, whether at the bench or by an import."""
        self.filter(Exists(_result_of_specimen()), has_result=False).update(has_result=True)
        self.filter(~Exists(_result_of_specimen()), has_result=True).update(has_result=False)

    def with_status(self) -> Self:
        today = timezone.localdate()
        status = Case(
            When(has_result=True, then=Value(Specimen.Status.TESTED)),
            When(~Q(written_off_because=""), then=Value(Specimen.Status.WRITTEN_OFF)),
            When(last_date__lt=today, then=Value(Specimen.Status.OVERDUE)),
            When(due_date__lte=today, then=Value(Specimen.Status.DUE)),
            default=Value(Specimen.Status.CURING),
        )
        own = _result_of_specimen().filter(property=OuterRef("property")).order_by("-pk")
        return self.select_related("batch__mix", "batch__lab").annotate(
            status=status, result_id=Subquery(own.values("pk")[:1]), value=Subquery(own.values("value")[:1])
        )


class Specimen(models.Model):
    """What was cast for one test, with its nominal size and age. What is measured on it belongs to its result."""

    class Status(models.TextChoices):
        CURING = "curing"
        DUE = "due"
        OVERDUE = "overdue"
        TESTED = "tested"
        WRITTEN_OFF = "written off"

    # What its result takes from it.
    KIND = (
        *("property", "specimen_shape", "specimen_size_mm", "specimen_height_mm"),
        *("exposure", "exposure_concentration", "exposure_days"),
    )

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="specimens", db_index=False)
    code = models.CharField("specimen", max_length=MAX_TEXT_LENGTH)
    property = models.CharField(max_length=MAX_TEXT_LENGTH)
    specimen_shape = models.CharField(max_length=MAX_TEXT_LENGTH)
    specimen_size_mm = models.FloatField()
    specimen_height_mm = optional_number()
    exposure = optional_text()
    exposure_concentration = optional_number()
    exposure_days = optional_number()
    age_days = models.FloatField()
    due_date = models.DateField()
    last_date = models.DateField(help_text="The end of its age's window. After it, the specimen is overdue.")
    written_off_because = models.TextField(blank=True)
    # Follows from the results. It is stored so that the due list need not look at every specimen ever cast.
    has_result = models.BooleanField(default=False)

    objects = SpecimenQuerySet.as_manager()

    class Meta:
        ordering = ["due_date", "pk"]
        indexes = [
            models.Index(fields=["project", "due_date"], name="specimens_by_due_date"),
            models.Index(fields=["project", "due_date"], condition=_IS_WAITING, name="waiting_specimens"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["batch", "code"], name="one_specimen_per_code_and_batch"),
            models.CheckConstraint(condition=Q(age_days__gt=0, age_days__lt=1e6), name="specimen_age_is_possible"),
            models.CheckConstraint(condition=Q(last_date__gte=F("due_date")), name="window_holds_the_due_date"),
        ]

    def __str__(self) -> str:
        return f"{self.batch} / {self.code}"

    def get_absolute_url(self) -> str:
        return self.project.url("specimen", self.pk)

    @cached_property
    def description(self) -> str:
        """As in "150 mm cube" or "100 mm cube, 28 days in H2SO4"."""
        sizes = " \N{MULTIPLICATION SIGN} ".join(
            f"{mm:g}" for mm in (self.specimen_size_mm, self.specimen_height_mm) if mm
        )
        exposure = f", {self.exposure_days:g} days in {self.exposure}" if self.exposure else ""
        return f"{sizes} mm {self.specimen_shape}{exposure}"

    def kind(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.KIND}

    def results(self) -> RecordQuerySet:
        """With those that were corrected, voided or undone."""
        return self.batch.results().filter(specimen=self.code)
