"""The wide table that exports, snapshots and models share: one row a result, one column a property."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from pozzolan.concrete.materials import CATALOGUE, material_of_column
from pozzolan.concrete.records import MIX_FIELDS, RESULT_CONDITIONS
from pozzolan.concrete.vocabulary import Type, is_property, term_named


def mix_table(mixes: pd.DataFrame) -> pd.DataFrame:
    """One row a mix, with a column for each amount and attribute. Columns with no value are left out."""
    amounts = _spread(mixes["amounts"]).astype(float)
    # An unlisted material is 0 in a mix that has amounts, and unknown in one that has none.
    amounts = amounts.fillna(0.0).where(amounts.notna().any(axis=1), axis=0)
    fields = mixes[[name for name in MIX_FIELDS if name not in {"source", "amounts", "attributes"}]]
    table = _typed(pd.concat([fields, amounts, _spread(mixes["attributes"])], axis=1))
    return table[in_order(table.columns)]


def result_table(mixes: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """Each result beside its mix, on the index of `results`. Columns with no value are left out."""
    of_mix = mix_table(mixes).reindex(results["mix_id"]).set_axis(results.index)
    of_result = _typed(pd.concat([results[list(RESULT_CONDITIONS)], _spread(results["details"])], axis=1))
    # One file may keep a column with the mix, and another with the result.
    for name in of_mix.columns.intersection(of_result.columns):
        of_result[name] = _one_type(of_result[name].astype(object).fillna(of_mix.pop(name).astype(object)))
    values = {
        name: results["value"].where(results["property"] == name).astype(float)
        for name in sorted(results["property"].unique())
    }
    table = pd.concat([of_mix, of_result, pd.DataFrame(values, index=results.index)], axis=1)
    return table[in_order(table.columns)]


def aligned(table: pd.DataFrame, columns: Iterable[str]) -> pd.DataFrame:
    """With just these columns. A material that the table lacks is 0 in the rows that have amounts."""
    has_amounts = table[[name for name in table if material_of_column(str(name))]].notna().any(axis=1)
    absent = {
        name: np.where(has_amounts, 0.0, np.nan) for name in columns if name not in table and material_of_column(name)
    }
    return table.assign(**absent).reindex(columns=list(columns))


def in_order(*headers: Iterable[str]) -> list[str]:
    """The columns of several tables as one header: the mix, its amounts and attributes, the result, the properties.

    A column that the vocabulary lacks keeps its side of `lab`. That tells the importer an attribute from a detail.
    """
    lists = [list(header) for header in headers]
    details = {name for names in lists if "lab" in names for name in names[names.index("lab") :]}

    def place(name: str) -> tuple[int, int, str]:
        if material := material_of_column(name):
            return 1, list(CATALOGUE).index(material.kind), name
        if name in RESULT_CONDITIONS:
            return 3, RESULT_CONDITIONS.index(name), name
        if name in MIX_FIELDS:
            return 0, MIX_FIELDS.index(name), name
        return 5 if is_property(name) else 4 if name in details else 2, 0, name

    return sorted({name for names in lists for name in names}, key=place)


def _spread(mappings: pd.Series) -> pd.DataFrame:
    filled = mappings[mappings.astype(bool)]
    return pd.DataFrame(filled.tolist(), index=filled.index).reindex(mappings.index)


def _typed(table: pd.DataFrame) -> pd.DataFrame:
    known = {name: column.notna() & (column != "") for name, column in table.items()}
    filled = {name: _one_type(table[name].where(is_known)) for name, is_known in known.items() if is_known.any()}
    return pd.DataFrame(filled, index=table.index)


def _one_type(column: pd.Series) -> pd.Series:
    """Numbers as floats and all else as text (dates in ISO form), since a Parquet column has one type."""
    term = term_named(str(column.name))
    is_number = term.type is Type.NUMBER if term else pd.api.types.is_numeric_dtype(column.infer_objects())
    if term is None and not is_number:  # Pit 12 is not pit "12.0".
        column = column.map(lambda cell: f"{cell:.0f}" if isinstance(cell, float) and cell.is_integer() else cell)
    return column.astype(float if is_number else "str")
