import numpy as np
import pandas as pd

from pozzolan.concrete.records import MIX_FIELDS, RESULT_FIELDS
from pozzolan.concrete.table import mix_table, result_table

MIXES = pd.DataFrame(
    [
        {"mix": "A", "amounts": {"water_kg_m3": 180, "cement_kg_m3": 400}, "attributes": {"plant": 3}},
        {"mix": "B", "amounts": {"slag_kg_m3": 400}, "attributes": {}},
        {"mix": "C", "amounts": {}, "attributes": {"water_binder_ratio": 0.4}},
    ],
    columns=MIX_FIELDS,
    index=[7, 8, 9],
)


def test_an_unlisted_material_is_zero_only_in_a_mix_that_has_amounts():
    np.testing.assert_equal(mix_table(MIXES)["cement_kg_m3"].to_numpy(), [400, 0, np.nan])


def test_each_result_fills_the_column_of_its_own_property():
    results = pd.DataFrame(
        [
            {"mix_id": 8, "property": "slump_mm", "value": 90, "source": "", "details": {"plant": "north"}},
            {"mix_id": 7, "property": "rcpt_coulombs", "value": 900, "age_days": 56, "source": "", "details": {}},
        ],
        columns=RESULT_FIELDS,
    )
    table = result_table(MIXES, results)
    assert table["mix"].tolist() == ["B", "A"]
    assert table["plant"].tolist() == ["north", "3"]
    np.testing.assert_equal(table[["slump_mm", "rcpt_coulombs"]].to_numpy(), [[90, np.nan], [np.nan, 900]])
    assert "source" not in table
