"""What studies, rankings and searches have in common: how one is declared, and what it gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import pandas as pd

from pozzolan.concrete.vocabulary import title_of, unit_of
from pozzolan.studies.parameters import Parameter, read_parameters

if TYPE_CHECKING:
    import plotly.graph_objects as go

Tables = Mapping[str, pd.DataFrame]


@dataclass(frozen=True)
class Outcome:
    """All of it can be saved: the tables as Parquet, the rest as JSON. The same `parameters` repeat it."""

    tables: dict[str, pd.DataFrame]
    titles: dict[str, str] = field(default_factory=dict)  # With units; `column_title` reads them.
    findings: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    parameters: dict[str, Any] = field(default_factory=dict)
    result_ids: list[int] = field(default_factory=list)  # Labels in the index of the table that was given.

    @property
    def table(self) -> pd.DataFrame:
        """The main one."""
        return next(iter(self.tables.values()))


@dataclass(frozen=True)
class Method:
    """Its two functions are named and not imported, so that listing methods loads neither SciPy nor Plotly."""

    title: str
    question: str
    function: str
    drawing: str
    parameters: tuple[Parameter, ...]

    def read(self, table: pd.DataFrame, given: Mapping[str, Any]) -> dict[str, Any]:
        """Checks the parameters without running anything, and fills in their fixed defaults."""
        return read_parameters(self.parameters, given, table)

    def figures(self, tables: Tables, parameters: Mapping[str, Any]) -> "dict[str, go.Figure]":
        """Each figure under its heading, from a saved outcome."""
        return resolve_name(self.drawing)(tables, parameters)

    def _run(self, table: pd.DataFrame, *others: Any, given: Mapping[str, Any]) -> Outcome:
        values = self.read(table, given)
        outcome = resolve_name(self.function)(table, *others, **values)
        return replace(outcome, parameters=values | outcome.parameters)


def column_title(titles: Mapping[str, str], table: str, column: str) -> str:
    """From an outcome's `titles`, or else the vocabulary. A key `table.column` holds for that table alone."""
    return titles.get(f"{table}.{column}") or titles.get(column) or title_of(column)


def with_unit_column(table: pd.DataFrame, names: str, *numbers: str) -> pd.DataFrame:
    """For `numbers` whose unit differs by row, being that of the row's name in the column `names`."""
    units = table[names].map(unit_of).astype("str")
    table = table.copy()
    known = (units != "") & table[list(numbers)].notna().any(axis=1)
    table.insert(list(table.columns).index(numbers[-1]) + 1, "unit", units.where(known))
    return table
