"""Tests, replicate flags, verdicts and control charts, on made-up results."""

import pandas as pd
import pytest

from pozzolan.concrete.acceptance import RULES
from pozzolan.errors import Refusal
from pozzolan.studies import control
from pozzolan.studies.batches import batch_means, replicate_flags
from pozzolan.studies.profile import means_by_age
from pozzolan.studies.verdicts import verdicts

FC = "compressive_strength_mpa"


def production(strengths, specified=30, **columns):
    """One specimen a day."""
    days = pd.date_range("2025-01-01", periods=len(strengths)).strftime("%Y-%m-%d")
    known = {"mix": "A", "cast_date": days, "age_days": 28.0, "specified_strength_mpa": specified, FC: strengths}
    return pd.DataFrame(known | columns)


def verdict(table, rule, **options):
    return verdicts(table, rules=[rule], **options)["verdict"].item()


def test_a_test_is_a_batchs_mean_and_tests_come_in_order_of_casting():
    table = production([40, 30, 32, 34], cast_date=[None] + ["2025-01-20"] * 3, test_date=["2025-02-20"] + [None] * 3)
    tests = batch_means(table)
    assert tests[["value", "count"]].to_numpy().tolist() == [[32, 3], [40, 1]]
    assert tests["deviation"][0] == 2
    assert tests["date"][1] == pd.Timestamp("2025-01-23")


def test_replicates_beyond_15_percent_are_flagged():
    table = production([34, 40, 46, 32, 44, 44], cast_date=None, batch=list("111222"))
    assert replicate_flags(table)["off_pct"].to_dict() == {3: -20}


@pytest.mark.parametrize(
    "apart",
    [{"age_days": [7, 28]}, {"lab": ["x", "y"]}, {"exposure": ["acid", None]}, {"specimen_size_mm": [100, 150]}],
)
def test_unlike_specimens_are_not_replicates(apart):
    assert len(replicate_flags(production([20, 40], cast_date=None))) == 2
    assert replicate_flags(production([20, 40], cast_date=None, **apart)).empty


@pytest.mark.parametrize(
    ("rule", "specified", "strengths", "expected"),
    [
        ("aci_318", 30, [26.5, 31.7, 31.8], "pass"),
        ("aci_318", 30, [26.4, 40, 40], "fail"),
        ("aci_318", 30, [40, 29, 29, 31, 40, 40], "fail"),
        ("aci_318", 50, [45, 55, 55], "pass"),
        ("aci_318", 50, [44.9, 55, 55], "fail"),
        ("aci_318", 30, [40, 40], "too few results"),
        ("aci_318", 30, [20], "fail"),
        ("en_206_initial", 30, [26, 38, 38], "pass"),
        ("en_206_initial", 30, [26, 38, 37.9], "fail"),
        ("en_206_initial", 30, [25.9, 45, 45], "fail"),
        ("en_206_initial", 30, [42, 30, 30, 30, 30, 42], "pass"),
        ("en_206_continuous", 30, [40] * 14, "too few results"),
        ("en_206_continuous", 30, [31, 35] * 7 + [33], "pass"),  # s is 2, so the mean must reach 32.96.
        ("en_206_continuous", 30.1, [31, 35] * 7 + [33], "fail"),
        ("en_206_continuous", 30, [33] * 300 + [29] * 35, "fail"),
        ("is_456", 30, [33] * 4, "pass"),
        ("is_456", 30, [32.9] * 4, "fail"),
        ("is_456", 30, [27, 41, 27, 41], "fail"),  # s is 8.08, so the mean must reach 36.7.
        ("is_456", 30, [26.9, 50, 50, 50], "fail"),
        ("is_456", 30, [40] * 3, "too few results"),
    ],
)
def test_verdicts_at_each_rules_limits(rule, specified, strengths, expected):
    table = production(strengths, specified)
    assert verdict(table, rule) == expected
    assert verdict(table.sample(frac=1, random_state=1), rule) == expected


