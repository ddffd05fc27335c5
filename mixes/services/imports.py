"""An import's life: uploaded as a draft, read again with each correction, accepted as a job, and perhaps undone."""

from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta
from pathlib import PurePath
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from labs.access import Actor, require_role
from labs.audit import audit
from labs.blobs import read_blob, release_blob, store_blob
from labs.models import Lab, Project, Role
from labs.projects import lock_project
from mixes.models import Import, Mix, Result, Revision
from mixes.services import staging
from mixes.services.examining import Examination, File, examine
from mixes.services.results import successor_of
from mixes.services.revisions import revise
from pozzolan.concrete.records import MAX_TEXT_LENGTH
from pozzolan.errors import Refusal
from pozzolan.sheets import Options
from worker import ledger
from worker.models import Job
from worker.runner import Commit, Progress, Work, run_here

LARGE_FILE_BYTES = 2**20  # Past this, a worker reads the file, and not the process that serves the request.
DRAFT_LIFETIME = timedelta(days=7)


def is_large(size_bytes: int) -> bool:
    return size_bytes > LARGE_FILE_BYTES


@transaction.atomic
def save_draft(*, project: Project, file: File, actor: Actor) -> Import:
    require_role(actor, Role.TECHNICIAN, project=project)
    return Import.objects.create(
        project=project,
        filename=PurePath(file.name).name[-255:],
        original=store_blob(project, file.content),
        options=asdict(file.options),
        author=actor.user,
    )


def upload(*, project: Project, file: File, actor: Actor) -> Import:
    """A draft with its report. A small file that holds no table is refused, and nothing of it is kept."""
    require_role(actor, Role.TECHNICIAN, project=project)
    if is_large(len(file.content)):
        return reread(draft=save_draft(project=project, file=file, actor=actor), options=file.options, actor=actor)
    report = examine(project=project, file=file, actor=actor).report()
    return _update_draft(save_draft(project=project, file=file, actor=actor), report=report)


def reread(*, draft: Import, options: Options, actor: Actor) -> Import:
    """Reads a draft with other options. A large one has no report until its job is done."""
    _require_draft(draft, actor)
    draft.options = asdict(options)
    if not is_large(draft.original.size_bytes):
        return _update_draft(draft, options=draft.options, report=_examine(draft, actor).report(), job=None)
    with transaction.atomic():
        job = _submit("preview", f"Read {draft}", draft, queue=True, actor=actor)
        return _update_draft(draft, options=draft.options, report={}, job=job)


@transaction.atomic
def accept(*, draft: Import, queue: bool, actor: Actor) -> Job:
    _require_draft(draft, actor)
    job = _submit("import", f"Import {draft}", draft, queue=queue, actor=actor)
    _update_draft(draft, job=job)
    return job


def accept_by_size(*, draft: Import, examination: Examination | None = None, actor: Actor) -> Job:
    """A small file is stored before this returns, and a large one is queued."""
    queue = is_large(draft.original.size_bytes)
    job = accept(draft=draft, queue=queue, actor=actor)
    return job if queue else run_here(job, work=import_work(examination))


def discard_draft(*, draft: Import, actor: Actor) -> None:
    _require_draft(draft, actor)
    _delete(draft)


@transaction.atomic
def undo(*, upload: Import, reason: str = "", actor: Actor) -> None:
    """Retires what the import added, and brings back what it corrected. A mix stays if a result or batch needs it."""
    project = upload.project
    require_role(actor, role_to_undo(upload, actor), project=project)
    revision = revise(project, Revision.Action.UNDO, actor, reason)
    if not Import.objects.filter(pk=upload.pk, status=Import.Status.IMPORTED).update(status=Import.Status.UNDONE):
        raise Refusal("Only an import that is in the project can be undone.")
    added = Result.objects.current().filter(origin=upload)
    restored = [_restored(result, revision) for result in added.exclude(supersedes=None)]
    count = added.update(retired=revision)
    Result.objects.bulk_create(filter(None, restored))
    staging.tell_specimens(revision)
    undone = project.imports.filter(status=Import.Status.UNDONE).values("revision")
    # Not NOT IN, for which Postgres would go through a large project's results once for each mix.
    users = Result.objects.current(), project.batches
    is_unused = (~Exists(rows.filter(mix=OuterRef("pk"))) for rows in users)
    Mix.objects.filter(*is_unused, added__in=undone, retired=None).update(retired=revision)
    audit(actor, "import.undo", upload, results=count, reason=reason)
    upload.refresh_from_db()


def role_to_change(draft: Import, actor: Actor) -> Role:
    return Role.TECHNICIAN if draft.author == actor.user else Role.MANAGER


