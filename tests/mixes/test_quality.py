"""The quality pages and tables, on made-up results whose statistics can be worked out by hand."""

import io
import math

import pandas as pd
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from labs.access import OPERATOR
from mixes.models import Mix, Result
from mixes.services.materials import save_material
from mixes.services.quality import TABLES
from mixes.services.results import void_result
from tests.support import commands, team

HEADER = "mix,mix_lab,lab,cement_kg_m3,water_kg_m3,specified_strength_mpa,batch,specimen,cast_date,age_days"
PAGES = ["acceptance", "control", "replicates", "between-labs", "data-overview"]


def cubes(mix, tests, *, lab="North", cement=400, water=200, age=28):
    """A batch a day, each with these strengths."""
    return [
        f"{mix},North,{lab},{cement},{water},30,{mix}-{day},{age}/{number},2024-03-{day:02},{age},cube,150,{strength}"
        for day, strengths in enumerate(tests, 1)
        for number, strength in enumerate(strengths, 1)
    ]


@pytest.fixture
def store(manager):
    header = f"{HEADER},specimen_shape,specimen_size_mm,{team.STRENGTH}"

    def store(*series):
        upload = team.import_file(manager, "\n".join([header, *(row for rows in series for row in rows)]))
        assert upload.status == "imported", upload.report["problems"]

    return store


@pytest.fixture
def show(project, viewer):
    def show(page, *args, **query):
        response = viewer.browser.get(project.url(page, *args), query)
        assert response.status_code == 200
        return response

    return show


def test_each_verdict_stands_beside_its_rule(store, show):
    # Against 30 MPa, a mean of 33 meets ACI 318 (30) and IS 456 (30 + 3), and misses EN 206 (30 + 4).
    store(cubes("Few", [[40]]), cubes("Even", [[32, 34], [33], [33], [33]]))
    page = show("acceptance")

    assert [(row["mix"], row["rule"], row["verdict"]) for row in page.context["verdicts"][:5]] == [
        ("Even", "aci_318", "pass"),
        ("Even", "en_206_initial", "fail"),
        ("Even", "en_206_continuous", "too few results"),
        ("Even", "is_456", "pass"),
        ("Few", "aci_318", "too few results"),
    ]
    assert "The lowest mean of 3 is 33.0 MPa, below 34.0 MPa." in page.text
    assert "not overlapping, ≥ fck + 4 MPa" in page.text
    (established,) = show("acceptance", mix="Even", rule="is_456", sigma_mpa=4).context["verdicts"]
    assert (established["verdict"], established["mean_floor_mpa"]) == ("fail", pytest.approx(30 + 0.825 * 4))


def test_a_control_chart_has_limits_from_the_moving_range(store, show):
    store(cubes("Steady", [[40], [42], [40], [42], [40], [42]]), cubes("Drop", [[40], [41]] * 4 + [[40], [27]]))
    (drop, _), (steady, chart) = show("control").context["charts"]

    assert (steady["centre"], steady["signals"]) == (41, 0)
    assert steady["upper"] == pytest.approx(41 + 3 * 2 / 1.128)
    assert list(chart.data[0].y) == [40, 42, 40, 42, 40, 42]
    assert drop["lower"] == pytest.approx(39.1 - 3 * (8 + 13) / 9 / 1.128)
    assert drop["signals"] > 0


def test_a_stray_replicate_is_flagged_until_it_is_voided(store, show):
    store(cubes("A", [[40, 41, 30], [34, 40, 46]]))  # 30 is 18.9% below 37. 34 and 46 are exactly 15% from 40.
    page = show("replicates")
    assert [(flag["value"], flag["mean"]) for flag in page.context["flags"]] == [(30, 37)]
    assert "-18.9%" in page.text

    void_result(result=Result.objects.get(pk=page.context["flags"][0]["id"]), reason="chipped", actor=OPERATOR)
    assert "No specimen is flagged" in show("replicates").text


def test_labs_are_compared_by_analysis_of_variance(store, show):
    means = {"North": 38, "South": 40, "West": 42}
    store(*(cubes("RR", [[mean - 1, mean, mean + 1]], lab=lab) for lab, mean in means.items()), cubes("Own", [[50]]))
    page = show("between-labs")

    (level,) = page.context["levels"]
    assert (level["mean"], level["repeatability"]) == (40, 1)
    assert level["reproducibility"] == pytest.approx(math.sqrt(2**2 + 1 * (3 - 1) / 3))  # ASTM E691.
    assert [(cell["h"], cell["k"]) for cell in page.context["cells"]] == [(-1, 1), (0, 1), (1, 1)]
    critical = [page.context["cells"][0][name] for name in ("h_critical", "k_critical")]
    assert critical == pytest.approx([1.15, 1.67], abs=0.005)  # E691's table prints two decimals.


