"""Mixes and their results."""

from functools import cached_property

from django.db import models
from django.db.models import Q

from mixes.models.imports import Import
from mixes.models.records import Record, optional_number, optional_text
from pozzolan.concrete.records import MAX_TEXT_LENGTH
from pozzolan.concrete.vocabulary import title_of


class Mix(Record):
    code = models.CharField("mix", max_length=MAX_TEXT_LENGTH)
    source = optional_text()
    mix_type = optional_text()
    curing_temp_c = optional_number()
    curing_days = optional_number()
    specified_strength_mpa = optional_number()
    amounts = models.JSONField(default=dict, blank=True)
    attributes = models.JSONField(default=dict, blank=True)
    edited_in_revision = models.PositiveIntegerField(null=True, blank=True)

    class Meta:
        verbose_name_plural = "mixes"
        indexes = [models.Index(fields=["project", "id"], name="mixes_by_project")]
        constraints = [
            models.UniqueConstraint(
                fields=["project", "code", "lab"],
                condition=Q(retired=None),
                name="one_mix_per_code_and_lab",
                violation_error_message="This lab already has a mix with that code.",
            )
        ]

    def __str__(self) -> str:
        return self.code

    def get_absolute_url(self) -> str:
        return self.project.url("mix", self.pk)


class Result(Record):
    """One measured value. It is never changed: a correction supersedes it, and a mistake is voided."""

    mix = models.ForeignKey(Mix, models.PROTECT, related_name="results", db_index=False)
    property = models.CharField(max_length=MAX_TEXT_LENGTH)
    value = models.FloatField()
    age_days = optional_number()
    actual_age_days = optional_number()
    source = optional_text()
    batch = optional_text()
    specimen = optional_text()
    cast_date = models.DateField(null=True, blank=True)
    test_date = models.DateField(null=True, blank=True)
    test_method = optional_text()
    specimen_shape = optional_text()
    specimen_size_mm = optional_number()
    specimen_height_mm = optional_number()
    exposure = optional_text()
    exposure_concentration = optional_number()
    exposure_days = optional_number()
    result_count = optional_number()
    result_deviation = optional_number()
    details = models.JSONField(default=dict, blank=True)
    # A correction keeps the import and the row of the result that it supersedes.
    origin = models.ForeignKey(Import, models.PROTECT, null=True, related_name="results")
    row = models.PositiveIntegerField(null=True, blank=True)
    supersedes = models.ForeignKey("self", models.PROTECT, null=True, related_name="successors", db_index=False)

    class Meta:
        indexes = [
            models.Index(fields=["mix", "batch", "specimen"], name="results_by_mix_and_specimen"),
            # With all that `current` asks, so that counts and ranges need not read the table.
            models.Index(fields=["project", "property", "value", "retired", "added"], name="results_by_property"),
            models.Index(fields=["project", "id"], name="results_by_project"),
            models.Index(fields=["project", "lab"], name="results_by_lab"),
            models.Index(fields=["project", "batch"], condition=~Q(batch=""), name="results_by_batch"),
            models.Index(fields=["retired"], condition=Q(retired__isnull=False), name="retired_results"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["supersedes", "added"], condition=~Q(supersedes=None), name="one_successor_per_revision"
            ),
            # Postgres sorts NaN above every number, so only the upper bound keeps it out.
            models.CheckConstraint(condition=Q(value__gt=-1e300, value__lt=1e300), name="value_is_finite"),
            models.CheckConstraint(condition=Q(age_days__gte=0, age_days__lt=1e6), name="age_is_possible"),
        ]

    def __str__(self) -> str:
        return f"{self.mix}: {self.title}"

    def get_absolute_url(self) -> str:
        return self.project.url("result", self.pk)

    @cached_property
    def title(self) -> str:
        return title_of(self.property if self.age_days is None else f"{self.property}@{self.age_days:g}")

    @cached_property
    def status(self) -> str:
        if self.retired is None:
            return "current"
        return {"void": "void", "undo": "undone"}.get(self.retired.action, "superseded")
