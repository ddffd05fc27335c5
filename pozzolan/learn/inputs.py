"""A model's inputs: what training saw of each column, and how a user's table becomes a matrix of numbers.

In the matrix, text is the position of its choice, and anything blank or never seen is NaN.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pozzolan.concrete.materials import AMOUNT_SUFFIX
from pozzolan.concrete.vocabulary import Group, Term, Type, term_named
from pozzolan.errors import Refusal

Array = NDArray[Any]
# Plain arrays by name are a table too: for one row, making a DataFrame takes longer than predicting.
Table = pd.DataFrame | Mapping[str, Array]
Cells = pd.Series | Array

_LARGEST = 1e30  # Trees compare in single precision.


def term_of(name: str) -> Term | None:
    """The term behind a name, which may be a property at an age."""
    return term_named(name.partition("@")[0])


def group_of(name: str) -> Group | None:
    if term := term_of(name):
        return term.group
    # A material that the catalogue lacks is still an amount.
    return Group.AMOUNT if name.endswith(AMOUNT_SUFFIX) else None


@dataclass(frozen=True)
class Column:
    """A number from `low` to `high`, or text with its `choices`."""

    name: str
    typical: float | str
    has_blanks: bool
    low: float = 0.0
    high: float = 0.0
    choices: tuple[str, ...] = ()

    @classmethod
    def seen_in(cls, name: str, values: Array) -> Self:
        if values.dtype == object:
            choices, counts = np.unique(values[values != ""], return_counts=True)
            return cls(name, choices[counts.argmax()], bool((values == "").any()), choices=tuple(choices))
        known = values[~np.isnan(values)]
        typical = float(np.quantile(known, 0.5, method="lower"))
        return cls(name, typical, len(known) < len(values), float(known.min()), float(known.max()))

    @cached_property
    def group(self) -> Group | None:
        return group_of(self.name)

    @property
    def varies(self) -> bool:
        # Text that only some rows have, such as an exposure, tells those rows from the rest.
        return len(self.choices) + self.has_blanks > 1 if self.choices else self.low < self.high

    @cached_property
    def _codes(self) -> dict[str, float]:
        return {choice: float(code) for code, choice in enumerate(self.choices)}

    def encode(self, values: Array) -> Array:
        return np.fromiter(map(self._codes.get, values, repeat(np.nan)), float) if self.choices else values

    def excludes(self, values: Array) -> Array:
        """Which values lie outside what training saw."""
        if self.group is Group.ORIGIN and self.varies:
            return np.zeros(len(values), dtype=bool)  # A new lab widens the interval instead.
        blank_is_new = self.varies and not self.has_blanks
        if self.choices:
            return np.where(values == "", blank_is_new, np.isnan(self.encode(values)))
        slack = 1e-9 * max(abs(self.low), abs(self.high))
        return (values < self.low - slack) | (values > self.high + slack) | (np.isnan(values) & blank_is_new)


@dataclass(frozen=True)
class Inputs:
    """`columns` are in the order of their names, so that the order in a table changes nothing.

    `ignored` are columns that training was shown and left out.
    """

    columns: tuple[Column, ...]
    ignored: tuple[str, ...] = ()

    @classmethod
    def seen_in(cls, frame: pd.DataFrame, ignored: Iterable[str] = ()) -> Self:
        given = _by_name(frame)
        names = sorted(name for name in given if group_of(name) is not Group.IDENTITY)
        values = _read(given, len(frame), {name: _holds_text(name, pd.Series(given[name])) for name in names})
        filled = [name for name in names if not _blank(values[name]).all()]
        return cls(tuple(Column.seen_in(name, values[name]) for name in filled), tuple(ignored))

    @cached_property
    def varied(self) -> tuple[Column, ...]:
        """The matrix's columns. One that never varied is no input."""
        return tuple(column for column in self.columns if column.varies)

    @cached_property
    def names(self) -> list[str]:
        return [column.name for column in self.varied]

    def read(self, table: Table) -> dict[str, Array]:
        """Each known column as numbers or as text. Refuses a table that the model cannot honestly answer for."""
        given = _by_name(table)
        is_text = {column.name: bool(column.choices) for column in self.columns}
        new_materials = [
            name
            for name in given
            if name not in is_text and name not in self.ignored and group_of(name) is Group.AMOUNT
        ]
        causes = [
            f"{column.name} is missing, and the model was trained with it. Add the column."
            for column in self.varied
            if column.name not in given and not self._is_optional(column)
        ]
        try:
            values = _read(given, _length(table), is_text | dict.fromkeys(new_materials, False))
        except Refusal as refusal:
            raise Refusal(*causes, *refusal.causes) from None
        causes += [
            f"{name}: the model never saw this material. Remove those mixes, or train on results that have it."
            for name in new_materials
            if (values[name] > 0).any()
        ]
        if causes:
            raise Refusal(*causes)
        return values

    def matrix(self, values: dict[str, Array]) -> Array:
        return np.array([column.encode(values[column.name]) for column in self.varied], dtype=float).T

    def encode(self, frame: pd.DataFrame) -> Array:
        return self.matrix(self.read(frame))

    def _is_optional(self, column: Column) -> bool:
        has_amounts = any(other.group is Group.AMOUNT for other in self.varied)
        return column.group is Group.ORIGIN or (column.group is Group.RATIO and column.has_blanks and has_amounts)


