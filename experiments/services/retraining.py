"""Each model's policy for training a new version as the data changes. What it trains is only ever a candidate."""

from contextlib import suppress
from datetime import timedelta

import pandas as pd
from django.db import transaction
from django.db.models import F, Max, Min
from django.utils import timezone

from experiments.models import Model
from experiments.selection import Selection, freeze
from experiments.services.training import request_training, subject_of
from experiments.storage import snapshot_table
from labs.access import OPERATOR, Actor, require_role
from labs.audit import apply_changes, audit
from labs.models import Role
from labs.validation import save_valid
from pozzolan.errors import Refusal
from pozzolan.review.changes import changes_by_lab
from worker.models import Job

LONGEST_WAIT = timedelta(days=1)  # A project that is never quiet is still retrained.


@transaction.atomic
def set_policy(*, model: Model, actor: Actor, **values: object) -> Model:
    require_role(actor, Role.SCIENTIST, project=model.project)
    model = model.project.models.select_for_update(no_key=True).get(pk=model.pk)
    if changes := apply_changes(model, values):
        model.examined_revision = 0
        save_valid(model)
        audit(actor, "model.set_policy", model, **changes)
    return model


def apply_policies() -> None:
    changed = Model.objects.filter(retrains=True, examined_revision__lt=F("project__data_revision"))
    for model in changed.select_related("project"):
        is_pending = model.project.jobs.filter(subject=subject_of(model.name), status__in=Job.PENDING).exists()
        if not is_pending and _has_been_quiet(model):
            # Too little may be left to train on. The next change is examined afresh.
            with suppress(Refusal):
                retrain_if_due(model=model, queue=True, actor=OPERATOR)


def retrain_if_due(*, model: Model, queue: bool, actor: Actor) -> Job | None:
    project = model.project
    require_role(actor, Role.SCIENTIST, project=project)
    examined = Model.objects.filter(pk=model.pk)
    try:
        trigger = _trigger(model) if model.retrains else ""
    except Refusal:
        examined.update(examined_revision=project.data_revision)
        raise
    with transaction.atomic():
        examined.update(examined_revision=project.data_revision)
        if not trigger:
            return None
        # In the policy's own name, so that whoever pressed the button may still be the second person.
        return request_training(
            project=project, target=model.target, name=model.name, trigger=trigger, queue=queue, actor=OPERATOR
        )


def _has_been_quiet(model: Model) -> bool:
    since = max(model.examined_revision, model.versions.latest("number").data_revision)
    times = model.project.revisions.filter(number__gt=since).aggregate(first=Min("created_at"), last=Max("created_at"))
    now, quiet = timezone.now(), timedelta(minutes=model.quiet_minutes)
    return times["last"] is None or now - times["last"] >= quiet or now - times["first"] >= max(LONGEST_WAIT, quiet)


def _trigger(model: Model) -> str:
    """Why a new version is due, or "". It counts from the last version, even a rejected one."""
    latest = model.versions.latest("number")
    if latest.data_revision == model.project.data_revision:
        return ""
    selection, frozen = freeze(model.project, model.target, Selection(**model.selection))
    if reason := _change(model, snapshot_table(latest.snapshot), frozen.table):
        selection.applied_to(frozen.table, model.target)  # Refuses if too little is left to train on.
    return reason


def _change(model: Model, before: pd.DataFrame, after: pd.DataFrame) -> str:
    counts = changes_by_lab(before, after, {}).sum(numeric_only=True)
    if counts["withdrawn"]:
        return f"{counts['withdrawn']:,} of its results corrected, voided or undone"
    if counts["edited"]:
        return "a mix that it used was changed"
    added = after.loc[after.index.difference(before.index), model.target].count()
    is_due = added >= model.after_results or 100 * added >= model.after_percent * before[model.target].count()
    return f"{added:,} new results" if added and is_due else ""
