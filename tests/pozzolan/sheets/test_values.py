"""Numbers, dates and amounts."""

import datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pozzolan.sheets.numbers import read_number
from tests.pozzolan.sheets.helpers import AMOUNTS, MIX, answer, clean, read, said, values

STYLES = [(".", ""), (".", ","), (".", " "), (".", "'"), (",", ""), (",", "."), (",", "\xa0"), (",", "\u202f")]
DECIMALS = st.builds(lambda digits, places: Decimal(digits).scaleb(-places), st.integers(0, 10**8), st.integers(0, 4))


def typed(number, mark, gap):
    return f"{number:,f}".translate({ord(","): gap, ord("."): mark})


@settings(derandomize=True, max_examples=400, database=None, deadline=None)
@given(DECIMALS, st.sampled_from(STYLES), st.sampled_from(["", "-", "\u2212"]))
def test_a_number_reads_back_under_its_own_mark(number, style, sign):
    assert read_number(sign + typed(number, *style)).values[style[0]] == float(-number if sign else number)


@settings(derandomize=True, max_examples=60, database=None, deadline=None)
@given(st.lists(DECIMALS, min_size=1, max_size=4), st.sampled_from(STYLES))
def test_a_column_is_read_rightly_or_asked_about(numbers, style):
    file = "mix;age_days;property__x\n" + "".join(f"A;28;{typed(number, *style)}\n" for number in numbers)
    reading = read(file)
    if reading.problems:
        assert "decimal mark" in said(reading.problems)
        reading = clean(file, values={"decimal_mark": style[0]})
    assert values(reading, "property__x") == [float(number) for number in numbers]


@settings(derandomize=True, max_examples=400, database=None, deadline=None)
@given(st.text("0123456789.,+-eEx^±% '٣²m", max_size=9))
def test_any_text_is_a_finite_number_or_none(text):
    number = read_number(text)
    assert number is None or all(abs(value) < float("inf") for value in number.values.values())


@pytest.mark.parametrize("cell", ["1,05,0", "1.2.3", "12 34", "30-35", "<5", "ca. 30", "inf", "0x1F", "3_0", "30 kg"])
def test_what_is_not_one_number_is_refused_by_cell(cell):
    assert [problem.cell for problem in read(f'Mix,fc 28d (MPa)\nA,30\nA,"{cell}"\n').problems] == ["B3"]


def test_a_lone_comma_is_asked_about():
    file = 'Cement (kg/m3),Gravel (kg/m3),fc 28d (MPa)\n300,"1,050",30\n'
    assert said(read(file).problems).startswith("B2 (Gravel (kg/m3)): 1,050 could be 1.050 or 1050")
    assert answer(file, "1050").mixes["amounts"][0]["coarse_aggregate_kg_m3"] == 1050


@pytest.mark.parametrize(("row", "gravel"), [("1,050;30.5", 1050), ("1.050;30,5", 1050), ("1,050;30,5", 1.05)])
def test_another_cell_settles_the_decimal_mark(row, gravel):
    assert clean(f"Gravel (kg/m3);fc 28d (MPa)\n{row}\n").mixes["amounts"][0] == {"coarse_aggregate_kg_m3": gravel}


@pytest.mark.parametrize(
    "dates",
    [
        "2025-04-03,2025-05-01 09:30",
        "3 Apr 2025,1-May-25",
        '"April 3, 2025",20250501',
        "03/04/2025,01/05/2025",  # Month first, the test would come before the casting.
        "4/3/25,2025/05/01",
    ],
)
def test_dates_give_the_age(dates):
    reading = clean(f"Mix,Cast date,Date tested,Age (d),fc (MPa)\nA,{dates},28,30\n")
    result = reading.results.iloc[0]
    assert (result["cast_date"], result["test_date"]) == (datetime.date(2025, 4, 3), datetime.date(2025, 5, 1))
    assert result["actual_age_days"] == 28


def test_a_date_that_reads_both_ways_is_asked_about_unless_another_settles_it():
    file = "Mix,Cast date,Test date,fc (MPa)\nA,03/04/2025,04/04/2025,30\n"
    assert "could be 3 April 2025 or 4 March 2025" in said(read(file).problems)
    assert values(answer(file, "4 March"), column="age_days") == [31]
    assert values(clean(file + "A,03/04/2025,17/04/2025,40\n"), column="age_days") == [1, 14]


