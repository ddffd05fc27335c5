"""The registry, predictions and start-up, beside MLflow on the same Postgres."""

import itertools
import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.speed.harness import Client, milliseconds, serving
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


def against_mlflow(ours: Installation, server_url: str, python: Path) -> Iterator[dict[str, Any]]:
    rows = pd.read_csv(YEH_CSV, dtype=float).drop(columns=STRENGTH).head(1000).to_dict("records")
    mine, theirs = dict(_ours(ours, rows)), dict(_mlflow(server_url, python, ours.folder, rows))
    for work, value in mine.items():
        yield {"work": work, "Pozzolan": value, "MLflow": theirs[work], "MLflow / Pozzolan": theirs[work] / value}


def _median(client: Client, path: str, *bodies: Any) -> float:
    encoded = itertools.cycle([json.dumps(body).encode() for body in bodies] or [None])
    return milliseconds(lambda: client.send(path, next(encoded)))["median_ms"]


def _ours(ours: Installation, rows: list[dict]) -> Iterator[tuple[str, float]]:
    ours.evaluate(_COPY_VERSIONS)
    with ours.web() as server:
        yield "Start to first page, s", server.start_seconds
        yield "Memory after the first page, MB", server.memory_mb
        client, numbers = ours.client(server), itertools.cycle([2, 1])
        yield "List 100 versions, ms", _median(client, f"{MODEL}/versions/")
        yield "Get the champion, ms", _median(client, f"{MODEL}/champion/")
        promotion = milliseconds(lambda: client.send(f"{MODEL}/versions/{next(numbers)}/approve/", {"note": "Timed"}))
        yield "Promote, ms", promotion["median_ms"]
        for count in (1, 1000):
            median = _median(client, f"{MODEL}/predict/", {"rows": rows[:count]})
            yield from ((f"Predict {count} rows ({kind}), ms", median) for kind in _MLFLOW_MODELS)


def _mlflow(server_url: str, python: Path, folder: Path, rows: list[dict]) -> Iterator[tuple[str, float]]:
    mlflow, api, model = str(python.with_name("mlflow")), "/api/2.0/mlflow", folder / "mlflow-model"
    environment = {
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "DO_NOT_TRACK": "true",
        "PATH": f"{python.parent}:{os.environ['PATH']}",
    }
    script = Path(__file__).with_name("mlflow_model.py")
    subprocess.run([python, script, YEH_CSV, model], env=os.environ | environment, check=True, capture_output=True)
    address = ["--host=127.0.0.1", "--port={port}", "--workers=1"]
    with new_database(server_url) as url:
        store = url.replace("postgres://", "postgresql+psycopg2://")
        command = [mlflow, "server", f"--backend-store-uri={store}", f"--artifacts-destination={folder}", *address]
        with serving(command, "/", environment) as server:  # This start also creates its tables, so it is not timed.
            Client(server).send(f"{api}/registered-models/create", {"name": "strength"})
            run = json.loads(Client(server).send(f"{api}/runs/create", {"experiment_id": "0"}))["run"]["info"]
            version = {"name": "strength", "run_id": run["run_id"], "source": f"{run['artifact_uri']}/model"}
            for _ in range(VERSIONS):
                Client(server).send(f"{api}/model-versions/create", version)
        with serving(command, "/", environment) as server:
            yield "Start to first page, s", server.start_seconds
            yield "Memory after the first page, MB", server.memory_mb
            client, aliases = Client(server), [{"name": "strength", "alias": "champion", "version": n} for n in "12"]
            yield "List 100 versions, ms", _median(client, f"{api}/model-versions/search?filter=name%3D%27strength%27")
            yield "Promote, ms", _median(client, f"{api}/registered-models/alias", *aliases)
            yield "Get the champion, ms", _median(client, f"{api}/registered-models/alias?name=strength&alias=champion")
    for kind in _MLFLOW_MODELS:
        command = [mlflow, "models", "serve", f"--model-uri={model / kind}", "--env-manager=local", *address]
        with serving(command, "/ping", environment) as server:
            for count in (1, 1000):
                median = _median(Client(server), "/invocations", {"dataframe_records": rows[:count]})
                yield f"Predict {count} rows ({kind}), ms", median
