"""Commands for jobs, and how other commands run theirs."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import click

from labs.access import OPERATOR
from labs.models import Project
from labs.terminal import find_numbered, json_option, print_json, print_rows, project_option, say
from worker import ledger
from worker.models import Job
from worker.runner import Progress, Work, run_here

queue_option = click.option("--queue", is_flag=True, help="Leave the job to the workers, and print its number.")


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    steps: Iterable[str] = ()
    with click.progressbar(steps, 100, title, file=sys.stderr, item_show_func=lambda step: step) as bar:
        yield lambda share, step: bar.update(int(100 * share) - bar.pos, step)


def run_with_progress(job: Job, work: Work | None = None) -> Job:
    with progress_bar(job.title) as progress:
        return run_here(job, work=work, on_progress=progress)


def report_queued(job: Job, *, as_json: bool = False) -> None:
    say(f"Queued: {job}.")
    print_json({"job": job.pk} if as_json else job.pk)


@click.command()
@project_option
@json_option
def jobs(project: Project, as_json: bool) -> None:
    rows = project.jobs.filter(parent=None).values(
        "id", "title", "status", "progress", "step", "result", "causes", "created_at"
    )
    print_rows(rows, as_json=as_json)


@click.command()
@click.argument("number", metavar="JOB", type=int)
@project_option
def cancel(number: int, project: Project) -> None:
    job = find_numbered(project, project.jobs.all(), number, "jobs")
    ledger.cancel_job(job=job, actor=OPERATOR)
    say(f"Cancelled: {job}.")
