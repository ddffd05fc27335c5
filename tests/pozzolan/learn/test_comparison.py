import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

from pozzolan.errors import Refusal
from pozzolan.learn.comparison import leaderboard, methods_paragraph, run_entry
from pozzolan.learn.dataset import training_set
from pozzolan.learn.recipe import Recipe
from pozzolan.plots.comparison import FIGURES

STRENGTH = "compressive_strength_mpa"
RECIPES = {"<b>Boosted</b>": Recipe("xgboost", "gwo", 5), "Ridge": Recipe("ridge"), "SVR": Recipe("svr")}


def stored(entry):
    return {name: pd.read_parquet(io.BytesIO(table.to_parquet(index=False))) for name, table in entry.tables().items()}


@pytest.fixture(scope="module")
def entries(made_results, small_ensembles):
    data = training_set(made_results(), STRENGTH)
    return {name: stored(run_entry(data, recipe)) for name, recipe in RECIPES.items()}


def made_up(entries, **errors):
    """Entries with the given errors on 400 mixes, each of which has five equal results."""
    measured = np.linspace(20, 60, 400).repeat(5)
    points = pd.DataFrame({"measured": measured, "lower": 0.0, "upper": 99.0, "group": np.arange(400).repeat(5)})
    return {
        name: entries["Ridge"] | {"out_of_fold": points.assign(predicted=measured + error.repeat(5))}
        for name, error in errors.items()
    }


def test_the_metrics_are_scikit_learns_and_lie_within_their_intervals(entries):
    board = leaderboard(entries).set_index("entry")
    assert board["rmse"].is_monotonic_increasing
    assert board["rank"].tolist() == [1, 2, 3]
    measured, predicted = entries["SVR"]["out_of_fold"][["measured", "predicted"]].to_numpy().T
    expected = {
        "rmse": metrics.root_mean_squared_error(measured, predicted),
        "r2": metrics.r2_score(measured, predicted),
        "mae": metrics.mean_absolute_error(measured, predicted),
        "mape": 100 * metrics.mean_absolute_percentage_error(measured, predicted),
        "r": stats.pearsonr(measured, predicted).statistic,
    }
    for name, value in expected.items():
        assert board[name]["SVR"] == pytest.approx(value)
        assert board[f"{name}_low"]["SVR"] < value < board[f"{name}_high"]["SVR"]


def test_an_interval_counts_mixes_and_not_rows(entries):
    errors = np.random.default_rng(0).normal(0, 2, 400)
    row = leaderboard(made_up(entries, only=errors)).iloc[0]
    assert row["bias_high"] - row["bias_low"] == pytest.approx(2 * 1.96 * errors.std() / 400**0.5, rel=0.1)


def test_a_small_steady_loss_is_told_from_a_larger_one_by_luck(entries):
    errors = np.random.default_rng(0).normal(0, 2, 400)
    board = leaderboard(made_up(entries, best=errors, steady=1.01 * errors, luck=1.02 * errors[::-1]))
    assert dict(zip(board["entry"], board["within_noise"], strict=True)) == {
        "best": True,
        "steady": False,
        "luck": True,
    }


def test_entries_on_other_results_are_not_compared(entries):
    with pytest.raises(Refusal, match="other results than the first: late"):
        leaderboard(entries | made_up(entries, late=np.zeros(400)))


def test_the_methods_paragraph_says_what_was_run(entries):
    text = methods_paragraph(entries, {"Lasso": "It ran out of time."})
    for words in ("120 tests", "40 mixes", "Grey wolf; 5 trials", "without tuning: Ridge and SVR", "Lasso gave no"):
        assert words in text
    assert f"numpy {np.__version__}" in text
    assert "lightgbm" not in text.lower()


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_has_data_for_its_entries_and_keeps_their_names_as_text(entries, name):
    figure, data = FIGURES[name][1](entries, leaderboard(entries), STRENGTH)
    assert set(data["entry"]) == ({"<b>Boosted</b>"} if name in {"convergence", "estimators"} else set(entries))
    assert "<b>" not in str(figure.to_dict())


def test_figures_that_need_more_than_one_plain_entry_are_left_out(entries):
    one = {"Ridge": entries["Ridge"]}
    absent = {name for name, (_, draw) in FIGURES.items() if draw(one, leaderboard(one), STRENGTH) is None}
    assert absent == {"radar", "parallel", "convergence", "estimators"}


def test_parallel_coordinates_give_errors_their_unit(entries):
    figure, _ = FIGURES["parallel"][1](entries, leaderboard(entries), STRENGTH)
    assert figure.layout.xaxis.ticktext[:4] == ("RMSE, MPa", "MAE, MPa", "MAPE, %", "R²")


def test_the_taylor_diagram_obeys_the_law_of_cosines(entries):
    _, data = FIGURES["taylor"][1](entries, leaderboard(entries), STRENGTH)
    a, b = data["deviation"], data["measured_deviation"]
    np.testing.assert_allclose(data["centred_rmse"] ** 2, a**2 + b**2 - 2 * a * b * data["r"])


def test_a_target_that_never_varies_is_compared_and_drawn(made_results, small_ensembles):
    data = training_set(made_results(12).assign(**{STRENGTH: 30.0}), STRENGTH)
    flat = {name: stored(run_entry(data, recipe)) for name, recipe in RECIPES.items()}
    board = leaderboard(flat)
    assert (board["rmse"].max(), board["r2"].count(), board["within_noise"].all()) == (0, 0, True)
    assert [name for name, (_, draw) in FIGURES.items() if draw(flat, board, STRENGTH) is None] == ["taylor"]
