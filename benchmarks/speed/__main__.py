"""Times every feature through every interface, on Yeh's results and on a large made-up project.

    python -m benchmarks.speed postgres://USER@127.0.0.1/postgres redis://127.0.0.1/9 --mlflow PYTHON

It makes databases of its own on that server, and drops them. PYTHON is that of an environment which holds only
mlflow, xgboost and psycopg2-binary.
"""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.speed import features
from benchmarks.speed.against_mlflow import against_mlflow
from benchmarks.speed.load import under_load
from benchmarks.speed.projects import installed

PARTS = ["small", "mlflow", "load", "large"]


def show(heading: str, rows: Iterable[dict[str, Any]]) -> None:
    print(
        f"\n{heading}\n{pd.DataFrame(rows).to_string(index=False, na_rep='', float_format='{:.2f}'.format)}", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("server_url")
    parser.add_argument("redis_url")
    parser.add_argument("--mlflow", type=Path, metavar="PYTHON")
    parser.add_argument("--results", type=int, default=1_000_000, help="Of the large project, ten for each mix.")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    with installed(arguments.server_url, arguments.redis_url) as ours:
        first_steps = ours.add_small_project()
        if "small" in arguments.only:
            show("Small project: commands", [*first_steps, *features.commands(ours, "small")])
            show("Small project: requests", features.requests(ours, "small"))
            show("Small project: library", features.library())
        if "mlflow" in arguments.only and arguments.mlflow:
            show("Against MLflow", against_mlflow(ours, arguments.server_url, arguments.mlflow.absolute()))
        if "load" in arguments.only:
            show("Under load", under_load(ours))
        if "large" in arguments.only:
            first_steps = ours.add_large_project(arguments.results)
            show("Large project: commands", [*first_steps, *features.commands(ours, "large")])
            show("Large project: requests", features.requests(ours, "large"))
            show("Both projects: backup", features.backup(ours, arguments.server_url))


if __name__ == "__main__":
    main()
