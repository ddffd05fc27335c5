"""From a specimen's readings to its result. The preview and the saved result come from the same function."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from functools import reduce
from operator import attrgetter, or_
from typing import Any

from django.db import transaction
from django.utils import timezone

from labs.access import Actor, require_role, within
from labs.models import Project, Role
from labs.projects import lock_project
from mixes.models import Result, Revision, Specimen
from mixes.services import checks
from mixes.services.batches import impossible_date
from mixes.services.results import correct_result, log_result, readings_of
from pozzolan.concrete.age_windows import recorded_age_days
from pozzolan.concrete.slips import off_nominal, slipped_decimal, slipped_mass
from pozzolan.concrete.specimens import BenchTest, bench_test
from pozzolan.errors import Refusal

_YARDSTICK_RESULTS = 200
_RECENT_REVISIONS = 10_000
_JUST_ENTERED = 6


@dataclass(frozen=True)
class Outcome:
    """What some readings give. It is stored over its `queries` only once someone has said yes to them."""

    value: float
    age_days: float
    test_date: date
    readings: dict[str, float]
    queries: list[str]


class Unconfirmed(Refusal):
    """The causes are an outcome's queries."""


def method_for(specimen: Specimen) -> BenchTest:
    return bench_test(specimen.property, specimen.specimen_shape)


def result_of(specimen: Specimen) -> Result | None:
    return specimen.results().current().filter(property=specimen.property).order_by("pk").last()


def specimen_of(result: Result) -> Specimen | None:
    return within(result.project, Specimen.objects.named_by(result)).first()


def just_entered(project: Project, actor: Actor) -> list[Specimen]:
    """The specimens whose results this person typed last, within a day, the latest first."""
    typed = project.revisions.filter(author=actor.user, action__in=[Revision.Action.LOG, Revision.Action.CORRECT])
    lately = typed.filter(
        number__gt=project.data_revision - _RECENT_REVISIONS, created_at__gt=timezone.now() - timedelta(days=1)
    )
    # Given the ids and no order, the database uses its index of revisions.
    ids = list(lately.order_by("-number").values_list("pk", flat=True)[: 10 * _JUST_ENTERED])
    results = sorted(Result.objects.filter(added__in=ids, retired=None).exclude(specimen=""), key=attrgetter("pk"))
    named = reduce(or_, map(Specimen.objects.named_by, results[-_JUST_ENTERED:]), Specimen.objects.none())
    specimens: Any = within(project, named.with_status())
    return list(specimens.filter(result_id__isnull=False).order_by("-result_id"))


def nominal_readings(specimen: Specimen) -> dict[str, float]:
    return method_for(specimen).nominal(specimen.specimen_size_mm, specimen.specimen_height_mm)


def likely_readings(specimen: Specimen) -> dict[str, float]:
    """The nominal dimensions, and the span that the lab last used for such a prism: standards differ in it."""
    likely = nominal_readings(specimen)
    if "span_mm" in method_for(specimen).readings():
        alike = Result.objects.current().filter(project=specimen.project, lab=specimen.batch.lab, **specimen.kind())
        if last := alike.filter(details__has_key="span_mm").order_by("pk").last():
            likely["span_mm"] = last.details["span_mm"]
    return likely


def work_out(specimen: Specimen, readings: Mapping[str, float], test_date: date | None = None) -> Outcome:
    """Stores nothing. A dimension that is left out is the nominal one, and the date is today."""
    method, nominal, cast_date = method_for(specimen), nominal_readings(specimen), specimen.batch.cast_date
    test_date, names = test_date or timezone.localdate(), method.readings()
    unknown = (f"{name} is not a reading of this test: {', '.join(names)}." for name in readings if name not in names)
    checks.refuse(unknown, impossible_date("test date", test_date))
    readings = nominal | dict(readings)
    value, age_days = method.value(readings), recorded_age_days(cast_date, specimen.age_days, test_date)
    if age_days <= 0:
        raise Refusal(f"The test date must be after the cast date, {cast_date}.")
    queries = off_nominal(readings, nominal) + list(filter(None, [_slip(specimen, value, age_days)]))
    if age_days < specimen.age_days:
        queries.append(f"This specimen is not due until {specimen.due_date}. Is it the right one?")
    if age_days != specimen.age_days:
        queries.append(
            f"Day {age_days:g} is too far from {specimen.age_days:g} days, so this is stored as a {age_days:g}-day "
            "result. If it was tested on another day, change the test date."
        )
    return Outcome(value, age_days, test_date, readings, queries)


