"""Many clients at once, and what a second worker gives."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from benchmarks.speed.projects import MIX, STRENGTH, Installation

CLIENTS, ROUNDS, FITS, EMPTY_JOBS = 50, 20, 16, 500
_BASE = "/api/v1/projects/small/"
_WITH_EMPTY_JOBS = [sys.executable, "-m", "benchmarks.speed.jobs"]


@contextmanager
def _workers(ours: Installation, count: int) -> Iterator[None]:
    command = [*_WITH_EMPTY_JOBS, "worker", "--queue=training"]
    environment = os.environ | ours.environment | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    workers = [subprocess.Popen(command, env=environment, **quiet) for _ in range(count)]
    try:
        yield
    finally:
        for worker in workers:
            worker.terminate()
        for worker in workers:
            worker.wait()


def under_load(ours: Installation) -> Iterator[dict[str, Any]]:
    with ours.web(processes=2) as server, _workers(ours, 1):
        operator = ours.client(server)
        mix = json.loads(operator.send(f"{_BASE}mixes/"))["results"][0]
        job = json.loads(
            operator.send(f"{_BASE}models/", {"target": STRENGTH, "name": "busy", "tuner": "pso", "trials": 500})
        )

        def log_and_predict(number: int) -> None:
            client = ours.client(server)
            for turn in range(ROUNDS):
                client.send(
                    f"{_BASE}results/",
                    {"mix": mix["mix"], "property": "air_pct", "value": 2, "batch": f"{number}-{turn}"},
                )
                client.send(f"{_BASE}models/strength/predict/", {"rows": [MIX]})

        start = time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as clients:
            errors = sum(
                bool(done.exception()) for done in [clients.submit(log_and_predict, n) for n in range(CLIENTS)]
            )
        seconds = time.perf_counter() - start
        operator.send(f"{_BASE}jobs/{job['id']}/cancel/", {})  # This fails if the model was not still training.
        stored = json.loads(operator.send(f"{_BASE}results/?property=air_pct"))["count"]
    yield {"measure": f"{CLIENTS} clients while a model trains: those that met an error", "value": errors}
    yield {"measure": f"... writes lost, of {CLIENTS * ROUNDS}", "value": CLIENTS * ROUNDS - stored}
    yield {"measure": "... requests a second", "value": 2 * CLIENTS * ROUNDS / seconds}

    fits_seconds = {}
    for count in (1, 2):
        with _workers(ours, count):
            fits_seconds[count], empty_seconds = (
                _seconds_for(ours, "fit", FITS),
                _seconds_for(ours, "nothing", EMPTY_JOBS),
            )
        yield {"measure": f"{FITS} equal trainings on {count} one-thread workers, s", "value": fits_seconds[count]}
        yield {"measure": "... empty jobs a second", "value": EMPTY_JOBS / empty_seconds}
    yield {"measure": "Speed-up from the second worker", "value": fits_seconds[1] / fits_seconds[2]}


def _seconds_for(ours: Installation, work: str, count: int) -> float:
    return float(ours.evaluate(f"from benchmarks.speed import jobs; print(jobs.seconds_for(jobs.{work}, {count}))"))
