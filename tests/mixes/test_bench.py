"""Casting, the due list and entering readings. A 150 mm cube's face is 22,500 mm², so 22.5 kN is 1 MPa."""

import math
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from mixes.models import Batch, Mix, Result, Specimen
from mixes.services import batches, imports
from mixes.services.batches import SpecimenGroup, cast_batch
from mixes.services.bench import Unconfirmed, correct_test, likely_readings, record_test
from mixes.services.bench_history import specimen_history
from mixes.services.due import DueCount, due_counts, due_specimens, next_after
from mixes.services.mixes import create_mix
from mixes.services.results import correct_result, void_result
from pozzolan.errors import Refusal
from tests.support import commands, team

CUBES = SpecimenGroup(3, [28])
CYLINDERS = SpecimenGroup(1, [28], specimen_shape="cylinder", specimen_size_mm=100)
SPLIT = SpecimenGroup(1, [28], "splitting_tensile_strength_mpa", "cylinder", 150)
PRISMS = SpecimenGroup(2, [28], "flexural_strength_mpa", "prism", 100)
DISCS = SpecimenGroup(1, [28], "rcpt_coulombs", "disc", 100, 50)
IN_ACID = SpecimenGroup(1, [28], "acid_mass_loss_pct", "cube", 100, None, "H2SO4", 5, 21)


def days_ago(days):
    return timezone.localdate() - timedelta(days=days)


@pytest.fixture
def mix(project, technician):
    amounts = {"cement_kg_m3": 350, "water_kg_m3": 175}
    return create_mix(project=project, code="C30", specified_strength_mpa=30, amounts=amounts, actor=technician.actor)


@pytest.fixture
def cast(mix, technician):
    def cast(*groups, age=28, by=technician, **values):
        values = {"mix": mix, "cast_date": days_ago(age), "specimen_set": groups or [CUBES]} | values
        return list(cast_batch(**values, actor=by.actor).specimens.order_by("pk"))

    return cast


@pytest.fixture
def enter(technician):
    def enter(specimen, *, confirmed=False, test_date=None, **readings):
        asked = {"readings": readings, "confirmed": confirmed, "test_date": test_date}
        return record_test(specimen=specimen, **asked, actor=technician.actor)

    return enter


def test_casting_stores_specimens_and_fresh_results_and_is_remembered(project, mix, cast, technician):
    specimens = cast(SpecimenGroup(2, [7, 28]), IN_ACID, age=0, code="27/009-N", fresh={"slump_mm": 80})

    assert [(s.code, s.due_date) for s in specimens] == list(
        zip("12345", map(days_ago, [-7, -7, -28, -28, -28]), strict=True)
    )
    assert list(Result.objects.values_list("property", "value", "batch")) == [("slump_mm", 80, "27/009-N")]
    assert batches.last_set(project, "North") == [SpecimenGroup(2, [7, 28]), IN_ACID]
    assert batches.last_set(project, "South") == [SpecimenGroup()]
    again = cast_batch(mix=mix, actor=technician.actor)
    assert (again.code, again.specimens.count()) == ("27/010-N", 5)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"specimen_set": []}, "from 1 to 200 specimens, not 0"),
        ({"specimen_set": [SpecimenGroup(10**9)]}, "from 1 to 200"),
        ({"specimen_set": [SpecimenGroup(3, [7, 7])]}, "each age once"),
        ({"specimen_set": [SpecimenGroup(3, [math.nan])]}, "not a number"),
        ({"specimen_set": [SpecimenGroup(specimen_shape="disc")]}, "only for a cube or a cylinder"),
        ({"specimen_set": [SpecimenGroup(property="acid_mass_loss_pct")]}, "exposed to"),
        ({"specimen_set": [SpecimenGroup(exposure="HCl", exposure_days=28)]}, "counts from casting"),
        ({"fresh": {"slump_mm": 800}}, "above 305"),
        ({"fresh": {"rcpt_coulombs": 800}}, "not one of slump_mm"),
        ({"age": -30}, "in the future"),
    ],
)
def test_a_faulty_batch_stores_nothing(cast, values, cause):
    with pytest.raises(Refusal, match=cause):
        cast(**values)
    assert not Batch.objects.exists()
    assert not Result.objects.exists()


