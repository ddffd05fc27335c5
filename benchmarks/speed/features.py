"""Every feature, through each interface that has it."""

import json
import os
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import psycopg2

from benchmarks.speed.harness import milliseconds
from benchmarks.speed.projects import MIX, STRENGTH, Installation
from benchmarks.support import POZZOLAN, new_database, timed
from pozzolan.examples import YEH_CSV

# With the searches and filters that cost most: those that match nothing, and those that match many rows far apart.
_PAGES = """
    . mixes/ mixes/?q={code} mixes/?q=absent mixes/?lab={lab} mixes/{mix}/ materials/ imports/ imports/{upload}/
    results/ results/?p=20 results/?q={code} results/?q=77 results/?q=absent results/?lab={lab} results/{result}/
    results/?property=compressive_strength_mpa&o=-2 results/?status=retired jobs/ members/
    audit-log/ audit-log/?action=import.accept audit-log/?q=absent
    models/ models/strength/ models/strength/versions/1/ models/strength/versions/1/explanations/shap/
    models/strength/predict/ rankings/ rankings/{ranking}/ studies/ studies/{carbon}/ studies/{kinetics}/ comparisons/
"""
_API = """
    mixes/ mixes/?mix={code} mixes/?source=absent mixes/{mix}/ results/ results/?offset={deep} results/?mix={code}
    results/?lab={lab} results/?age_days=28 results/?age_days=5 results/?source=absent results/?batch=absent
    results/{result}/ results/{result}/uses/ jobs/ audit-log/ models/ models/strength/versions/1/review/
    rankings/ rankings/{ranking}/ studies/ studies/{carbon}/ flags/
"""
_BENCH_PAGES = """
    due/ due/?lab=all batches/ batches/?q=absent batches/new/ batches/{batch}/ specimens/{specimen}/
"""
_BENCH_API = "batches/ specimens/ specimens/?status=due&status=overdue specimens/?batch=absent specimens/{specimen}/"
# These work through the project's results.
_ANALYSIS_PAGES = """
    rankings/new/ studies/new/kinetics/ quality/overview/ quality/replicates/ quality/control/ quality/between-labs/
"""
_RANK = ["rank", "--maximize", f"{STRENGTH}@28", "--minimize", "co2_kg_m3"]
_COMMANDS = [
    ["models"],
    ["export"],
    ["predict", str(YEH_CSV), "--model", "strength"],
    ["explain", str(YEH_CSV), "--model", "strength"],
    ["explanation", "shap", "--model", "strength"],
    _RANK,
    ["study", "kinetics"],
    ["study", "carbon"],
    ["quality", "statistics"],
    ["retrain"],
]
_SNAPSHOT = """
import time
from experiments.selection import Selection, freeze
project, start = Project.objects.get(slug={project!r}), time.perf_counter()
freeze(project, {target!r}, Selection())
print(time.perf_counter() - start)
"""


def commands(ours: Installation, project: str) -> Iterator[dict[str, Any]]:
    yield {"command": "--help"} | timed([*POZZOLAN, "--help"], ours.environment)
    for command in _COMMANDS:
        name = " ".join(command[:2] if command[0] in {"study", "quality", "explanation"} else command[:1])
        yield {"command": name} | timed([*POZZOLAN, *command, "--project", project], ours.environment)
    sheet = ours.folder / "three rows.csv"
    sheet.write_text(f"mix,age_days,{STRENGTH}\nM1,28,41.5\nM2,28,38.5\nM3,28,44.5\n")
    importing = [*POZZOLAN, "import", str(sheet), "--project", project]
    yield {"command": "import, 3 more rows"} | timed(importing, ours.environment)
    undoing = [*POZZOLAN, "undo", ours.evaluate("print(Import.objects.latest('pk').pk)"), "--project", project]
    yield {"command": "undo"} | timed(undoing, ours.environment)
    yield {
        "command": "(a snapshot)",
        "seconds": float(ours.evaluate(_SNAPSHOT.format(project=project, target=STRENGTH))),
    }
    yield {"command": "(Postgres's COPY of the same rows)", "seconds": _copy_seconds(ours, project)}