def test_impossible_dates_are_refused_by_cell():
    file = "Mix,Cast date,Test date,fc (MPa)\nA,2025-02-30,2025-03-01,30\nA,2025-03-09,2025-03-01,30\n"
    assert [problem.cell for problem in read(file).problems] == ["B2", "C3"]


def test_an_impossible_value_can_be_skipped_and_an_unusual_one_is_kept():
    file = "Mix,fc 7d (MPa),fc 28d (MPa)\nA,0,30\nB,628.5,40\nC,20,50\n"
    assert values(answer(file, "this cell")) == [0, 30, 40, 20, 50]
    assert values(answer(file, "this row")) == [0, 30, 20, 50]
    assert "B2 (fc 7d (MPa)): 0 MPa is unusual" in said(read(file).notices)


def test_many_bad_cells_are_counted_and_can_be_skipped_at_once():
    file = "Mix,fc 28d (MPa)\n" + "A,30\nA,31\nA,-1\n" * 150
    assert len(read(file).problems) == 101
    assert len(values(answer(file, "every row"))) == 300


def test_a_column_in_the_wrong_unit_is_one_problem():
    file = "Mix,fc 28d (MPa)\nA,4350\nB,5000\nC,5800\n"
    assert len(read(file).problems) == 1
    assert values(answer(file, "psi"))[1] == pytest.approx(34.474, abs=0.001)


def test_a_bad_condition_does_not_block_and_is_not_lost():
    reading = clean("Mix,Shape,SiO2 (%),fc 28d (MPa)\nA,core,140,30\nB,150 mm cubes,50,40\n")
    assert values(reading, column="details")[0] == {"specimen_shape_unread": "core", "sio2_pct_unread": "140"}
    assert reading.results.loc[1, ["specimen_shape", "specimen_size_mm"]].tolist() == ["cube", 150]


def test_a_bad_amount_can_only_be_skipped_with_its_row():
    (problem,) = read(f"{AMOUNTS},fc 28d (MPa)\n{MIX},30\n#REF!,175,750,1100,30\n").problems
    assert (problem.cell, [choice.argument for choice in problem.choices]) == ("A3", ["--skip 3"])


BARE = "Cement,Water,Sand,Gravel,Age,Strength\n"


def test_units_are_assumed_and_shown_when_the_values_settle_them():
    notices = said(clean(f"{BARE}{MIX},28,35\n").notices)
    assert all(words in notices for words in ["taken as kg/m³", "Taken as days", "Taken as MPa"])


@pytest.mark.parametrize(("row", "cell"), [(f"{MIX},28,4500", "F1"), (f"{MIX},28,5.1", "F1"), (f"{MIX},72,35", "E1")])
def test_units_are_asked_for_when_the_values_do_not(row, cell):
    assert [problem.cell for problem in read(f"{BARE}{row}\n").problems] == [cell]


def test_pounds_per_yard_do_not_pass_for_kilograms():
    reading = answer(f"{BARE}590,295,1264,1854,28,35\n", "lb/yd")
    assert list(reading.mixes["amounts"][0].values()) == pytest.approx([350, 175, 750, 1100], abs=0.2)


def test_batch_masses_are_scaled_on_request():
    # 1 + 1.5 + 7.5 litres
    reading = answer("Cement (kg),Water (g),Sand (kg),fc 28d (MPa)\n3.15,1500,19.875,30\n", "scale")
    assert list(reading.mixes["amounts"][0].values()) == pytest.approx([315, 150, 1987.5])


def test_an_odd_yield_in_stated_units_only_warns():
    assert "fill 0.29 m³" in said(clean("Cement (kg/m3),Water (kg/m3),fc 28d (MPa)\n350,175,30\n").notices)


def test_percentages_of_binder_become_masses():
    file = "Cement (kg/m3),Fly ash (% of binder),SP (% of binder),fc 28d (MPa)\n300,25%,1.5,30\n"
    assert list(clean(file).mixes["amounts"][0].values()) == [300, 100, 6]


def test_the_rest_of_a_total_binder_may_be_cement():
    reading = answer("Binder (kg/m3),Fly ash (% of binder),Slag (kg/m3),fc 28d (MPa)\n400,25,50,30\n", "rest is cement")
    assert reading.mixes["amounts"][0] == {"cement_kg_m3": 250, "fly_ash_kg_m3": 100, "slag_kg_m3": 50}