def test_a_remembered_cylinder_does_not_pass_its_height_to_a_wider_one(project, cast):
    assert cast(CYLINDERS)[0].specimen_height_mm == 200
    assert batches.last_set(project, "North")[0].specimen_height_mm is None


def test_a_code_that_is_in_use_is_neither_accepted_nor_suggested(project, cast, technician):
    cast(code="B001")
    team.import_file(technician, f"mix,batch,specimen,age_days,{team.STRENGTH}\nC30,B002,1,28,31\n")
    for code in ["B001", "B002"]:
        with pytest.raises(Refusal, match="already has"):
            cast(code=code)
    assert batches.next_code(project, "North") == "B003"


def test_the_due_list_is_the_labs_own_and_respects_each_window(
    project, cast, technician, southern_technician, django_assert_num_queries
):
    late, today = cast(age=29), cast(SpecimenGroup(2, [7, 28]), age=7)[:2]
    in_window = cast(SpecimenGroup(1, [90]), age=92)  # ASTM C39 allows 48 hours at 90 days.
    cast(by=southern_technician)

    assert [(s, s.status) for s in due_specimens(project, "North")] == [
        *((s, "due") for s in in_window),
        *((s, "overdue") for s in late),
        *((s, "due") for s in today),
    ]
    assert [next_after(late[0]), next_after(late[2]), next_after(today[1])] == [late[1], today[0], in_window[0]]
    assert technician.browser.get(project.url("due")).context["counts"] == {"due": 3, "overdue": 3}
    actor = technician.actor
    actor.role_in(project)
    with django_assert_num_queries(1):
        assert due_counts(actor, [project]) == {project.pk: DueCount(today=3, overdue=3)}
    assert due_counts(southern_technician.actor, [project]) == {project.pk: DueCount(today=3, overdue=0)}
    assert due_counts(actor, []) == {}


@pytest.mark.parametrize(
    ("group", "readings", "value"),
    [
        (CUBES, {"load_kn": 675}, 30),
        (CUBES, {"width_mm": 149.8, "length_mm": 150.4, "load_kn": 675}, 675_000 / (149.8 * 150.4)),
        (CYLINDERS, {"load_kn": 250}, 250_000 / (math.pi * 50**2)),
        (SPLIT, {"load_kn": 210}, 2 * 210_000 / (math.pi * 150 * 300)),
        (PRISMS, {"span_mm": 400, "load_kn": 10}, 4),
        (DISCS, {"charge_coulombs": 2000}, 1805),
        (IN_ACID, {"mass_before_g": 2400, "mass_after_g": 2280}, 5),
    ],
)
def test_a_result_is_worked_out_from_its_readings_and_keeps_the_nominal_size(cast, enter, group, readings, value):
    result = enter(cast(group)[0], **readings)

    assert result.value == pytest.approx(value)
    assert (result.specimen_size_mm, result.age_days, result.exposure) == (group.specimen_size_mm, 28, group.exposure)
    assert readings.items() <= result.details.items()


def test_a_span_is_never_assumed_but_is_remembered(cast, enter):
    first, second = cast(PRISMS)
    with pytest.raises(Refusal, match="Span"):
        enter(first, load_kn=10)
    enter(first, span_mm=400, load_kn=10)
    assert likely_readings(second) == {"width_mm": 100, "depth_mm": 100, "span_mm": 400}


@pytest.mark.parametrize(("nominal", "actual", "stored"), [(28, 29, 28), (90, 88, 90), (7, 14, 14), (28, 35, 35)])
def test_a_specimen_tested_far_from_its_age_does_not_pass_for_it(cast, enter, nominal, actual, stored):
    result = enter(cast(SpecimenGroup(1, [nominal]), age=actual)[0], load_kn=675, confirmed=nominal != stored)
    assert (result.age_days, result.actual_age_days) == (stored, actual)