def read_numbers(name: str, column: Cells) -> Array:
    """Floats, with NaN for a blank. Refuses text and impossible values, naming the first and counting the rest."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "fiub":
        numbers = np.asarray(column, dtype=float)
    else:
        cells = pd.Series(column, dtype=object)
        numbers = pd.to_numeric(cells, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
        if (is_text := np.isnan(numbers) & (read_text(name, column) != "")).any():
            raise Refusal(f"{_place(name, is_text)}: {cells.iloc[is_text.argmax()]!r} is not a number.")
    term = term_of(name) or Term(name, name, Group.CONDITION)
    low, high = term.possible
    if (impossible := (numbers < max(low, -_LARGEST)) | (numbers > min(high, _LARGEST))).any():
        value = numbers[impossible.argmax()]
        raise Refusal(f"{_place(name, impossible)}: {term.impossibility(value) or f'{value:g} is too large.'}")
    return numbers


def read_text(name: str, column: Cells) -> Array:
    """Trimmed text, with "" for a blank."""
    term = term_of(name)
    if column.dtype == "str":  # Each distinct text is then read once. Among objects, True would pass for 1.
        codes, distinct = pd.factorize(column, use_na_sentinel=False)
        return read_text(name, np.asarray(distinct, dtype=object))[codes]
    cells = np.asarray(column, dtype=object)
    texts = [_as_text(cell) if known else "" for cell, known in zip(cells, pd.notna(cells), strict=True)]
    return np.array([text.lower() for text in texts] if term and term.choices else texts, dtype=object)


def _as_text(cell: object) -> str:
    # Lab 7 arrives as 7.0 from a column that has a blank in it.
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell).strip()


def _place(name: str, wrong: Array) -> str:
    others = wrong.sum() - 1
    return f"{name}, row {wrong.argmax() + 1}" + (f" (and {others} more)" if others else "")


def _blank(values: Array) -> Array:
    return values == "" if values.dtype == object else np.isnan(values)


def _length(table: Table) -> int:
    return len(table) if isinstance(table, pd.DataFrame) else max(map(len, table.values()), default=0)


def _by_name(table: Table) -> Mapping[str, Cells]:
    if not isinstance(table, pd.DataFrame):
        return table
    columns = {str(label): column for label, column in table.items()}
    if len(columns) < table.shape[1]:
        names = table.columns.astype(str)
        raise Refusal(*(f"Two columns are named {name}. Keep one." for name in names[names.duplicated()].unique()))
    return columns


def _holds_text(name: str, column: pd.Series) -> bool:
    if term := term_of(name):
        return term.type is not Type.NUMBER
    if isinstance(column.dtype, pd.CategoricalDtype):
        return True
    if group_of(name) is Group.AMOUNT or pd.api.types.is_numeric_dtype(column):
        return False
    not_numbers = column[pd.to_numeric(column.astype(object), errors="coerce").isna().to_numpy()]
    return bool((read_text(name, not_numbers) != "").any())


def _read(given: Mapping[str, Cells], rows: int, is_text: dict[str, bool]) -> dict[str, Array]:
    values: dict[str, Array] = {}
    causes = []
    for name, text in is_text.items():
        if name not in given:
            values[name] = np.full(rows, "", dtype=object) if text else np.full(rows, np.nan)
            continue
        try:
            values[name] = (read_text if text else read_numbers)(name, given[name])
        except Refusal as refusal:
            causes += refusal.causes
    if causes:
        raise Refusal(*causes)
    # A blank material is 0 in a mix that has amounts, and unknown in one that has none.
    if amounts := [name for name in values if name in given and group_of(name) is Group.AMOUNT]:
        block = np.array([values[name] for name in amounts])
        blank = np.isnan(block)
        values.update(zip(amounts, np.where(blank & ~blank.all(axis=0), 0.0, block), strict=True))
    return values
