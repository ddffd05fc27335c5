"""Commands that compare learners."""

from typing import Any

import click

from experiments.commands.training import asked_of, recipe_options, run_for_version
from experiments.models import Comparison
from experiments.services.comparisons import (
    UNTUNED,
    USUAL_LEARNERS,
    leaderboard_of,
    request_comparison,
    request_registration,
)
from labs.access import OPERATOR
from labs.models import Project
from labs.rest.views import records
from labs.terminal import find_numbered, json_option, print_json, print_rows, print_table, project_option, say
from pozzolan.learn.recipe import LEARNERS, TUNERS
from worker.commands import queue_option, report_queued, run_with_progress


@click.command()
@project_option
@click.option(
    "--learner", "learners", multiple=True, help=f"Of {', '.join(LEARNERS)}. [default: {', '.join(USUAL_LEARNERS)}]"
)
@click.option("--tuner", "tuners", multiple=True, help=f"Of {', '.join([UNTUNED, *TUNERS])}. [default: {UNTUNED}]")
@recipe_options
@queue_option
@json_option
def compare(project: Project, queue: bool, as_json: bool, **options: Any) -> None:
    job = request_comparison(project=project, **asked_of(options), queue=queue, actor=OPERATOR)
    if queue:
        return report_queued(job, as_json=as_json)
    return _show(_find(project, run_with_progress(job).result["pk"]), as_json)


@click.command()
@click.argument("number", metavar="[COMPARISON]", type=int, required=False)
@project_option
@json_option
def comparisons(number: int | None, project: Project, as_json: bool) -> None:
    if number is not None:
        return _show(_find(project, number), as_json)
    rows = project.comparisons.values("id", "target", "best", "data_revision", "created_at")
    return print_rows(rows, as_json=as_json)


@click.command()
@click.argument("number", metavar="COMPARISON", type=int)
@click.argument("entry")
@project_option
@click.option("--model", "name", default="", help="The target's name, if left out.")
def register(number: int, entry: str, project: Project, name: str) -> None:
    job = request_registration(comparison=_find(project, number), entry=entry, name=name, queue=False, actor=OPERATOR)
    say(f"{run_for_version(job)} is a candidate.")


def _find(project: Project, number: int) -> Comparison:
    return find_numbered(project, Comparison.objects.all(), number, "comparisons")


def _show(comparison: Comparison, as_json: bool) -> None:
    board = leaderboard_of(comparison)
    if as_json:
        fields = {name: getattr(comparison, name) for name in ("id", "methods", "failures")}
        return print_json(fields | {"leaderboard": records(board)})
    print_table(board)
    return say(f"{comparison.methods}\nThis is comparison {comparison.pk}.")