@pytest.mark.parametrize(
    ("group", "age", "readings", "query"),
    [
        (CUBES, 28, {"load_kn": 67.5}, "It would then be 30 MPa"),
        (CUBES, 28, {"width_mm": 105, "load_kn": 675}, "105 is far from the nominal 150"),
        (CUBES, 7, {"load_kn": 675}, "not due until"),
        (CUBES, 35, {"load_kn": 675}, "stored as a 35-day result"),
        (DISCS, 28, {"charge_coulombs": 20_000}, "It would then be 1805 C"),
        (IN_ACID, 28, {"mass_before_g": 2400, "mass_after_g": 228}, "slipped in one of the masses"),
    ],
)
def test_a_doubtful_entry_needs_a_yes(cast, enter, group, age, readings, query):
    specimen = cast(group, age=age)[0]
    with pytest.raises(Unconfirmed, match=query):
        enter(specimen, **readings)
    assert not Result.objects.exists()
    assert enter(specimen, **readings, confirmed=True).specimen == "1"


@pytest.mark.parametrize("readings", [{"load_kn": 9000}, {"load_kn": 0}, {"load_kn": math.nan}, {"load": 675}, {}])
def test_no_yes_stores_an_impossible_entry(cast, enter, readings):
    with pytest.raises(Refusal):
        enter(cast()[0], **readings, confirmed=True)
    assert not Result.objects.exists()


def test_an_entry_sent_twice_at_once_is_stored_once(cast, enter):
    specimen = cast()[0]

    def send(_):
        try:
            return enter(Specimen.objects.get(pk=specimen.pk), load_kn=675).pk
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(send, range(2))) == [Result.objects.get().pk] * 2
    with pytest.raises(Refusal, match="already has a result"):
        enter(specimen, load_kn=680)


def test_a_correction_and_a_void_stay_in_the_history(project, cast, enter, technician):
    specimen, actor = cast()[0], technician.actor
    enter(specimen, length_mm=148, load_kn=666)
    corrected = correct_test(specimen=specimen, readings={"load_kn": 888}, reason="misread", actor=actor)
    assert corrected.value == pytest.approx(40)  # 888 kN on 150 by 148 mm.
    assert specimen not in due_specimens(project)

    void_result(result=corrected, reason="wrong cube", actor=actor)
    assert specimen in due_specimens(project)
    assert [(event.verb, event.summary) for event in specimen_history(specimen)][:3] == [
        ("voided", "B001 / 1, 40 MPa, reason: wrong cube"),
        ("corrected", "B001 / 1, 40 MPa, reason: misread"),
        ("logged", "B001 / 1, 30 MPa"),
    ]


def test_a_value_corrected_by_hand_drops_the_load_that_contradicts_it(cast, enter, technician):
    result = enter(cast()[0], load_kn=675)
    assert correct_result(result=result, value=35, reason="from the slip", actor=technician.actor).details == {}


def test_an_import_clears_the_due_list_and_its_undo_spares_a_mix_with_a_batch(project, cast, technician):
    header = f"mix,cement_kg_m3,water_kg_m3,batch,specimen,age_days,{team.STRENGTH}\n"
    of_mixes = team.import_file(technician, f"{header}A,300,150,X,1,28,30\nB,400,150,Y,1,28,40\n")
    cast(mix=Mix.objects.get(code="A"), code="B7")
    of_results = team.import_file(technician, f"{header}A,300,150,B7,1,28,31\nA,300,150,B7,3,28,32\n")
    assert [specimen.code for specimen in due_specimens(project)] == ["2"]

    for upload in (of_results, of_mixes):
        imports.undo(upload=upload, actor=technician.actor)
    assert due_specimens(project).count() == 3
    assert set(Mix.objects.current().values_list("code", flat=True)) == {"C30", "A"}


def test_the_due_list_follows_a_result_that_moves_to_another_specimen(project, cast, enter, technician):
    first, *_ = cast()
    result = enter(first, load_kn=900)
    moved = correct_result(result=result, specimen="3", reason="Wrong cube", actor=technician.actor)
    assert [specimen.code for specimen in due_specimens(project)] == ["1", "2"]
    void_result(result=moved, reason="Dropped", actor=technician.actor)
    assert due_specimens(project).count() == 3