def test_the_overview_finds_outliers_and_inputs_that_move_together(store, show):
    strengths = [30, 32, 34, 36, 90]
    store(*(cubes(f"M{n}", [[s]], cement=300 + 20 * n, water=150 + 10 * n) for n, s in enumerate(strengths)))
    page = show("data-overview").context

    of_strength = page["statistics"][-1]
    assert [of_strength[name] for name in ("count", "mean", "q1", "median", "q3")] == [5, 44.4, 32, 34, 36]
    assert [(row["mix"], row["value"], row["high"]) for row in page["outliers"]] == [("M4", 90, 36 + 1.5 * 4)]
    assert page["pairs"].to_numpy().tolist() == [["Cement", "Water", pytest.approx(1)]]


def test_a_mixs_page_has_its_ratios_carbon_cost_curve_class_and_origin(project, store, show, manager):
    store(cubes("A", [[20, 22]], age=7), cubes("A", [[30, 32, 34], [40]]))
    team.import_file(manager, "mix,age_days,rcpt_coulombs\nA,56,1500\n")
    mix = Mix.objects.get()
    assert "Enter a cost for Cement" in show("mix", mix.pk).text
    for name, cost_per_kg in {"cement": 0.1, "water": 0.002}.items():
        save_material(project=project, name=name, cost_per_kg=cost_per_kg, actor=manager.actor)
    page = show("mix", mix.pk)

    figures = [page.context["figures"][name] for name in ("water_binder_ratio", "co2_kg_m3", "cost_per_m3")]
    assert figures == pytest.approx([200 / 400, 400 * 0.912, 40 + 0.4])
    line = page.context["curve"].data[0]
    assert (line.x, line.y) == ((7, 28), (21, (32 + 40) / 2))
    assert page.context["means"][-1]["penetrability"] == "low"
    assert ">made-up.csv</a>" in page.text


def test_a_page_with_nothing_to_show_says_why(store, show):
    assert "Enter the specified strength" in show("acceptance").text
    assert all("no results yet" in show(page).text for page in PAGES[1:])
    store(cubes("A", [[40]]))
    assert "two or more dated batches" in show("control").text
    assert "two or more labs" in show("between-labs").text
    assert show("data-overview").context["statistics"][-1]["count"] == 1
    assert "has no mix Z" in show("control", mix="Z").text
    assert "no such results" in show("control", age_days=3).text
    assert "Enter a number" in show("control", age_days="soon").text


def test_every_table_is_the_same_as_a_download_from_the_api_and_from_the_command(project, store, show, viewer):
    store(
        cubes("A", [[40, 41, 30], [39]]), cubes("A", [[41, 43]], lab="South"), cubes("B", [[90]], cement=500, water=150)
    )
    for kind in TABLES:
        printed = commands.run("quality", kind, "--project", project.slug).stdout_bytes
        assert show("quality-table", kind, "csv").getvalue() == printed
        table, rows = pd.read_csv(io.BytesIO(printed)), viewer.api("GET", f"quality/{kind}/", status=200)
        assert len(rows) == len(table) > 0, kind
        assert list(rows[0]) == list(table.columns)
        assert show("quality-table", kind, "xlsx").content.startswith(b"PK")
    narrowed = viewer.api("GET", "quality/acceptance/?mix=A&lab=South&rule=aci_318&format=csv", status=200)
    assert pd.read_csv(io.StringIO(narrowed))["lowest_test_mpa"].tolist() == [42]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("control/?age=7", "no such field"),
        ("control/?sigma_mpa=3", "does not apply"),
        ("control/?property=strength", "not a measured property"),
        ("control/?lab=Nowhere", "does not take part"),
        ("control/?age_days=-1", "below 0"),
        ("acceptance/?sigma_mpa=0", "above 0"),
    ],
)
def test_a_question_that_makes_no_sense_is_refused(viewer, query, cause):
    assert cause in viewer.api("GET", f"quality/{query}", status=400)["causes"][0]


def test_query_counts_do_not_grow_with_mixes(store, show):
    def counts(codes):
        store(*(cubes(code, [[40, 41, 25], [40], [41], [40]], lab=lab) for code in codes for lab in ("North", "South")))
        for page in PAGES:
            with CaptureQueriesContext(connection) as queries:
                show(page)
            yield sum("mixes_" in query["sql"] for query in queries)

    assert list(counts("A")) == list(counts("BCDEFG"))
