"""Timing jobs through the ledger. Run as a module, it is `pozzolan` with a kind of job that does nothing."""

import time
from collections.abc import Callable
from typing import Any

from portal.cli import main
from worker.registry import JOB_KINDS, JobKind, Queue

JOB_KINDS["empty"] = JobKind("benchmarks.speed.jobs.empty_job", Queue.TRAINING)


def empty_job(job: object, progress: object) -> Callable[[], dict[str, Any]]:
    return dict


def nothing(number: int, **asked: Any) -> Any:
    from worker import ledger

    return ledger.submit(kind="empty", title=f"Nothing {number}", parameters={}, **asked)


def fit(number: int, **asked: Any) -> Any:
    from experiments.services.training import request_training

    return request_training(target="compressive_strength_mpa", name=f"fit {number}", **asked)


def seconds_for(submit: Callable[..., Any], count: int) -> float:
    """From the first submission until the last job is done."""
    _run(submit, 4)  # The workers import the learners.
    start = time.perf_counter()
    _run(submit, count)
    return time.perf_counter() - start


def _run(submit: Callable[..., Any], count: int) -> None:
    from labs.access import OPERATOR
    from labs.models import Project
    from worker.models import Job

    project = Project.objects.get(slug="small")
    ids = [submit(number, project=project, queue=True, actor=OPERATOR).pk for number in range(count)]
    while project.jobs.filter(status__in=Job.PENDING).exists():
        time.sleep(0.02)
    assert project.jobs.filter(pk__in=ids, status=Job.Status.DONE).count() == count


if __name__ == "__main__":
    main()