def test_an_export_of_bench_results_imports_as_the_same_results(project, cast, enter, technician):
    cube, _, _, cylinder, prism, _, disc, exposed = cast(CUBES, CYLINDERS, PRISMS, DISCS, IN_ACID, fresh={"air_pct": 2})
    enter(cube, width_mm=149.8, load_kn=675)
    enter(cylinder, diameter_mm=100.6, load_kn=250)
    enter(prism, span_mm=400, load_kn=10)
    enter(disc, charge_coulombs=2000)
    enter(exposed, mass_before_g=2400, mass_after_g=2280)
    export = technician.api("GET", "export.csv", status=200)
    other = team.join(team.new_project("Copy"), "copier", "manager", "North")

    assert team.import_file(other, export).report["problems"] == []
    names = ["property", "value", "batch", "specimen", "age_days", "specimen_size_mm", "exposure", "details"]
    ours, theirs = (Result.objects.filter(project=p).order_by("specimen") for p in (project, other.project))
    assert list(theirs.values(*names)) == list(ours.values(*names))


def test_a_written_off_specimen_leaves_the_list_until_it_is_reinstated(project, cast, enter, technician):
    lost, tested, _ = cast()
    asked = {"reason": "dropped", "actor": technician.actor}
    enter(tested, load_kn=675)
    batches.write_off(specimen=lost, **asked)
    with pytest.raises(Refusal, match="written off"):
        enter(lost, load_kn=675)
    with pytest.raises(Refusal, match="already been tested"):
        batches.write_off(specimen=tested, **asked)
    batches.write_off_batch(batch=lost.batch, **asked)
    assert not due_specimens(project)
    batches.reinstate(specimen=lost, **asked)
    assert list(due_specimens(project)) == [lost]


def test_a_corrected_cast_date_moves_the_due_dates_until_a_specimen_is_tested(project, cast, enter, technician):
    specimen = cast(age=0, fresh={"slump_mm": 80})[0]
    asked = {"batch": specimen.batch, "reason": "cast last month", "actor": technician.actor}
    batches.redate_batch(cast_date=days_ago(28), **asked)
    assert due_specimens(project).count() == 3
    assert Result.objects.current().get().cast_date == days_ago(28)
    enter(specimen, load_kn=675)
    with pytest.raises(Refusal, match="rest on the cast date"):
        batches.redate_batch(cast_date=days_ago(27), **asked)


def test_another_lab_may_cast_the_mix_but_not_touch_the_specimens(cast, southern_technician):
    specimen, actor = cast()[0], southern_technician.actor
    assert cast(by=southern_technician)[0].batch.code == "B001"
    with pytest.raises(PermissionDenied):
        record_test(specimen=specimen, readings={"load_kn": 675}, actor=actor)
    with pytest.raises(PermissionDenied):
        batches.write_off(specimen=specimen, reason="not mine", actor=actor)
    assert b'name="load_kn"' not in southern_technician.browser.get(specimen.get_absolute_url()).content


def test_the_screen_reads_a_decimal_comma_and_ties_a_yes_to_its_load(cast, technician):
    specimen, browser = cast()[0], technician.browser
    address, form = specimen.get_absolute_url(), {"width_mm": 150, "length_mm": 150, "test_date": days_ago(0)}

    assert "could be either" in browser.post(address, form | {"load_kn": "1,050"}).text
    held = browser.post(address, form | {"load_kn": "67,5"})
    yes = {"confirmed": held.context["answer"]}
    assert "Nothing was saved" in browser.post(address, form | yes | {"load_kn": "60"}).text
    assert not Result.objects.exists()
    assert browser.post(address, form | yes | {"load_kn": "67,5"}).status_code == 302
    assert Result.objects.get().value == 3


def test_no_form_leaves_a_decimal_comma_to_the_browser(project, mix, technician):
    browser, log = technician.browser, project.url("result-new", mix.pk)
    browser.post(log, {"property": "flexural_strength_mpa", "value": "4,5", "age_days": 28})
    result = Result.objects.get()
    assert result.value == 4.5
    for address in [log, project.url("result-correct", result.pk), project.url("mix-new")]:
        assert 'type="number"' not in browser.get(address).text


def test_query_counts_do_not_grow_with_rows(project, mix, cast, enter, technician):
    browser = technician.browser

    def counts(group):
        specimens = cast(group)
        for specimen in specimens[1:]:
            enter(specimen, load_kn=675)
        pages = [project.url("due"), project.url("batches"), *(r.get_absolute_url() for r in (mix, specimens[0]))]
        api = [f"/api/v1/projects/{project.slug}/{rows}/" for rows in ("batches", "specimens")]
        for address in [*pages, specimens[0].batch.get_absolute_url(), *api]:
            with CaptureQueriesContext(connection) as queries:
                assert browser.get(address).status_code == 200
            yield len(queries)

    assert list(counts(SpecimenGroup(2, [28]))) == list(counts(SpecimenGroup(9, [28])))


