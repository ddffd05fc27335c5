"""The series that fail acceptance, among the mixes tested lately. It is for the home page, so its work is bounded."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache

from django.utils import timezone

from labs.models import Project
from mixes.models import Mix, Result
from mixes.services.quality import USUAL_AGE_DAYS
from mixes.tables import mix_records, result_records
from pozzolan.concrete.acceptance import RULES
from pozzolan.concrete.at_age import AGE_TOLERANCE
from pozzolan.concrete.table import result_table
from pozzolan.errors import Refusal
from pozzolan.studies.batches import STRENGTH
from pozzolan.studies.verdicts import Verdict, verdicts

LATELY = timedelta(days=30)
MAX_REVISIONS = 500
MAX_RESULTS = 2000
MAX_MIXES = 50
_JUDGED = {
    "property": STRENGTH,
    "exposure": "",
    "age_days__range": (USUAL_AGE_DAYS * (1 - AGE_TOLERANCE) - 1e-9, USUAL_AGE_DAYS * (1 + AGE_TOLERANCE) + 1e-9),
}


@dataclass(frozen=True)
class Failure:
    mix: Mix
    lab: str
    rules: list[str]

    @property
    def fails_every_rule(self) -> bool:
        return len(self.rules) == len(RULES)


def recent_failures(projects: Sequence[Project]) -> list[Failure]:
    """One for each mix and lab. Each series is judged on all its tests, as on the acceptance page."""
    ids = tuple(pk for project in projects for pk in _lately_tested(project))
    failed = _failed_rules(ids, tuple(project.data_revision for project in projects)) if ids else {}
    mixes = Mix.objects.select_related("project").in_bulk({pk for pk, _ in failed})
    return [Failure(mixes[pk], lab, rules) for (pk, lab), rules in failed.items()]


@lru_cache(maxsize=256)
def _failed_rules(mix_ids: tuple[int, ...], data_revisions: tuple[int, ...]) -> dict[tuple[int, str], list[str]]:
    """By mix id and lab. The answer holds until one of the projects has a new revision."""
    # By mix alone: given the project too, SQLite would walk the index of all its strengths.
    results = result_records(Result.objects.current().filter(mix__in=mix_ids, **_JUDGED))
    mixes = mix_records(Mix.objects.filter(pk__in=mix_ids))
    # Two projects may have the same code, so the mixes go by their ids.
    try:
        judged = verdicts(result_table(mixes.assign(mix=mixes.index.astype(str)), results))
    except Refusal:  # The only result was voided a moment ago.
        return {}
    failed: dict[tuple[int, str], list[str]] = {}
    for pk, lab, rule in judged.loc[judged["verdict"] == Verdict.FAIL, ["mix", "lab", "rule"]].drop_duplicates().values:
        failed.setdefault((int(pk), lab), []).append(RULES[rule].title)
    return failed


def _lately_tested(project: Project) -> list[int]:
    """The mixes with a specified strength that have a strength to judge among the project's latest results."""
    revisions = project.revisions.filter(number__gt=project.data_revision - MAX_REVISIONS)
    recent = list(revisions.filter(created_at__gt=timezone.now() - LATELY).values_list("pk", flat=True))
    if not recent:
        return []
    # For a single revision Postgres would drop the ordering, and with it the index.
    latest = Result.objects.filter(added__in=[0, *recent]).order_by("-added").values("pk")[:MAX_RESULTS]
    tested = Result.objects.filter(pk__in=latest, retired=None, mix__specified_strength_mpa__gt=0, **_JUDGED)
    return list(dict.fromkeys(tested.order_by("-pk").values_list("mix", flat=True)))[:MAX_MIXES]
