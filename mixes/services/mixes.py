"""Adding, finding and changing mixes."""

from typing import Any

from django.db import transaction

from labs.access import Actor, require_role, within
from labs.audit import apply_changes, audit
from labs.models import Lab, Project, Role
from labs.projects import add_lab, find_lab
from labs.validation import save_valid
from mixes.models import Mix, Revision
from mixes.services import checks
from mixes.services.materials import note_columns
from mixes.services.revisions import require_reason, revise
from pozzolan.errors import Refusal


def acting_lab(project: Project, name: str, actor: Actor) -> Lab:
    """The lab in whose name a record is made: the actor's own unless another is named, which needs an administrator."""
    require_role(actor, Role.TECHNICIAN, project=project)
    own = actor.lab_name_in(project) if name else actor.lab_name_for_records(project)
    lab = find_lab(project, name) if name and name != own else add_lab(project=project, name=own, actor=actor)
    require_role(actor, Role.TECHNICIAN, project=project, lab=lab)
    return lab


def find_mix(project: Project, code: str, *, mix_lab: str = "", preferred_lab: str = "") -> Mix:
    mixes = within(project, Mix.objects.current()).filter(code=code).select_related("lab")
    by_lab = {mix.lab.name: mix for mix in mixes if mix_lab in {"", mix.lab.name}}
    if not by_lab:
        raise Refusal(f"{mix_lab or project} has no mix {code}.")
    if preferred_lab not in by_lab and len(by_lab) > 1:
        raise Refusal(f"Several labs have a mix {code}. Set mix_lab to one of: {', '.join(by_lab)}.")
    return by_lab.get(preferred_lab) or by_lab.popitem()[1]


@transaction.atomic
def create_mix(*, project: Project, lab: str = "", actor: Actor, **values: Any) -> Mix:
    owner = acting_lab(project, lab, actor)
    mix = Mix(project=project, lab=owner, added=revise(project, Revision.Action.MIX, actor), **_checked(values))
    _save(mix)
    audit(actor, "mix.create", mix)
    return mix


@transaction.atomic
def update_mix(*, mix: Mix, reason: str = "", actor: Actor, **values: Any) -> Mix:
    """The audit log keeps each value as it was. Snapshots are frozen, so no model's past changes."""
    require_role(actor, Role.TECHNICIAN, project=mix.project, lab=mix.lab)
    revision = revise(mix.project, Revision.Action.MIX, actor, reason)
    mix.refresh_from_db()
    changes = apply_changes(mix, _checked(values))
    if not changes:
        raise Refusal("Nothing was changed.")
    if mix.results.current().exists():
        require_reason(reason)
    mix.edited_in_revision = revision.number
    _save(mix)
    audit(actor, "mix.update", mix, **changes, reason=reason)
    return mix


def _checked(values: dict[str, Any]) -> dict[str, Any]:
    amounts = values.get("amounts", {})
    checks.refuse(
        checks.impossible(values | amounts),
        checks.unknown_materials(amounts),
        checks.misplaced(values.get("attributes", {}), of_mix=True),
    )
    if "amounts" not in values:
        return values
    return values | {"amounts": {column: float(amount) for column, amount in amounts.items() if amount}}


def _save(mix: Mix) -> None:
    save_valid(mix)
    note_columns(mix.project, [*mix.amounts, *mix.attributes])
