"""Tags that every template has: numbers with their units, tables, figures and links within the project."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from django import template
from django.forms import BaseForm
from django.utils.html import format_html

from pozzolan.concrete.specimens import READING_TITLES
from pozzolan.concrete.vocabulary import term_named, title_of, unit_of

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

register = template.Library()
register.filter("title_of", title_of)
register.filter("unit_of", unit_of)
BLANK = "—"
MAX_TABLE_ROWS = 200
_NAME = re.compile(r"(?<!\S)[a-z0-9]+(?:_+[a-z0-9]+)+(?:@\d+(?:\.\d+)?)?(?=[:;,.]?(?:\s(?!=)|$))")


@register.simple_tag(takes_context=True)
def project_url(context: template.Context, page: str, *args: object) -> str:
    return context["project"].url(page, *args)


@register.filter
def label_of(name: str) -> str:
    """A name's title without its unit, for where the value beside it has one."""
    return title_of(name).removesuffix(f", {unit_of(name)}")


@register.filter
def kept_title(name: str) -> str:
    """Of a column that the vocabulary lacks: one of the bench's readings, or a file's own."""
    return READING_TITLES.get(name, name)


@register.filter(is_safe=True)
def in_words(text: object) -> str:
    """With the vocabulary's names as a lab says them. One that heads a value, as in "name: 3", keeps its unit.

    A file's name stays as it is, and so does what is meant to be typed, as in "name = value".
    """

    def spoken(found: re.Match[str]) -> str:
        return title_of(found[0]) if found.string.startswith(":", found.end()) else label_of(found[0])

    return _NAME.sub(spoken, str(text))


@register.filter
def quantity(value: object, name: str, digits: int = 4) -> object:
    """A value with the unit that the vocabulary gives its name."""
    if value is None or value == "" or value != value:
        return BLANK
    if not isinstance(value, int | float):
        return value
    term = term_named(name.partition("@")[0])
    return term.show(value, digits) if term else f"{value:.{digits}g}"


@register.filter
def estimate(value: object, name: str) -> object:
    """For an error or a prediction, whose fourth digit would be noise."""
    return quantity(value, name, digits=3)


@register.filter
def percent(share: float | None) -> str:
    return BLANK if share is None or isinstance(share, str) else f"{share:.0%}"


@register.filter
def badge(status: str) -> str:
    return format_html('<span class="pz-badge" data-status="{}">{}</span>', status, status)


@register.inclusion_tag("pages/facts.html")
def facts(values: Mapping[str, object]) -> dict[str, Any]:
    """Values by their names in the vocabulary. Blank ones are left out."""
    return {"facts": [(label_of(name), shown) for name in values if (shown := quantity(values[name], name)) != BLANK]}


@register.inclusion_tag("pages/field_grid.html")
def field_grid(form: BaseForm, names: Iterable[str]) -> dict[str, Any]:
    return {"fields": [form[name] for name in names]}


@register.inclusion_tag("pages/figure.html")
def figure(plot: "Figure | tuple[Figure, pd.DataFrame]", description: str) -> dict[str, Any]:
    """A figure alone, or with the table that its CSV should hold in place of the points drawn."""
    from pozzolan.plots.numbers import numbers_of  # Commands use this module's filters, and draw nothing.
    from pozzolan.sheets import write_csv

    plot, numbers = plot if isinstance(plot, tuple) else (plot, numbers_of(plot))
    csv = "".join(write_csv(numbers))
    return {"json": plot.to_json(), "csv": csv, "height": plot.layout.height, "description": description}


@register.inclusion_tag("pages/table.html")
def table(frame: "pd.DataFrame", titles: Mapping[str, str] | None = None, total: int = 0) -> dict[str, Any]:
    """`total` counts the rows of a longer table that `frame` is the head of."""
    shown = frame.head(MAX_TABLE_ROWS)
    columns = [column for _, column in shown.items()]
    numeric = [column.dtype.kind in "iuf" for column in columns]
    cells = [
        column.astype(object).map(_number_format(column) if is_number else _text).where(column.notna(), BLANK)
        for column, is_number in zip(columns, numeric, strict=True)
    ]
    headers = [_heading(str(name), (titles or {}).get(name) or title_of(str(name))) for name in shown.columns]
    return {
        "headers": list(zip(headers, numeric, strict=True)),
        "rows": [list(zip(row, numeric, strict=True)) for row in zip(*cells, strict=True)],
        "total": total or len(frame),
    }


def _heading(name: str, title: str) -> str:
    is_symbol = len(name) == 1  # Pearson's r is not R.
    return title if title != name or is_symbol else name[:1].upper() + name[1:].replace("_", " ")


def _text(cell: object) -> object:
    return {True: "yes", False: "no"}[cell] if isinstance(cell, bool) else cell


def _number_format(column: "pd.Series") -> Callable[[Any], str]:
    """The same decimals down a column: four digits of its largest value, and up to two more for its smallest."""
    values = column.dropna().astype(float)
    largest = values[values.abs() < math.inf].abs().max()
    if 0 < largest < 1e-3:
        return "{:.2e}".format
    most = max(0, 3 - math.floor(math.log10(largest))) if largest > 0 else 0
    smallest = values.abs()[values.abs() > largest / 1e5].min()
    most = min(max(most, 2 - math.floor(math.log10(smallest))), most + 2) if largest > 0 else 0
    decimals = next((count for count in range(most) if (values.round(count) == values).all()), most)
    return f"{{:.{decimals}f}}".format
