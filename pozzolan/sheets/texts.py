"""Columns of text, and kept columns, as values that are fit to store."""

import hashlib
import re
import unicodedata

import numpy as np
import pandas as pd

from pozzolan.concrete.records import MAX_TEXT_LENGTH
from pozzolan.concrete.vocabulary import MIX_TYPES, Term
from pozzolan.sheets import spellings
from pozzolan.sheets.findings import quoted
from pozzolan.sheets.layout import Table
from pozzolan.sheets.meanings import Field
from pozzolan.sheets.numbers import CODE, NOTHING
from pozzolan.sheets.units import folded
from pozzolan.sheets.writing import unguarded
from pozzolan.wording import listing

# How programs print a number. In an export, 1.10 and 1e3 were text.
_PRINTED = r"-?\d+(?:[{}](?:0|\d*[1-9]|\d+e[+-]\d+)|e[+-]\d+)?"
_CHOICES = {"specimen_shape": spellings.SHAPES, "mix_type": {kind: f"{kind}s?" for kind in MIX_TYPES}}


def storable(text: pd.Series) -> pd.Series:
    """What is cut short ends in a digest, so that it stays distinct."""

    def cleaned(cell: str) -> str:
        cell = unicodedata.normalize("NFC", cell).replace("\xa0", " ")
        if len(cell) <= MAX_TEXT_LENGTH:
            return cell
        return f"{cell[: MAX_TEXT_LENGTH - 7]}…{hashlib.sha256(cell.encode()).hexdigest()[:6]}"

    odd = text.str.contains(r"[^ -~]") | (text.str.len() > MAX_TEXT_LENGTH)
    return text.mask(odd, text[odd].map({cell: cleaned(cell) for cell in text[odd].unique()})) if odd.any() else text


def _words(each: Field, table: Table) -> pd.Series:
    text = each.cells.text if table.is_export else each.cells.text.mask(each.cells.matching(NOTHING), "")
    text = unguarded(text) if table.separator else text
    too_long = (text.str.len() > MAX_TEXT_LENGTH).to_numpy()
    table.findings.flag(each, too_long, lambda _: f"The text is cut to {MAX_TEXT_LENGTH} characters.")
    return storable(text)


def read_text(each: Field, term: Term, table: Table) -> pd.Series:
    text = _words(each, table)
    if not term.choices:
        return text
    chosen = text.map({cell: _choice_in(cell, term.name) for cell in text.unique()}).astype("str")
    unknown = ((chosen == "") & (text != "")).to_numpy()
    known = listing(term.choices, "or")
    table.findings.flag(each, unknown, lambda at: f"{quoted(text.iloc[at])} is not {known}. It is kept as text.")
    return chosen


def _choice_in(text: str, name: str) -> str:
    found = [kind for kind, words in _CHOICES[name].items() if re.search(rf"(?<![a-z])(?:{words})\b", folded(text))]
    return found[0] if len(found) == 1 else ""


def read_kept(each: Field, table: Table) -> pd.Series:
    """Numbers if every cell is one, and otherwise text. A code such as 007 is not a number."""
    cells, numbers = each.cells, each.numbers
    if numbers is None or numbers.unreadable.any() or numbers.ambiguous.any() or cells.matching(CODE).any():
        return _words(each, table)
    if table.is_export:
        is_number = (
            cells.matching(_PRINTED.format("." if table.separator == "," else ".,")) if table.separator else cells.typed
        )
        says_more = not is_number[cells.filled].all()
    else:
        says_more = bool(set(numbers.units) - {"%"}) or not np.isnan(numbers.deviations).all()
    return _words(each, table) if says_more else pd.Series(numbers.values)
