"""Figures of a data overview. `values` and `correlations` are an `Overview`'s, with the target last."""

import math
import textwrap
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from pozzolan.concrete.vocabulary import title_of
from pozzolan.plots import style
from pozzolan.studies.overview import CORRELATION_LIMIT

MAX_HISTOGRAMS = 24
MAX_MATRIX_COLUMNS = 6
MAX_HEATMAP_COLUMNS = 30
_HISTOGRAMS_ACROSS = 3
_PANEL_POINTS = 400
_MAX_BINS = 30


def histograms(values: pd.DataFrame) -> go.Figure:
    """The target, then the inputs that vary. Bins are counted here, so that more results make no heavier page."""
    varying = [values.columns[-1], *_varying_inputs(values).columns]
    names = varying[:MAX_HISTOGRAMS]
    across = min(len(names), _HISTOGRAMS_ACROSS)
    down = math.ceil(len(names) / across)
    traces = []
    axes: style.Spec = {}
    for number, name in enumerate(names):
        row, column = divmod(number, across)
        x = style.axis(title_of(name), domain=_slot(column, across, gap=0.18), showgrid=False, nticks=6)
        y = style.axis("Results" if column == 0 else "", domain=_slot(down - 1 - row, down, gap=0.38), nticks=4)
        on, panel = _panel(number, x, y)
        traces.append(_bins(values[name].dropna(), style.BLUE if number else style.ORANGE) | on)
        axes |= panel
    return _grid(traces, axes, height=40 + 190 * down, **style.shown_note(len(names), len(varying), "columns"))


def scatter_matrix(values: pd.DataFrame) -> go.Figure:
    """Each pair among the target and the five inputs that correlate most with it."""
    target = values.columns[-1]
    with np.errstate(all="ignore"):  # A constant target correlates with nothing.
        strength = _varying_inputs(values).corrwith(values[target]).abs().sort_values(ascending=False, kind="stable")
    names = [*strength.index[: MAX_MATRIX_COLUMNS - 1], target]
    points = style.thinned(values, _PANEL_POINTS)
    size = len(names) - 1
    marker = {"color": style.BLUE, "size": 4, "opacity": 0.55}
    traces, axes = [], {}
    for place in range(size):
        x = _short_axis(names[place]) | {"domain": _slot(place, size, gap=0.1)}
        y = _short_axis(names[place + 1]) | {"domain": _slot(size - 1 - place, size, gap=0.1)}
        axes[f"xaxis{_suffix(place)}"] = x | {"anchor": f"y{_suffix(size - 1)}"}
        axes[f"yaxis{_suffix(place)}"] = y | {"anchor": "x"}
        traces += [
            {"x": points[names[column]].tolist(), "y": points[names[place + 1]].tolist(), "hoverinfo": "x+y"}
            | {"xaxis": f"x{_suffix(column)}", "yaxis": f"y{_suffix(place)}", "mode": "markers", "marker": marker}
            for column in range(place + 1)
        ]
    return _grid(
        traces, axes, height=max(320, 80 + 135 * size), **style.shown_note(len(points), len(values), "results")
    )


def correlation_heatmap(correlations: pd.DataFrame, target: str) -> go.Figure:
    """Pearson's r below the diagonal, with a frame around each pair of inputs beyond 0.85."""
    shown = correlations.iloc[-MAX_HEATMAP_COLUMNS:, -MAX_HEATMAP_COLUMNS:]
    titles = [title_of(name) for name in shown.columns]
    r = shown.where(np.tri(len(shown), k=-1, dtype=bool)).iloc[1:, :-1]
    escaped = style.all_escaped(titles)
    cells = {
        "type": "heatmap",
        "z": r.round(3).to_numpy().tolist(),
        "text": r.map(lambda value: "" if np.isnan(value) else f"{value:z.2f}").to_numpy().tolist(),
        "texttemplate": "%{text}" if len(shown) <= 16 else "",
        "textfont": {"color": "#111827", "size": 11},
        "hovertext": [[f"{row}<br>{column}" for column in escaped[:-1]] for row in escaped[1:]],
        "hovertemplate": "%{hovertext}<br>r = %{z:.2f}<extra></extra>",
        "hoverongaps": False,
        "zmin": -1,
        "zmax": 1,
        "xgap": 2,
        "ygap": 2,
        "colorscale": [[0, style.BLUE], [0.5, "#e5e7eb"], [1, style.ORANGE]],
        "colorbar": {"title": {"text": "r"}, "thickness": 10, "outlinewidth": 0},
    }
    flagged = (r.abs() > CORRELATION_LIMIT).to_numpy(dtype=bool) & (r.index != target)[:, None]
    corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5), (np.nan, np.nan)]
    outline = (np.argwhere(flagged)[:, None] + corners).reshape(-1, 2)
    frames = {"x": outline[:, 1].tolist(), "y": outline[:, 0].tolist(), "mode": "lines", "hoverinfo": "skip"}
    return style.figure(
        [cells, frames | {"name": f"Inputs beyond ±{CORRELATION_LIMIT}", "line": {"color": style.RED, "width": 3}}],
        x=style.axis(**style.ticks(titles[:-1]), range=[-0.6, len(r) - 0.4], showgrid=False, tickangle=-35),
        y=style.rows_axis(titles[1:]),
        height=style.rows_height(max(len(r), 4), each=34) + 80,
        showlegend=bool(flagged.any()),
        **style.shown_note(len(shown), len(correlations), "columns"),
    )


def _varying_inputs(values: pd.DataFrame) -> pd.DataFrame:
    inputs = values.iloc[:, :-1]
    return inputs.loc[:, inputs.max() > inputs.min()]


def _bins(values: pd.Series, colour: str) -> style.Spec:
    if math.isclose(values.min(), values.max()):
        counts, edges = np.array([len(values)]), np.array([values.min(), values.min()])
    else:
        counts, edges = np.histogram(values, bins=min(_MAX_BINS, math.ceil(2 * len(values) ** (1 / 3))))
    return {
        "type": "bar",
        "x": ((edges[:-1] + edges[1:]) / 2).tolist(),
        "y": counts.tolist(),
        "width": 0.92 * (edges[1] - edges[0]) or None,
        "marker": {"color": colour},
        "hovertext": [f"{low:.4g} to {high:.4g}" for low, high in pairwise(edges)],
        "hovertemplate": "%{hovertext}: %{y}<extra></extra>",
    }


def _slot(place: int, count: int, *, gap: float) -> list[float]:
    """The share of the figure that one of `count` panels takes, `gap` being the share of its pitch left empty."""
    return [place / (count - gap), min((place + 1 - gap) / (count - gap), 1)]


def _suffix(number: int) -> str:
    return str(number + 1) if number else ""


def _panel(number: int, x: style.Spec, y: style.Spec) -> tuple[style.Spec, style.Spec]:
    """What puts a trace on a panel of its own, and that panel's axes."""
    n = _suffix(number)
    axes = {f"xaxis{n}": x | {"anchor": f"y{n}"}, f"yaxis{n}": y | {"anchor": f"x{n}"}}
    return {"xaxis": f"x{n}", "yaxis": f"y{n}"}, axes


def _short_axis(name: str) -> style.Spec:
    lines = style.all_escaped(textwrap.wrap(title_of(name), 18, max_lines=3, placeholder="…"))
    return style.axis(nticks=4) | {"title": {"text": "<br>".join(lines), "font": {"size": 11}, "standoff": 8}}


def _grid(traces: list[style.Spec], axes: style.Spec, **layout: Any) -> go.Figure:
    return style.figure(traces, x={}, y={}, **axes, **layout)
