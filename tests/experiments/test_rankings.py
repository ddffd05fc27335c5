import pytest

from experiments.api import outcomes
from tests.support import commands, team
from tests.support.made_up import made_up_csv
from tests.support.study import CRITERIA, GRADES

IN_PROJECT = ("--project", "bridge-deck")
ARGUMENTS = [part for goal, names in CRITERIA.items() for name in names for part in (f"--{goal}", name)]


def test_the_command_and_the_api_give_the_studys_grades(scientist, study):
    printed = commands.table("rank", *ARGUMENTS, *IN_PROJECT)
    assert printed.columns.tolist()[:3] == ["rank", "mix", "grade"]
    assert printed["mix"].tolist() == list(GRADES)
    assert printed["grade"].tolist() == pytest.approx(list(GRADES.values()), abs=5e-5)
    answered = scientist.api("POST", "rankings/", CRITERIA, status=201)["tables"]["ranking"]
    assert [row["grade"] for row in answered] == pytest.approx(printed["grade"].tolist())


def test_a_saved_ranking_stays_as_it_was(scientist, study):
    before = commands.table("rank", *ARGUMENTS, *IN_PROJECT)
    scientist.api("PATCH", "materials/cement/", {"co2_kg_per_kg": 0.1}, status=200)
    [saved] = commands.data("rankings", *IN_PROJECT)
    assert commands.table("rankings", saved["id"], *IN_PROJECT).equals(before)
    assert not commands.table("rank", *ARGUMENTS, *IN_PROJECT).equals(before)
    assert "data has changed since" in scientist.browser.get(scientist.project.url("ranking", saved["id"])).text


def test_a_mix_with_no_results_is_listed_as_left_out(scientist, study):
    scientist.api("POST", "mixes/", {"mix": "Untested", "amounts": {"cement_kg_m3": 300}}, status=201)
    tables = scientist.api("POST", "rankings/", CRITERIA, status=201)["tables"]
    assert [row["mix"] for row in tables["left_out"]] == ["Untested"]
    assert len(scientist.api("POST", "rankings/", {"minimize": ["co2_kg_m3"]}, status=201)["tables"]["ranking"]) == 14


def test_a_long_table_is_null_in_the_ranking_and_whole_at_its_own_address(scientist, study, monkeypatch):
    monkeypatch.setattr(outcomes, "MAX_INCLUDED_ROWS", 12)
    saved = scientist.api("POST", "rankings/", CRITERIA, status=201)
    assert (saved["tables"]["ranking"], bool(saved["tables"]["criteria"])) == (None, True)
    lines = scientist.api("GET", f"rankings/{saved['id']}/tables/ranking/?format=csv", status=200).splitlines()
    assert [line.split(",")[1] for line in lines] == ["mix", *GRADES]


def test_a_refused_ranking_is_not_saved(study):
    assert "slump_mm" in commands.refusal("rank", "--maximize", "slump_mm", *IN_PROJECT)
    assert "heavy" in commands.refusal("rank", *ARGUMENTS, "--weight", "co2_kg_m3=heavy", *IN_PROJECT)
    assert commands.data("rankings", *IN_PROJECT) == []


def test_the_page_takes_targets_limits_and_weights_and_reruns_in_one_click(scientist, study):
    strength = "compressive_strength_mpa@28"
    form = {"zeta": "0,5", "weighting": "given", "ageing": "none", f"at_least:{strength}": "40"}
    form |= {"goal:initiation_years": "maximize", "goal:co2_kg_m3": "nearest", "nearest:co2_kg_m3": "250"}
    url = scientist.browser.post(scientist.project.url("ranking-new"), form | {"weights:co2_kg_m3": "3"}).url
    first = scientist.project.rankings.get()
    assert first.mixes == 10  # The control and the two blends without nano-silica are under 40 MPa.
    assert "Chance of being first" in scientist.browser.get(url).text
    like = scientist.browser.get(f"{scientist.project.url('ranking-new')}?like={first.pk}").context["form"].initial
    assert (like["goal:co2_kg_m3"], like["weights:co2_kg_m3"], like[f"at_least:{strength}"]) == ("nearest", 3, 40)
    scientist.browser.post(f"{url}rerun/")
    assert scientist.project.rankings.first().parameters == first.parameters


def test_firmness_shows_that_dropping_the_control_changes_the_winner(scientist, study):
    saved = scientist.api("POST", "rankings/", CRITERIA, status=201)
    drops = scientist.api("GET", f"rankings/{saved['id']}/firmness/", status=200)["tables"]["drops"]
    assert {"mix": "BM-0", "winner": "BM-2-N3"}.items() <= drops[-1].items()
    chances = commands.table("firmness", saved["id"], "--weight-shift-pct", 0, *IN_PROJECT)
    assert chances["first_pct"].sum() == pytest.approx(100)
    assert chances["first_pct"].max() < 60


def test_a_large_rankings_firmness_is_a_job(technician, scientist):
    team.import_file(technician, made_up_csv(600, ages=(28,)))
    saved = scientist.api(
        "POST", "rankings/", {"maximize": CRITERIA["maximize"][:1], "minimize": ["co2_kg_m3"]}, status=201
    )
    scientist.api("GET", f"rankings/{saved['id']}/firmness/", status=404)
    team.work_off(scientist.project)
    assert len(scientist.api("GET", f"rankings/{saved['id']}/tables/chances/", status=200)) == 600


def test_a_champion_fills_what_a_mix_lacks_only_when_asked(champion, scientist):
    amounts = scientist.api("GET", "mixes/?mix=BM-1-N3", status=200)["results"][0]["amounts"]
    scientist.api("POST", "mixes/", {"mix": "Untested", "amounts": amounts | {"nano_silica_kg_m3": 10}}, status=201)
    asked = ("rank", "--maximize", "compressive_strength_mpa@28", *IN_PROJECT)
    assert "Untested" not in commands.table(*asked)["mix"].tolist()
    filled = commands.table(*asked, "--fill").set_index("mix")["predicted_compressive_strength_mpa@28"]
    assert filled[filled].index.tolist() == ["Untested"]
