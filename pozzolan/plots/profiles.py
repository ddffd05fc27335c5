"""Several metrics of each entry at once. All are plain traces: Plotly's own parallel coordinates export no SVG."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from pozzolan.concrete.vocabulary import with_unit
from pozzolan.plots import marks, style

Entries = Mapping[str, Mapping[str, pd.DataFrame]]
Drawn = tuple[go.Figure, pd.DataFrame]

BESIDE: style.Spec = {"legend": {"x": 1.02, "y": 1}}

# Each with its label, and whether more is better.
_METRICS = {
    "rmse": ("RMSE", False),
    "mae": ("MAE", False),
    "mape": ("MAPE, %", False),
    "r2": ("R²", True),
    "r": ("r", True),
    "a20": ("a20", True),
}
_CORRELATIONS = (-0.99, -0.9, -0.6, -0.3, 0, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 0.99)
_SYMBOLS = ("circle", "square", "diamond", "triangle-up")
_FAINT = "rgba(139,147,161,0.35)"


def taylor(entries: Entries, board: pd.DataFrame, target: str) -> Drawn | None:
    """Taylor (2001): radius is the standard deviation, angle the correlation, distance to Measured the centred RMSE."""
    points = [entries[name]["out_of_fold"] for name in board["entry"]]
    if not (measured := points[0]["measured"].std(ddof=0)):
        return None
    data = board[["entry", "r"]].assign(
        deviation=[table["predicted"].std(ddof=0) for table in points],
        centred_rmse=[(table["predicted"] - table["measured"]).std(ddof=0) for table in points],
        measured_deviation=measured,
    )
    top = data.head(marks.MAX_ROWS).fillna({"r": 0.0})
    reach, least = 1.15 * max(measured, top["deviation"].max()), -1 if top["r"].min() < 0 else 0
    arc, half = np.linspace(0, np.arccos(least), 90), np.linspace(0, np.pi, 120)
    traces = [_guide(radius * np.cos(arc), radius * np.sin(arc)) for radius in (measured, reach)]
    notes = [_label(0.8 * reach, 0.8 * reach, "Correlation", textangle=45)]
    for r in (r for r in _CORRELATIONS if r >= least):
        x, y = reach * r, reach * np.sqrt(1 - r**2)
        traces.append(_guide(np.array([0, x]), np.array([0, y])))
        notes += [_label(1.05 * x, 1.05 * y, f"{r:g}")] if r or least else []  # Else it would sit on the axis.
    for share in (0.25, 0.5, 0.75):
        radius = float(f"{share * measured:.2g}")
        x, y = measured + radius * np.cos(half), radius * np.sin(half)
        traces.append(_guide(x, np.where(np.hypot(x, y) <= reach, y, np.nan), "dot"))
        notes.append(_label(x[85], y[85], f"{radius:g}", opacity=0.7))
    star = {"marker": {"symbol": "star", "size": 14, "color": style.RED}, "cliponaxis": False}
    traces.append(marks.dots([measured], [0], ["Measured"], style.RED, name="Measured") | star)
    for place, (name, r, deviation) in enumerate(zip(top["entry"], top["r"], top["deviation"], strict=True)):
        turn, colour = divmod(place, len(style.SERIES))
        dot = marks.dots([deviation * r], [deviation * np.sqrt(max(1 - r**2, 0))], [f"{name}: r = {r:.3f}"], "")
        look = {"marker": {"color": style.SERIES[colour], "symbol": _SYMBOLS[turn], "size": 10}}
        traces.append(dot | look | {"name": style.escaped(name), "hovertemplate": "%{hovertext}<extra></extra>"})
    common: style.Spec = {"showgrid": False, "constrain": "domain"}
    title = with_unit("Standard deviation", target)
    x_axis = style.axis(f"{title} (dotted: centred RMSE)", range=[1.12 * least * reach, 1.12 * reach], **common)
    y_axis = style.axis(title, range=[0, 1.12 * reach], scaleanchor="x", **common)
    notes += style.shown_note(len(top), len(data), "entries").get("annotations", [])
    return style.figure(traces, x=x_axis, y=y_axis, height=520, showlegend=True, annotations=notes, **BESIDE), data


def radar(entries: Entries, board: pd.DataFrame, target: str) -> Drawn | None:
    """Each metric as a share of the best entry's, so that near-equal entries look near-equal."""
    values = _metrics(board)
    if len(board) < 2 or values.shape[1] < 3:
        return None
    shares = pd.DataFrame(
        {
            name: column / column.max() if _METRICS[str(name)][1] else column.min() / column
            for name, column in values.items()
        }
    )
    shares = shares.where(values >= 0, 0.0).fillna(1.0)
    around, labels = [*values, values.columns[0]], [_METRICS[name][0] for name in values.columns]
    traces = [
        {"type": "scatterpolar", "r": row[around].tolist(), "theta": [*labels, labels[0]], "name": style.escaped(name)}
        | {"mode": "lines+markers", "line": {"color": colour}, "hovertemplate": "%{theta}: %{r:.1%} of the best"}
        for (name, row), colour in zip(shares.iterrows(), style.SERIES, strict=False)
    ]
    grid = {"gridcolor": _FAINT, "linecolor": _FAINT}
    radial = grid | {"range": [0, 1], "tickformat": ".0%", "dtick": 0.25, "angle": 60, "tickangle": 60}
    polar = {"bgcolor": style.CLEAR, "radialaxis": radial, "angularaxis": grid | {"rotation": 90}}
    layout = BESIDE | style.shown_note(len(traces), len(board), "entries") | {"margin": dict.fromkeys("lrtb", 50)}
    figure = style.figure(traces, x={}, y={}, height=460, showlegend=True, polar=polar, **layout)
    return figure, values.join(shares.add_suffix("_share_of_best")).reset_index()


