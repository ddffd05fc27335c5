"""Ranking a project's mixes, saving the ranking with all that it was made from, and testing how firm it is."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from django.db import transaction

from experiments.models import Firmness, Ranking
from experiments.services.analyses import champions, pack_analysis, pack_outcome
from experiments.services.serving import trained_model
from experiments.storage import read_tables
from labs.access import Actor, require_role
from labs.audit import audit
from labs.models import Project, Role
from labs.validation import save_valid
from mixes.tables import materials_of, whole_table
from pozzolan.decide.firmness import firmness, needs_a_job
from pozzolan.decide.ranking import rank_mixes
from pozzolan.wording import label_of, listing, sentence
from worker import ledger
from worker.models import Job
from worker.runner import Commit, Progress


def save_ranking(
    *, project: Project, name: str = "", fill: bool = False, models: Sequence[str] = (), actor: Actor, **parameters: Any
) -> Ranking:
    """`parameters` are those of `rank_mixes`. With `fill`, champions predict what a mix lacks.

    A small ranking is saved with its firmness. A large one's is left to `request_firmness`.
    """
    require_role(actor, Role.SCIENTIST, project=project)
    table, versions = whole_table(project), champions(project, models) if fill or models else []
    found = rank_mixes(table, materials=materials_of(project), models=list(map(trained_model, versions)), **parameters)
    packed = pack_analysis(project, table, found, {"name": name, "fill": fill, "models": list(models), **parameters})
    firm = None if needs_a_job(found.tables) else pack_outcome(project, firmness(found.tables, found.parameters), {})
    with transaction.atomic():
        ranking = Ranking(
            name=name or sentence(listing(map(label_of, found.weights)))[:200],
            author=actor.user,
            mixes=len(found.table),
            winner=listing(found.table.loc[found.table["rank"] == 1, "mix"]),
            **packed(),
        )
        save_valid(ranking)
        ranking.versions.set(versions)
        if firm:
            Firmness.objects.create(ranking=ranking, **firm())
        audit(actor, "ranking.save", ranking)
    return ranking


def rank_and_queue_firmness(*, project: Project, actor: Actor, **asked: Any) -> Ranking:
    ranking = save_ranking(project=project, **asked, actor=actor)
    if firmness_of(ranking) is None:
        request_firmness(ranking=ranking, queue=True, actor=actor)
    return ranking


def firmness_of(ranking: Ranking) -> Firmness | None:
    return Firmness.objects.filter(ranking=ranking).first()


def all_tables(ranking: Ranking) -> dict[str, pd.DataFrame]:
    firm = firmness_of(ranking)
    return read_tables(ranking.tables) | (read_tables(firm.tables) if firm else {})


def firmness_subject(ranking: Ranking) -> str:
    return f"the firmness of ranking {ranking.pk}"


@transaction.atomic
def request_firmness(*, ranking: Ranking, queue: bool, actor: Actor, **parameters: Any) -> Job:
    require_role(actor, Role.SCIENTIST, project=ranking.project)
    return ledger.submit(
        kind="firmness",
        title=f"Test how firm {ranking} is",
        subject=firmness_subject(ranking),
        parameters={"ranking": ranking.pk, "asked": parameters},
        project=ranking.project,
        queue=queue,
        actor=actor,
    )


def firmness_job(job: Job, progress: Progress) -> Commit:
    ranking, asked = job.project.rankings.get(pk=job.parameters["ranking"]), job.parameters["asked"]
    packed = pack_outcome(
        job.project, firmness(read_tables(ranking.tables), ranking.parameters, progress=progress, **asked), asked
    )

    def commit() -> dict[str, Any]:
        Firmness.objects.update_or_create(ranking=ranking, defaults=packed())
        return {"pk": ranking.pk}

    return commit
