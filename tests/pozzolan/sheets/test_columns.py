"""What headers are taken to mean, what is asked, and the mapping."""

import pytest

from pozzolan.concrete.vocabulary import PROPERTIES, Group, Term
from pozzolan.sheets.units import factor, unit_spelled
from tests.pozzolan.sheets.helpers import AMOUNTS, FC, MIX, answer, clean, meanings, read, said, values


@pytest.mark.parametrize(
    ("header", "cell", "meaning"),
    [
        ("OPC, kg/m³", 300, "cement_kg_m3"),
        ("CEM I 42.5R [kg/m3]", 300, "cement_kg_m3"),
        ("FlyAsh_kgm3", 80, "fly_ash_kg_m3"),
        ("Fly ash class F (lb/yd3)", 80, "fly_ash_kg_m3:lb/yd3"),
        ("G.G.B.S. (kg/cum)", 80, "slag_kg_m3"),
        ("Micro-silica content (kg m-3)", 30, "silica_fume_kg_m3"),
        ("Super plasticiser (L/m3)", 3, "superplasticizer_kg_m3:L/m3"),
        ("20 mm coarse aggregate (kg/m3)", 900, "coarse_aggregate_kg_m3"),
        ("fly_ash__class_c_kg_m3", 80, "fly_ash__class_c_kg_m3"),
        ("NaOH (M)", 12, "naoh_molarity"),
        ("W/C", 0.5, "water_cement_ratio"),
        ("Water to binder ratio", 0.5, "water_binder_ratio"),
        ("w/cm", 0.5, "water_binder_ratio"),
        ("Curing temperature (deg F)", 73, "curing_temp_c:°F"),
        ("Curing time (h)", 24, "curing_days:hours"),
        ("f'c (psi)", 4000, "specified_strength_mpa:psi"),
        ("fck", 30, "specified_strength_mpa"),
        ("fc_cube_7d_mpa", 30, f"{FC}@7:cube"),
        ("7-day Comp. Strength (N/mm²)", 30, f"{FC}@7"),
        ("Compressive strength @ 1 year, kgf/cm2", 300, f"{FC}@365:kgf/cm2"),
        ("Strength at 24 h (ksi)", 3, f"{FC}@1:ksi"),
        ("Day 3 strength in MPa", 30, f"{FC}@3"),
        ("fc56 (MPa)", 30, f"{FC}@56"),
        ("Split tensile strength 28 days (MPa)", 3, "splitting_tensile_strength_mpa@28"),
        ("Modulus of rupture 28d (psi)", 600, "flexural_strength_mpa@28:psi"),
        ("Young's modulus 28d (MPa)", 30000, "elastic_modulus_gpa@28:MPa"),
        ("RCPT 56d (C)", 1800, "rcpt_coulombs@56"),
        ("Dnssm 28d (×10⁻¹² m²/s)", 8, "chloride_migration_m2_s@28:1e-12 m2/s"),
        ("Surface resistivity 28d (kΩ·cm)", 20, "resistivity_ohm_m@28:kohm cm"),
        ("Slump, in.", 4, "slump_mm:in"),
        ("Unit weight (pcf)", 145, "density_kg_m3:lb/ft3"),
        ("fc7_1 (MPa)", 30, f"{FC}@7"),
        ("56d (MPa)", 45, f"{FC}@56"),
        ("Temperature (°C)", 20, "curing_temp_c"),
        # Near misses, none of which is what it mentions.
        ("Fly ash %", 20, "keep"),
        ("% slag", 20, "keep"),
        ("Concrete temp (°F)", 68, "keep"),
        ("Cement type", "CEM I", "keep"),
        ("Aggregate", "granite", "keep"),
        ("Cement strength (MPa)", 52.5, "keep"),
        ("Bond strength 28d (MPa)", 12, "keep"),
        ("Target strength (MPa)", 38, "keep"),
        ("Sand/aggregate", 0.4, "keep"),
        ("C/S", 1.2, "keep"),
        ("Sand density (kg/m3)", 2650, "keep"),
        ("Flow (%)", 110, "keep"),
        ("Slump 30 min (mm)", 80, "keep"),
        ("Exposure", "XC3", "keep"),
        ("Mass loss (%)", 2, "keep"),
    ],
)
def test_a_header_is_understood(header, cell, meaning):
    reading = clean(f'Mix,Strength 28d (MPa),"{header}"\nA,40,{cell}\n')
    assert reading.columns[2].meaning == meaning