def role_to_undo(upload: Import, actor: Actor) -> Role:
    own = actor.lab_name_in(upload.project)
    is_own = upload.options["lab"] == own and not upload.results.exclude(lab__name=own).exists()
    return Role.TECHNICIAN if is_own else Role.MANAGER


def preview_job(job: Job, progress: Progress) -> Commit:
    draft = job.project.imports.get(pk=job.parameters["import"])
    progress(0.1, "Reading the file")
    report = _examine(draft, Actor(job.author)).report()
    return lambda: {"pk": _update_draft(draft, report=report).pk}


def import_job(job: Job, progress: Progress, examination: Examination | None = None) -> Commit:
    draft, actor = job.project.imports.get(pk=job.parameters["import"]), Actor(job.author)
    require_role(actor, Role.TECHNICIAN, project=job.project)
    progress(0.1, "Reading the file")
    if examination is None or examination.based_on_revision != Project.objects.get(pk=job.project_id).data_revision:
        examination = _examine(draft, actor)
    report = examination.report()
    if examination.problems:
        _update_draft(draft, report=report)
        examination.require_sound()
    revision = staging.stage(draft, examination, job, progress) if examination.adds_something else None

    def commit() -> dict[str, Any]:
        if revision:
            staging.publish(revision, examination)
        staging.mark_inputs(job.project, examination.reading.inputs)
        _remember(job.project, examination)
        _update_draft(draft, status=Import.Status.IMPORTED, revision=revision, report=report)
        audit(actor, "import.accept", draft, results=report["results"], mixes=report["mixes"])
        return {"pk": draft.pk}

    return commit


def import_work(examination: Examination | None) -> Work:
    """For a caller that has read the file already."""
    return lambda job, progress: import_job(job, progress, examination)


def tidy() -> None:
    staging.discard(Revision.objects.exclude(job__status__in=Job.PENDING))
    forgotten = Import.objects.filter(status=Import.Status.DRAFT, created_at__lt=timezone.now() - DRAFT_LIFETIME)
    for draft in forgotten.exclude(job__status__in=Job.PENDING):
        with suppress(Refusal):
            _delete(draft)


def options_of(upload: Import) -> Options:
    return Options(**upload.options)


def _examine(draft: Import, actor: Actor) -> Examination:
    file = File(draft.filename, read_blob(draft.original), options_of(draft))
    return examine(project=draft.project, file=file, actor=actor)


def _submit(kind: str, title: str, draft: Import, *, queue: bool, actor: Actor) -> Job:
    subject, parameters = f"import {draft.pk}", {"import": draft.pk}
    return ledger.submit(
        kind=kind, title=title, subject=subject, parameters=parameters, project=draft.project, queue=queue, actor=actor
    )


def _require_draft(draft: Import, actor: Actor) -> None:
    require_role(actor, role_to_change(draft, actor), project=draft.project)
    if draft.status != Import.Status.DRAFT:
        raise Refusal(f"{draft} has already been imported.")
    if draft.job and draft.job.is_pending:
        raise Refusal(f"{draft} is being read. Wait for that job, or cancel it.")


def _update_draft(draft: Import, **values: Any) -> Import:
    if not Import.objects.filter(pk=draft.pk, status=Import.Status.DRAFT).update(**values):
        raise Refusal(f"{draft} has already been imported.")
    draft.refresh_from_db()
    return draft


def _delete(draft: Import) -> None:
    staging.discard(
        draft.project.revisions.filter(job__parameters__import=draft.pk).exclude(job__status__in=Job.PENDING)
    )
    with transaction.atomic():
        lock_project(draft.project)
        unchanged = Import.objects.filter(pk=draft.pk, status=Import.Status.DRAFT, job=draft.job)
        if not unchanged.select_for_update().exists():
            raise Refusal(f"{draft} has just been accepted or discarded.")
        draft.delete()
        release_blob(draft.original)


def _remember(project: Project, examination: Examination) -> None:
    options, columns = examination.options, examination.reading.columns
    # A column's letter says nothing about the lab's next file, so it is remembered by its header.
    keys = {column.letter: column.key if column.header else "" for column in columns} | {
        c.header: c.key for c in columns
    }
    lab = Lab.objects.filter(name=options.lab).first()
    for given, meaning in options.mapping.items():
        if lab and 0 < len(header := keys.get(given, given)) <= MAX_TEXT_LENGTH:
            project.header_meanings.update_or_create(lab=lab, header=header, defaults={"meaning": meaning})


def _restored(result: Result, revision: Revision) -> Result | None:
    """What the result's import corrected, as a new result that follows it."""
    earlier = result.supersedes
    while earlier and earlier.origin_id == result.origin_id:
        earlier = earlier.supersedes
    if earlier is None or (earlier.origin and earlier.origin.status == Import.Status.UNDONE):
        return None
    restored = successor_of(earlier, revision)
    restored.supersedes = result
    return restored