def test_litres_of_water_are_an_amount():
    file = f"Cement (kg),Water (lit),Sand (kg),Gravel (kg),fc 28d (MPa)\n{MIX},30\n"
    assert clean(file).mixes["amounts"][0]["water_kg_m3"] == 175


def test_text_is_fit_to_store_and_stays_distinct():
    reading = clean(f"Mix,fc 28d (MPa)\n{'x' * 300}1,30\n{'x' * 300}2,30\nA\0,30\n")
    assert reading.mixes["mix"].str.len().tolist() == [200, 200, 1]
    assert reading.mixes["mix"].is_unique


POUNDS = "Cement (lb/yd3),Water (lb/yd3),Sand (lb/yd3),Gravel (lb/yd3),fc 28d (psi),{}\n590,295,1265,1855,5000,6\n"
DOSED = {
    "oz/cwt": ["HRWR (fl oz/cwt)", "HRWR oz per cwt", "HRWR (fl. oz/100 lb cement)"],
    "oz/yd3": ["HRWR (oz/cy)"],
    "oz": ["HRWR (oz)"],
    "mL/100 kg": ["HRWR (ml/100kg)"],
}


@pytest.mark.parametrize(
    ("unit", "file"),
    [(unit, POUNDS.format(header)) for unit, headers in DOSED.items() for header in headers]
    + [("oz/cwt", ",,,,,Admixtures (oz/cwt)\n" + POUNDS.format("HRWR"))],
)
def test_a_dose_by_volume_never_passes_for_a_mass(unit, file):
    reading = clean(file)
    assert "superplasticizer_kg_m3" not in reading.mixes["amounts"][0]
    assert list(reading.mixes["attributes"][0].values()) == [6]
    assert f"A dose in {unit} is not converted" in said(reading.notices)
    assert f"A dose in {unit} is not converted" in said(read(file, mapping={"F": "superplasticizer_kg_m3"}).problems)


def test_an_amount_with_no_unit_beside_pounds_is_asked_about():
    amounts = answer(POUNDS.format("HRWR"), "lb/yd3").mixes["amounts"][0]
    assert amounts["superplasticizer_kg_m3"] == pytest.approx(6 * 0.593276, rel=1e-5)  # kg/m³ in one lb/yd³.
    assert "superplasticizer_kg_m3" not in answer(POUNDS.format("HRWR"), "oz/cwt").mixes["amounts"][0]


@pytest.mark.parametrize(("unit", "furnace", "room"), [("°C", 600, 25), ("°F", 1112, 77), ("K", 873.15, 298.15)])
def test_an_exposure_to_heat_is_in_celsius_and_a_room_is_none(unit, furnace, room):
    results = clean(f"Mix,Exposure temperature ({unit}),fc 28d (MPa)\nA,{furnace},20\nA,{room},40\n").results
    assert results["exposure"].tolist() == ["heat", ""]
    assert results["exposure_concentration"][0] == pytest.approx(600)


def test_a_property_of_ones_own_keeps_its_fahrenheit():
    reading = clean("Mix,Age (days),Peak (°F)\nA,1,150\n", mapping={"Peak": "property__peak"})
    assert values(reading, "property__peak") == [150]


@pytest.mark.parametrize(
    "file", ['Mix,Air (%),28d (psi)\nA,2.5,"5,120"\n', "Mix;Air (%);28d (psi)\nA;2,5;5.120\n"], ids=["comma", "point"]
)
def test_a_thousands_mark_does_not_hide_that_a_column_holds_strengths(file):
    assert values(clean(file)) == [pytest.approx(5120 * 0.00689476)]


def test_a_row_of_units_may_shorten_a_share_to_percent():
    file = f"{AMOUNTS},HRWR (% of binder),fc 28d\nkg/m3,kg/m3,kg/m3,kg/m3,%,MPa\n{MIX},1,35\n"
    assert clean(file).mixes["amounts"][0]["superplasticizer_kg_m3"] == 3.5


def test_a_bad_cell_is_spoken_of_in_its_columns_unit():
    assert "cannot be read as a number in psi" in said(read("Mix,fc 28d (psi)\nA,5000\nB,about 4000\n").problems)
