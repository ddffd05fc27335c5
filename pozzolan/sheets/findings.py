"""The problems and notices of one reading, gathered so that all come at once and a large file gives few."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from pozzolan.sheets import limits
from pozzolan.sheets.report import Choice, Problem
from pozzolan.wording import counted, listing

SKIP_BAD_ROWS = Choice("Skip every row that has a bad cell", "values", "bad_rows", "skip")


class Place(Protocol):
    letter: str
    header: str


def quoted(text: str) -> str:
    return f'"{text[:40]}…"' if len(text) > 40 else f'"{text}"'


@dataclass
class Findings:
    sheet: str
    header_row: int = 1
    rows: np.ndarray = field(default_factory=lambda: np.zeros(0, dtype=int))  # The sheet's number for each data row.
    problems: list[Problem] = field(default_factory=list)
    notices: list[Problem] = field(default_factory=list)
    bad_rows: set[int] = field(default_factory=set)

    def ask(
        self, message: str, column: Place | None = None, choices: Sequence[Choice] = (), *, at: int | None = None
    ) -> None:
        self.problems.append(self._at(message, column, None if at is None else int(self.rows[at]), choices))

    def tell(self, message: str, column: Place | None = None, choices: Sequence[Choice] = ()) -> None:
        self.notices.append(self._at(message, column, None, choices))

    def refuse(
        self, column: Place | None, where: np.ndarray, describe: Callable[[int], str], *, whole_row: bool = False
    ) -> None:
        """A problem for each cell. `whole_row` is for cells without which the rest of the row would mislead."""
        places = np.flatnonzero(where)
        self.bad_rows.update(self.rows[places].tolist())
        for place in places[: limits.MAX_PROBLEMS_PER_COLUMN].tolist():
            row = int(self.rows[place])
            choices = [Choice("Skip this row", "skip", value=str(row))]
            if column and not whole_row:
                choices.insert(0, Choice("Skip this cell", "skip", value=f"{column.letter}{row}"))
            self.problems.append(self._at(describe(place), column, row, choices))
        if (more := len(places) - limits.MAX_PROBLEMS_PER_COLUMN) > 0:
            self.ask(f"The same goes for {counted(more, 'more row')}.", column, [SKIP_BAD_ROWS])

    def flag(
        self, column: Place | None, where: np.ndarray, describe: Callable[[int], str], choices: Sequence[Choice] = ()
    ) -> None:
        """One notice for the first cell, which counts the others."""
        if len(places := np.flatnonzero(where)):
            others = self.rows[places[1:]].tolist()
            also = f" Also in row{'s' * (len(others) > 1)} {listing(others)}." if others else ""
            self.notices.append(self._at(describe(int(places[0])) + also, column, int(self.rows[places[0]]), choices))

    def _at(self, message: str, column: Place | None, row: int | None, choices: Sequence[Choice]) -> Problem:
        cell = f"{column.letter}{row or self.header_row}" if column else ""
        return Problem(message, cell, row, column.header if column else "", tuple(choices), self.sheet)
