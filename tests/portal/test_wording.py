"""Pages speak as a lab does, with a unit on each number."""

import pandas as pd
import pytest

from experiments.services.training import request_explanation, request_training
from labs.access import OPERATOR
from labs.accounts import create_user
from labs.templatetags.pages import in_words, table
from mixes.models import Mix
from mixes.services.mixes import create_mix
from mixes.services.results import log_result
from tests.support.team import STRENGTH, Person, work_off


@pytest.mark.parametrize(
    ("stored", "spoken"),
    [
        ("compressive_strength_mpa version 2", "Compressive strength version 2"),
        ("cement_kg_m3: 300 → 310; reason: typo", "Cement, kg/m³: 300 → 310; reason: typo"),
        ("Import slump_mm.csv", "Import slump_mm.csv"),
        ("It needs slump_mm or rcpt_coulombs@56.", "It needs Slump or Charge passed at 56 days."),
        (
            "Choose where specimen_shape=cube, or mix_type = paste.",
            "Choose where specimen_shape=cube, or mix_type = paste.",
        ),
        ("my_model version 1", "my_model version 1"),
    ],
)
def test_only_whole_names_of_the_vocabulary_become_words(stored, spoken):
    assert in_words(stored) == spoken


def test_an_inputs_effect_is_in_the_targets_unit_and_not_its_own(project, scientist, champion):
    request_explanation(version=champion, queue=True, actor=scientist.actor)
    work_off(project)
    page = scientist.browser.get(champion.url("explanation", "shap")).text
    assert all(heading in page for heading in ("Age, MPa", "Mean |SHAP|, MPa", "Prediction, MPa"))


def test_jobs_and_refusals_name_a_property_in_words(project, scientist, study):
    job = request_training(project=project, target=STRENGTH, queue=True, actor=scientist.actor)
    browser = scientist.browser
    for address in ("/", project.url("jobs"), job.get_absolute_url(), project.url("job-cancel", job.pk)):
        page = browser.get(address).text
        assert "Train Compressive strength" in page
        assert STRENGTH not in page
    log = project.url("result-new", Mix.objects.earliest("pk").pk)
    assert "Slump is measured on fresh" in browser.post(log, {"property": "slump_mm", "value": 80, "age_days": 7}).text


def test_the_audit_log_rounds_a_value(project, technician):
    mix = create_mix(project=project, code="C30", actor=technician.actor)
    log_result(mix=mix, property=STRENGTH, value=100 / 3, age_days=28, actor=technician.actor)
    assert "value: 33.3333<" in technician.browser.get(project.url("audit-log")).text


def test_a_tables_headings_are_words_and_its_symbols_keep_their_case():
    headers = table(pd.DataFrame(columns=["slump_mm", "left_out", "r"]))["headers"]
    assert [heading for heading, _ in headers] == ["Slump, mm", "Left out", "r"]


def test_an_administrator_joins_a_lab_before_storing_records(project, technician):
    browser = Person(create_user(username="root", administrator=True, actor=OPERATOR)[0], project).browser
    sent_to = browser.post(project.url("mix-new"), {"code": "C30"}).url
    assert sent_to == f"{project.url('member-new')}?username=root"
    browser.post(sent_to, {"username": "root", "lab": "North", "role": "manager"})
    assert browser.get(project.url("mix-new")).status_code == 200
    assert [lab.name for lab in project.labs.all()] == ["North"]
