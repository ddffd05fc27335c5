"""`./run test [--slow] [PYTEST OPTIONS]`: two passes side by side, on SQLite and on Postgres with Redis."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.support import services

NO_TESTS_SELECTED = 5
# Where the database matters least, a test runs in one pass unless --slow is given. The library needs none, and is
# shared out so that the passes end together.
ONLY_WITH_POSTGRES = [
    *(f"tests/portal/test_{name}.py" for name in ("access", "roles", "bad_input", "backup", "safety")),
    *(f"tests/experiments/test_{name}.py" for name in ("comparisons", "rankings", "serving", "review")),
    "tests/mixes/test_quality.py",
]
ONLY_WITH_SQLITE = [
    *(f"tests/walks/test_{name}.py" for name in ("technician", "researcher", "reviewer", "command_line")),
    "tests/experiments/test_studies.py",
    "tests/test_docs.py",
]
LIBRARY_WITH_POSTGRES = ["tests/pozzolan/learn", "tests/pozzolan/decide"]
LIBRARY_WITH_SQLITE = sorted(set(map(str, Path("tests/pozzolan").iterdir())) - set(LIBRARY_WITH_POSTGRES))


def leaving_out(library, platform):
    return [f"--ignore={path}" for path in [*library, *([] if "--slow" in sys.argv else platform)]]


def start_pytest(*arguments, output=None, **environment):
    options = [option for option in sys.argv[1:] if option != "--slow"]
    if "--slow" in sys.argv:
        environment["POZZOLAN_TEST_SLOW"] = "true"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *arguments, *options]
    inherited = {name: value for name, value in os.environ.items() if not name.endswith("_URL")}
    # The passes share the cores, and OpenMP's threads spin while they wait for one.
    return subprocess.Popen(
        command, env=inherited | {"OMP_NUM_THREADS": "1"} | environment, stdout=output, stderr=output
    )


def main():
    programs = {
        "Postgres": services.find_postgres(),
        "Redis": shutil.which("redis-server"),
        "Chromium": services.find_chromium(),
    }
    missing = [name for name, found in programs.items() if not found]
    if missing and services.IN_CI:
        sys.exit(f"Not installed: {', '.join(missing)}. With CI=true, nothing may be skipped for that.")

    with ExitStack() as stack:
        second = None
        if programs["Postgres"] and programs["Redis"]:
            output = stack.enter_context(tempfile.TemporaryFile("w+"))
            second = start_pytest(
                *leaving_out(LIBRARY_WITH_SQLITE, ONLY_WITH_SQLITE),
                output=output,
                POZZOLAN_TEST_DATABASE_URL=stack.enter_context(services.postgres()),
                POZZOLAN_TEST_REDIS_URL=stack.enter_context(services.redis()),
            )
        print("On SQLite", flush=True)
        codes = [start_pytest(*(leaving_out(LIBRARY_WITH_POSTGRES, ONLY_WITH_POSTGRES) if second else [])).wait()]
        if second:
            print("\nOn Postgres and Redis", flush=True)
            codes.append(second.wait())
            output.seek(0)
            print(output.read())

    if not second:
        print("Skipped: the platform's tests on Postgres and Redis, which need both installed.")
    if not programs["Chromium"]:
        print("Skipped: the browser tests. Install Chromium, or set POZZOLAN_TEST_CHROMIUM.")
    sys.exit(0 if 0 in codes and set(codes) <= {0, NO_TESTS_SELECTED} else 1)


if __name__ == "__main__":
    main()
