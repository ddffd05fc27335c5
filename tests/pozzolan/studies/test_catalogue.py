"""What holds for every study."""

import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from pozzolan.concrete.vocabulary import term_named
from pozzolan.errors import Refusal
from pozzolan.examples import QUATERNARY_CSV
from pozzolan.studies.catalogue import STUDIES

FC = "compressive_strength_mpa"
MARKUP = "<b>C30</b> %{x}"
STUDY = pd.read_csv(QUATERNARY_CSV)
AMOUNTS = list(STUDY.filter(like="_kg_m3"))
every_study = pytest.mark.parametrize("study", STUDIES.values(), ids=STUDIES)


def saved(outcome):
    tables = {name: pd.read_parquet(io.BytesIO(t.to_parquet(index=False))) for name, t in outcome.tables.items()}
    return tables, json.loads(json.dumps(outcome.parameters, allow_nan=False))


@every_study
def test_an_outcome_is_saved_repeated_and_drawn(study):
    two_labs = STUDY.assign(mix=MARKUP + STUDY["mix"], mix_lab=np.where(STUDY.index < 21, MARKUP, "South"))
    untested = two_labs[["mix", "mix_lab", *AMOUNTS]][3:4].assign(mix="Planned").set_axis([-1])
    table = pd.concat([two_labs, untested])
    outcome = study.run(table, [])
    tables, parameters = saved(outcome)

    assert list(parameters) == [parameter.name for parameter in study.parameters]
    pd.testing.assert_frame_equal(study.run(table, [], **parameters).table, outcome.table)
    assert outcome.findings
    assert set() < set(outcome.result_ids) <= set(STUDY.index)
    columns = {column for part in tables.values() for column in part}
    assert [c for c in columns if c not in outcome.titles and not term_named(c.partition("@")[0])] == []
    figures = study.figures(tables, parameters)
    assert figures
    for figure in figures.values():
        assert "<b>" not in str(json.loads(figure.to_json()))


AWKWARD = {
    "nothing": pd.DataFrame(columns=["mix", "mix_lab"]),
    "no results": STUDY[["mix", *AMOUNTS]].drop_duplicates(),
    "one result": STUDY[2:3],
    "one mix": STUDY[:3],
    "two mixes": STUDY[:6],
    "no amounts": STUDY.drop(columns=AMOUNTS),
    "some without amounts": STUDY.mask((STUDY.index.to_numpy()[:, None] > 29) & STUDY.columns.isin(AMOUNTS)),
    "no ages": STUDY[2::3].drop(columns="age_days"),
    "constant": STUDY.assign(**{FC: 40.0, "rcpt_coulombs": 900.0}),
    "zeros": STUDY.assign(**{FC: 0.0, "rcpt_coulombs": 0.0}),
    "all exposed": STUDY.assign(exposure="H2SO4"),
    "slump alone": STUDY[::3].rename(columns={FC: "slump_mm"}).drop(columns=["age_days", "rcpt_coulombs"]),
}


@every_study
@pytest.mark.parametrize("table", AWKWARD.values(), ids=AWKWARD)
@pytest.mark.filterwarnings("error")
def test_any_table_gets_an_answer_or_a_reason(study, table):
    for parameter in study.parameters:
        parameter.choices_in(table)
    try:
        outcome = study.run(table, [])
    except Refusal as refusal:
        sentences = refusal.causes
    else:
        sentences = outcome.findings + outcome.cautions
        assert len(outcome.table)
        assert not np.isinf(outcome.table.select_dtypes("number")).any(axis=None)
        study.figures(*saved(outcome))
    assert sentences
    assert not {"nan", "inf", "None"} & set(" ".join(sentences).replace("%", " ").replace(".", " ").split())


@every_study
def test_of_unlike_specimens_the_commonest_are_taken_and_named(study):
    cubes = STUDY.assign(specimen_shape="cube")
    cylinders = cubes[:12].assign(specimen_shape="cylinder", rcpt_coulombs=5.0, **{FC: 5.0})
    outcome = study.run(pd.concat([cylinders, cubes], ignore_index=True), [])
    pd.testing.assert_frame_equal(outcome.table, study.run(STUDY, []).table)
    assert set(outcome.parameters["where"].values()) == {"cube"}
    assert "only the commonest, cube" in outcome.cautions[0]


def test_the_commonest_size_is_named_with_its_unit():
    outcome = STUDIES["carbon"].run(STUDY.assign(specimen_size_mm=np.where(STUDY.index < 9, 100, 150)))
    assert "only the commonest, 150 mm, is used" in outcome.cautions[0]


def test_the_control_stands_out_when_only_one_of_two_labs_has_the_result():
    table = STUDY.assign(mix_lab=np.where(STUDY.index < 21, "North", "South"))
    table.loc[21:, "rcpt_coulombs"] = np.nan
    outcome = STUDIES["service-life"].run(table)
    (figure,) = STUDIES["service-life"].figures(outcome.tables, outcome.parameters).values()
    colours = dict(zip(figure.layout.yaxis.ticktext, figure.data[0].marker.color, strict=True))
    assert colours.pop("BM-0") not in colours.values()


def test_parameters_are_read_from_text_and_a_blank_is_the_default():
    read = STUDIES["service-life"].read(STUDY, {"cover_mm": "65", "activated_too": "yes", "surface_pct": ""})
    assert (read["cover_mm"], read["activated_too"], read["surface_pct"]) == (65, True, 0.8)


def test_all_wrong_parameters_are_named_at_once():
    wrong = {"cover": 1, "cover_mm": "nan", "control": "BM-00", "activated_too": 2, "where": "x", "ageing": ["none"]}
    with pytest.raises(Refusal) as refusal:
        STUDIES["service-life"].run(STUDY, [], **wrong)
    assert len(refusal.value.causes) == len(wrong)
    assert "Did you mean cover_mm" in str(refusal.value)
    assert "from 1 to 500" in str(refusal.value)


def test_listing_the_methods_loads_no_heavy_library():
    script = "import sys, pozzolan.decide.catalogue; print({'scipy', 'plotly', 'pymoo'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
