import io
import json

import numpy as np
import pandas as pd
import pytest

from pozzolan.errors import Refusal
from pozzolan.examples import QUATERNARY_CSV
from pozzolan.explain.catalogue import EXPLANATIONS
from pozzolan.learn.dataset import training_set
from pozzolan.learn.progress import Progress
from pozzolan.learn.recipe import Recipe
from pozzolan.learn.training import follow

STRENGTH = "compressive_strength_mpa"
CEMENT, WATER, SILICA, ZEOLITE = "cement_kg_m3", "water_kg_m3", "nano_silica_kg_m3", "zeolite_kg_m3"


def subject(table, learner, **options):
    data = training_set(table, STRENGTH, **options)
    return follow(Recipe(learner), data.sample, Progress())[0], data, Recipe(learner)


def made_up():
    """Strength is 50 + 0.1 cement - 0.2 water, and nothing else matters."""
    random = np.random.default_rng(0)
    table = pd.DataFrame({CEMENT: random.uniform(300, 400, 200), WATER: random.uniform(160, 185, 200)})
    return table.assign(
        mix=table.index.astype(str),
        age_days=random.choice([7.0, 28.0], 200),
        compressive_strength_mpa=50 + 0.1 * table[CEMENT] - 0.2 * table[WATER],
    )


@pytest.fixture(scope="module")
def plane():
    return subject(made_up(), "linear")


@pytest.fixture(scope="module", params=["default", "lightgbm", "decision_tree"])
def untidy(request):
    table = made_up()[:60].assign(pit=["<b>East</b>", "West", None] * 20, curing_temp_c=[20, np.nan, 40, 20] * 15)
    table[STRENGTH] += 10 * (table["pit"] == "West")
    return subject(table, request.param, extra_inputs=["pit"])


@pytest.mark.parametrize("kind", EXPLANATIONS)
def test_every_kind_is_saved_repeated_and_drawn_with_text_and_blanks(untidy, kind):
    outcome = EXPLANATIONS[kind].run(*untidy)
    parameters = json.loads(json.dumps(outcome.parameters, allow_nan=False))
    pd.testing.assert_frame_equal(EXPLANATIONS[kind].run(*untidy, **parameters).table, outcome.table)
    tables = {name: pd.read_parquet(io.BytesIO(t.to_parquet(index=False))) for name, t in outcome.tables.items()}
    figures = EXPLANATIONS[kind].figures(tables, parameters, STRENGTH)
    assert outcome.findings
    assert figures
    assert all(len(data) and "<b>" not in str(figure.to_dict()) for figure, data in figures.values())


def test_gain_comes_from_trees_and_names_the_input_behind_a_flag(untidy):
    table = EXPLANATIONS["importance"].run(*untidy).table.set_index("input")
    assert table.index[0] == "pit"
    assert ("gain_pct" in table) == (untidy[2].learner != "default")
    assert table.get("gain_pct", table["rmse_rise"]).idxmax() == "pit"


def test_dependence_and_the_surface_follow_the_plane(plane):
    curve = EXPLANATIONS["dependence"].run(*plane, inputs=[WATER]).table
    assert np.polyfit(curve["value"], curve["prediction"], 1)[0] == pytest.approx(-0.2)
    grid = EXPLANATIONS["surface"].run(*plane).table
    np.testing.assert_allclose(grid["prediction"], 50 + 0.1 * grid[CEMENT] - 0.2 * grid[WATER])


def test_shuffling_an_input_of_the_plane_adds_root_two_of_its_effect(plane):
    rises = EXPLANATIONS["importance"].run(*plane).table.set_index("input")["rmse_rise"]
    spread = 2**0.5 * plane[1].tests[[CEMENT, WATER]].std() * [0.1, 0.2]
    assert rises.to_dict() == pytest.approx({**spread, "age_days": 0}, rel=0.05, abs=1e-9)


def test_sobol_indices_of_the_plane_are_the_shares_of_its_squared_spans(plane):
    ranges = {"low": {CEMENT: 310, WATER: 165}, "high": {CEMENT: 390, WATER: 205}}
    outcome = EXPLANATIONS["sobol"].run(*plane, **ranges)
    np.testing.assert_allclose(outcome.table[["first_order", "total_order"]], 0.5, atol=0.01)
    assert outcome.cautions == ["The model was not trained on all these values of water."]
    assert EXPLANATIONS["sobol"].run(*plane, inputs=[WATER]).table["first_order"][0] == pytest.approx(1, abs=0.01)


def test_the_studys_sobol_indices_are_reproduced():
    study = subject(pd.read_csv(QUATERNARY_CSV), "extra_trees")
    ranges = {"low": {SILICA: 0, ZEOLITE: 20, "age_days": 7}, "high": {SILICA: 20, ZEOLITE: 40, "age_days": 56}}
    outcome = EXPLANATIONS["sobol"].run(*study, **ranges)
    assert "cement is 300 kg/m³ less" in outcome.findings[1]
    assert outcome.table["input"].tolist() == ["age_days", SILICA, ZEOLITE]
    assert set(outcome.tables["held"]["input"]) == {"bagasse_ash_kg_m3", "slag_kg_m3"}  # Cement gives way.
    printed = [[0.754, 0.767], [0.231, 0.243], [0.002, 0.002]]
    np.testing.assert_allclose(outcome.table[["first_order", "total_order"]], printed, atol=0.015)  # Another forest.


@pytest.mark.parametrize(
    ("kind", "parameters", "message"),
    [
        ("shap", {"rows": 0}, "rows must be a whole number"),
        ("dependence", {"inputs": ["cment_kg_m3"]}, "cannot be cment_kg_m3"),
        ("surface", {"first": WATER, "second": WATER}, "two different inputs"),
        ("sobol", {"low": {WATER: 200}, "high": {WATER: 150}}, "must rise"),
        ("sobol", {"low": {WATER: -5}}, "below 0"),
        ("sobol", {"inputs": [CEMENT], "balance": CEMENT}, "cannot be varied as well"),
        ("sobol", {"inputs": [WATER], "fixed": {WATER: 170}}, "both varied and fixed"),
    ],
)
def test_what_makes_no_sense_is_refused(plane, kind, parameters, message):
    with pytest.raises(Refusal, match=message):
        EXPLANATIONS[kind].run(*plane, **parameters)
