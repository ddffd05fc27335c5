"""Dates as people type them. Whether 03/04/2025 is in March or April, the file or the user must show."""

import calendar
import datetime
import re

import numpy as np
import pandas as pd

from pozzolan.sheets.findings import Findings, quoted
from pozzolan.sheets.meanings import Field
from pozzolan.sheets.numbers import is_missing
from pozzolan.sheets.report import Choice
from pozzolan.sheets.units import folded
from pozzolan.wording import listing

DAY_FIRST, MONTH_FIRST = "day-first", "month-first"
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_TIME = re.compile(r"[t ,]+\d{1,2}:\d\d.*")
_SERIAL_ZERO = datetime.date(1899, 12, 30)


def read_dates(text: pd.Series, order: str) -> np.ndarray:
    """Each cell as a day, or NaT. A cell that makes sense only in the other order is NaT too."""
    codes, distinct = pd.factorize(text)
    return np.array([read_date(cell, order) for cell in distinct.tolist()], dtype="datetime64[D]")[codes]


def read_date(text: str, order: str) -> datetime.date | None:
    text = _TIME.sub("", folded(text[:60]))
    if re.fullmatch(r"[2-7]\d{4}(\.\d+)?", text):
        return _SERIAL_ZERO + datetime.timedelta(int(float(text)))
    if compact := re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text):
        text = "-".join(compact.groups())
    parts = re.findall(r"\d+", text)
    months = [_MONTHS.index(word[:3]) + 1 for word in re.findall("[a-z]{3,}", text) if word[:3] in _MONTHS]
    if len(months) == 1 and len(parts) == 2:
        year, day = parts if len(parts[0]) == 4 else reversed(parts)
        return _date(year, months[0], int(day))
    if len(parts) != 3 or re.search("[a-z]", text):
        return None
    if len(parts[0]) == 4:
        return _date(parts[0], int(parts[1]), int(parts[2]))
    day, month = parts[:2] if order == DAY_FIRST else parts[1::-1]
    return _date(parts[2], int(month), int(day))


def _date(digits: str, month: int, day: int) -> datetime.date | None:
    year = int(digits) + ((1900 if int(digits) >= 69 else 2000) if len(digits) == 2 else 0)
    is_real = 1900 <= year < 2200 and 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]
    return datetime.date(year, month, day) if is_real else None


def read_date_columns(
    dated: list[Field], ages: np.ndarray, told_order: str, findings: Findings
) -> dict[Field, np.ndarray]:
    """In the order that reads more cells, or else that agrees better with the ages. If neither does, it asks."""
    orders = [told_order] if told_order in {DAY_FIRST, MONTH_FIRST} else [DAY_FIRST, MONTH_FIRST]
    readings = [{each: read_dates(each.cells.text, order) for each in dated} for order in orders]
    readings.sort(key=lambda dates: _faults(dates, ages))
    best, other = readings[0], readings[-1]
    # Cells that only the other order can read show that the file mixes both.
    is_mixed = any((np.isnat(best[each]) & ~np.isnat(other[each])).any() for each in dated)
    if is_mixed or _faults(best, ages) == _faults(other, ages):
        differing = [(each, (best[each] < other[each]) | (best[each] > other[each])) for each in dated]
        for each, where in [(each, where) for each, where in differing if where.any()][:1]:
            _ask_order(each, int(np.argmax(where)), findings)
    for each, dates in best.items():
        _refuse_unread(each, dates, findings)
    return best


def disagree(days_apart: np.ndarray, ages: np.ndarray) -> np.ndarray:
    return np.abs(days_apart - ages) > np.maximum(2, 0.1 * ages)


def _faults(dates: dict[Field, np.ndarray], ages: np.ndarray) -> tuple[int, int]:
    unreadable = sum(int(np.isnat(column).sum()) for column in dates.values())
    by_name = {each.name: column for each, column in dates.items()}
    if len(by_name) < 2:
        return unreadable, 0
    days = (by_name["test_date"] - by_name["cast_date"]) / np.timedelta64(1, "D")
    return unreadable, int(((days < 0) | disagree(days, ages)).sum())


def _ask_order(each: Field, at: int, findings: Findings) -> None:
    cell = each.cells.text.iloc[at]
    days = {order: f"{read_date(cell, order):%d %B %Y}".lstrip("0") for order in (DAY_FIRST, MONTH_FIRST)}
    choices = [Choice(day, "values", "date_order", order) for order, day in days.items()]
    message = f"{cell} could be {listing(days.values(), 'or')}, and the file does not show which. Say which."
    findings.ask(message, each, choices, at=at)


def _refuse_unread(each: Field, dates: np.ndarray, findings: Findings) -> None:
    text, bad = each.cells.text, np.isnat(dates) & each.cells.filled
    bad[bad] = [not is_missing(cell) for cell in text[bad]]
    findings.refuse(each, bad, lambda at: f"{quoted(text.iloc[at])} is no date. Write it like 2025-03-31.")
