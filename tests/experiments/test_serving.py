import pandas as pd
import pytest

from pozzolan.examples import QUATERNARY_CSV
from pozzolan.explain.catalogue import EXPLANATIONS
from pozzolan.learn import load_model
from tests.support import commands, team

MODEL = ("--project", "bridge-deck", "--model", "strength")
STUDY = pd.read_csv(QUATERNARY_CSV)
BEST = STUDY.iloc[13].filter(regex="kg_m3|age").to_dict()  # BM-1-N3 at 28 days, which gave 45 MPa.


def predict(person, *rows, status=200, **more):
    return person.api("POST", "models/strength/predict/", {"rows": rows, **more}, status=status)


def test_the_page_the_api_the_command_and_the_model_file_agree(champion, viewer):
    [answer] = predict(viewer, BEST)["rows"]
    assert answer["lower"] < answer["prediction"] < answer["upper"]
    assert answer["prediction"] == pytest.approx(45, abs=2)
    assert answer["in_range"]
    printed = commands.table("predict", QUATERNARY_CSV, *MODEL)
    assert printed.columns.tolist() == [*STUDY.columns, "prediction", "lower", "upper", "in_range"]
    on_page = viewer.browser.post(viewer.project.url("predict", "strength"), BEST).context["answer"]
    file = viewer.api_client().get("/api/v1/projects/bridge-deck/models/strength/versions/1/file/").content
    in_notebook = load_model(file).predict_table(pd.DataFrame([BEST])).iloc[0]
    others = [printed["prediction"][13], on_page["prediction"], in_notebook["prediction"]]
    assert others == pytest.approx([answer["prediction"]] * 3)


def test_a_candidate_predicts_only_when_it_is_named(train, viewer):
    train()
    assert "No version of strength is in service" in predict(viewer, BEST, status=400)["causes"][0]
    assert predict(viewer, BEST, version=1)["version"] == 1


def test_nothing_is_silently_taken_as_zero(champion, viewer):
    without_cement = {name: value for name, value in BEST.items() if name != "cement_kg_m3"}
    assert "cement_kg_m3" in predict(viewer, without_cement, status=400)["causes"][0]
    assert "same names" in predict(viewer, BEST, without_cement, status=400)["causes"][0]
    assert "fly_ash_kg_m3" in predict(viewer, BEST | {"fly_ash_kg_m3": 50}, status=400)["causes"][0]
    [answer] = predict(viewer, BEST | {"water_kg_m3": 140})["rows"]
    assert (answer["in_range"], answer["outside"]) == (False, "water_kg_m3")


def test_deeply_nested_values_are_refused(champion, viewer):
    for body in ['{"rows": [{"age_days": DEEP}]}', '{"rows": [{"age_days": 7}], "version": DEEP}']:
        nested = body.replace("DEEP", "[" * 1010 + "]" * 1010)
        viewer.api("POST", "models/strength/predict/", nested, content_type="application/json", status=400)


def test_an_export_is_a_valid_input(champion, tmp_path):
    commands.run("export", "--project", "bridge-deck", "--output", tmp_path / "export.xlsx")
    assert commands.table("predict", tmp_path / "export.xlsx", *MODEL)["prediction"].notna().sum() == 52


def test_explanations_add_up_to_the_served_prediction(champion, viewer):
    explained = commands.table("explain", QUATERNARY_CSV, *MODEL)
    served = commands.table("predict", QUATERNARY_CSV, *MODEL)["prediction"]
    assert explained.drop(columns="prediction").sum(axis=1).tolist() == pytest.approx(served.tolist())
    [row] = viewer.api("POST", "models/strength/explain/", {"rows": [BEST]}, status=200)["rows"]
    assert row == pytest.approx(explained.iloc[13].to_dict())


@pytest.mark.parametrize("kind", EXPLANATIONS)
def test_each_explanation_is_a_job_whose_figures_and_tables_the_page_shows(champion, scientist, kind):
    path, url = f"models/strength/versions/1/explanations/{kind}/", champion.url("explanation", kind)
    scientist.api("GET", path, status=404)
    scientist.browser.post(url)
    team.work_off(scientist.project)
    assert scientist.api("GET", path, status=200)["findings"]
    page = scientist.browser.get(url).context
    assert page["figures"]
    assert scientist.browser.get(f"{page['tables'][0]['url']}.csv").status_code == 200


def test_age_and_nano_silica_matter_most(champion, scientist):
    assert commands.table("explanation", "shap", *MODEL)["input"].tolist()[:2] == ["age_days", "nano_silica_kg_m3"]
    refused = {"parameters": {"inputs": ["colour"]}}
    scientist.api("POST", "models/strength/versions/1/explanations/sobol/", refused, status=400)