@transaction.atomic
def record_test(
    *,
    specimen: Specimen,
    readings: Mapping[str, float],
    test_date: date | None = None,
    confirmed: bool = False,
    actor: Actor,
) -> Result:
    """The same readings sent twice give the one result."""
    batch = _locked(specimen, actor).batch
    outcome = work_out(specimen, readings, test_date)
    if stored := result_of(specimen):
        if (readings_of(stored), stored.test_date) == (outcome.readings, outcome.test_date):
            return stored
        raise Refusal(f"{specimen} already has a result. Correct that one instead.")
    if specimen.written_off_because:
        raise Refusal(f"{specimen} was written off. Reinstate it first.")
    _require_yes(outcome, confirmed)
    return log_result(
        mix=batch.mix,
        lab=batch.lab.name,
        batch=batch.code,
        specimen=specimen.code,
        cast_date=batch.cast_date,
        **specimen.kind(),
        value=outcome.value,
        age_days=outcome.age_days,
        test_date=outcome.test_date,
        details=outcome.readings,
        actor=actor,
    )


@transaction.atomic
def correct_test(
    *,
    specimen: Specimen,
    readings: Mapping[str, float],
    test_date: date | None = None,
    confirmed: bool = False,
    reason: str,
    actor: Actor,
) -> Result:
    """What is left out stays as it was."""
    result = result_of(_locked(specimen, actor))
    if result is None:
        raise Refusal(f"{specimen} has no result to correct.")
    kept = {name: value for name, value in readings_of(result).items() if name in method_for(specimen).readings()}
    outcome = work_out(specimen, kept | dict(readings), test_date or result.test_date)
    _require_yes(outcome, confirmed)
    return correct_result(
        result=result,
        value=outcome.value,
        age_days=outcome.age_days,
        test_date=outcome.test_date,
        details=result.details | outcome.readings,
        reason=reason,
        actor=actor,
    )


def _locked(specimen: Specimen, actor: Actor) -> Specimen:
    """The specimen as it is once other writers have finished."""
    require_role(actor, Role.TECHNICIAN, project=specimen.project, lab=specimen.batch.lab)
    lock_project(specimen.project)
    specimen.refresh_from_db(fields=["due_date", "written_off_because"])
    specimen.batch.refresh_from_db(fields=["cast_date"])
    return specimen


def _require_yes(outcome: Outcome, confirmed: bool) -> None:
    if outcome.queries and not confirmed:
        raise Unconfirmed(*outcome.queries, "Nothing was stored. If it is right, confirm it.")


def _slip(specimen: Specimen, value: float, age_days: float) -> str | None:
    if specimen.property == "acid_mass_loss_pct":
        return slipped_mass(value)
    batch = specimen.batch
    alike = Result.objects.current().filter(mix=batch.mix_id, property=specimen.property, exposure=specimen.exposure)
    others = alike.exclude(lab=batch.lab_id, batch=batch.code, specimen=specimen.code)
    slip = slipped_decimal(
        specimen.property,
        value,
        age_days=age_days,
        replicates=others.filter(lab=batch.lab_id, batch=batch.code, age_days=age_days).values_list("value", flat=True),
        earlier=others.order_by("-pk").values_list("age_days", "value")[:_YARDSTICK_RESULTS],
        specified_mpa=batch.mix.specified_strength_mpa,
    )
    return slip.message if slip else None
