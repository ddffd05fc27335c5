"""A file as records: bytes, grid, layout, columns' meanings, values, and then mixes and results."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pozzolan.concrete.records import RESULT_FIELDS
from pozzolan.concrete.vocabulary import TERMS
from pozzolan.errors import Refusal
from pozzolan.sheets.amounts import apply_amount_unit, doubt_bare_amounts
from pozzolan.sheets.columns import interpret
from pozzolan.sheets.ditto import fill_down
from pozzolan.sheets.doubts import reconsider
from pozzolan.sheets.findings import Findings
from pozzolan.sheets.grid import SHAPE, Grid, read_grids
from pozzolan.sheets.head import Head, find_head
from pozzolan.sheets.headers import COMPRESSIVE, LOAD
from pozzolan.sheets.layout import Strip, Table, lay_out
from pozzolan.sheets.long_form import widened
from pozzolan.sheets.meanings import IGNORE, INPUT, Field, Meaning
from pozzolan.sheets.measures import ask_decimal_mark, read_numbers, settle_units
from pozzolan.sheets.mixes import as_dicts, group_mixes
from pozzolan.sheets.numbers import CODE
from pozzolan.sheets.report import Choice, Column, Options, Problem, Reading
from pozzolan.sheets.results import gather, read_series
from pozzolan.sheets.rows import Rows, read_rows
from pozzolan.sheets.specimens import complete_exposure, complete_shapes, split_sizes
from pozzolan.sheets.spellings import TOTALS
from pozzolan.sheets.twins import name_kept, part_twins
from pozzolan.sheets.units import is_own_unit
from pozzolan.sheets.writing import unguarded
from pozzolan.wording import counted, listing

_READINGS = [LOAD, "specimen_length_mm", "loaded_area_mm2", "span_mm"]
_SAMPLES = 4


def read_sheet(content: bytes, filename: str, options: Options) -> Reading:
    """Raises Refusal only when there is no table to show. Anything else that is wrong is among its problems."""
    names, grid, head, about_sheet = _choose_sheet(content, filename, options)
    reading, bad_rows = _read(grid, head, options)
    if bad_rows and options.values.get("bad_rows") == "skip":
        reading, _ = _read(grid, head, replace(options, skip=[*options.skip, *map(str, sorted(bad_rows))]))
    problems, notices = about_sheet.problems + reading.problems, about_sheet.notices + reading.notices
    return replace(reading, sheets=names, problems=problems, notices=notices)


def read_inputs(content: bytes, filename: str, options: Options) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The file's own columns, and the same rows in the vocabulary's names and units."""
    _, grid, head, about_sheet = _choose_sheet(content, filename, options)
    table = lay_out(grid, head, list(options.skip))
    shown = pd.concat([_shown(strip, table) for strip in table.strips if not strip.is_aside], axis=1)
    fields, rows = _understand(table, options)
    # What is wrong with a result does not matter to a prediction.
    results = {each.letter for each in fields if each.is_result}
    problems = [
        *about_sheet.problems,
        *(p for p in table.findings.problems if p.cell.rstrip("0123456789") not in results),
    ]
    if problems:
        raise Refusal(*(problem.for_terminal for problem in _in_order(problems)))
    series = read_series(fields, rows, table, options)
    inputs = pd.concat([rows.known.filter(items=list(TERMS)), rows.amounts, rows.kept], axis=1)
    hardened = [each for each in series if "age_days" in each.own]
    for name in ("age_days", "specimen_shape", "specimen_size_mm"):
        stated = [each.own[name] for each in (hardened if name == "age_days" else series) if name in each.own]
        if stated and name not in inputs and all(pd.Series(stated[0]).equals(pd.Series(other)) for other in stated):
            inputs[name] = stated[0]
    labels = [str(Meaning(each.name, each.field.meaning.age_days)) for each in series]
    measured = pd.DataFrame([each.values for each in series], index=labels, columns=inputs.index)
    inputs = pd.concat([inputs, measured.groupby(level=0, sort=False).mean().T], axis=1)
    for name in inputs.columns.intersection(["cast_date", "test_date"]):
        inputs[name] = inputs[name].dt.strftime("%Y-%m-%d")
    return shown, inputs.mask(inputs == "")


def _shown(strip: Strip, table: Table) -> pd.Series:
    cells = strip.cells
    text = unguarded(cells.text) if table.separator else cells.text
    column = text.where(cells.filled).rename(strip.header)
    if strip.header == "mix" or not cells.plain[cells.filled].all() or cells.matching(CODE).any():
        return column
    return column.astype("Int64" if cells.matching(r"-?\d{0,15}").all() else float)


def _choose_sheet(content: bytes, filename: str, options: Options) -> tuple[list[str], Grid, Head, Findings]:
    names, grids = read_grids(content, filename, options.sheet)
    refusals, tables = [], []
    for grid in grids:
        if isinstance(grid, Refusal):
            refusals += grid.causes
        elif head := find_head(grid):
            tables.append((grid, head))
    if not tables:
        raise Refusal(*refusals or [f"{options.sheet or filename} is empty. {SHAPE}"])
    likely = [(grid, head) for grid, head in tables if head.has_results] or tables
    findings = Findings("", notices=[Problem(cause) for cause in refusals])
    chosen, others = likely[0][0].name, [grid.name for grid, _ in tables if grid is not likely[0][0]]
    if len(likely) > 1:
        choices = [Choice(grid.name, "sheet", value=grid.name) for grid, _ in likely]
        findings.ask(f"Several sheets have a table: {listing(c.label for c in choices)}. Choose one.", None, choices)
    elif others:
        choices = [Choice(name, "sheet", value=name) for name in others]
        findings.tell(f"Read {chosen}, the only sheet with results, and not {listing(others, 'or')}.", None, choices)
    return names, *likely[0], findings


