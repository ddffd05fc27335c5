"""The traces that the figures of studies, rankings and searches are built from."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from pozzolan.plots import style

MAX_ROWS = 25


def dots(x: Iterable[float], y: Iterable[float], labels: Iterable[object], colour: str, **more: Any) -> style.Spec:
    x = list(x)
    few = len(x) < 200
    return {
        "x": x,
        "y": list(y),
        "hovertext": style.all_escaped(labels),
        "mode": "markers",
        "marker": {"color": colour, "size": 9 if few else 5, "opacity": 0.85 if few else 0.55},
        "hovertemplate": "%{hovertext}<br>%{x:.4~g}, %{y:.4~g}<extra></extra>",
    } | more


def line(x: Iterable[float], y: Iterable[float], name: str, colour: str, dash: str = "solid") -> style.Spec:
    shape = {"mode": "lines", "line": {"color": colour, "dash": dash}, "hoverinfo": "name"}
    return {"x": list(x), "y": list(y), "name": style.escaped(name), "hoverlabel": {"namelength": -1}} | shape


def bars(
    values: Iterable[float], colour: str | Sequence[str] = style.BLUE, digits: str = "", **more: Any
) -> style.Spec:
    """One a row, with its value beside it if there are `digits`."""
    written = {"texttemplate": f"%{{x:{digits}}}", "textposition": "outside", "cliponaxis": False} if digits else {}
    hover = {"hovertemplate": "%{x:.4~g}<extra></extra>"}
    return {"type": "bar", "orientation": "h", "x": list(values), "marker": {"color": colour}} | hover | written | more


def contours(grid: pd.DataFrame, x: str, y: str, z: str, title: str, **more: Any) -> style.Spec:
    """From one row for each pair of `x` and `y`."""
    heights = grid.pivot_table(index=y, columns=x, values=z)
    return {
        "type": "contour",
        "x": list(heights.columns),
        "y": list(heights.index),
        "z": heights.to_numpy().tolist(),
        "colorscale": style.LOW_TO_HIGH,
        "line": {"width": 0.5},
        "colorbar": {"title": {"text": style.escaped(title), "side": "right"}, "thickness": 12},
        "hovertemplate": "%{x:.4~g}, %{y:.4~g}: %{z:.4~g}<extra></extra>",
    } | more


def whiskers(values: pd.Series, lower: pd.Series, upper: pd.Series, colour: str = style.GREY) -> style.Spec:
    return {"array": list(upper - values), "arrayminus": list(values - lower), "color": colour, "thickness": 1.5}


def rows(
    traces: Sequence[style.Spec], labels: Sequence[str], x: style.Spec, total: int, what: str = "mixes", **layout: Any
) -> go.Figure:
    """A figure with a labelled row for each of the first few of `total`."""
    note = style.shown_note(len(labels), total, what)
    height = style.rows_height(len(labels)) + 30 * layout.get("showlegend", False)
    return style.figure(traces, x=x, y=style.rows_axis(labels), height=height, **note | layout)
