"""What all figures share: colours that read on light and dark pages, safe text, and a cap on points."""

import html
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from pozzolan.concrete.vocabulary import title_of

BLUE, ORANGE, GREEN, PURPLE, RED, GREY = "#3b82f6", "#d97706", "#0d9488", "#a855f7", "#ef4444", "#8b93a1"
SERIES = (BLUE, ORANGE, GREEN, PURPLE, "#db2777", "#65a30d", GREY)
LOW_TO_HIGH = [[0, BLUE], [0.5, GREY], [1, ORANGE]]
CLEAR = "rgba(0,0,0,0)"
MAX_POINTS = 3_000
_LABEL_LENGTH = 48
_USUAL_AGES_DAYS = [0.25, 0.5, 1, 3, 7, 14, 28, 56, 90, 180, 365, 730, 1825, 3650]

Spec = dict[str, Any]


def figure(traces: Sequence[Spec], *, x: Spec, y: Spec, height: int = 380, **layout: Any) -> go.Figure:
    common = {
        "template": {},
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "colorway": SERIES,
        "height": height,
        "margin": {"l": 10, "r": 20, "t": 20, "b": 10},
        "hovermode": "closest",
        "showlegend": False,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    }
    return go.Figure(list(traces), common | {"xaxis": x, "yaxis": y} | layout)


def axis(title: str = "", **options: Any) -> Spec:
    return {
        "title": {"text": escaped(title), "standoff": 10},
        "automargin": True,
        "zeroline": False,
        "exponentformat": "power",
        "minexponent": 5,
    } | options


def log_age_axis() -> Spec:
    return axis(title_of("age_days"), type="log", tickvals=_USUAL_AGES_DAYS)


def rows_axis(labels: Sequence[str]) -> Spec:
    """Labels at 0, 1, 2, ... from the top. Plotly's categories would merge equal labels and read "7" as a number."""
    return axis(**ticks(labels), range=[len(labels) - 0.4, -0.6], showgrid=False, ticklabelstandoff=6)


def ticks(labels: Sequence[str]) -> Spec:
    short = (label if len(label) <= _LABEL_LENGTH else label[: _LABEL_LENGTH - 1] + "…" for label in labels)
    return {"tickvals": list(range(len(labels))), "ticktext": all_escaped(short)}


def rows_height(count: int, each: int = 26) -> int:
    return 100 + each * count


def escaped(text: object) -> str:
    """Plotly reads tags such as <a> in any text, and fills in %{...} in hover text."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;")


def all_escaped(texts: Iterable[object]) -> list[str]:
    return [escaped(text) for text in texts]


def titled(adjective: str, name: str) -> str:
    """As in "Measured compressive strength, MPa"."""
    title = title_of(name)
    return f"{adjective} {title[:1].lower()}{title[1:]}"


def mix_labels(table: pd.DataFrame) -> list[str]:
    if "mix_lab" in table and table["mix_lab"].nunique() > 1:
        return [f"{mix} ({lab})" for mix, lab in zip(table["mix"].tolist(), table["mix_lab"].tolist(), strict=True)]
    return [str(mix) for mix in table["mix"].tolist()]


def thinned(table: pd.DataFrame, limit: int = MAX_POINTS) -> pd.DataFrame:
    """At most `limit` rows, in their order and the same every time."""
    if len(table) <= limit:
        return table
    return table.iloc[np.sort(np.random.default_rng(0).choice(len(table), limit, replace=False))]


def shown_note(shown: int, total: int, what: str) -> Spec:
    """Layout that says so when a figure holds only a part of its data."""
    if shown == total:
        return {}
    place = {"xref": "paper", "yref": "paper", "x": 1, "y": 1, "xanchor": "right", "yanchor": "bottom"}
    return {"annotations": [place | {"text": f"{shown:,} of {total:,} {what} shown", "showarrow": False}]}
