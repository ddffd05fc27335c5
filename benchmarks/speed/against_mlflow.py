"""The registry, predictions and start-up, beside MLflow on the same Postgres."""

import itertools
import json
import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.speed.harness import Client, Server, milliseconds, serving
from benchmarks.speed.projects import STRENGTH, Installation
from benchmarks.support import new_database
from pozzolan.examples import YEH_CSV

VERSIONS = 100
MODEL = "/api/v1/projects/small/models/strength"
# With a signature, MLflow checks the names and types of the inputs. Pozzolan always does.
_MLFLOW_MODELS = ("bare", "signature")
_COPY_VERSIONS = f"""
version = Version.objects.get(project__slug="small")
for number in range(2, {VERSIONS + 1}):
    version.pk, version.number, version.champion = None, number, False
    version.save()
"""
_ROUNDS = 9
_API = "/api/2.0/mlflow"
_ADDRESS = ["--host=127.0.0.1", "--port={port}", "--workers=1"]
Call = Callable[[], object]


def against_mlflow(ours: Installation, server_url: str, python: Path) -> Iterator[dict[str, Any]]:
    environment = {
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "DO_NOT_TRACK": "true",
        "PATH": f"{python.parent}:{os.environ['PATH']}",
    }
    ours.evaluate(_COPY_VERSIONS)
    with ours.web() as server:
        memory_mb, client = server.memory_mb, ours.client(server)
        with _registry(server_url, python, ours.folder, environment) as theirs:
            yield _row("Start to first page, s", server.start_seconds, theirs.start_seconds)
            yield _row("Memory after the first page, MB", memory_mb, theirs.memory_mb)
            yield from _registry_calls(client, Client(theirs))
        yield from _predictions(client, python, ours.folder / "mlflow-models", environment)


def _row(work: str, mine: float, theirs: float) -> dict[str, Any]:
    return {"work": work, "Pozzolan": mine, "MLflow": theirs, "MLflow / Pozzolan": theirs / mine}


def _in_turns(work: str, *calls: Call) -> dict[str, Any]:
    """The two take turns, so that a slow spell of the machine falls on both."""
    rounds = [[milliseconds(call, seconds=0.5)["median_ms"] for call in calls] for _ in range(_ROUNDS)]
    return _row(f"{work}, ms", *np.median(rounds, axis=0))


def _call(client: Client, path: str, *bodies: Any) -> Call:
    encoded = itertools.cycle([json.dumps(body).encode() for body in bodies] or [None])
    return lambda: client.send(path, next(encoded))


@contextmanager
def _registry(server_url: str, python: Path, folder: Path, environment: dict[str, str]) -> Iterator[Server]:
    with new_database(server_url) as url:
        store = url.replace("postgres://", "postgresql+psycopg2://")
        options = [f"--backend-store-uri={store}", f"--artifacts-destination={folder}", *_ADDRESS]
        command = [str(python.with_name("mlflow")), "server", *options]
        with serving(command, "/", environment) as server:  # This start also creates its tables, so it is not timed.
            Client(server).send(f"{_API}/registered-models/create", {"name": "strength"})
            run = json.loads(Client(server).send(f"{_API}/runs/create", {"experiment_id": "0"}))["run"]["info"]
            version = {"name": "strength", "run_id": run["run_id"], "source": f"{run['artifact_uri']}/model"}
            for _ in range(VERSIONS):
                Client(server).send(f"{_API}/model-versions/create", version)
        with serving(command, "/", environment) as server:
            yield server


def _registry_calls(mine: Client, theirs: Client) -> Iterator[dict[str, Any]]:
    numbers, alias = itertools.cycle([2, 1]), f"{_API}/registered-models/alias"
    yield _in_turns(
        f"List {VERSIONS} versions",
        _call(mine, f"{MODEL}/versions/"),
        _call(theirs, f"{_API}/model-versions/search?filter=name%3D%27strength%27"),
    )
    yield _in_turns(
        "Promote",
        lambda: mine.send(f"{MODEL}/versions/{next(numbers)}/approve/", {"note": "Timed"}),
        _call(theirs, alias, *({"name": "strength", "alias": "champion", "version": number} for number in "12")),
    )
    yield _in_turns(
        "Get the champion", _call(mine, f"{MODEL}/champion/"), _call(theirs, f"{alias}?name=strength&alias=champion")
    )


def _predictions(mine: Client, python: Path, models: Path, environment: dict[str, str]) -> Iterator[dict[str, Any]]:
    script = Path(__file__).with_name("mlflow_model.py")
    subprocess.run([python, script, YEH_CSV, models], env=os.environ | environment, check=True, capture_output=True)
    rows = pd.read_csv(YEH_CSV, dtype=float).drop(columns=STRENGTH).to_dict("records")
    for kind in _MLFLOW_MODELS:
        options = [f"--model-uri={models / kind}", "--env-manager=local", *_ADDRESS]
        with serving([str(python.with_name("mlflow")), "models", "serve", *options], "/ping", environment) as server:
            for count in (1, 1000):
                yield _in_turns(
                    f"Predict {count} rows ({kind})",
                    _call(mine, f"{MODEL}/predict/", {"rows": rows[:count]}),
                    _call(Client(server), "/invocations", {"dataframe_records": rows[:count]}),
                )
