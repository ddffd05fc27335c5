"""Commands that run and show studies and searches for new mixes."""

from typing import Any

import click

from experiments.commands.outcomes import given, output_options, print_outcome, with_parameters
from experiments.methods import METHODS
from experiments.models import Study
from experiments.services.studies import cast_proposal, request_study
from experiments.storage import read_tables
from labs.access import OPERATOR
from labs.models import Project
from labs.terminal import find_numbered, print_rows, project_option, say
from pozzolan.decide.catalogue import SEARCHES
from worker.commands import queue_option, report_queued, run_with_progress


@click.group()
def study() -> None:
    pass


def _command_for(kind: str) -> None:
    @project_option
    @output_options
    @queue_option
    def run(
        project: Project, table: str, as_json: bool, queue: bool, models: tuple[str, ...] = (), **options: Any
    ) -> None:
        job = request_study(
            project=project, kind=kind, parameters=given(options), models=models, queue=queue, actor=OPERATOR
        )
        if queue:
            return report_queued(job, as_json=as_json)
        return _show(_find(project, run_with_progress(job).result["pk"]), table, as_json)

    if kind in SEARCHES:
        click.option(
            "--model", "models", multiple=True, help="Which champions to use, if several predict one property."
        )(run)
    study.command(kind, help=METHODS[kind].question)(with_parameters(run, METHODS[kind].parameters))


for _kind in METHODS:
    _command_for(_kind)


@click.command()
@click.argument("number", metavar="[STUDY]", type=int, required=False)
@project_option
@click.option("--rerun", is_flag=True, help="Run it again on today's data.")
@output_options
def studies(number: int | None, project: Project, rerun: bool, table: str, as_json: bool) -> None:
    if number is None:
        rows = project.studies.values("id", "kind", "data_revision", "created_at")
        return print_rows(rows, as_json=as_json)
    if rerun:
        job = request_study(project=project, **_find(project, number).asked, queue=False, actor=OPERATOR)
        number = run_with_progress(job).result["pk"]
    return _show(_find(project, number), table, as_json)


@click.command("cast-proposal")
@click.argument("number", metavar="STUDY", type=int)
@click.argument("rank", type=int)
@project_option
@click.option("--code", default="", help="The new mix's code.")
def cast(number: int, rank: int, project: Project, code: str) -> None:
    batch = cast_proposal(study=_find(project, number), rank=rank, code=code, actor=OPERATOR)
    say(f"Cast batch {batch.code} of the mix {batch.mix}.")


def _find(project: Project, number: int) -> Study:
    return find_numbered(project, Study.objects.all(), number, "studies")


def _show(saved: Study, table: str, as_json: bool) -> None:
    print_outcome(saved, read_tables(saved.tables), table, as_json)
    say(f"This is study {saved.pk}.")
