"""How much a project holds, in a time that does not grow with it."""

from collections import Counter
from dataclasses import dataclass

from django.core.cache import cache
from django.db.models import Count, QuerySet

from labs.models import Project
from mixes.models import Mix, Result
from mixes.models.records import RecordQuerySet

_MOST_REVISIONS = 10_000  # Past so many, counting afresh is quicker.


@dataclass(frozen=True)
class Measured:
    property: str
    count: int
    low: float | None
    high: float | None


def mix_count(project: Project) -> int:
    return _counts(project, Mix.objects.all(), "project").total()


def measured_in(project: Project) -> list[Measured]:
    values = Result.objects.as_of(project).order_by("value").values_list("value", flat=True)
    return [
        Measured(name, count, values.filter(property=name).first(), values.filter(property=name).last())
        for name, count in sorted(_counts(project, Result.objects.all(), "property").items())
    ]


def _counts(project: Project, records: RecordQuerySet, field: str) -> Counter:
    """Of current records, by a field. History never changes, so only revisions since the last count are read."""
    key = f"counts:{project.pk}:{records.model.__name__}:{field}"
    counted_to, counts = cache.get(key, (None, None))

    def count(some: QuerySet) -> Counter:
        return Counter(dict(some.values_list(field).annotate(Count("pk"))))

    if counts is None or not 0 <= project.data_revision - counted_to <= _MOST_REVISIONS:
        counts = count(records.as_of(project))
    elif counted_to < project.data_revision:
        since = project.revisions.filter(number__gt=counted_to, number__lte=project.data_revision)
        ids = list(since.values_list("pk", flat=True))
        counts = counts + count(records.filter(added__in=ids)) - count(records.filter(retired__in=ids))
    cache.set(key, (project.data_revision, counts), timeout=None)
    return counts