@pytest.mark.parametrize(
    ("header", "cell", "value"),
    [
        ("Strength 28d (psi)", 5000, 34.474),
        ("Strength 28d (kgf/cm2)", 300, 29.420),
        ("Slump (in)", 4, 101.6),
        ("Slump (cm)", 7.5, 75),
        ("Density (lb/ft3)", 150, 2402.77),
        ("Shrinkage 56d (%)", 0.04, 400),
        ("Resistivity 28d (kohm-cm)", 21, 210),
        ("Chloride diffusion 90d (10^-8 cm2/s)", 4, 4e-12),
    ],
)
def test_units_are_converted(header, cell, value):
    assert clean(f"Mix,{header}\nA,{cell}\n").results["value"].tolist() == pytest.approx([value], rel=2e-5, abs=0)


@pytest.mark.parametrize(
    ("header", "cell", "choices"),
    [
        ("FA (kg/m3)", 400, {"fly_ash_kg_m3", "fine_aggregate_kg_m3"}),
        ("NaOH (kg/m3)", 40, {"sodium_hydroxide_kg_m3", "sodium_hydroxide_solid_kg_m3"}),
        ("W", 180, {"water_kg_m3"}),
        ("Date", "2025-03-04", {"cast_date", "test_date"}),
        ("Slump", 8, {"slump_mm:mm", "slump_mm:cm", "slump_mm:in"}),
        ("Flexural strength 28d", 650, {"flexural_strength_mpa@28:psi"}),
        ("Fly ash (%)", 20, {"fly_ash_kg_m3:% of binder", "fly_ash_kg_m3:% of cement"}),
        ("Absorbed water (kg/m3)", 12, {"water_kg_m3", "keep"}),
        ("Shrinkage 56d (microstrain)", -400, {"drying_shrinkage_microstrain@56:microstrain:negated"}),
        ("Chloride migration 28d", 12.5, {"chloride_migration_m2_s@28:1e-12 m2/s"}),
    ],
)
def test_what_is_ambiguous_is_asked_and_every_answer_is_taken(header, cell, choices):
    file = f"Mix,Cement (kg/m3),Strength 28d (MPa),{header}\nA,300,40,{cell}\n"
    reading = read(file)
    (problem,) = reading.problems
    assert (problem.cell, reading.columns[3].status) == ("D1", "unclear")
    assert choices <= {choice.value for choice in problem.choices}
    for choice in problem.choices:
        assert read(file, mapping={choice.key: choice.value}).columns[3].status != "unclear"


@pytest.mark.parametrize(("other", "meaning"), [("Sand", "fly_ash_kg_m3"), ("Fly ash", "fine_aggregate_kg_m3")])
def test_the_rest_of_the_file_settles_fa(other, meaning):
    assert meanings(clean(f"FA (kg/m3),{other} (kg/m3),fc 28d (MPa)\n400,500,30\n"))[0] == meaning


def test_curing_days_are_asked_about_when_nothing_else_gives_the_age():
    assert values(answer("Mix,Curing days,Strength (MPa)\nA,7,30\n", "age"), column="age_days") == [7]


def test_twins_are_asked_about_and_mapped_by_letter():
    file = "Cement (kg/m3),Water (kg/m3),Water (kg/m3),fc 28d (MPa)\n300,150,20,30\n"
    assert [problem.cell for problem in read(file).problems] == ["B1", "C1"]
    assert "by its letter" in said(read(file, mapping={"water (kg/m3)": "water_kg_m3"}).problems)
    for other, water in [("water_kg_m3", 170), ("ignore", 150)]:
        assert clean(file, mapping={"B": "water_kg_m3", "C": other}).mixes["amounts"][0]["water_kg_m3"] == water


def test_tables_side_by_side_are_not_taken_for_one():
    file = "Mix,fc 28d (MPa),,Mix,fc 7d (MPa)\nA,30,,C,50\n"
    assert [problem.cell for problem in read(file).problems] == ["A1", "D1"]


def test_numbers_under_no_header_beside_results_are_asked_about():
    file = "Mix,fc 28d (MPa),\nA,30,31\n"
    assert [problem.cell for problem in read(file).problems] == ["B1", "C1"]
    assert values(clean(file, mapping={"B": f"{FC}@28", "C": f"{FC}@28"})) == [30, 31]


def test_a_solid_beside_its_solution_is_not_counted_twice_unasked():
    file = "Slag (kg/m3),NaOH solution (kg/m3),NaOH dry (kg/m3),fc 28d (MPa)\n400,80,26,30\n"
    assert answer(file, "already counted").mixes["amounts"][0] == {"slag_kg_m3": 400, "sodium_hydroxide_kg_m3": 80}


def test_two_sizes_of_aggregate_are_two_materials():
    reading = clean("CA 10mm (kg/m3),CA 20mm (kg/m3),fc 28d (MPa)\n400,700,30\n")
    assert reading.mixes["amounts"][0] == {"coarse_aggregate__10mm_kg_m3": 400, "coarse_aggregate__20mm_kg_m3": 700}


def test_a_value_restated_in_another_unit_is_one_result():
    assert values(clean("Mix,fc 28d (MPa),fc 28d (psi)\nA,30,4351\nB,40,5802\n")) == [30, 40]


