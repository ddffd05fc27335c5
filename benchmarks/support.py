"""What the benchmarks of the platform share."""

import os
import subprocess
import sys
import uuid
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import psycopg2

POZZOLAN = [sys.executable, "-m", "portal"]
_TIMER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def made_up_results(count: int, ages_days: Sequence[int] = (7, 28, 56)) -> pd.DataFrame:
    """Made-up mixes, whose strengths follow Abrams' law with log age."""
    random, mixes = np.random.default_rng(0), -(-count // len(ages_days))
    ranges = {"cement": (200, 450), "fly_ash": (0, 120), "slag": (0, 150), "water": (150, 200)}
    ranges |= {"superplasticizer": (0, 8), "fine_aggregate": (700, 850), "coarse_aggregate": (900, 1050)}
    table = pd.DataFrame({f"{name}_kg_m3": random.uniform(*extent, mixes).round(1) for name, extent in ranges.items()})
    table.insert(0, "mix", [f"M{number}" for number in range(mixes)])
    table = table.merge(pd.Series(ages_days, name="age_days"), how="cross").head(count)
    binder = table["cement_kg_m3"] + 0.4 * table["fly_ash_kg_m3"] + 0.8 * table["slag_kg_m3"]
    strength = 110 / 7 ** (table["water_kg_m3"] / binder) * (1 + 0.2 * np.log(table["age_days"] / 28))
    return table.assign(compressive_strength_mpa=(strength * random.normal(1, 0.04, count)).round(1))


@contextmanager
def new_database(server_url: str) -> Iterator[str]:
    name = f"pozzolan_benchmark_{uuid.uuid4().hex}"
    with closing(psycopg2.connect(server_url)) as connection:
        connection.autocommit = True
        connection.cursor().execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server_url)._replace(path=f"/{name}").geturl()
        finally:
            connection.cursor().execute(f"DROP DATABASE {name} WITH (FORCE)")


def timed(command: list[str], environment: dict[str, str]) -> dict[str, float]:
    """Through a small process, since a command's peak memory starts at that of the one which starts it."""
    done = subprocess.run([sys.executable, "-c", _TIMER, *command], env=os.environ | environment, capture_output=True)
    if done.returncode:
        sys.exit(f"This failed: {' '.join(command)}")
    seconds, peak = map(float, done.stdout.split())
    return {"seconds": round(seconds, 2), "peak_mb": round(peak * (1 if sys.platform == "darwin" else 1024) / 1e6)}
