from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from pozzolan.concrete.likeness import one_row_a_mix
from pozzolan.concrete.materials import CATALOGUE
from pozzolan.examples import QUATERNARY_CSV
from pozzolan.studies.carbon import co2_gaps, co2_kg_m3, cost_gaps, cost_per_m3


def test_co2_matches_the_published_totals():
    co2 = co2_kg_m3(one_row_a_mix(pd.read_csv(QUATERNARY_CSV)))
    assert co2[["BM-0", "BM-1-N3", "BM-2-N3"]].tolist() == pytest.approx([371, 272, 255], abs=0.5)


def test_heat_curing_counts_above_30_degrees_and_needs_its_duration():
    mixes = pd.DataFrame({"slag_kg_m3": 1000, "curing_temp_c": [30, 75, 75, None], "curing_days": [28, 2, None, 28]})
    np.testing.assert_allclose(co2_kg_m3(mixes), [83, 83 + 2 * 32, np.nan, 83])
    assert co2_gaps(mixes).str.contains("how long the heat curing lasts").tolist() == [False, False, True, False]


def test_only_the_solids_of_a_hydroxide_solution_carry_its_factor():
    mixes = pd.DataFrame({"sodium_hydroxide_kg_m3": 100, "naoh_molarity": [10, None]})
    np.testing.assert_allclose(co2_kg_m3(mixes), [100 * 0.4 / 1.324 * 1.92, np.nan])
    assert "molarity" in co2_gaps(mixes)[1]


def test_a_missing_factor_makes_only_the_mixes_that_use_it_unknown():
    mixes = pd.DataFrame({"cement_kg_m3": [100, 100, None], "glass_powder_kg_m3": [None, 50, None]})
    np.testing.assert_allclose(co2_kg_m3(mixes), [91.2, np.nan, np.nan])
    assert co2_gaps(mixes).tolist() == ["", "Enter a CO₂ factor for Glass powder.", "Enter the mix's amounts in kg/m³."]
    own = [replace(CATALOGUE["glass_powder"], co2_kg_per_kg=0.1)]
    np.testing.assert_allclose(co2_kg_m3(mixes, own), [91.2, 96.2, np.nan])


def test_cost_has_no_defaults():
    mixes = pd.DataFrame({"cement_kg_m3": [400], "water_kg_m3": [180]})
    own = [replace(CATALOGUE["cement"], cost_per_kg=0.1)]
    assert cost_per_m3(mixes, own).isna().all()
    assert cost_gaps(mixes, own).item() == "Enter a cost for Water."
    assert cost_per_m3(mixes, [*own, replace(CATALOGUE["water"], cost_per_kg=0)]).item() == pytest.approx(40)


def test_a_table_with_no_amounts_has_no_totals():
    mixes = pd.DataFrame({"water_binder_ratio": [0.4]})
    assert co2_kg_m3(mixes).isna().all()
    assert cost_per_m3(mixes).isna().all()
