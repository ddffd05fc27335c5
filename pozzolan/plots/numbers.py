"""The numbers that a figure shows, as a table."""

import html
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go


def numbers_of(figure: go.Figure) -> pd.DataFrame:
    """One row a point, under the axes' titles. `series` numbers the traces that have no name."""
    parts = [
        _points(trace, figure.layout).assign(series=html.unescape(trace.name or str(number)))
        for number, trace in enumerate(figure.data, 1)
    ]
    table = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame({"series": []})
    texts = {str(name): column.map(_unescaped) for name, column in table.select_dtypes(exclude="number").items()}
    return table.assign(**texts)[["series", *table.columns.drop("series")]]


def _unescaped(cell: object) -> object:
    return html.unescape(cell) if isinstance(cell, str) else cell


def _points(trace: Any, layout: go.Layout) -> pd.DataFrame:
    if "dimensions" in trace:
        return pd.DataFrame({html.unescape(each.label): each.values for each in trace.dimensions})
    values = {key: trace[key] for key in ("x", "y", "z", "r", "theta") if key in trace and trace[key] is not None}
    if "z" in values:
        z = np.array(values["z"], dtype=float)
        x, y = np.meshgrid(values.get("x", range(z.shape[1])), values.get("y", range(z.shape[0])))
        values = {"x": x.ravel(), "y": y.ravel(), "z": z.ravel()}
    points = pd.DataFrame({key: pd.Series(list(value)) for key, value in values.items()})
    if "xaxis" not in trace:
        return points
    for key in ("x", "y"):
        axis = layout[f"{key}axis{(trace[f'{key}axis'] or key)[1:]}"]
        along = points.pop(key) if key in points else pd.Series(points.index)
        labels = dict(zip(axis.tickvals, axis.ticktext, strict=False)) if axis.ticktext else {}
        title = html.unescape(axis.title.text or key)
        points[title] = pd.to_numeric(along).round().map(labels) if labels and axis.type != "log" else along
    for key in ("text", "hovertext"):
        if key in trace and not isinstance(trace[key], str | None) and len(trace[key]) == len(points):
            points["label"] = list(trace[key])
    return points
