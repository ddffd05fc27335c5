"""Where the table lies in a sheet: its columns and rows of data, and what is only a note or a total."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from xlsxwriter.utility import xl_col_to_name

from pozzolan.errors import Refusal
from pozzolan.sheets import limits
from pozzolan.sheets.findings import Findings, quoted
from pozzolan.sheets.grid import Grid
from pozzolan.sheets.head import Head, column_labels, is_header, is_known, require_mixes_down
from pozzolan.sheets.headers import read_header, takes_an_age
from pozzolan.sheets.numbers import NOTHING, Cells
from pozzolan.sheets.spellings import ABOUT_EXPOSURE
from pozzolan.wording import listing

_SUMMARY = (
    r"(?:grand |sub-? ?|overall )?(?:totals?|sum|averages?|avg|mean|median|st(?:d|andard)?\.? ?dev\w*)\W*(?:\(.*\))?"
)
# These could be a mix's code, unless they come with one of the above.
_MAYBE_SUMMARY = r"(?:min(?:imum)?|max(?:imum)?|count|range|std?|sd|cov)\W*"
_MOST_HEADERS = 1_000


@dataclass(eq=False)
class Strip:
    """One column of the table."""

    place: int
    letter: str
    header: str
    cells: Cells
    above: tuple[str, ...] = ()  # Group labels and titles over the header, nearest first.
    is_aside: bool = False  # Notes beside the table.
    holds_results: bool = False  # Made from the rows that name one test.
    heads_others: bool = False  # Its cells became the headers of such columns.


@dataclass(eq=False)
class Table:
    strips: list[Strip]
    findings: Findings
    grid: Grid
    is_export: bool
    titles: list[str]
    before_skipping: np.ndarray  # The grid's rows of data, with those that were skipped.

    @property
    def separator(self) -> str:
        return self.grid.separator


def lay_out(grid: Grid, head: Head, skip: list[str]) -> Table:
    headers, above = column_labels(grid, head)
    is_export = {"mix", "mix_lab"} <= set(headers) and _results_are_exact(headers)
    findings = Findings(grid.name, head.main + 1)
    body, skipped = _skipped(grid.text.iloc[head.last + 1 :], skip, findings)
    filled = (body != "").to_numpy()
    within = _within_table(headers, filled)
    rows = np.flatnonzero(filled[:, within].any(axis=1))
    require_mixes_down(grid, headers, body[int(np.argmax(within))].iloc[rows[:200]].tolist())
    if not is_export:
        rows = _data_rows(body.iloc[rows, within], filled[rows][:, within], head, findings) - head.last - 1
    if len(rows) > limits.MAX_ROWS:
        raise Refusal(f"The table has more than {limits.MAX_ROWS:,} rows. Split it into several files.")
    places = rows + head.last + 1
    findings.rows = places + 1
    _refuse_shifted_rows(grid, head, places, findings)
    body = body.iloc[rows].reset_index(drop=True)
    strips = [
        Strip(at, xl_col_to_name(at), header, Cells(body[at], grid.typed[places, at]), above[at], not within[at])
        for at, header in enumerate(headers)
        if header or (at < grid.widths[head.main : head.last + 1].max() and filled[:, at].any())
    ]
    titles = [cell for row, cells in head.rows.items() if row < head.main for cell in cells if cell]
    return Table(strips, findings, grid, is_export, [*titles, grid.name], np.union1d(places, skipped))


def _results_are_exact(headers: list[str]) -> bool:
    results = [clues.is_exact for clues in map(read_header, headers) if any(map(takes_an_age, clues.names))]
    return any(results) or not results


def _within_table(headers: list[str], filled: np.ndarray) -> np.ndarray:
    """False for notes: sparse columns that have no header, or an unknown one beyond an empty column."""
    named = np.array([bool(header) for header in headers])
    counts = filled.sum(axis=0)
    sparse = 2 * counts <= counts[named].max(initial=0)
    past_gap = np.maximum.accumulate(~named & (counts == 0) & np.maximum.accumulate(named))
    known = np.array([is_known(header) for header in headers])
    return np.where(named, ~(past_gap & sparse & ~known), ~sparse & ~past_gap)


def _skipped(body: pd.DataFrame, skip: list[str], findings: Findings) -> tuple[pd.DataFrame, np.ndarray]:
    """The rows with the skipped cells blank, and the numbers of those that are blank throughout."""
    letters = {xl_col_to_name(at): at for at in range(body.shape[1])}
    blank = np.zeros(body.shape, dtype=bool)
    first = int(body.index[0]) + 1 if len(body) else 0
    for entry in skip:
        place = re.fullmatch(r"(?:.*!)?([A-Z]*)(\d{1,9})(?:-(\d{1,9}))?", entry.strip().upper())
        if place and place[1] in {"", *letters} and 0 <= int(place[2]) - first < len(body):
            rows = slice(int(place[2]) - first, int(place[3] or place[2]) - first + 1)
            blank[rows, letters.get(place[1], slice(None))] = True
        else:
            findings.ask(f"Cannot skip {entry!r}: it is no cell (such as F14) or row (such as 14) of the table.")
    if blank.any():
        findings.tell(f"Skipped as asked: {listing(skip)}.")
    return body.mask(blank, "") if blank.any() else body, body.index.to_numpy()[blank.all(axis=1)]


def _data_rows(body: pd.DataFrame, filled: np.ndarray, head: Head, findings: Findings) -> np.ndarray:
    """The rows that are not a repeated header, a summary or a line of text."""
    if body.empty:
        return body.index.to_numpy()
    label = body.iloc[:, 0]
    for at in range(1, min(body.shape[1], 12)):
        if (label == "").any():
            label = label.mask(label == "", body.iloc[:, at])
    labels = Cells(label, np.zeros(len(label), dtype=bool))
    naming = [
        at
        for at in body.columns
        if read_header(head.rows[head.main][int(at)]).names in {("specimen",), ("batch",), ("age_days",)}
    ]
    columns = [labels, *(Cells(body[at], labels.typed) for at in naming)]
    summary = np.any([cells.matching(_SUMMARY) for cells in columns], axis=0)
    if summary.any():
        summary |= np.any([cells.matching(_MAYBE_SUMMARY) for cells in columns], axis=0)
    repeated, reheaded = np.zeros((2, len(body)), dtype=bool)
    for cells in (cells for row, cells in head.rows.items() if row >= head.main):
        header = np.array(cells, dtype=object)[body.columns]
        alike = np.flatnonzero(label == next(filter(None, header), ""))
        repeated[alike] |= (body.iloc[alike].to_numpy() == header).all(axis=1)
        reheaded[alike[:_MOST_HEADERS]] = [
            is_header(row) for row in body.iloc[alike[:_MOST_HEADERS]].to_numpy().tolist()
        ]
    alone = filled.sum(axis=1) == 1
    # Where other rows leave the first column blank, a lone cell in it names their mix.
    remark = alone & filled[:, 0] & ~labels.plain & (2 * filled[~alone, 0].sum() > (~alone).sum())
    findings.rows = body.index.to_numpy() + 1
    _refuse_sections(label, remark & (np.cumsum(~alone[::-1])[::-1] > 0), reheaded & ~repeated, findings)
    findings.flag(None, summary, lambda _: "Left out, since it sums up other rows.")
    findings.flag(None, repeated, lambda _: "Left out, since it repeats the header.")
    findings.flag(None, remark & ~summary, lambda at: f"Left out, since it holds only {quoted(label.iloc[at])}.")
    dashes = labels.matching(NOTHING).copy()
    dashes[dashes] = np.all([cells.str.fullmatch(f"(?i:{NOTHING}|)") for _, cells in body[dashes].items()], axis=0)
    return body.index.to_numpy()[~(summary | repeated | reheaded | remark | dashes)]


def _refuse_sections(label: pd.Series, between_rows: np.ndarray, reheaded: np.ndarray, findings: Findings) -> None:
    """Another header, or a line such as "Flexural strength" or "After acid", changes what the rows below it mean."""
    is_section = between_rows.copy()
    is_section[between_rows] = [
        bool(re.search(ABOUT_EXPOSURE, text.casefold()))
        or read_header(text).age_days is not None
        or any(map(takes_an_age, read_header(text).mentions))
        for text in label[between_rows]
    ]
    advice = (
        "seems to start another table. Import each table on its own by skipping the other's rows, or skip this row."
    )
    findings.refuse(None, is_section | reheaded, lambda at: f"{quoted(label.iloc[at])} {advice}")


def _refuse_shifted_rows(grid: Grid, head: Head, places: np.ndarray, findings: Findings) -> None:
    widths, expected = grid.widths[places], grid.widths[head.main : head.last + 1].max()
    extra = (grid.text.iloc[places, expected:] != "").any(axis=1).to_numpy()
    # A separator at the end of every row is a habit; at the end of some, it may have been pushed there.
    shifted = (widths > expected) & (extra | (widths > widths.min(initial=widths.max(initial=0))))
    advice = f"Put quotation marks round a cell that holds {grid.separator!r}, or give the last column a header."
    findings.refuse(None, shifted, lambda at: f"It has {widths[at]} cells and the header has {expected}. {advice}")
