"""Logging, correcting and voiding results."""

from collections.abc import Iterator
from typing import Any

from django.db import transaction

from labs.access import Actor, require_role
from labs.audit import apply_changes, audit
from labs.models import Role
from labs.validation import save_valid
from mixes.models import Mix, Result, Revision, Specimen
from mixes.services import checks
from mixes.services.materials import note_columns
from mixes.services.mixes import acting_lab
from mixes.services.revisions import require_reason, revise
from pozzolan.concrete.at_age import is_fresh
from pozzolan.concrete.likeness import did_you_mean
from pozzolan.concrete.specimens import READING_TITLES
from pozzolan.concrete.vocabulary import PROPERTIES, is_property
from pozzolan.errors import Refusal


@transaction.atomic
def log_result(*, mix: Mix, lab: str = "", actor: Actor, **values: Any) -> Result:
    """Any lab may log a result against any mix of the project, which is what makes a round robin."""
    project = mix.project
    owner = acting_lab(project, lab, actor)
    result = Result(project=project, mix=mix, lab=owner, added=revise(project, Revision.Action.LOG, actor), **values)
    _save(result)
    audit(actor, "result.log", result, value=result.value)
    return result


@transaction.atomic
def correct_result(*, result: Result, reason: str, actor: Actor, **values: Any) -> Result:
    revision = _retire(result, Revision.Action.CORRECT, reason, actor)
    correction = successor_of(result, revision)
    changes = apply_changes(correction, values)
    if not changes:
        raise Refusal("Nothing was changed.")
    if "value" in changes and readings_of(correction) == readings_of(result):
        # The readings no longer give the value. They stay with the result that this one supersedes.
        correction.details = {name: kept for name, kept in correction.details.items() if name not in READING_TITLES}
    _save(correction)
    audit(actor, "result.correct", result, **changes, reason=reason)
    return correction


@transaction.atomic
def void_result(*, result: Result, reason: str, actor: Actor) -> Result:
    _retire(result, Revision.Action.VOID, reason, actor)
    audit(actor, "result.void", result, reason=reason)
    return Result.objects.get(pk=result.pk)


def readings_of(result: Result) -> dict[str, Any]:
    """The load, dimensions or masses that the value was worked out from."""
    return {name: result.details[name] for name in READING_TITLES if name in result.details}


def successor_of(result: Result, revision: Revision) -> Result:
    """An unsaved copy that takes the result's place."""
    values = {field.attname: getattr(result, field.attname) for field in Result._meta.concrete_fields}
    return Result(**values | {"id": None, "added_id": revision.pk, "retired_id": None, "supersedes_id": result.pk})


def lineage(result: Result) -> list[Result]:
    """Every value that this measurement has had, the first one first."""
    chain = [result]
    while chain[0].supersedes:
        chain.insert(0, chain[0].supersedes)
    while successor := Result.objects.published().filter(supersedes=chain[-1]).first():
        chain.append(successor)
    return chain


def _retire(result: Result, action: Revision.Action, reason: str, actor: Actor) -> Revision:
    require_role(actor, Role.TECHNICIAN, project=result.project, lab=result.lab)
    require_reason(reason)
    revision = revise(result.project, action, actor, reason)
    if not Result.objects.filter(pk=result.pk, retired=None).update(retired=revision):
        raise Refusal("This result has already been corrected, voided or undone.")
    _tell_specimen(result)
    return revision


def _save(result: Result) -> None:
    if result.cast_date and result.test_date and not is_fresh(result.property):
        result.actual_age_days = (result.test_date - result.cast_date).days
        result.age_days = result.actual_age_days if result.age_days is None else result.age_days
    checks.refuse(_faults(result), checks.impossible(vars(result)), checks.misplaced(result.details, of_mix=False))
    save_valid(result)
    note_columns(result.project, result.details)
    _tell_specimen(result)


def _tell_specimen(result: Result) -> None:
    if result.specimen:
        Specimen.objects.named_by(result).note_results()


def _faults(result: Result) -> Iterator[str]:
    name = result.property
    if not is_property(name):
        yield f"{name} is not a property.{did_you_mean(name, PROPERTIES)} Name your own like property__sorptivity."
        return
    yield from checks.impossible({name: result.value})
    if is_fresh(name) and result.age_days is not None:
        yield f"{name} is measured on fresh concrete, so it has no age."
    if not is_fresh(name) and result.age_days is None:
        yield f"{name} needs age_days, or a cast date and a test date."
    if result.cast_date and result.test_date and result.test_date < result.cast_date:
        yield "The test date is before the cast date."
    # The project's lock makes these two safe against a simultaneous undo or a second press of the button.
    if not Mix.objects.current().filter(pk=result.mix_id).exists():
        yield f"The mix {result.mix} went with an import that was undone."
    if result.specimen and result.batch and _same_specimen(result):
        yield f"Specimen {result.specimen} of batch {result.batch} already has this result. Correct that one instead."


def _same_specimen(result: Result) -> bool:
    names = ("mix_id", "lab_id", "batch", "specimen", "property", "age_days", "exposure_days")
    return Result.objects.current().filter(**{name: getattr(result, name) for name in names}).exists()