def requests(ours: Installation, project: str) -> Iterator[dict[str, Any]]:
    """After `commands`, which save the ranking, the studies and the explanation."""
    with ours.web() as server:
        pages, api, base = ours.client(server, for_pages=True), ours.client(server), f"/api/v1/projects/{project}/"

        def listed(path: str) -> list[dict[str, Any]]:
            return json.loads(api.send(base + path))["results"]

        result, mix = listed("results/")[0], listed("mixes/")[0]
        names = {"result": result["id"], "mix": mix["id"], "code": mix["mix"], "lab": result["lab"].replace(" ", "+")}
        names |= {"upload": result["origin"], "ranking": listed("rankings/")[0]["id"]}
        names |= {study["kind"]: study["id"] for study in listed("studies/")}
        names["deep"] = int(0.9 * max(each["report"]["results"] for each in listed("imports/")))
        due = listed("specimens/?status=due&status=overdue&lab=Lab+0")  # Only the large project has any.
        names |= {"specimen": due[0]["id"], "batch": listed("batches/")[0]["id"]} if project == "large" else {}
        logged = {"mix": mix["mix"], "property": "slump_mm", "value": 90}
        asking = [f"models/strength/{action}/" for action in ("predict", "explain", "assess")]
        calls = [
            *(("page", path, None) for path in (_PAGES + _BENCH_PAGES * bool(due)).split()),
            *(("API", path, None) for path in [*(_API + _BENCH_API * bool(due)).split(), "export.csv"]),
            *(("API POST", path, {"rows": [MIX]}) for path in asking),
            ("API POST", "results/", logged),
            *(("analysis page", path, None) for path in _ANALYSIS_PAGES.split()),
        ]
        for kind, path, body in calls:
            client, prefix = (api, base) if "API" in kind else (pages, f"/projects/{project}/")
            send = partial(client.send, prefix + path.format(**names).removeprefix("."), body)
            yield {"kind": kind, "path": path} | milliseconds(send, most=20)


def backup(ours: Installation, server_url: str) -> Iterator[dict[str, Any]]:
    file = ours.folder / "backup.zip"
    yield {"command": "backup"} | timed([*POZZOLAN, "backup", str(file)], ours.environment)
    with new_database(server_url) as url:
        restored = timed([*POZZOLAN, "restore", str(file)], ours.environment | {"DATABASE_URL": url})
    yield {"command": f"restore, from {file.stat().st_size / 1e6:.0f} MB"} | restored


def library() -> Iterator[dict[str, Any]]:
    """On Yeh's results. `benchmarks/accuracy.py` and `importing.py` time fitting and reading at large sizes."""
    import pandas as pd

    from pozzolan.decide.ranking import rank_mixes
    from pozzolan.learn import MixRegressor
    from pozzolan.sheets import Options, read_sheet
    from pozzolan.studies.catalogue import STUDIES

    table, content = pd.read_csv(YEH_CSV), YEH_CSV.read_bytes()
    X, y = table.drop(columns=STRENGTH), table[STRENGTH]
    model, table = MixRegressor().fit(X, y), table.assign(mix=table.groupby(list(X.columns[:-1])).ngroup().astype(str))
    calls = {
        "read_sheet": lambda: read_sheet(content, "yeh.csv", Options()),
        "MixRegressor.fit": lambda: MixRegressor().fit(X, y),
        "MixRegressor.predict_interval, 1030 rows": lambda: model.predict_interval(X),
        "rank_mixes": lambda: rank_mixes(table, maximize=[f"{STRENGTH}@28"], minimize=["co2_kg_m3"]),
        "the kinetics study": lambda: STUDIES["kinetics"].run(table),
    }
    for name, call in calls.items():
        yield {"call": name} | milliseconds(call)


def _copy_seconds(ours: Installation, project: str) -> float:
    rows = "mixes_result r JOIN mixes_mix m ON m.id = r.mix_id JOIN labs_project p ON p.id = r.project_id"
    with psycopg2.connect(ours.database_url) as connection, open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        start = time.perf_counter()
        query = f"COPY (SELECT r.*, m.code, m.amounts FROM {rows} WHERE p.slug = '{project}') TO STDOUT (FORMAT csv)"
        connection.cursor().copy_expert(query, nowhere)
        return time.perf_counter() - start
