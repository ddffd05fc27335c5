"""What `Options.values` may hold: answers to the reader's questions, and constants for the rows."""

from typing import Any

import numpy as np

from pozzolan.concrete.records import MAX_TEXT_LENGTH
from pozzolan.concrete.vocabulary import PROPERTIES, Group, Term, Type, is_property, term_named
from pozzolan.errors import Refusal
from pozzolan.sheets.dates import DAY_FIRST, MONTH_FIRST, read_date
from pozzolan.sheets.findings import Findings
from pozzolan.sheets.headers import takes_an_age
from pozzolan.sheets.meanings import similar_names
from pozzolan.sheets.numbers import read_number
from pozzolan.sheets.report import Options
from pozzolan.sheets.units import converted
from pozzolan.wording import listing

ANSWERS = {
    "decimal_mark": ("point", "comma", ".", ","),
    "date_order": (DAY_FIRST, MONTH_FIRST),
    "amount_unit": ("kg/m3", "lb/yd3", "keep"),
    "property": tuple(PROPERTIES),
    "load_test": ("compression", "splitting", "flexure"),
    "blank_mix": ("above", "unknown"),
    "bad_rows": ("skip",),
    "differing": ("append",),
}


def constants(options: Options, findings: Findings) -> dict[str, Any]:
    """The vocabulary's terms among the values, read as cells are. Anything else that is no answer is a problem."""
    found = {}
    for name, given in options.values.items():
        text, term = str(given).strip(), term_named(name)
        try:
            if name in ANSWERS:
                _require_among(
                    name, text, (*ANSWERS[name], *([text] if name == "property" and is_property(text) else []))
                )
            elif term is None or takes_an_age(name) or term.group is Group.COMPUTED:
                similar = [other for other in similar_names(name) if not takes_an_age(other)] or ["age_days"]
                raise Refusal(f"{name!r} cannot be set. Did you mean {listing(similar, 'or')}?")
            else:
                found[name] = _constant(term, text)
        except Refusal as refusal:
            findings.ask(str(refusal))
    return found


def _require_among(name: str, text: str, choices: tuple[str, ...]) -> str:
    if text not in choices:
        raise Refusal(f"{name} cannot be {text!r}. It takes {listing(choices, 'or')}.")
    return text


def _constant(term: Term, text: str) -> object:
    if term.choices:
        return _require_among(term.name, text.casefold(), term.choices)
    if term.type is Type.TEXT:
        if len(text) > MAX_TEXT_LENGTH or "\0" in text:
            raise Refusal(f"{term.name} takes plain text of at most {MAX_TEXT_LENGTH} characters.")
        return text
    if term.type is Type.DATE:
        if (day := read_date(text, DAY_FIRST)) is None or day != read_date(text, MONTH_FIRST):
            raise Refusal(f"{term.name} cannot be {text!r}. Write it as 2025-03-31.")
        return day
    number = read_number(text)
    if number is None or ("," in text and len(set(number.values.values())) > 1):
        raise Refusal(f"{term.name} cannot be {text!r}. Write a number such as 28 or 0.5.")
    value = float(converted(np.array([next(iter(number.values.values()))]), number.unit, term)[0])
    if reason := term.impossibility(value):
        raise Refusal(f"{term.name} cannot be {text!r}: {reason}")
    return value
