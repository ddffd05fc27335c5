"""What the home page and a project's overview put before each person. The results are made up."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from mixes.models import Result
from mixes.services import failures, imports
from mixes.services.examining import File
from mixes.services.failures import recent_failures
from mixes.services.results import void_result
from pozzolan.sheets import Options
from tests.support import team


def store(person, strengths_by_mix):
    """One cube of each mix, whose specified strength is 30 MPa."""
    rows = [f"{mix},30,28,cube,{strength}" for mix, strength in strengths_by_mix.items()]
    heading = f"mix,specified_strength_mpa,age_days,specimen_shape,{team.STRENGTH}"
    assert team.import_file(person, "\n".join([heading, *rows])).status == "imported"


def failing(*projects):
    return [(failure.mix.project, failure.mix.code, failure.rules) for failure in recent_failures(projects)]


def test_a_failed_series_is_shown_to_its_lab_and_to_managers_until_its_result_is_voided(
    project, technician, southern_technician, manager
):
    store(southern_technician, {"Weak": 20, "Sound": 40})
    for address in ("/", project.get_absolute_url()):
        seen = [person.browser.get(address).text for person in (southern_technician, manager, technician)]
        assert ["Weak, tested by South" in page for page in seen] == [True, True, False]
        assert not any("Sound" in page for page in seen)
    void_result(result=Result.objects.get(value=20), reason="Wrong cube", actor=southern_technician.actor)
    assert "Failing acceptance" not in manager.browser.get("/").text


def test_mixes_of_one_code_in_two_projects_are_judged_apart(project, technician):
    other = team.join(team.new_project("Tunnel"), "other", "technician", "North")
    store(technician, {"C30": 40})
    store(other, {"C30": 26.8})  # Only IS 456's floor for one test, 27 MPa, is above it.
    assert failing(project, other.project) == [(other.project, "C30", ["IS 456:2000, as amended in 2013"])]


@pytest.mark.parametrize("limit", ["MAX_REVISIONS", "MAX_RESULTS", "MAX_MIXES", "LATELY"])
def test_only_the_mixes_tested_lately_are_judged(project, technician, monkeypatch, limit):
    store(technician, {"Earlier": 20})
    project.revisions.update(created_at=timezone.now() - timedelta(days=2))
    store(technician, {"Later": 21})
    assert {code for _, code, _ in failing(project)} == {"Earlier", "Later"}
    monkeypatch.setattr(failures, limit, timedelta(days=1) if limit == "LATELY" else 1)
    assert {code for _, code, _ in failing(project)} == {"Later"}


def test_a_recalled_champion_is_shown_to_those_who_can_replace_it(project, champion, technician, scientist, manager):
    def warned(address):
        return ["on withdrawn results" in each.browser.get(address).text for each in (technician, scientist, manager)]

    store(technician, {"New": 40})
    assert warned("/") == [False, False, False]
    used = Result.objects.filter(property=team.STRENGTH).earliest("pk")
    void_result(result=used, reason="Wrong cube", actor=technician.actor)
    assert warned("/") == warned(project.get_absolute_url()) == [False, True, True]
    assert "1 of the results behind this has" in technician.browser.get(project.url("predict", "strength")).text


def test_an_upload_that_was_not_imported_is_shown_to_its_author(project, technician, manager):
    file = File("forgotten.csv", b"mix,slump_mm\nC30,80", Options(lab="North"))
    draft = imports.upload(project=project, file=file, actor=technician.actor)
    assert ["forgotten.csv" in person.browser.get("/").text for person in (technician, manager)] == [True, False]
    imports.accept_by_size(draft=draft, actor=technician.actor)
    assert "forgotten.csv" not in technician.browser.get("/").text


def test_queries_do_not_grow_with_rows(project, manager):
    browser = manager.browser

    def counts():
        for address in ("/", project.get_absolute_url()):
            with CaptureQueriesContext(connection) as queries:
                assert "Failing acceptance" in browser.get(address).text
            yield len(queries)

    browser.get(project.get_absolute_url())  # The first view counts afresh, and later ones count on from it.
    store(manager, {"M": 20})
    few = list(counts())
    store(manager, {f"M{number}": 10 + number for number in range(30)})
    assert list(counts()) == few
    page = browser.get(project.get_absolute_url()).text
    assert all(shown in page for shown in ("<dt>Mixes</dt><dd>31<", ">10 MPa", ">39 MPa"))
