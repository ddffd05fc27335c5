"""The registry: numbering versions, and the decisions that put one into service."""

from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Max, Q
from django.utils import timezone

from experiments.models import Model, Review, Version
from experiments.services.recall import with_recalls
from labs.access import Actor, require_role
from labs.audit import audit
from labs.blobs import release_blob
from labs.compiled import Compiled, Given
from labs.models import Project, Role
from pozzolan.errors import Refusal

KEEP_UNUSED_FILES = timedelta(days=30)
_INTO_SERVICE = (Review.Decision.APPROVE, Review.Decision.RESTORE)
_champions = Compiled(
    Version.objects.filter(model__project=Given("project"), model__name=Given("model"), champion=True)
    .select_related("file")
    .only("project", "number", "file__sha256")
)


def find_model(project: Project, name: str) -> Model:
    if model := project.models.filter(name=name).first():
        return model
    known = ", ".join(project.models.values_list("name", flat=True))
    raise Refusal(f"{project} has no model {name}. " + (f"It has: {known}." if known else "Train one first."))


def find_version(model: Model, number: int | None = None) -> Version:
    """With no number, the champion."""
    if version := model.champion if number is None else model.versions.filter(number=number).first():
        return version
    if number is None:
        raise Refusal(f"No version of {model} is in service. Approve one, or name a version.")
    raise Refusal(f"{model} has no version {number}.")


def champion_to_serve(project: Project, model_name: str) -> Version | None:
    """In one query that reads only what a prediction needs."""
    return next(iter(_champions(project=project.pk, model=model_name)), None)


def champion_at(model: Model, moment: datetime) -> Version | None:
    entry = Review.objects.filter(version__model=model, decision__in=_INTO_SERVICE, created_at__lte=moment).first()
    return entry.version if entry else None


def review_of(version: Version) -> dict[str, Any]:
    """The report made at training, with the one check that can change since."""
    recalled = with_recalls([version])[0].recalled
    detail = (
        f"{recalled:,} of its results have since been corrected, voided or undone." if recalled else "All of them do."
    )
    standing = {"name": "Its results still stand", "status": "failed" if recalled else "passed", "detail": detail}
    against = version.compared_with
    return version.report | {
        "checks": [*version.report["checks"], standing],
        "metrics": version.metrics,
        "champion": against and version.report["champion"] | {"version": against.number, "metrics": against.metrics},
    }


def register(version: Version, actor: Actor) -> None:
    """Saves a new candidate under the next number. It supersedes one that nobody reviewed."""
    versions = _locked(version.model).versions
    version.number = (versions.aggregate(last=Max("number"))["last"] or 0) + 1
    version.save()
    for older in versions.filter(status=Version.Status.CANDIDATE).exclude(pk=version.pk):
        _decide(older, Review.Decision.SUPERSEDE, f"By version {version.number}.", actor)
    audit(actor, "version.train", version)


@transaction.atomic
def approve(*, version: Version, note: str = "", actor: Actor) -> Version:
    """Puts a version into service. A former champion stays approved, and can be approved again."""
    _open_for_decision(version, actor)
    if version.champion:
        raise Refusal(f"{version} is already in service.")
    if version.status == Version.Status.REJECTED:
        raise Refusal(f"{version} was rejected. Train a new version.")
    if version.project.needs_second_person and not version.trigger and version.author == actor.user:
        raise Refusal(f"{version.project} needs a second person: you asked for this version yourself.")
    if version.file_id is None:
        raise Refusal(f"The file of {version} was pruned. Rebuild it first.")
    failed = [] if note.strip() else [c["name"] for c in review_of(version)["checks"] if c["status"] == "failed"]
    if failed:
        raise Refusal(
            f"{version} failed a check ({'; '.join(failed)}). To approve it anyway, give the reason in a note."
        )
    version.replaced_id = (
        Version.objects.filter(model=version.model_id, champion=True).values_list("pk", flat=True).first()
    )
    return _decide(version, Review.Decision.APPROVE, note, actor)


@transaction.atomic
def reject(*, version: Version, note: str = "", actor: Actor) -> Version:
    _open_for_decision(version, actor)
    if version.status not in {Version.Status.CANDIDATE, Version.Status.SUPERSEDED}:
        hint = " To take it out of service, roll back." if version.champion else ""
        raise Refusal(f"{version} is already {version.status}.{hint}")
    return _decide(version, Review.Decision.REJECT, note, actor)


@transaction.atomic
def roll_back(*, model: Model, note: str = "", actor: Actor) -> Version:
    """Puts the champion's predecessor back into service."""
    require_role(actor, Role.MANAGER, project=model.project)
    champion = find_version(_locked(model))
    if champion.replaced is None:
        raise Refusal(f"{champion} is the first that was in service, so there is none to go back to.")
    return _decide(champion.replaced, Review.Decision.RESTORE, note, actor)


def prune_files() -> None:
    """A version that has ever served stays approved, so its file is never among these."""
    unused = Version.objects.filter(status__in=[Version.Status.REJECTED, Version.Status.SUPERSEDED], file__isnull=False)
    for version in unused.exclude(reviews__created_at__gt=timezone.now() - KEEP_UNUSED_FILES).select_related("file"):
        with transaction.atomic():
            _locked(version.model)
            if version.file and unused.filter(pk=version.pk).update(file=None):
                release_blob(version.file)


def _open_for_decision(version: Version, actor: Actor) -> None:
    require_role(actor, Role.MANAGER, project=version.project)
    _locked(version.model)
    now = Version.objects.values_list("status", "champion", "file", "replaced").get(pk=version.pk)
    version.status, version.champion, version.file_id, version.replaced_id = now


def _locked(model: Model) -> Model:
    return Model.objects.select_for_update(no_key=True).get(pk=model.pk)


def _decide(version: Version, decision: Review.Decision, note: str, actor: Actor) -> Version:
    statuses = {Review.Decision.REJECT: Version.Status.REJECTED, Review.Decision.SUPERSEDE: Version.Status.SUPERSEDED}
    version.status = statuses.get(decision, Version.Status.APPROVED)
    version.champion = version.status == Version.Status.APPROVED
    if version.champion:
        Version.objects.filter(model=version.model_id, champion=True).update(champion=False)
    version.save(update_fields=["status", "champion", "replaced"])
    # The policy goes on with the recipe of the waiting candidate or else the champion, never with one turned down.
    live = Version.objects.filter(Q(champion=True) | Q(status=Version.Status.CANDIDATE), model=version.model_id)
    if followed := live.order_by("champion").values_list("recipe", "asked_selection").first():
        Model.objects.filter(pk=version.model_id).update(recipe=followed[0], selection=followed[1])
    Review.objects.create(version=version, decision=decision, note=note, author=actor.user)
    audit(actor, f"version.{decision}", version, note=note)
    return version
