"""Casting a batch with its specimens, and writing off those that will never be tested."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date, timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from labs.access import Actor, require_role
from labs.audit import apply_changes, audit
from labs.models import Project, Role
from labs.projects import lock_project
from labs.validation import save_valid
from mixes.models import Batch, Mix, Result, Specimen
from mixes.services import checks
from mixes.services.mixes import acting_lab
from mixes.services.results import correct_result, log_result
from mixes.services.revisions import require_reason
from pozzolan.concrete.age_windows import age_window
from pozzolan.concrete.at_age import is_fresh
from pozzolan.concrete.records import MAX_TEXT_LENGTH
from pozzolan.concrete.specimens import bench_test
from pozzolan.concrete.vocabulary import PROPERTIES
from pozzolan.errors import Refusal

MAX_SPECIMENS = 200
FRESH_PROPERTIES = [name for name in PROPERTIES if is_fresh(name)]
_EARLIEST_DATE = date(1900, 1, 1)


@dataclass(frozen=True)
class SpecimenGroup:
    """Like specimens, `count` of them for each age. A specimen set is a list of these."""

    count: int = 3
    ages_days: Sequence[float] = (7, 28)
    property: str = "compressive_strength_mpa"
    specimen_shape: str = "cube"
    specimen_size_mm: float = 150
    specimen_height_mm: float | None = None
    exposure: str = ""
    exposure_concentration: float | None = None
    exposure_days: float | None = None


@transaction.atomic
def cast_batch(
    *,
    mix: Mix,
    lab: str = "",
    code: str = "",
    cast_date: date | None = None,
    specimen_set: Sequence[SpecimenGroup] | None = None,
    fresh: Mapping[str, float] | None = None,
    actor: Actor,
) -> Batch:
    """What is left out is the lab's next code, today, and the set that it last cast."""
    project, fresh = mix.project, fresh or {}
    owner = acting_lab(project, lab, actor)
    lock_project(project)
    groups = last_set(project, owner.name) if specimen_set is None else specimen_set
    code = code.strip() or next_code(project, owner.name)
    batch = Batch(project=project, mix=mix, lab=owner, code=code, cast_date=cast_date or timezone.localdate())
    not_fresh = (f"{name} is not one of {', '.join(FRESH_PROPERTIES)}." for name in fresh if not is_fresh(name))
    checks.refuse(_batch_faults(batch), _set_faults(groups), not_fresh, checks.impossible(fresh))
    save_valid(batch)
    specimens = Specimen.objects.bulk_create(_specimens(batch, groups))
    Specimen.objects.filter(batch=batch).note_results()
    dates = dict.fromkeys(["cast_date", "test_date"], batch.cast_date)
    for name, value in fresh.items():
        log_result(mix=mix, lab=owner.name, property=name, value=value, batch=code, **dates, actor=actor)
    audit(actor, "batch.cast", batch, specimens=len(specimens))
    return batch


@transaction.atomic
def redate_batch(*, batch: Batch, cast_date: date, reason: str, actor: Actor) -> Batch:
    """Moves the due dates, and the dates of the fresh results, with it."""
    _begin_change(batch, reason, actor)
    batch.refresh_from_db()
    checks.refuse(impossible_date("cast date", cast_date))
    results = list(batch.results().current())
    if not all(is_fresh(result.property) for result in results):
        raise Refusal("Its specimens' results have ages that rest on the cast date. Void them, then enter them again.")
    if not (changes := apply_changes(batch, {"cast_date": cast_date})):
        raise Refusal("Nothing was changed.")
    batch.save()
    for specimen in batch.specimens.all():
        batch.specimens.filter(pk=specimen.pk).update(**_dates(cast_date, specimen.age_days))
    for result in results:
        if result.cast_date != cast_date:
            correct_result(result=result, cast_date=cast_date, test_date=cast_date, reason=reason, actor=actor)
    audit(actor, "batch.redate", batch, **changes, reason=reason)
    return batch


@transaction.atomic
def write_off_batch(*, batch: Batch, reason: str, actor: Actor) -> None:
    """Writes off the specimens that are still waiting."""
    _begin_change(batch, reason, actor)
    waiting = list(Specimen.objects.waiting().filter(batch=batch))
    if not waiting:
        raise Refusal(f"No specimen of {batch} is waiting to be tested.")
    for specimen in waiting:
        write_off(specimen=specimen, reason=reason, actor=actor)


@transaction.atomic
def write_off(*, specimen: Specimen, reason: str, actor: Actor) -> None:
    _begin_change(specimen.batch, reason, actor)
    if not Specimen.objects.waiting().filter(pk=specimen.pk).update(written_off_because=reason):
        raise Refusal(f"{specimen} has already been tested or written off.")
    audit(actor, "specimen.write_off", specimen, reason=reason)


@transaction.atomic
def reinstate(*, specimen: Specimen, reason: str, actor: Actor) -> None:
    _begin_change(specimen.batch, reason, actor)
    if not Specimen.objects.filter(pk=specimen.pk).exclude(written_off_because="").update(written_off_because=""):
        raise Refusal(f"{specimen} has not been written off.")
    audit(actor, "specimen.reinstate", specimen, reason=reason)


