"""Storing files. How they are read is tested with the library. The values are made up."""

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from labs.models import Blob, Project
from mixes import exports
from mixes.models import Import, Mix, Result, Revision
from mixes.services import comparing, imports
from mixes.services.examining import File, examine
from mixes.services.imports import LARGE_FILE_BYTES
from mixes.services.results import correct_result, void_result
from mixes.tables import project_table, whole_table
from pozzolan.errors import Refusal
from pozzolan.sheets import Options, write_csv
from tests.support import commands, team
from tests.support.team import STRENGTH, import_file
from worker.models import Job
from worker.runner import run_here

HEADER = f"mix,cement_kg_m3,water_kg_m3,aggregate_kg_m3,age_days,{STRENGTH}\n"
MARCH = HEADER + "A,350,175,1850,28,40\nA,350,175,1850,28,40\nB,300,180,1880,28,31\n"
APRIL = MARCH + "B,300,180,1880,56,36\n"
FAULTY = HEADER + "A,350,175,1850,28,40\nA,350,175,1850,28,4350\nB,-300,180,1880,28,31\n"
SPECIMENS = f"mix,cement_kg_m3,batch,specimen,age_days,{STRENGTH}\nA,350,1,a,28,40\nA,350,1,b,28,{{}}\n"


def strengths(project):
    project.refresh_from_db()
    return sorted(project_table(project).get(STRENGTH, []))


def upload(person, text, *, status, **fields):
    file = SimpleUploadedFile("made-up.csv", text.encode())
    return person.api("POST", "imports/", {"file": file, **fields}, status=status, format="multipart")


def start(person, text):
    """An import that has staged its rows, and the function that would publish them."""
    file = File("made-up.csv", text.encode(), Options(lab="North"))
    draft = imports.save_draft(project=person.project, file=file, actor=person.actor)
    job = imports.accept(draft=draft, queue=False, actor=person.actor)
    return job, imports.import_job(job, lambda share, step: None)


def test_the_same_sheet_again_stores_only_what_is_new(technician):
    reports = [upload(technician, text, status=201)["report"] for text in (MARCH, MARCH, APRIL)]
    assert [(report["results"], report["already_stored"]) for report in reports] == [(3, 0), (0, 3), (1, 3)]
    assert strengths(technician.project) == [31, 36, 40, 40]
    assert list(Result.objects.order_by("pk").values_list("row", flat=True)) == [2, 3, 4, 5]


LONG_CODE = "L" * 200
UNNAMED = HEADER.removeprefix("mix,") + "420,160,1800,28,55.004\n"


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (APRIL, {"already_stored": 3}),
        (HEADER + "A,400,175,1850,28,47\n", {"already_stored": 1}),  # Stored as "A (2)".
        (HEADER + "A,410,175,1850,28,48\n", {"mixes": 1}),  # It has to become "A (3)".
        (HEADER + f"{LONG_CODE},410,175,1850,28,49\n", {"already_stored": 1}),
        (UNNAMED, {"already_stored": 1}),
        (HEADER + "Renamed,420,160,1800,28,54.996\n", {"lookalikes": 1}),
        ("mix,slump_mm\nb,80\n", {"mixes": 0}),
        ("mix,slump_mm\nUnknown,80\n", {"mixes": 1}),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_small_file_is_compared_with_few_mixes_and_means_the_same(technician, monkeypatch, text, found):
    more = f"A,400,175,1850,28,47\n{LONG_CODE},400,175,1850,28,46\n{LONG_CODE},410,175,1850,28,49\n"
    for stored in (MARCH, HEADER + more, UNNAMED):
        import_file(technician, stored)
    file = File("made-up.csv", text.encode(), Options(lab="North"))
    narrowly = examine(project=technician.project, file=file, actor=technician.actor)
    assert narrowly.report().items() >= found.items()
    assert len(comparing.stored_for(narrowly.reading, technician.project)[0]) < Mix.objects.count()
    monkeypatch.setattr(comparing, "FEW", 0)
    assert examine(project=technician.project, file=file, actor=technician.actor).report() == narrowly.report()


