"""Materials, mixes and results that are typed in. The values are made up."""

import io

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from labs.models import User
from mixes.models import Result
from tests.support import commands
from tests.support.team import STRENGTH, Person

C30 = {"mix": "C30", "amounts": {"cement_kg_m3": 350, "water_kg_m3": 175}}
CUBE = {"mix": "C30", "property": STRENGTH, "value": 38.5, "age_days": 28}
IN_PROJECT = ("--project", "bridge-deck")


@pytest.fixture
def mix(technician):
    return technician.api("POST", "mixes/", C30, status=201)


@pytest.fixture
def result(technician, mix):
    return technician.api("POST", "results/", CUBE, status=201)


def exported(person):
    return pd.read_csv(io.StringIO(person.api("GET", "export.csv", status=200)))


def test_a_mix_brings_its_materials_with_typical_values(technician, mix):
    cement = technician.api("GET", "materials/cement/", status=200)
    assert (cement["role"], cement["specific_gravity"], cement["co2_kg_per_kg"]) == ("binder", 3.15, 0.912)


def test_a_project_holds_two_fly_ashes_and_its_own_factor_drops_the_catalogues_source(scientist):
    scientist.api("POST", "materials/", {"name": "fly_ash"}, status=201)
    own = scientist.api("POST", "materials/", {"name": "fly_ash__class_c", "co2_kg_per_kg": 0.02}, status=201)
    assert (own["kind"], own["role"], own["co2_source"]) == ("fly_ash", "binder", "")
    assert "fly_ash__class_c" in scientist.api("POST", "materials/", {"name": "red_mud"}, status=400)["causes"][0]


def test_all_of_a_mixs_faults_come_at_once_and_nothing_is_stored(technician):
    faulty = {
        "mix": "X",
        "mix_type": "soup",
        "amounts": {"cement_kg_m3": -1, "slagg_kg_m3": 9},
        "attributes": {"lab": 1},
    }
    causes = technician.api("POST", "mixes/", faulty, status=400)["causes"]
    assert [cause.split()[0] for cause in causes] == ["mix_type:", "cement_kg_m3:", "slagg_kg_m3", "lab"]
    assert technician.api("GET", "", status=200)["data_revision"] == 0


def test_a_code_is_unique_within_a_lab_only(technician, southern_technician, mix):
    assert "already has a mix" in technician.api("POST", "mixes/", C30, status=400)["causes"][0]
    southern_technician.api("POST", "mixes/", C30, status=201)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"value": 4350}, "4350 MPa is above 300"),
        ({"value": "NaN"}, "value"),
        ({"age_days": None}, "needs age_days"),
        ({"age_days": -1}, "below 0"),
        ({"property": "slump_mm"}, "has no age"),
        ({"property": "strength"}, "not a property"),
        ({"age": 28}, "no such field"),
        ({"mix": "C31"}, "no mix C31"),
        ({"cast_date": "2026-03-02", "test_date": "2026-03-01"}, "before the cast date"),
        ({"details": {"cement_kg_m3": 1}}, "place of its own"),
    ],
)
def test_a_faulty_result_is_refused_with_its_cause(technician, mix, change, cause):
    assert cause in " ".join(technician.api("POST", "results/", CUBE | change, status=400)["causes"])
    assert not Result.objects.exists()


def test_dates_give_the_age(technician, mix):
    dated = CUBE | {"age_days": None, "cast_date": "2026-02-01", "test_date": "2026-03-01"}
    assert technician.api("POST", "results/", dated, status=201)["age_days"] == 28


def test_another_lab_logs_against_the_mix_but_changes_only_its_own_records(southern_technician, manager, mix, result):
    theirs = southern_technician.api("POST", "results/", CUBE, status=201)
    assert (theirs["mix_lab"], theirs["lab"]) == ("North", "South")
    southern_technician.api("POST", "results/", CUBE | {"lab": "North"}, status=403)
    southern_technician.api("POST", f"results/{result['id']}/void/", {"reason": "x"}, status=403)
    southern_technician.api("PATCH", f"mixes/{mix['id']}/", {"curing_days": 7, "reason": "x"}, status=403)
    manager.api("POST", f"results/{theirs['id']}/void/", {"reason": "x"}, status=403)