def last_set(project: Project, lab: str) -> list[SpecimenGroup]:
    """Three 150 mm cubes at 7 and 28 days, for a lab that has cast nothing."""
    specimens = Specimen.objects.filter(batch=_last_batch(project, lab)).order_by("pk")
    ages: dict[Any, list[float]] = defaultdict(list)
    for (*kind, age_days), count in Counter(specimens.values_list(*Specimen.KIND, "age_days")).items():
        ages[count, *kind].append(age_days)
    groups = [
        SpecimenGroup(count, ages_days, **dict(zip(Specimen.KIND, kind, strict=True)))
        for (count, *kind), ages_days in ages.items()
    ]
    # Left blank, a height follows its diameter when that is changed for the next batch.
    blanked = [
        replace(g, specimen_height_mm=None) if g.specimen_height_mm == _usual_height_mm(g) else g for g in groups
    ]
    return blanked or [SpecimenGroup()]


def next_code(project: Project, lab: str) -> str:
    """Counts on from the lab's last code, so that it follows whatever scheme the lab has."""
    last = _last_batch(project, lab)
    numbered = re.fullmatch(r"(.*?)([0-9]+)([^0-9]*)", last.code) if last else None
    stem, digits, tail = numbered.groups() if numbered else ("B", "001", "")
    cast = project.batches.filter(lab__name=lab, code__startswith=stem).values_list("code", flat=True)
    named = Result.objects.filter(project=project, lab__name=lab, batch__startswith=stem).values_list(
        "batch", flat=True
    )
    taken, number = set(cast.union(named)), int(digits)
    while (code := f"{stem}{number:0{len(digits)}}{tail}") in taken:
        number += 1
    return code


def impossible_date(label: str, day: date) -> Iterator[str]:
    # A lab east of the server may be a day ahead of it.
    if day > timezone.localdate() + timedelta(days=1):
        yield f"The {label}, {day}, is in the future."
    elif day < _EARLIEST_DATE:
        yield f"The {label}, {day}, is too long ago. Give the year's four digits."


def _last_batch(project: Project, lab: str) -> Batch | None:
    return project.batches.filter(lab__name=lab).order_by("pk").last()


def _begin_change(batch: Batch, reason: str, actor: Actor) -> None:
    require_role(actor, Role.TECHNICIAN, project=batch.project, lab=batch.lab)
    require_reason(reason)
    lock_project(batch.project)


def _batch_faults(batch: Batch) -> Iterator[str]:
    yield from impossible_date("cast date", batch.cast_date)
    if not Mix.objects.current().filter(pk=batch.mix_id).exists():
        yield f"The mix {batch.mix} went with an import that was undone."
    if twin := batch.project.batches.filter(lab=batch.lab, code=batch.code).first():
        yield f"{batch.lab} already has a batch {twin}, of {twin.mix}, cast on {twin.cast_date}."
    elif batch.results().current().exists():
        yield f"{batch.lab} already has results for a batch {batch} of {batch.mix}. Choose another code."


def _set_faults(groups: Sequence[SpecimenGroup]) -> Iterator[str]:
    faults = [fault for group in groups for fault in _group_faults(group)]
    yield from faults
    if not faults and not 0 < (total := sum(group.count * len(group.ages_days) for group in groups)) <= MAX_SPECIMENS:
        yield f"A batch has from 1 to {MAX_SPECIMENS} specimens, not {total}."


def _group_faults(group: SpecimenGroup) -> Iterator[str]:
    numbers = [asdict(group), *({"age_days": age_days} for age_days in group.ages_days)]
    if faults := [fault for values in numbers for fault in checks.impossible(values)]:
        yield from faults
        return
    try:
        bench_test(group.property, group.specimen_shape)
    except Refusal as refusal:
        yield from refusal.causes
    if group.count < 1 or not group.specimen_size_mm or not group.specimen_shape:
        yield "Give the specimens' count, shape and size."
    if not group.ages_days or min(group.ages_days) <= 0 or len(set(group.ages_days)) < len(group.ages_days):
        yield "Give each age once, as a number of days above 0."
    elif group.exposure_days and group.exposure_days > min(group.ages_days):
        yield f"An age counts from casting, so it cannot be less than the {group.exposure_days:g} days of exposure."
    if group.specimen_shape == "cube" and group.specimen_height_mm not in {None, group.specimen_size_mm}:
        yield "A cube is as high as its side. Leave its height blank."
    if len(group.exposure) > MAX_TEXT_LENGTH:
        yield f"exposure: use at most {MAX_TEXT_LENGTH} characters."
    has_exposure = group.property == "acid_mass_loss_pct" or group.exposure or group.exposure_days
    if (has_exposure or group.exposure_concentration) and not (group.exposure and group.exposure_days):
        yield "Say what the specimens are exposed to, such as H2SO4, and for how many days."


def _specimens(batch: Batch, groups: Sequence[SpecimenGroup]) -> Iterator[Specimen]:
    """Numbered from 1, in the order of the set."""
    places = [(group, age_days) for group in groups for age_days in group.ages_days for _ in range(group.count)]
    for number, (group, age_days) in enumerate(places, 1):
        kind = {name: getattr(group, name) for name in Specimen.KIND}
        kind["specimen_height_mm"] = group.specimen_height_mm or _usual_height_mm(group)
        dates = _dates(batch.cast_date, age_days)
        yield Specimen(project=batch.project, batch=batch, code=str(number), age_days=age_days, **kind, **dates)


def _usual_height_mm(group: SpecimenGroup) -> float | None:
    return 2 * group.specimen_size_mm if group.specimen_shape == "cylinder" else None


def _dates(cast_date: date, age_days: float) -> dict[str, Any]:
    first, last = age_window(cast_date, age_days)
    return {"due_date": first + (last - first) / 2, "last_date": last}