def _understand(table: Table, options: Options) -> tuple[list[Field], Rows]:
    """Every column's meaning and unit, or a question about it, and then all that the rows say but their results."""
    fields = interpret(table, options)
    reconsider(fields, options, table)
    fill_down(fields, table, options)
    fields += split_sizes(fields, table.findings)
    read_numbers(fields, table, options)
    apply_amount_unit(fields, options)
    doubt_bare_amounts(fields, table.findings)
    part_twins(fields, table.findings)
    settle_units(fields, table.findings)
    ask_decimal_mark(fields, table.findings)
    read_numbers(fields, table, options)  # For those that are now only kept.
    name_kept(fields, table)
    rows = read_rows(fields, table, options)
    if not table.is_export:
        complete_shapes(rows, fields)
        complete_exposure(rows, fields, table, options)
    return fields, rows


def _read(grid: Grid, head: Head, options: Options) -> tuple[Reading, set[int]]:
    table = lay_out(grid, head, list(options.skip))
    table.strips = widened(table)
    findings = table.findings
    fields, rows = _understand(table, options)
    grouping = group_mixes(fields, rows, table, options.lab)
    results = gather(read_series(fields, rows, table, options), fields, rows, grouping.mix_ids, table)
    _require_substance(fields, rows, len(results), table)
    details = pd.concat([grouping.details.iloc[results["at"]].reset_index(drop=True), results[_READINGS]], axis=1)
    results = results.assign(
        lab=results["lab"].replace("", options.lab),
        cast_date=_days(results["cast_date"]),
        test_date=_days(results["test_date"]),
        details=pd.Series(as_dicts(details), dtype=object),
        row=findings.rows[results["at"]],
    )
    reading = Reading(
        sheet=grid.name,
        sheets=[],
        columns=[_column(each, strip) for each, strip in zip(fields, table.strips, strict=False)],
        problems=_in_order(findings.problems),
        notices=findings.notices,
        mixes=grouping.mixes,
        results=results[[*RESULT_FIELDS, "row"]],
        inputs=[each.kept_as for each in fields if each.name == INPUT],
        names_mix_lab="mix_lab" in rows.known,
        is_export=table.is_export,
    )
    return reading, findings.bad_rows


def _days(column: pd.Series) -> pd.Series:
    codes, distinct = pd.factorize(column.to_numpy())
    return pd.Series(np.array([*distinct.astype("datetime64[D]").tolist(), None], dtype=object)[codes], dtype=object)


def _require_substance(fields: list[Field], rows: Rows, results: int, table: Table) -> None:
    findings = table.findings
    if not len(findings.rows):
        findings.ask("The table has a header and no rows.")
    # A question about an amount need not hide that no column holds results.
    amounts = {each.letter for each in fields if each.is_unclear and "_kg_m3" in "".join(each.suggestions[:1])}
    if results or any(problem.cell.rstrip("0123456789") not in amounts for problem in findings.problems):
        return
    has_mixes = len(rows.amounts.columns) or "mix" in rows.known
    numeric = [each for each in fields if each.is_kept and each.numbers and not (each.is_told or each.is_unclear)]
    numeric = [] if table.is_export else numeric
    if not any(each.is_result for each in fields) and (numeric or not has_mixes):
        among = (
            f" Map the one that does, or say keep for {listing(each.header for each in numeric)}." if numeric else ""
        )
        likely = [each for each in numeric if each.clues.unit in {"MPa", "psi"}]
        choices = [
            each.choice(f"the compressive strength is under {each.header}", Meaning(COMPRESSIVE)) for each in likely
        ]
        findings.ask(f"No column is understood to hold results.{among or ' ' + SHAPE}", None, choices)
    else:
        findings.tell(f"The table has no results, only {counted(len(findings.rows), 'row')} of mixes.")


def _in_order(problems: list[Problem]) -> list[Problem]:
    """Questions about whole columns first, since an answer may clear many cells."""
    return sorted(dict.fromkeys(problems), key=lambda problem: problem.row or 0)


def _column(each: Field, strip: Strip) -> Column:
    text, term = strip.cells.text, each.meaning.term
    samples = [cell[:60] for cell in text[strip.cells.filled].iloc[:1000].unique()[:_SAMPLES]]
    if each.is_unclear:
        return Column(
            each.letter, each.header, each.key, "unclear", "", each.clues.unit, each.note, samples, each.suggestions
        )
    status = "kept" if each.is_kept else "ignored" if each.name in {IGNORE, *TOTALS} else "mapped"
    meaning, unit = each.meaning, each.meaning.unit or each.clues.unit
    if term and is_own_unit(meaning.unit, term):
        # The name says its own unit, unless the header or a title says another.
        is_contradicted = each.is_told and meaning.unit != each.clues.unit
        meaning, unit = replace(meaning, unit=meaning.unit * is_contradicted), term.unit or each.clues.unit
    return Column(each.letter, each.header, each.key, status, str(meaning), unit, each.note, samples, each.suggestions)  # type: ignore[arg-type]
