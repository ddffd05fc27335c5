import numpy as np
import pandas as pd
import pytest

from pozzolan.concrete.at_age import mean_per_mix, results_behind, split_name, value_per_result
from pozzolan.concrete.likeness import SPECIMEN, unlike
from pozzolan.errors import Refusal

FC = "compressive_strength_mpa"


def table(strengths, **columns):
    return pd.DataFrame({"mix": "A", "age_days": 28.0, FC: strengths} | columns)


def value_per_mix(results, name, where=None):
    return mean_per_mix(results_behind(results, name, where=where), split_name(name)[0])


def test_the_value_is_the_mean_of_batch_means():
    found = value_per_mix(table([30, 31, 32, 41], batch=["1", "1", "1", "2"]), f"{FC}@28")
    assert found.loc["A"].tolist() == [36, 4]


def test_test_dates_tell_batches_apart_when_nothing_else_does():
    dates = ["2025-01-29"] * 3 + ["2025-02-28"]
    assert value_per_mix(table([30, 31, 32, 41], test_date=dates), FC)["value"].item() == 36


def test_three_cubes_weigh_as_much_as_a_reported_mean_of_three():
    found = value_per_mix(table([30, 30, 30, 40], result_count=[None, None, None, 3]), FC)
    assert found.loc["A"].tolist() == [35, 6]


@pytest.mark.parametrize(
    ("ages", "expected"), [([28, 29], [30]), ([26, 29], [40]), ([27, 29], [30]), ([26, 30], []), ([7, 29.4], [40])]
)
def test_an_age_is_the_nominal_one_or_the_nearest_within_5_percent(ages, expected):
    assert value_per_mix(table([30, 40], age_days=ages), f"{FC}@28")["value"].tolist() == expected


def test_two_labs_mixes_with_one_code_stay_apart():
    assert value_per_mix(table([30, 40], mix_lab=["x", "y"]), FC)["value"].to_dict() == {("A", "x"): 30, ("A", "y"): 40}


def test_exposed_specimens_count_only_when_asked_for_or_when_the_exposure_is_the_test():
    results = table([40, 20], exposure=[None, "acid"], acid_mass_loss_pct=[None, 3], property__scaling=[None, 7])
    assert value_per_mix(results, FC)["value"].item() == 40
    assert value_per_mix(results, FC, where={"exposure": "acid"})["value"].item() == 20
    assert value_per_mix(results, "acid_mass_loss_pct")["value"].item() == 3
    assert value_per_mix(results, "property__scaling")["value"].item() == 7


def test_asking_for_an_exposure_that_a_property_lacks_gives_no_blend_of_the_others():
    results = table([40, 20, None], exposure=[None, "heat", "acid"], acid_mass_loss_pct=[None, None, 3])
    assert value_per_mix(results, FC, where={"exposure": "acid"}).empty


def test_a_control_with_no_days_of_exposure_is_not_exposed():
    assert value_per_mix(table([40, 20], exposure="acid", exposure_days=[0, 56]), FC)["value"].item() == 40


@pytest.mark.parametrize(
    ("name", "message"),
    [
        (FC, f"Choose {FC}@7, {FC}@28"),
        (f"{FC}@soon", "number of days"),
        (f"{FC}@-1", "number of days"),
        ("slump_mm@28", "has no age"),
        ("compresive_strength_mpa@28", f"Did you mean {FC}"),
    ],
)
def test_a_name_that_means_no_one_value_is_refused(name, message):
    with pytest.raises(Refusal, match=message):
        value_per_mix(table([20, 30], age_days=[7, 28]), name)


def test_cubes_and_cylinders_are_never_averaged():
    results = table([40, 32], specimen_shape=["cube", "cylinder"])
    assert "specimen_shape=cube or specimen_shape=cylinder" in unlike(results, FC, SPECIMEN)[0]
    assert value_per_mix(results, FC, where={"specimen_shape": "Cylinder"})["value"].item() == 32


def test_a_fresh_property_joins_by_batch_or_else_by_mix():
    results = table(
        [None, None, 30, 30, 30],
        mix=list("AAAAB"),
        batch=["1", "2", "1", "3", "1"],
        age_days=[None, None, 28, 28, 28],
        slump_mm=[100, 140, None, None, None],
    ).set_axis([9, 7, 5, 3, 1])
    assert value_per_result(results, "slump_mm").fillna(-1).to_dict() == {9: 100, 7: 140, 5: 100, 3: 120, 1: -1}


def test_an_input_with_no_age_is_taken_at_each_results_own():
    results = table([20, 30, None, None, None], age_days=[7, 28, 7, 29, 56])
    np.testing.assert_equal(value_per_result(results, FC).to_numpy(), [20, 30, 20, 30, np.nan])
    assert value_per_result(results, f"{FC}@7").tolist() == [20] * 5


def test_an_input_comes_from_like_specimens_and_never_from_a_blend():
    results = table([40, 32, None, None], specimen_shape=["cube", "cylinder", "cylinder", "prism"])
    np.testing.assert_equal(value_per_result(results, f"{FC}@28").to_numpy(), [40, 32, 32, np.nan])


@pytest.mark.parametrize("name", ["slump_mm", "rcpt_coulombs", "rcpt_coulombs@56"])
def test_a_property_that_was_never_measured_has_no_values(name):
    assert value_per_mix(table([30]), name).empty
    assert value_per_result(table([30]), name).isna().tolist() == [True]