def test_an_established_deviation_replaces_the_series_own():
    assert verdict(production([33] * 4), "is_456", sigma_mpa=5) == "fail"


def test_a_verdict_gives_its_numbers():
    found = verdicts(production([26, 31, 30], specimen_shape="cube"), rules=["aci_318"]).iloc[0]
    assert (
        found["reason"]
        == "The lowest mean of 3 is 29.0 MPa, below 30.0 MPa. The lowest test is 26.0 MPa, below 26.5 MPa."
    )
    assert "written for cylinders" in found["caution"]


def test_a_batch_tested_a_day_late_is_still_judged():
    assert verdict(production([40, 40, 40, 20], age_days=[28, 28, 28, 29]), "aci_318") == "fail"


def test_exposed_and_young_specimens_are_not_judged():
    table = production([40, 40, 40, 9, 9], age_days=[28, 28, 28, 28, 7], exposure=[None, None, None, "acid", None])
    assert verdict(table, "aci_318") == "pass"


def test_no_mean_runs_across_shapes_or_mixes():
    table = production([28, 28] + [31] * 3 + [28], specimen_shape=["cube"] * 2 + ["cylinder"] * 4, mix=list("AAAAAB"))
    assert verdicts(table, rules=["aci_318"])["verdict"].tolist() == ["too few results", "pass", "too few results"]


def test_tests_with_no_dates_cannot_pass():
    assert verdict(production([40] * 3, batch=list("123")).drop(columns="cast_date"), "aci_318") == "dates needed"


def test_a_mix_that_is_too_young_has_too_few_results_under_every_rule():
    found = verdicts(production([20], age_days=7))
    assert dict(zip(found["rule"], found["verdict"], strict=True)) == dict.fromkeys(RULES, "too few results")


def test_verdicts_need_a_specified_strength_and_a_known_rule():
    with pytest.raises(Refusal, match="Enter the specified strength"):
        verdicts(production([40], specified=None))
    with pytest.raises(Refusal, match="Did you mean aci_318"):
        verdicts(production([40]), rules=["aci"])


def test_control_limits_are_2_66_mean_moving_ranges_from_the_mean():
    charts = control.control_charts(production([39, 41] * 3))
    assert charts.series[["lower", "centre", "upper"]].iloc[0].tolist() == pytest.approx([34.68, 40, 45.32], abs=0.01)
    assert charts.points["mean_of_3"][2] == pytest.approx(119 / 3)
    assert charts.series["signals"].item() == 0


@pytest.mark.parametrize(
    ("strengths", "signals"),
    [
        ([39, 41] * 10 + [28], {20: control.OUTSIDE}),
        ([39, 41] * 10 + [45, 45], {21: control.TWO_OF_THREE}),
        ([39, 41] * 10 + [42, 43] * 4 + [39], {26: control.RUN, 27: control.RUN}),
        ([40.1] * 12, {}),
        ([40, 40, 40, 10], {}),
    ],
)
def test_control_signals(strengths, signals):
    found = control.control_charts(production(strengths)).points["signal"]
    assert found[found != ""].to_dict() == signals


def test_undated_tests_are_counted_but_not_charted():
    table = production([40, 41, 42], cast_date=["2025-01-01", "2025-01-02", None])
    assert control.control_charts(table).series[["tests", "undated"]].to_numpy().tolist() == [[2, 1]]
    assert control.control_charts(table.drop(columns="cast_date")).series.empty


def test_a_mixs_means_by_age_and_its_class():
    table = production([20, 30, 34, None], age_days=[7, 28, 28, 56], rcpt_coulombs=[None, None, None, 900])
    found = means_by_age(table)[["age_days", "value", "count", "lowest", "penetrability"]].fillna("")
    assert found.to_numpy().tolist() == [[7, 20, 1, 20, ""], [28, 32, 2, 30, ""], [56, 900, 1, 900, "very low"]]
