"""How well a model predicts, and how its tuning went."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from pozzolan.concrete.vocabulary import with_unit
from pozzolan.plots import style


def parity(out_of_fold: pd.DataFrame, target: str) -> go.Figure:
    """Predicted against measured, from the columns `mix`, `measured` and `predicted`."""
    points = style.thinned(out_of_fold)
    values = out_of_fold[["measured", "predicted"]]
    ends = [values.min().min(), values.max().max()]
    equal = {"x": ends, "y": ends, "mode": "lines", "line": {"color": style.GREY, "dash": "dash"}, "hoverinfo": "skip"}
    dots = {
        "x": points["measured"].tolist(),
        "y": points["predicted"].tolist(),
        "text": style.all_escaped(style.mix_labels(points)),
        "mode": "markers",
        "marker": {"color": style.BLUE, "size": 8 if len(points) < 200 else 5, "opacity": 0.65},
        "hovertemplate": "%{text}<br>Measured %{x:.4~g}<br>Predicted %{y:.4~g}<extra></extra>",
    }
    return style.figure(
        [dots, equal],
        x=style.axis(style.titled("Measured", target), constrain="domain"),
        y=style.axis(style.titled("Predicted", target), scaleanchor="x", constrain="domain"),
        height=440,
        **style.shown_note(len(points), len(out_of_fold), "results"),
    )


def convergence(scores: Sequence[float], target: str) -> go.Figure:
    """Each tuning trial's RMSE, in the order they ran, and the best so far."""
    rmse = pd.Series(scores, dtype=float).replace([np.inf, -np.inf], np.nan)
    trials = pd.DataFrame({"trial": rmse.index + 1, "rmse": rmse, "best": rmse.cummin().ffill()})
    shown = style.thinned(trials)
    steps = trials[(trials["best"].diff() != 0) | (trials["trial"] == len(trials))]
    hover = {"hovertemplate": "Trial %{x}: %{y:.4~g}<extra></extra>"}
    each = {"x": shown["trial"].tolist(), "y": shown["rmse"].tolist(), "name": "Trial", "mode": "markers"}
    best = {"x": steps["trial"].tolist(), "y": steps["best"].tolist(), "name": "Best so far", "mode": "lines"}
    return style.figure(
        [
            each | hover | {"marker": {"color": style.GREY}},
            best | hover | {"line": {"color": style.BLUE, "shape": "hv"}},
        ],
        x=style.axis("Trial", dtick=1 if len(trials) <= 12 else None),
        y=style.axis(with_unit("Cross-validated RMSE", target)),
        showlegend=True,
        **style.shown_note(len(shown), len(trials), "trials"),
    )
