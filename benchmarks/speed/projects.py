"""The projects that are timed, and an installation that holds them."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import psycopg2

from benchmarks.speed.harness import Client, Server, serving
from benchmarks.support import POZZOLAN, made_up_results, new_database, timed
from pozzolan.examples import YEH_CSV

STRENGTH = "compressive_strength_mpa"
LABS = 50
_AMOUNTS = {
    "cement": 300,
    "fly_ash": 50,
    "slag": 50,
    "water": 175,
    "superplasticizer": 4,
    "fine_aggregate": 780,
    "coarse_aggregate": 980,
}
MIX = {f"{name}_kg_m3": amount for name, amount in _AMOUNTS.items()} | {"age_days": 28}
_SIGN_IN = """
from django.test import Client
client = Client()
client.force_login(User.objects.get(), "django.contrib.auth.backends.ModelBackend")
print(client.session.session_key)
"""


@dataclass
class Installation:
    """Its one account is a manager and no administrator, so that every access check runs."""

    database_url: str
    folder: Path
    environment: dict[str, str]

    def run(self, *arguments: object) -> str:
        command = [*POZZOLAN, *map(str, arguments)]
        return subprocess.run(
            command, env=os.environ | self.environment, check=True, capture_output=True, text=True
        ).stdout

    def evaluate(self, code: str) -> str:
        return self.run("shell", "--verbosity=0", "--command", code).strip()

    def add_project(self, name: str, file: Path, lab: str) -> list[dict[str, Any]]:
        """Gives the times of the import and the training."""
        commands = [
            ["import", str(file), "--lab", lab],
            ["train", "--target", STRENGTH, "--model", "strength", "--learner", "xgboost"],
        ]
        times = [
            {"command": each[0]} | timed([*POZZOLAN, *each, "--project", name], self.environment) for each in commands
        ]
        self.run("member", "add", "manager", "--project", name, "--lab", lab, "--role", "manager")
        self.run("approve", "strength", 1, "--project", name, "--note", "For the benchmark")
        self._execute()
        return times

    def add_small_project(self) -> list[dict[str, Any]]:
        return self.add_project("small", YEH_CSV, "Yeh")

    def add_large_project(self, results: int) -> list[dict[str, Any]]:
        table = made_up_results(results, ages_days=[3, 7, 28, 56, 90] * 2)
        labels = {"batch": "B" + table["mix"], "specimen": table.index % 10}
        table.assign(lab=[f"Lab {row // 10 % LABS}" for row in range(results)], **labels).to_csv(
            self.folder / "large.csv", index=False
        )
        times = self.add_project("large", self.folder / "large.csv", "Lab 0")
        self._execute(Path(__file__).with_name("bench_work.sql").read_text())
        return times

    def _execute(self, *statements: str) -> None:
        """Then it vacuums, as Postgres itself would have within a minute or two."""
        with closing(psycopg2.connect(self.database_url)) as connection:
            connection.autocommit = True
            for statement in (*statements, "VACUUM ANALYZE"):
                connection.cursor().execute(statement)

    @contextmanager
    def web(self, processes: int = 1) -> Iterator[Server]:
        with serving(
            [*POZZOLAN, "web", "--port={port}", f"--processes={processes}"], "/admin/login/", self.environment
        ) as server:
            yield server

    @cached_property
    def _credentials(self) -> dict[str, str]:
        session = self.evaluate(_SIGN_IN)
        return {
            "Authorization": f"Token {self.run('token', 'add', 'manager').strip()}",
            "Cookie": f"sessionid={session}",
        }

    def client(self, server: Server, *, for_pages: bool = False) -> Client:
        header = "Cookie" if for_pages else "Authorization"
        return Client(server, **{header: self._credentials[header]})


@contextmanager
def installed(server_url: str, redis_url: str) -> Iterator[Installation]:
    with tempfile.TemporaryDirectory() as folder, new_database(server_url) as url:
        yield Installation(url, Path(folder), {"DATABASE_URL": url, "REDIS_URL": redis_url, "POZZOLAN_HOME": folder})
