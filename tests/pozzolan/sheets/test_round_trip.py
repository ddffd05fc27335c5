"""An export comes back as it went out."""

import datetime
import io
import math
import unicodedata

import openpyxl
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from pozzolan.concrete.records import MIX_FIELDS, RESULT_FIELDS
from pozzolan.concrete.vocabulary import TERMS, Type
from pozzolan.sheets import template, write_csv, write_xlsx
from tests.pozzolan.sheets.helpers import FC, Project, clean, read

WRITERS = {"csv": lambda table: "".join(write_csv(table)).encode(), "xlsx": write_xlsx}
AWKWARD = [
    "007",
    "1e3",
    "-",
    "n/a",
    "NA",
    "=A1",
    "'=A1",
    "{=A1}",
    "@x",
    "Total",
    "mix",
    "A (2)",
    "1,050",
    "a;b;c",
    "_x000D_",
]
TEXT = st.sampled_from(AWKWARD) | st.text("aZé1 ,;|\t\n\"'=+-.強", min_size=1, max_size=8).map(
    lambda text: unicodedata.normalize("NFC", text).strip() or "x"
)
LABS = st.sampled_from(["north", "=south"])
BLANK = {Type.TEXT: "", Type.NUMBER: math.nan, Type.DATE: None}


def record(fields, required, optional):
    blanks = {name: BLANK[TERMS[name].type] for name in fields if name in TERMS}
    return st.fixed_dictionaries(required, optional=optional).map(lambda given: blanks | given)


def some(**kinds):
    return st.fixed_dictionaries({}, optional=kinds)


MASS = st.floats(0.001, 2000)
WORDS = TEXT.map("w{}".format)
MIXES = record(
    MIX_FIELDS,
    {
        "mix": TEXT,
        "mix_lab": LABS,
        "amounts": some(cement_kg_m3=MASS, water_kg_m3=MASS, fly_ash__class_c_kg_m3=MASS),
        "attributes": some(naoh_molarity=st.floats(1, 16), water=MASS, temperature=MASS, acid_notes=WORDS),
    },
    {"mix_type": st.sampled_from(["mortar", "concrete"]), "curing_temp_c": st.floats(-20, 90)},
)
CONDITIONS = {
    "source": TEXT,
    "batch": TEXT,
    "specimen": TEXT,
    "cast_date": st.dates(datetime.date(2020, 1, 1), datetime.date(2020, 12, 31)),
    "test_date": st.dates(datetime.date(2021, 1, 1), datetime.date(2021, 12, 31)),
    "specimen_shape": st.sampled_from(["cube", "cylinder"]),
    "specimen_size_mm": st.sampled_from([100.0, 150.125]),
    "exposure": TEXT,
    "exposure_days": st.sampled_from([0.0, 30.0]),
    "result_count": st.just(3.0),
    "result_deviation": st.floats(0, 5),
}
COMMON = {"mix_id": st.integers(0, 3), "lab": LABS, "details": some(upv=MASS, operator=WORDS, load_kn=MASS)}
HARDENED = {
    "property": st.sampled_from([FC, "property__sorptivity"]),
    "value": st.floats(0, 200),
    "age_days": st.floats(0.1, 400),
}
RESULTS = st.one_of(
    record(RESULT_FIELDS, COMMON | HARDENED, CONDITIONS),
    record(RESULT_FIELDS, COMMON | {"property": st.just("slump_mm"), "value": st.just(80.0)}, CONDITIONS),
    record(
        RESULT_FIELDS,
        COMMON | HARDENED | {"property": st.just("chloride_migration_m2_s"), "value": st.floats(1e-14, 1e-10)},
        {},
    ),
)


def contents(project):
    def plain(table):
        return table.astype(object).where(table.notna(), None).to_dict("index")

    mixes = plain(project.mixes.drop(columns="source"))
    results = plain(project.results[list(RESULT_FIELDS)]).values()
    by_code = {(mix["mix_lab"], mix["mix"]): mix for mix in mixes.values()}
    return by_code, [result | {"mix_id": mixes[result["mix_id"]]} for result in results]


def assert_same(copy, original):
    (mixes, results), (original_mixes, original_results) = contents(copy), contents(original)
    assert mixes == original_mixes
    for result, original_result in zip(results, original_results, strict=True):
        assert result == original_result


@pytest.mark.parametrize("kind", WRITERS)
# Shrinking a failure would take minutes.
@settings(derandomize=True, max_examples=30, database=None, deadline=None, phases=[Phase.generate])
@given(
    st.lists(MIXES, min_size=1, max_size=4, unique_by=lambda mix: (mix["mix_lab"], mix["mix"])),
    st.lists(RESULTS, min_size=1, max_size=6),
)
def test_an_export_is_the_same_in_an_empty_project_and_nothing_new_in_its_own(kind, mixes, results):
    own, empty = Project(), Project()
    own.mixes = pd.DataFrame(mixes)
    own.results = pd.DataFrame(results).assign(import_id=math.nan, retired=False)
    own.results["mix_id"] %= len(mixes)
    file = WRITERS[kind](own.export())
    empty.take(file)
    assert_same(empty, own)
    again = own.plan(file)
    assert (len(again.new_mixes), len(again.new_results), again.problems) == (0, 0, [])


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("code", ["007", "12345678901234567890"])
def test_kept_codes_that_look_like_numbers_come_back_as_they_were(kind, code):
    own, empty = Project(), Project()
    own.take(f"mix,lot,operator,age_days,{FC}\nA,{code},{code},28,30\nB,12,12,28,31\n")
    empty.take(WRITERS[kind](own.export()))
    assert empty.mixes["attributes"].tolist() == [{"lot": code}, {"lot": "12"}]
    assert empty.results["details"].tolist() == [{"operator": code}, {"operator": "12"}]


def test_equal_dated_slumps_of_an_export_are_all_kept():
    file = "mix,mix_lab,lab,cast_date,test_date,slump_mm\n" + "A,north,north,2025-03-04,2025-03-04,80\n" * 2
    assert clean(file).results["value"].tolist() == [80, 80]


def test_csv_guards_what_a_spreadsheet_would_run_and_leaves_numbers_alone():
    table = pd.DataFrame({"=name": ["=A1", "-", "'+1", "plain", None], "value": [-1.5, 0.1 + 0.2, None, 2, 3]})
    assert "".join(write_csv(table)).splitlines() == [
        "'=name,value",
        "'=A1,-1.5",
        "'-,0.30000000000000004",
        "''+1,",
        "plain,2",
        ",3",
    ]


def test_xlsx_holds_text_as_text():
    texts = ["=A1", "{=A1}", "007", "https://example.org"]
    cells = [cell for (cell,) in openpyxl.load_workbook(io.BytesIO(write_xlsx(pd.DataFrame({"=x": texts})))).active]
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in cells] == [(t, "s", None) for t in ["=x", *texts]]


def test_a_long_csv_has_one_header():
    chunks = list(write_csv(pd.DataFrame({"n": range(50_000)})))
    assert len(chunks) > 1
    assert "".join(chunks).split() == ["n", *map(str, range(50_000))]


@pytest.mark.parametrize("kind", WRITERS)
def test_the_template_is_blank_and_imports_once_filled(kind):
    assert {column.status for column in read(WRITERS[kind](template())).columns} == {"mapped"}
    filled = pd.DataFrame([{"mix": "A", "age_days": 28, FC: 30}], columns=template().columns)
    assert clean(WRITERS[kind](filled)).results["value"].tolist() == [30]
