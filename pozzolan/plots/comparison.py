"""The figures of a comparison, each with its data. With many entries the best few are drawn, and the data has all."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from pozzolan.concrete.vocabulary import with_unit
from pozzolan.plots import marks, profiles, style
from pozzolan.plots.profiles import Drawn, Entries

_BANDS = ((0.1, "dash"), (0.2, "dot"))
_POINTS_AN_ENTRY = 1_500


def ranking(entries: Entries, board: pd.DataFrame, target: str) -> Drawn:
    top = board.head(marks.MAX_ROWS)
    places, whiskers = range(len(top)), marks.whiskers(top["rmse"], top["rmse_low"], top["rmse_high"], style.BLUE)
    hover = {"hovertemplate": "%{hovertext}: %{x:.4~g}<extra></extra>"}
    traces = [
        marks.dots(top["rmse"], places, top["entry"], style.BLUE, name="Unseen mixes, 95% interval", error_x=whiskers),
        marks.dots(top["random_row_rmse"], places, top["entry"], style.ORANGE, name="Random rows (optimistic)"),
    ]
    x = style.axis(with_unit("RMSE", target), rangemode="tozero")
    figure = marks.rows([t | hover for t in traces], list(top["entry"]), x, len(board), "entries", showlegend=True)
    return figure, board[["entry", "rmse", "rmse_low", "rmse_high", "within_noise", "random_row_rmse"]]


def parity(entries: Entries, board: pd.DataFrame, target: str) -> Drawn:
    data = _errors(entries, board)
    best = data.loc[data["entry"] == board["entry"].iloc[0], ["measured", "predicted"]]
    ends = np.array([best.min().min(), best.max().max()])
    traces = [*_points(data, "measured", "predicted"), marks.line(ends, ends, "Equal", style.GREY)]
    for share, dash in _BANDS:
        band = [*ends * (1 + share), np.nan, *ends * (1 - share)]
        traces.append(marks.line([*ends, np.nan, *ends], band, f"±{share:.0%}", style.GREY, dash))
    x = style.axis(style.titled("Measured", target), constrain="domain")
    y = style.axis(style.titled("Predicted", target), scaleanchor="x", constrain="domain")
    return style.figure(traces, x=x, y=y, height=520, showlegend=True, **_note(data)), data.drop(columns="sample")


def errors(entries: Entries, board: pd.DataFrame, target: str) -> Drawn:
    data = _errors(entries, board)
    x, y = style.axis("Test, by rising measured value"), _error_axis(target)
    return style.figure(_points(data, "sample", "error"), x=x, y=y, showlegend=True, **_note(data)), data


def error_distribution(entries: Entries, board: pd.DataFrame, target: str) -> Drawn:
    shares = {"p2_5": 0.025, "p25": 0.25, "median": 0.5, "p75": 0.75, "p97_5": 0.975}
    by_entry = _errors(entries, board).groupby("entry", sort=False)["error"]
    data = pd.DataFrame({name: by_entry.quantile(share) for name, share in shares.items()}).reset_index()
    top = data.head(marks.MAX_ROWS)
    parts = zip(("lowerfence", "q1", "median", "q3", "upperfence"), shares, strict=True)
    boxes = {"type": "box", "orientation": "h", "y": list(range(len(top))), "marker": {"color": style.BLUE}}
    boxes |= {"name": "Middle 50% and 95% of errors"} | {part: top[column].tolist() for part, column in parts}
    return marks.rows([boxes], list(top["entry"]), _error_axis(target), len(data), "entries", showlegend=True), data


def convergence(entries: Entries, board: pd.DataFrame, target: str) -> Drawn | None:
    if (data := _stacked(entries, board, "trials")).empty:
        return None
    data = data.filter(["entry", "trial", "rmse", "dropped"]).assign(best=data.groupby("entry")["rmse"].cummin())
    y = style.axis(with_unit("Best RMSE so far on the tuning folds", target))
    return _curves(data, "trial", "best", "hv", style.axis("Trial"), y), data


def estimators(entries: Entries, board: pd.DataFrame, target: str) -> Drawn | None:
    if (data := _stacked(entries, board, "estimators")).empty:
        return None
    x = style.axis("Number of estimators", type="log", tickvals=[1, 2, 5, 10, 20, 50, 100, 200, 500, 1000])
    y = style.axis(with_unit("RMSE on folds by mix", target))
    return _curves(data, "estimators", "rmse", "linear", x, y), data


def _stacked(entries: Entries, board: pd.DataFrame, table: str) -> pd.DataFrame:
    tables = {name: entries[name][table] for name in board["entry"] if len(entries[name][table])}
    return pd.concat(tables, names=["entry"]).reset_index(level=0).reset_index(drop=True) if tables else pd.DataFrame()


def _errors(entries: Entries, board: pd.DataFrame) -> pd.DataFrame:
    data = _stacked(entries, board, "out_of_fold").drop(columns="group")
    sample = data.groupby("entry")["measured"].rank(method="first").astype(int)
    return data.assign(error=data["predicted"] - data["measured"], sample=sample)


def _leaders(data: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame, str]]:
    for (name, rows), colour in zip(data.groupby("entry", sort=False), style.SERIES, strict=False):
        yield str(name), rows, colour


def _points(data: pd.DataFrame, x: str, y: str) -> list[style.Spec]:
    """The best entry's dots. The next ones appear with a click on the legend."""
    traces: list[style.Spec] = []
    for name, rows, colour in _leaders(data):
        rows = style.thinned(rows, _POINTS_AN_ENTRY)
        labels = style.mix_labels(rows) if "mix" in rows else [name] * len(rows)
        visible = "legendonly" if traces else True
        traces.append(marks.dots(rows[x], rows[y], labels, colour, name=style.escaped(name), visible=visible))
    return traces


def _note(data: pd.DataFrame) -> style.Spec:
    tests = int(data["sample"].max())
    return profiles.BESIDE | style.shown_note(min(tests, _POINTS_AN_ENTRY), tests, "tests")


def _error_axis(target: str) -> style.Spec:
    return style.axis(with_unit("Predicted less measured", target), zeroline=True, zerolinecolor=style.GREY)


def _curves(data: pd.DataFrame, x: str, y: str, shape: str, x_axis: style.Spec, y_axis: style.Spec) -> go.Figure:
    traces = [
        marks.line(rows[x], rows[y], name, colour) | {"line": {"color": colour, "shape": shape}, "hoverinfo": "all"}
        for name, rows, colour in _leaders(data)
    ]
    note = style.shown_note(len(traces), data["entry"].nunique(), "entries")
    return style.figure(traces, x=x_axis, y=y_axis, showlegend=True, **profiles.BESIDE | note)


FIGURES: dict[str, tuple[str, Callable[[Entries, pd.DataFrame, str], Drawn | None]]] = {
    "ranking": ("Error on unseen mixes and on random rows", ranking),
    "parity": ("Predicted against measured", parity),
    "errors": ("Error by test", errors),
    "error_distribution": ("Distribution of errors", error_distribution),
    "taylor": ("Taylor diagram", profiles.taylor),
    "radar": ("Radar of the metrics", profiles.radar),
    "parallel": ("Parallel coordinates of the metrics", profiles.parallel),
    "convergence": ("Convergence of tuning", convergence),
    "estimators": ("Error against number of estimators", estimators),
}