def test_a_bad_file_gets_all_its_problems_by_cell_and_nothing_is_stored(technician, tmp_path):
    refused = upload(technician, FAULTY, status=400)
    assert sorted(problem["cell"] for problem in refused["report"]["problems"]) == ["B4", "F3"]
    (tmp_path / "faulty.csv").write_text(FAULTY)
    causes = commands.refusal("import", tmp_path / "faulty.csv", "--project", "New")
    assert "B4" in causes
    assert "F3" in causes
    assert [model.objects.count() for model in (Project, Import, Blob, Job, Mix, Result)] == [1, 0, 0, 0, 0, 0]
    upload(technician, FAULTY, skip=["F3", "4"], status=201)
    assert strengths(technician.project) == [40]


def test_a_dry_run_reports_and_stores_nothing(technician, tmp_path):
    (tmp_path / "march.csv").write_text(MARCH)
    assert upload(technician, MARCH, dry_run=True, status=200)["results"] == 3
    assert commands.data("import", tmp_path / "march.csv", "--project", "New", "--dry-run")["results"] == 3
    assert [model.objects.count() for model in (Project, Import, Blob, Result)] == [1, 0, 0, 0]


def test_only_a_manager_imports_for_another_lab(technician, manager):
    in_a_column = MARCH.replace("\n", ",South\n").replace(",South", ",lab", 1)
    assert "Only a manager" in upload(technician, in_a_column, status=400)["causes"][0]
    assert "Only a manager" in upload(technician, MARCH, lab="South", status=400)["causes"][0]
    stored = upload(manager, MARCH, lab="South", status=201)
    assert [lab.name for lab in manager.project.labs.all()] == ["North", "South"]
    technician.api("POST", f"imports/{stored['id']}/undo/", status=403)


def test_a_corrected_mapping_is_remembered_for_that_lab_alone(technician, southern_technician):
    german = "Zement,Alter,Druckfestigkeit\n{},28,40\n"
    mapping = ["Zement=cement_kg_m3", "alter=age_days", f"Druckfestigkeit={STRENGTH}"]
    upload(technician, german.format(350), map=mapping, status=201)
    assert upload(technician, german.format(360), status=201)["report"]["results"] == 1
    upload(southern_technician, german.format(370), status=400)


def test_a_kept_column_is_an_input_only_when_someone_says_so(technician, scientist):
    import_file(technician, f"mix,plant,shift,age_days,{STRENGTH}\nA,1,2,28,40\n", mapping={"plant": "input"})
    assert commands.data("column", "list", "--project", "bridge-deck") == [
        {"name": "plant", "is_input": True},
        {"name": "shift", "is_input": False},
    ]
    assert scientist.api("PATCH", "columns/shift/", {"is_input": True}, status=200)["is_input"]


def test_an_undone_import_leaves_and_can_come_again(technician):
    first = import_file(technician, MARCH)
    correct_result(result=Result.objects.get(value=31), value=32, reason="Typo", actor=technician.actor)
    technician.api("POST", "results/", {"mix": "A", "property": STRENGTH, "value": 25, "age_days": 7}, status=201)
    commands.run("undo", first.pk, "--project", "bridge-deck")
    assert strengths(technician.project) == [25]
    assert [mix.code for mix in Mix.objects.current()] == ["A"]
    assert "Only an import" in commands.refusal("undo", first.pk, "--project", "bridge-deck")
    import_file(technician, MARCH)
    assert strengths(technician.project) == [25, 31, 40, 40]


def test_a_file_corrects_a_specimen_only_with_a_yes_and_undo_brings_the_old_value_back(technician):
    import_file(technician, SPECIMENS.format(42))
    with pytest.raises(Refusal, match="accept-corrections"):
        import_file(technician, SPECIMENS.format(44))
    second = import_file(technician, SPECIMENS.format(44), accept_corrections=True)
    assert strengths(technician.project) == [40, 44]
    imports.undo(upload=second, actor=technician.actor)
    assert strengths(technician.project) == [40, 42]
    assert import_file(technician, SPECIMENS.format(42)).report["results"] == 0


@pytest.mark.parametrize("text", [MARCH, SPECIMENS.format(31)])
def test_the_same_file_does_not_bring_back_what_was_voided_or_corrected(technician, text):
    import_file(technician, text)
    void_result(result=Result.objects.filter(value=40).first(), reason="Dropped", actor=technician.actor)
    correct_result(result=Result.objects.get(value=31), value=32, reason="Typo", actor=technician.actor)
    before = strengths(technician.project)
    import_file(technician, text)
    assert strengths(technician.project) == before