def test_the_api_casts_lists_tests_and_corrects(mix, technician):
    cubes = {"count": 2, "ages_days": [28, 56], "specimen_shape": "cube", "specimen_size_mm": 100}
    asked = {"mix": "C30", "cast_date": days_ago(28), "specimen_set": [cubes], "fresh": {"slump_mm": 70}}
    batch = technician.api("POST", "batches/", asked, status=201)
    assert [specimen["status"] for specimen in batch["specimens"]] == ["due", "due", "curing", "curing"]
    first, second = (f"specimens/{specimen['id']}/" for specimen in batch["specimens"][:2])

    assert "slipped" in technician.api("POST", f"{first}test/", {"readings": {"load_kn": 35}}, status=400)["causes"][0]
    assert technician.api("POST", f"{first}test/", {"readings": {"load_kn": 350}}, status=201)["value"] == 35
    correction = {"readings": {"load_kn": 360}, "reason": "typo"}
    assert technician.api("POST", f"{first}correct/", correction, status=201)["value"] == 36
    assert technician.api("GET", "specimens/?status=due&status=overdue", status=200)["count"] == 1
    assert technician.api("POST", f"{second}write-off/", {"reason": "lost"}, status=200)["status"] == "written off"
    history = technician.api("GET", f"batches/{batch['id']}/history/", status=200)
    assert [event["action"] for event in history[:3]] == ["write off", "corrected", "logged"]


def test_the_commands_cast_list_test_and_correct(project, mix):
    at = ["--project", project.slug]
    cubes = "count=2 ages_days=28,56 specimen_shape=cube specimen_size_mm=100"
    cast = ["batch", "cast", "C30", "slump_mm=70", *at, "--cast-date", days_ago(28), "--specimens"]
    assert "needs count" in commands.refusal(*cast, "size=100")
    assert commands.table(*cast, cubes)["age_days"].tolist() == [28, 28, 56, 56]
    assert commands.table("specimen", "due", *at)["specimen"].tolist() == [1, 2]

    assert "slipped" in commands.refusal("specimen", "test", "B001", 1, "load_kn=35", *at)
    assert "enter a number" in commands.refusal("specimen", "test", "B001", 1, "load_kn=much", *at)
    commands.run("specimen", "test", "B001", 1, "load_kn=35", "--confirm", *at)
    commands.run("specimen", "correct", "B001", 1, "load_kn=350", "--reason", "slipped", *at)
    commands.run("specimen", "write-off", "B001", 2, "--reason", "lost", *at)
    shown = commands.data("batch", "show", "B001", *at)
    assert [(row["status"], row["value"]) for row in shown[:2]] == [("tested", 35), ("written off", None)]
    assert commands.table("batch", "history", "B001", 1, *at)["verb"].tolist() == ["corrected", "logged", "cast"]


def test_a_batch_offers_only_what_can_still_be_done(cast, enter, technician):
    specimens = cast(SpecimenGroup(2, [28]))

    def offered():
        page = technician.browser.get(specimens[0].batch.get_absolute_url()).text
        return [button for button in ("Correct the date", "Write off") if button in page]

    assert offered() == ["Correct the date", "Write off"]
    enter(specimens[0], load_kn=675)
    assert offered() == ["Write off"]
    enter(specimens[1], load_kn=675)
    assert offered() == []


def test_correcting_a_condition_keeps_the_value_that_the_form_rounds(project, cast, enter, technician):
    result = enter(cast()[0], load_kn=700)
    browser, address = technician.browser, project.url("result-correct", result.pk)
    form = browser.get(address).context["form"]
    assert form["value"].value() == 31.1111
    shown = {field.name: field.value() or "" for field in form}
    browser.post(address, shown | {"test_method": "EN 12390-3", "reason": "It was left out"})
    corrected = Result.objects.current().get()
    assert (corrected.test_method, corrected.value, corrected.details) == ("EN 12390-3", result.value, result.details)
