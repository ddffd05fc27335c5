"""Whatever a study, explanation, search or ranking gives is fit for a page: words for names, and units for numbers."""

import re
from functools import cache

import pandas as pd
import pytest

from pozzolan.concrete.vocabulary import TERMS, term_named
from pozzolan.decide.catalogue import SEARCHES
from pozzolan.decide.firmness import firmness
from pozzolan.decide.ranking import rank_mixes
from pozzolan.errors import Refusal
from pozzolan.examples import QUATERNARY_CSV, YEH_CSV
from pozzolan.explain.catalogue import EXPLANATIONS
from pozzolan.learn.dataset import training_set
from pozzolan.learn.progress import Progress
from pozzolan.learn.recipe import Recipe
from pozzolan.learn.training import follow
from pozzolan.plots.ranking import firmness_figures, ranking_figures
from pozzolan.studies.catalogue import STUDIES
from pozzolan.studies.outcome import column_title

FC = "compressive_strength_mpa"
KEY = re.compile(r"[a-z0-9]_[a-z0-9]|@\d")
UNITS = {term.unit for term in TERMS.values() if term.unit} | {"kg", "m³", "kPa"}
# After the last comma comes a unit, or one built on it, such as "MPa²" or "kg/m³ per MPa".
HAS_UNIT = re.compile(rf", (?:{'|'.join(map(re.escape, UNITS))})(?![A-Za-z])[^,]*$| per kg$| in MPa$")
# Numbers that have no unit, by `table.column`. Whole numbers are counts, and need no entry.
PURE = re.compile(
    r"(scaled|coefficients|loadings|scores)\..*|curves\.(?!prediction|value).*|k_values\.(k_value|standard_error)"
    r"|.*\.(r|r2|adjusted_r2|p_value|f_ratio|aicc|akaike_weight|relative_strength|ratio_to_control|ageing_exponent"
    r"|grade|weight|falls_to|rises_to|measured_over_code|(first|total)_order(_margin)?)|components\.variance"
)
QUICKLY = {"generations": 2, "confidence_pct": 50, "samples": 256, "rows": 5, "repeats": 2}


@cache
def examples():
    quaternary, yeh = pd.read_csv(QUATERNARY_CSV), pd.read_csv(YEH_CSV)[:150]
    quaternary["flexural_strength_mpa"] = 0.7 * quaternary[FC] ** 0.55  # So that the design codes have their table.
    yeh["mix"] = "M" + yeh.groupby(list(yeh.filter(like="_kg_m3"))).ngroup().astype(str)
    tables = [quaternary, yeh]
    trainings = [training_set(table, FC) for table in tables]
    models = [follow(Recipe("linear"), data.sample, Progress())[0] for data in trainings]
    return list(zip(tables, trainings, models, strict=True))


def quickly(parameters):
    return {each.name: QUICKLY[each.name] for each in parameters if each.name in QUICKLY}


def answer(kind, table, data, model):
    """An outcome and its figures."""
    if method := EXPLANATIONS.get(kind):
        outcome = method.run(model, data, Recipe("linear"), **quickly(method.parameters(model.ranges)))
        return outcome, {key: plot for key, (plot, _) in method.figures(outcome.tables, outcome.parameters, FC).items()}
    if method := (STUDIES | SEARCHES).get(kind):
        outcome = method.run(table, [model] if kind in SEARCHES else [], **quickly(method.parameters))
        return outcome, method.figures(outcome.tables, outcome.parameters)
    lacking = table.drop(table.index[table["age_days"] == 28][-1])  # For the model to fill.
    ranking = rank_mixes(
        lacking, models=[model], maximize=[f"{FC}@28"], minimize=["co2_kg_m3"], at_most={"cement_kg_m3": 390}
    )
    if kind == "ranking":
        return ranking, ranking_figures(ranking.tables)
    outcome = firmness(ranking.tables, ranking.parameters, draws=100)
    return outcome, firmness_figures(outcome.tables)


def lacking_a_unit(name, table, titles):
    """A unit ends the column's title, or stands in a column of its own after a run of numbers."""
    lacking, unit_follows = [], False
    for column in reversed(table.columns):
        title, term = column_title(titles, name, column), term_named(column.partition("@")[0])
        if table[column].dtype.kind != "f":
            unit_follows = column.endswith("unit")
        elif not (
            HAS_UNIT.search(title) or unit_follows or PURE.fullmatch(f"{name}.{column}") or (term and not term.unit)
        ):
            lacking.append(f"{name}.{column}")
    return lacking


def wording(outcome, figures):
    yield from [*outcome.findings, *outcome.cautions, *figures]
    for name, table in outcome.tables.items():
        yield from (column_title(outcome.titles, name, column) for column in table)
        cells = {cell for column in table.select_dtypes("str") for cell in table[column].dropna()}
        yield from (cell for cell in cells if not term_named(cell.partition("@")[0]))  # Pages give those titles.
    for figure in figures.values():
        yield from (trace.name or "" for trace in figure.data)
        for axis in (figure.layout.xaxis, figure.layout.yaxis):
            yield from [axis.title.text or "", *(axis.ticktext or [])]


@pytest.mark.parametrize("kind", [*STUDIES, *EXPLANATIONS, *SEARCHES, "ranking", "firmness"])
def test_numbers_have_units_and_names_are_in_words(kind):
    answers, causes = [], []
    for example in examples():
        try:
            answers.append(answer(kind, *example))
        except Refusal as refusal:  # Yeh measured no chloride.
            causes += refusal.causes
    assert answers
    assert list(filter(KEY.search, causes)) == []
    for outcome, figures in answers:
        assert [c for name, table in outcome.tables.items() for c in lacking_a_unit(name, table, outcome.titles)] == []
        assert list(filter(KEY.search, wording(outcome, figures))) == []


def test_a_coefficient_is_in_the_response_per_its_factors():
    table = examples()[0][0].assign(curing_temp_c=lambda table: table["zeolite_kg_m3"])
    outcome = STUDIES["response-surface"].run(table, factors=["nano_silica_kg_m3", "curing_temp_c"])
    units = ["MPa", "MPa per kg/m³", "MPa per °C", "MPa per (kg/m³)²", "MPa per (kg/m³)·°C"]
    assert outcome.table["unit"].tolist() == units
    assert outcome.tables["optimum"]["unit"].tolist() == ["kg/m³", "°C"]


def test_a_column_that_borrows_a_name_does_not_borrow_its_unit():
    shap, ranking = (answer(kind, *examples()[0])[0] for kind in ("shap", "ranking"))
    assert column_title(shap.titles, "contributions", "age_days") == "Age, MPa"
    assert column_title(shap.titles, "inputs", "age_days") == "Age, days"
    assert column_title(ranking.titles, "scaled", "co2_kg_m3") == "Embodied CO₂"