def parallel(entries: Entries, board: pd.DataFrame, target: str) -> Drawn | None:
    """Each metric from the worst entry drawn, at the bottom, to the best."""
    if len(board) < 2:
        return None
    values = _metrics(board)
    top, notes = values.head(len(style.SERIES)), []
    heights = top.copy()
    for place, name in enumerate(top.columns):
        worst, best = sorted([top[name].min(), top[name].max()], reverse=not _METRICS[name][1])
        heights[name] = (top[name] - worst) / (best - worst) if best != worst else 1.0
        notes += [_label(place, -0.06, f"{worst:.3g}"), _label(place, 1.06, f"{best:.3g}")]
    traces = [_guide(np.array([place, place]), np.array([0, 1])) for place in range(top.shape[1])]
    traces += [
        marks.line(range(len(row)), row, str(name), colour)
        | {"mode": "lines+markers", "customdata": top.iloc[place].tolist(), "hovertemplate": "%{customdata:.4~g}"}
        for place, ((name, row), colour) in enumerate(zip(heights.iterrows(), style.SERIES, strict=False))
    ]
    labels = [with_unit(_METRICS[name][0], target if name in {"rmse", "mae"} else "") for name in top.columns]
    x = style.axis(**style.ticks(labels), showgrid=False)
    y = style.axis(tickvals=[0, 1], ticktext=["Worst", "Best"], range=[-0.12, 1.12], showgrid=False)
    notes += style.shown_note(len(top), len(values), "entries").get("annotations", [])
    return style.figure(traces, x=x, y=y, showlegend=True, annotations=notes, **BESIDE), values.reset_index()


def _metrics(board: pd.DataFrame) -> pd.DataFrame:
    return board.set_index("entry")[list(_METRICS)].dropna(axis=1)


def _guide(x: np.ndarray, y: np.ndarray, dash: str = "solid") -> style.Spec:
    line = {"color": _FAINT if dash == "solid" else style.GREY, "width": 1, "dash": dash}
    return {"x": x.tolist(), "y": y.tolist(), "mode": "lines", "line": line, "hoverinfo": "skip", "showlegend": False}


def _label(x: float, y: float, text: str, **more: float) -> style.Spec:
    return {"x": x, "y": y, "text": text, "showarrow": False} | more