def test_an_import_killed_half_way_shows_nothing_blocks_nothing_and_is_tidied_away(technician):
    job, _ = start(technician, MARCH)
    assert Result.objects.count() == 3
    assert (
        technician.api("GET", "results/", status=200)["count"]
        == technician.api("GET", "mixes/", status=200)["count"]
        == 0
    )
    import_file(technician, MARCH)
    imports.tidy()
    assert Result.objects.count() == 6
    Job.objects.filter(pk=job.pk).update(status="failed")
    imports.tidy()
    assert [model.objects.count() for model in (Revision, Mix, Result)] == [1, 2, 3]


def test_the_same_file_sent_twice_at_once_is_stored_once(technician):
    job, commit = start(technician, MARCH)
    import_file(technician, MARCH)
    commits = iter([commit])
    run_here(job, work=lambda job, progress: next(commits, None) or imports.import_job(job, progress))
    assert strengths(technician.project) == [31, 40, 40]


def test_a_table_is_read_as_of_one_revision(technician):
    import_file(technician, MARCH)
    then = Project.objects.get()
    void_result(result=Result.objects.get(value=31), reason="Dropped", actor=technician.actor)
    import_file(technician, APRIL)
    assert sorted(project_table(then)[STRENGTH]) == [31, 40, 40]


def test_a_large_file_is_left_to_a_worker(technician):
    padding = " " * (LARGE_FILE_BYTES // 3000)
    rows = "".join(f"Mix {n // 3}{padding},{300 + n // 3 / 100},175,1850,28,{30 + n % 11}\n" for n in range(3000))
    job = upload(technician, HEADER + rows, dry_run=True, status=202)
    team.work_off(technician.project)
    draft = technician.api("GET", f"jobs/{job['id']}/", status=200)["result"]["pk"]
    assert technician.api("GET", f"imports/{draft}/", status=200)["report"]["results"] == 3000
    technician.api("POST", f"imports/{draft}/accept/", status=202)
    assert not Result.objects.exists()
    team.work_off(technician.project)
    last = Result.objects.current().latest("pk")
    assert (Result.objects.current().count(), last.mix.code, last.row) == (3000, "Mix 999", 3001)


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
def test_an_export_imports_into_an_empty_project_as_the_same_records(
    technician, southern_technician, tmp_path, extension
):
    import_file(technician, MARCH)
    odd = {"mix": '=HYPERLINK("x")', "amounts": {"fly_ash__class_c_kg_m3": 400.125}, "attributes": {"plant": "007"}}
    technician.api("POST", "mixes/", odd, status=201)
    technician.api(
        "POST", "mixes/", {"mix": "1e3", "source": 'A, "B"\\', "attributes": {"water_binder_ratio": 0.4}}, status=201
    )
    dated = {"cast_date": "2026-03-04", "test_date": "2026-04-02", "age_days": 28, "batch": "-", "specimen": "01"}
    for values in [
        {"mix": "A", "property": "slump_mm", "value": 90},
        {"mix": odd["mix"], "property": "chloride_migration_m2_s", "value": 1.2345678901e-12, **dated},
        {"mix": "B", "property": "property__abrasion_mm", "value": 0, "age_days": 56, "exposure": "frost"},
    ]:
        southern_technician.api("POST", "results/", values, status=201)
    file = tmp_path / f"export.{extension}"
    commands.run("export", "--project", "bridge-deck", "--output", file)
    commands.run("import", file, "--project", "Copy")
    original, copy = (whole_table(project).reset_index(drop=True) for project in Project.objects.order_by("pk"))
    pd.testing.assert_frame_equal(copy, original, check_exact=True)
    assert commands.data("import", file, "--project", "bridge-deck")["results"] == 0


def test_an_export_in_chunks_is_the_whole_table(technician, monkeypatch):
    monkeypatch.setattr(exports, "CHUNK_ROWS", 2)
    import_file(technician, MARCH)
    import_file(technician, f'mix,slag_kg_m3,note,age_days,{STRENGTH},slump_mm\nC,350,"NA\n""x""",7,20,90\n')
    technician.api("POST", "mixes/", {"mix": "NULL", "amounts": {"zeolite_kg_m3": 9}}, status=201)
    technician.project.refresh_from_db()
    table = whole_table(technician.project)
    assert "".join(exports.export_csv(technician.project)) == "".join(write_csv(table))
    assert (table["mix"].iloc[-1], table["slag_kg_m3"].tolist()) == ("NULL", [0, 0, 0, 350, 350, 0])