def test_a_correction_supersedes_and_a_void_keeps_the_history(technician, result):
    path = f"results/{result['id']}/"
    corrected = technician.api("POST", f"{path}correct/", {"value": 35.8, "reason": "Digits swapped"}, status=201)
    assert exported(technician)[STRENGTH].tolist() == [35.8]
    technician.api("POST", f"{path}correct/", {"value": 1, "reason": "Twice"}, status=400)
    technician.api("POST", f"results/{corrected['id']}/void/", {"reason": "Dropped cube"}, status=200)
    assert exported(technician).columns.tolist() == ["mix", "mix_lab", "cement_kg_m3", "water_kg_m3"]
    steps = technician.api("GET", f"{path}history/", status=200)
    assert [(step["value"], step["status"], step["retired_because"]) for step in steps] == [
        (38.5, "superseded", "Digits swapped"),
        (35.8, "void", "Dropped cube"),
    ]


def test_a_mix_with_results_changes_only_with_a_reason_and_keeps_what_it_was(technician, mix, result):
    change = {"amounts": {"cement_kg_m3": 360, "water_kg_m3": 175}}
    technician.api("PATCH", f"mixes/{mix['id']}/", change, status=400)
    technician.api("PATCH", f"mixes/{mix['id']}/", change | {"reason": "Batch ticket"}, status=200)
    [entry] = technician.api("GET", "audit-log/?action=mix.update", status=200)["results"]
    assert entry["details"]["amounts"] == {"from": C30["amounts"], "to": change["amounts"]}


def test_the_pages_add_a_mix_and_log_correct_and_void_a_result(technician):
    browser = technician.browser
    typed = {"code": "G1", "fly_ash_kg_m3": "400", "attributes": "naoh_molarity = 10\nplant = 007"}
    mix_url = browser.post(technician.project.url("mix-new"), typed).url
    refused = browser.post(f"{mix_url}log/", {"property": STRENGTH, "value": "385", "age_days": "28"})
    assert "385 MPa is above 300" in refused.text
    browser.post(f"{mix_url}log/", {"property": STRENGTH, "value": "38.5", "age_days": "28"})
    correction = {"value": "35.8", "age_days": "28", "reason": "Digits swapped"}
    result_url = browser.post(f"{Result.objects.get().get_absolute_url()}correct/", correction).url
    [mix] = technician.api("GET", "mixes/", status=200)["results"]
    assert (mix["amounts"], mix["attributes"]) == ({"fly_ash_kg_m3": 400}, {"naoh_molarity": 10, "plant": "007"})
    assert "35.8 MPa" in browser.get(mix_url).text
    assert "Dropped cube" in browser.post(f"{result_url}void/", {"reason": "Dropped cube"}, follow=True).text


def test_the_commands_add_a_mix_and_log_correct_and_void_a_result(project):
    commands.run("mix", "add", "C30", "cement_kg_m3=350", "slag_kg_m3=50", "plant=east", *IN_PROJECT)
    commands.run("mix", "set", "C30", "slag_kg_m3=", "water_kg_m3=175", *IN_PROJECT)
    commands.run("material", "set", "cement", "cost_per_kg=0.12", "cao_pct=63", *IN_PROJECT)
    cube = commands.run("result", "add", "C30", STRENGTH, 38.5, "age_days=28", "batch=007", *IN_PROJECT).stdout
    slump = commands.run("result", "add", "C30", "slump_mm", 90, *IN_PROJECT).stdout
    commands.run("result", "correct", int(cube), "value=35.8", "--reason", "Digits swapped", *IN_PROJECT)
    commands.run("result", "void", int(slump), "--reason", "Wrong mix", *IN_PROJECT)
    assert commands.run("export", *IN_PROJECT).stdout.split() == [
        f"mix,mix_lab,cement_kg_m3,water_kg_m3,plant,lab,batch,age_days,{STRENGTH}",
        "C30,default,350,175,east,default,007,28,35.8",
    ]
    cement = commands.data("material", "list", *IN_PROJECT)[0]
    assert (cement["cost_per_kg"], cement["oxides"]) == (0.12, {"cao_pct": 63})
    assert "age_days: soon is not a number." in commands.refusal(
        "result", "add", "C30", STRENGTH, 30, "age_days=soon", *IN_PROJECT
    )


def test_an_administrator_who_is_in_no_lab_names_one(mix, project):
    administrator = Person(User.objects.create_user("administrator", is_superuser=True), project)
    sheet = {"file": SimpleUploadedFile("made-up.csv", b"mix,slump_mm\nC30,80\n")}
    for path, values, form in [("results/", CUBE, "json"), ("mixes/", C30, "json"), ("imports/", sheet, "multipart")]:
        [cause] = administrator.api("POST", path, values, status=400, format=form)["causes"]
        assert cause == "You are in no lab of Bridge deck. Name the one that this is for: North."
    assert administrator.api("POST", "results/", CUBE | {"lab": "North"}, status=201)["lab"] == "North"
    assert [lab.name for lab in project.labs.all()] == ["North"]
