"""Storing an import: its rows go in unseen, a chunk at a time, and one short transaction then publishes them.

So an import never holds SQLite's one write lock for long, and one that is killed shows nothing.
"""

import itertools
from collections.abc import Iterator
from contextlib import suppress

import pandas as pd
from django.db import IntegrityError, connection, transaction
from django.db.models import Q, QuerySet

from labs.models import Lab, Project
from labs.projects import lock_project
from mixes.models import Import, KeptColumn, Mix, Result, Revision, Specimen
from mixes.services import revisions
from mixes.services.bulk import insert_rows, refresh_statistics
from mixes.services.examining import Examination, labs_in
from mixes.services.materials import note_columns
from worker.models import Job
from worker.runner import Conflict, Progress, require_current

CHUNK_ROWS = 20_000
_ANALYZE_FROM_ROWS = 5_000
_IDS_PER_QUERY = 10_000


def stage(upload: Import, examination: Examination, job: Job, progress: Progress) -> Revision:
    project, plan = upload.project, examination.plan
    with transaction.atomic():
        require_current(job)  # A worker that was overtaken must not discard its successor's rows.
        revision = Revision.objects.create(project=project, action=Revision.Action.IMPORT, author=job.author, job=job)
    discard(project.revisions.filter(job=job, pk__lt=revision.pk))
    lab_ids = {name: Lab.objects.get_or_create(name=name)[0].pk for name in labs_in(plan)}
    common = {"project_id": project.pk, "added_id": revision.pk}

    # Retired until published, so that their codes are not taken before then.
    mixes = plan.new_mixes.rename(columns={"mix": "code"}).assign(
        lab_id=plan.new_mixes["mix_lab"].map(lab_ids), retired_id=revision.pk, **common
    )
    for _, chunk in _chunks(mixes):
        progress(0.3, "Storing the mixes")
        insert_rows(Mix, chunk)
    # Ids rise in the order of insertion.
    inserted = Mix.objects.filter(added=revision).order_by("pk").values_list("pk", flat=True)
    mix_ids = pd.Series(list(inserted), index=mixes.index, dtype=float)

    results = plan.new_results.rename(columns={"supersedes": "supersedes_id"}).assign(
        mix_id=plan.new_results["mix_id"].map(mix_ids).fillna(plan.new_results["mix_id"]),
        lab_id=plan.new_results["lab"].map(lab_ids),
        origin_id=upload.pk,
        **common,
    )
    for share, chunk in _chunks(results):
        progress(0.4 + 0.6 * share, "Storing the results")
        insert_rows(Result, chunk)
    if len(results) >= _ANALYZE_FROM_ROWS:
        refresh_statistics(Mix, Result)
    return revision


def publish(revision: Revision, examination: Examination) -> None:
    project, plan = revision.project, examination.plan
    lock_project(project)
    # Results logged meanwhile are simply more results. Anything else may change what in the file is new.
    since = project.revisions.filter(number__gt=examination.based_on_revision)
    if since.exclude(action__in=[Revision.Action.LOG, Revision.Action.MATERIAL]).exists():
        raise Conflict
    revisions.publish(revision)
    Mix.objects.filter(added=revision).update(retired=None)
    if plan.corrections:
        Result.objects.filter(pk__in=Result.objects.filter(added=revision).values("supersedes")).update(
            retired=revision
        )
    tell_specimens(revision)
    project.labs.add(*Lab.objects.filter(name__in=labs_in(plan)))
    extras = [plan.new_mixes["amounts"], plan.new_mixes["attributes"], plan.new_results["details"]]
    note_columns(project, itertools.chain.from_iterable(itertools.chain.from_iterable(map(list, extras))))


def tell_specimens(revision: Revision) -> None:
    """Of the results that an import or an undo added and retired."""
    changed = Result.objects.filter(Q(added=revision) | Q(retired=revision)).exclude(specimen="")
    Specimen.objects.filter(project=revision.project, batch__mix__in=changed.values("mix")).note_results()


def mark_inputs(project: Project, names: list[str]) -> None:
    KeptColumn.objects.filter(project=project, name__in=names).update(is_input=True)


def discard(candidates: QuerySet[Revision]) -> None:
    """Deletes what was staged and never published."""
    for revision in candidates.filter(number=None):
        for model in (Result, Mix):
            staged = model.objects.filter(added=revision, added__number=None)
            while ids := list(staged.values_list("pk", flat=True)[:_IDS_PER_QUERY]):
                # Nothing refers to them, and SQLite would read the whole table for each row to make sure.
                with connection.constraint_checks_disabled():
                    rows = model.objects.filter(pk__in=ids)
                    rows._raw_delete(rows.db)
        with suppress(IntegrityError):  # Its worker has woken and added more, which a later call deletes.
            revision.delete()


def _chunks(rows: pd.DataFrame) -> Iterator[tuple[float, pd.DataFrame]]:
    for start in range(0, len(rows), CHUNK_ROWS):
        yield start / len(rows), rows.iloc[start : start + CHUNK_ROWS]