def test_a_total_is_a_check_and_no_amount():
    reading = clean(f"{AMOUNTS},Total aggregate (kg/m3),Binder (kg/m3),fc 28d (MPa)\n{MIX},1850,400,30\n")
    assert sum(reading.mixes["amounts"][0].values()) == 2375
    assert "The total is 400 but the binders add up to 350" in said(reading.notices)
    assert "aggregates add up" not in said(reading.notices)


def test_foreign_headers_go_through_the_mapping():
    file = "Mischung;Zement;Druckfestigkeit (psi);Farbe\nA;300;5000;grau\n"
    assert "No column is understood to hold results" in said(read(file).problems)
    mapping = {"mischung": "mix", "ZEMENT": "cement_kg_m3", "Druckfestigkeit": f"{FC}@28", "Farbe": "input"}
    reading = clean(file, mapping=mapping)
    assert values(reading) == pytest.approx([34.474], abs=0.001)
    assert reading.inputs == ["farbe"]


def test_a_header_wins_over_a_letter():
    reading = clean("W,A,fc 28d (MPa)\n180,1800,30\n", mapping={"W": "water_kg_m3", "A": "aggregate_kg_m3"})
    assert reading.mixes["amounts"][0] == {"water_kg_m3": 180, "aggregate_kg_m3": 1800}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"mapping": {"X": "red_mud_kg_m3"}}, "other_binder__red_mud_kg_m3"),
        ({"mapping": {"X": "compresive_strength"}}, f"Did you mean {FC}"),
        ({"mapping": {"X": "slump_mm:psi"}}, "'psi' does not go with slump_mm"),
        ({"mapping": {"X": "slump_mm@28"}}, "not a hardened property"),
        ({"mapping": {"Strenght": "ignore"}}, "No column is headed 'Strenght'"),
        ({"values": {"agedays": "28"}}, "age_days"),
        ({"values": {"age_days": "-1"}}, "below 0"),
        ({"values": {"specimen_shape": "ball"}}, "cube, cylinder, prism or disc"),
        ({"values": {"date_order": "dmy"}}, "day-first or month-first"),
        ({"skip": ["Z9"]}, "Cannot skip 'Z9'"),
    ],
)
def test_a_bad_option_is_a_problem(options, words):
    assert words in said(read("Mix,X,Strength 28d (MPa)\nA,1,30\n", **options).problems)


def test_a_remembered_mapping_is_weaker_and_never_goes_by_letter():
    file = "Mix,FA (kg/m3),fc 28d (MPa)\nA,100,30\n"
    remembered = {"FA (kg/m3)": "fly_ash_kg_m3", "Gone": "water_kg_m3", "C": "ignore", "Water [A]": "ignore"}
    assert meanings(clean(file, remembered=remembered)) == ["mix", "fly_ash_kg_m3", f"{FC}@28"]
    assert meanings(clean(file, remembered=remembered, mapping={"FA": "slag_kg_m3"}))[1] == "slag_kg_m3"


@pytest.mark.parametrize("meaning", [f"{FC}@28", f"{FC}:psi"])
def test_a_remembered_mapping_that_the_file_contradicts_is_asked_about(meaning):
    file = "Mix,Age (d),Result\nA,7,20\nA,28,30\nA,56,35\n"
    assert [problem.cell for problem in read(file, remembered={"Result": meaning}).problems] == ["C1"]


def test_kept_names_are_snake_case_distinct_and_not_in_the_vocabulary():
    file = "Mix,Blaine (m²/kg),Größe %,Size,Size,co2_kg_m3,slump_mm,fc 28d (MPa)\nA,380,2,big,small,300,80,30\n"
    assert clean(file, mapping={"slump_mm": "keep", "Size": "keep"}).mixes["attributes"][0] == {
        "blaine_m2_kg": 380,
        "grosse_pct": 2,
        "size": "big",
        "size_2": "small",
        "co2_kg_m3_as_given": 300,
        "slump_mm_as_given": 80,
    }


@pytest.mark.parametrize("term", PROPERTIES.values(), ids=PROPERTIES)
def test_every_property_is_read_under_its_name_and_under_its_title(term):
    value = sum(term.usual) / 2
    for header in (term.name, term.title):
        assert values(clean(f'Mix,Age (days),"{header}"\nA,28,{value}\n'), term.name) == [value]


@pytest.mark.parametrize(("unit", "typed"), [("mm/√min", "MM / √min"), ("min", "minutes")])
def test_a_new_property_is_known_by_a_unit_that_has_no_conversions(monkeypatch, unit, typed):
    term = Term("new", "New", Group.DURABILITY, unit)
    monkeypatch.setitem(PROPERTIES, term.name, term)
    assert factor(unit_spelled.__wrapped__(typed), term) == 1
    assert factor("mm", term) is None
