import pytest

from labs import listing
from labs.rest import pagination
from mixes import admin
from mixes.models import Result
from mixes.services.results import correct_result, void_result
from mixes.services.summary import measured_in, mix_count
from tests.support.team import import_file


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("results/", 52),
        ("results/?property=rcpt_coulombs", 13),
        ("results/?lab=South", 1),
        ("results/?status=retired", 1),
        ("results/?q=bm-2-", 24),
        ("results/?q=B7", 1),
        ("mixes/?lab=South", 0),
        ("mixes/?q=N3", 2),
        ("imports/?status__exact=undone", 0),
    ],
)
def test_filters_and_search(study, technician, southern_technician, query, count):
    void_result(result=Result.objects.get(value=20.5), reason="Dropped", actor=technician.actor)
    slump = {"mix": "BM-0", "property": "slump_mm", "value": 90, "batch": "B7"}
    southern_technician.api("POST", "results/", slump, status=201)
    assert technician.browser.get(f"/projects/bridge-deck/{query}").context["cl"].result_count == count


def test_values_sort_within_a_property_and_a_long_list_is_not_counted(study, viewer, monkeypatch):
    charges = viewer.browser.get("/projects/bridge-deck/results/?property=rcpt_coulombs&o=2").context["cl"].result_list
    assert [result.value for result in charges][:2] == [650, 700]
    monkeypatch.setattr(listing, "MAX_COUNT", 50)
    assert "More than 50 results" in viewer.browser.get("/projects/bridge-deck/results/").text


def test_the_api_pages_through_a_list_that_it_does_not_count(study, viewer, monkeypatch):
    counted = viewer.api("GET", "results/", status=200)
    monkeypatch.setattr(listing, "MAX_COUNT", 10)
    pages = [viewer.api("GET", f"results/?limit=20&offset={offset}", status=200) for offset in (0, 20, 40)]
    assert [(page["count"], len(page["results"]), bool(page["next"])) for page in pages] == [
        (None, 20, True),
        (None, 20, True),
        (None, 12, False),
    ]
    assert counted["count"] == 52
    assert [row for page in pages for row in page["results"]] == counted["results"]


def test_a_list_too_long_for_csv_is_refused_and_not_cut(study, viewer, monkeypatch):
    monkeypatch.setattr(pagination, "MAX_CSV_ROWS", 13)
    assert "up to 13 rows" in viewer.api("GET", "results/?format=csv", status=400)["causes"][0]
    assert len(viewer.api("GET", "results/?format=csv&property=rcpt_coulombs", status=200).splitlines()) == 1 + 13


def test_a_search_that_matches_too_many_mixes_says_so(study, viewer, monkeypatch):
    monkeypatch.setattr(admin, "MAX_MIXES_FOUND", 2)
    assert "only the newest" not in viewer.browser.get("/projects/bridge-deck/results/?q=N3").text
    page = viewer.browser.get("/projects/bridge-deck/results/?q=BM")
    assert "only the newest 2 mixes" in page.text
    assert page.context["cl"].result_count == 2 * 4


def test_the_counts_follow_every_kind_of_change(project, study, technician):
    def summary():
        project.refresh_from_db()
        return mix_count(project), {each.property: (each.count, each.low, each.high) for each in measured_in(project)}

    assert summary()[0] == 13
    assert summary()[1]["rcpt_coulombs"] == (13, 650, 2800)
    correct_result(result=Result.objects.get(value=650), value=600, reason="Misread", actor=technician.actor)
    void_result(result=Result.objects.get(value=2800), reason="Leaked", actor=technician.actor)
    assert summary()[1]["rcpt_coulombs"][:2] == (12, 600)
    slump = import_file(technician, "mix,cement_kg_m3,water_kg_m3,slump_mm\nNew,350,175,80\n")
    assert (summary()[0], summary()[1]["slump_mm"]) == (14, (1, 80, 80))
    technician.api("POST", f"imports/{slump.pk}/undo/", {"reason": "Wrong file"}, status=200)
    assert (summary()[0], "slump_mm" in summary()[1]) == (13, False)
