"""Which rows of a sheet are its header, and what they call each column."""

import functools
import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pozzolan.concrete.vocabulary import term_named
from pozzolan.errors import Refusal
from pozzolan.sheets import limits
from pozzolan.sheets.grid import SHAPE, Grid
from pozzolan.sheets.headers import read_header, takes_an_age
from pozzolan.sheets.numbers import is_missing, read_number
from pozzolan.sheets.units import is_own_unit, unit_spelled
from pozzolan.sheets.writing import unguarded


@dataclass(frozen=True)
class Head:
    """The rows down to the last one of the header."""

    rows: dict[int, list[str]]
    main: int
    last: int

    @property
    def has_results(self) -> bool:
        clues = [read_header(cell) for row in self.rows.values() for cell in row if cell]
        return any(clue.age_days or any(map(takes_an_age, clue.names)) for clue in clues)


def find_head(grid: Grid) -> Head | None:
    """None for an empty sheet."""
    filled = np.flatnonzero((grid.text != "").any(axis=1))[: limits.MAX_HEADER_ROWS]
    rows = dict(zip(filled.tolist(), grid.text.iloc[filled].to_numpy().tolist(), strict=True))
    if not rows:
        return None
    # Past the first row of data, a wordy row is data or another table's header.
    widest = max(sum(map(bool, cells)) for cells in rows.values())
    data = (row for above, row in itertools.pairwise(rows) if _is_data(rows[row], rows[above], widest))
    first_data = next(data, max(rows) + 1)
    main = max((row for row in rows if row < first_data), key=lambda row: _header_score(rows[row]))
    last = main
    while last + 1 in rows and last < main + 3 and _continues_header(rows[last + 1], rows[main]):
        last += 1
    return Head({row: cells for row, cells in rows.items() if row <= last}, main, last)


def _unit(cell: str) -> str | None:
    return unit_spelled(cell.strip("()[]"))


def _is_blank(cell: str) -> bool:
    return is_missing(cell.strip("()[]"))


def _is_number(cell: str) -> bool:
    return (number := read_number(cell)) is not None and number.unit not in {"days", "hours", "years", "months"}


def is_known(cell: str) -> bool:
    clues = read_header(cell)
    return bool(clues.names or (clues.is_qualifier and not _is_number(cell)))


def is_header(cells: list[str]) -> bool:
    return sum(map(is_known, cells)) > 1 and not any(map(_is_number, cells))


def _is_data(cells: list[str], above: list[str], widest: int) -> bool:
    """Mostly numbers, or some numbers under a full row of words."""
    filled, numbers = sum(map(bool, cells)), sum(map(_is_number, cells))
    is_under_words = sum(map(bool, above)) == widest and not any(map(_is_number, above))
    is_numeric = 2 * numbers >= filled or (numbers > 0 and is_under_words)
    return is_numeric and filled >= 3 and 2 * filled > widest and not _has_bare_ages(cells)


def _has_bare_ages(cells: list[str]) -> bool:
    """As in "Mix, 7, 28, 56", which is numbers and still a header."""
    first = read_header(next(filter(None, cells)))
    is_label = first.names in {("mix",), ("specimen",)} and first.number is None
    return is_label and all(cell.isdecimal() for cell in cells if _is_number(cell))


def _header_score(cells: list[str]) -> int:
    labels = [cell for cell in cells if cell and not _unit(cell)]
    return 2 * sum(map(is_known, labels)) + len(labels) - (0 if _has_bare_ages(cells) else sum(map(_is_number, labels)))


def _continues_header(cells: list[str], main: list[str]) -> bool:
    """Units, or the ages and replicates under a header that spans them."""
    words = [cell for cell in cells if not _is_blank(cell)]
    if not any(map(_is_number, words)):
        fitting = [bool(_unit(cell)) or read_header(cell).is_qualifier for cell in words]
        spanning = sum(bool(cell and not top) for cell, top in zip(cells, main, strict=True))
        is_lower_tier = (spanning > 0 and not cells[0]) or 2 * sum(map(is_known, words)) > len(words) > 2
        return not words or (2 * sum(fitting) > len(words) or is_lower_tier)
    starts_blank = not next(cell for cell, top in zip(cells, main, strict=True) if top)
    spans = any(cell and not top for cell, top in zip(cells, main, strict=True))
    return starts_blank and spans and all(cell.isdecimal() for cell in words if _is_number(cell))


def column_labels(grid: Grid, head: Head) -> tuple[list[str], list[tuple[str, ...]]]:
    spread = {row: _spread(grid, row, cells) for row, cells in head.rows.items()}
    headers, above = [], []
    for at in range(grid.text.shape[1]):
        tiers = [row for row in range(head.main, head.last + 1) if not _is_blank(head.rows[row][at])]
        parts = [spread[row][at] for row in range(head.main, max(tiers, default=-1) + 1)]
        if not tiers:  # The label is in the row above, or in a merged cell to the left.
            upper = head.rows.get(head.main - 1, [])
            parts = [upper[at] if sum(map(bool, upper)) > 1 else ""]
            merged = [left for (top, left), (_, right) in grid.merged if top == head.main and left < at <= right]
            parts = [head.rows[head.main][merged[0]]] if merged else parts
        parts = [part for part in parts if not _is_blank(part)]
        headers.append(" ".join(functools.reduce(_joined, parts, "").split()))
        above.append(tuple(spread[row][at] for row in reversed(spread) if row < head.main and spread[row][at]))
    return (unguarded(pd.Series(headers, dtype="str")).tolist() if grid.separator else headers), above


def _joined(header: str, below: str) -> str:
    unit, clues = _unit(below), read_header(header)
    if not header or not unit:
        return f"{header} {below}"
    is_named = clues.is_exact and (term := term_named(clues.phrase)) and is_own_unit(unit, term)
    is_said = unit == clues.unit or (unit == "%" and clues.unit.startswith("% "))  # As under "% of binder".
    return header if is_said or is_named else f"{header} ({below.strip('()[]')})"


def _spread(grid: Grid, row: int, cells: list[str]) -> list[str]:
    """A label covers its merged range, or else the blanks to its right. A unit covers nothing."""
    ends = {left: right for (top, left), (_, right) in grid.merged if top == row}
    labels, start = [], 0
    for at, cell in enumerate(cells):
        start = at if cell else start
        covers = at <= ends.get(start, at) and not _unit(cells[start])
        labels.append(cell or (cells[start] if covers else ""))
    return labels


def require_mixes_down(grid: Grid, headers: list[str], first_column: list[str]) -> None:
    def names(cells: list[str]) -> set[str]:
        return {clues.names[0] for clues in map(read_header, cells) if clues.names and clues.number is None}

    across, down = names(headers[1:]), names(first_column)
    ages = sum(read_header(cell).age_days is not None for cell in set(first_column))
    if not across and (len(down) >= 3 or (ages >= 2 and not any(map(is_known, headers[1:])))):
        raise Refusal(f"{grid.name or 'The file'} has its names down the first column, and its mixes across. {SHAPE}")
    is_a_note = sum(map(bool, headers)) == 1 and len(headers) > 2
    is_data = 2 * sum(map(_is_number, headers)) > len(headers)
    if not any(headers) or ((is_a_note or is_data) and not any(map(is_known, headers))):
        raise Refusal(
            f"{grid.name or 'The file'} has no header row in its first {limits.MAX_HEADER_ROWS} rows. {SHAPE}"
        )
