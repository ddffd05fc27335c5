"""SHAP figures. `contributions` has one column an input, in the target's unit."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from pozzolan.concrete.vocabulary import title_of
from pozzolan.plots import marks, style

MAX_INPUTS = 20
_SWARM_POINTS = 5_000
_SWARM_BINS = 80


def importance_bars(contributions: pd.DataFrame, target: str) -> go.Figure:
    importance = _importance(contributions)
    titles = [title_of(name) for name in importance.index]
    bars = marks.bars(
        importance, hovertext=style.all_escaped(titles), hovertemplate="%{hovertext}: %{x:.3~g}<extra></extra>"
    )
    return marks.rows(
        [bars], titles, style.axis(style.titled("Mean |SHAP| on", target)), contributions.shape[1], "inputs"
    )


def beeswarm(contributions: pd.DataFrame, inputs: pd.DataFrame, target: str) -> go.Figure:
    """A dot for each row and input, coloured by the input's value: green where that is text or missing."""
    names = list(_importance(contributions).index)
    rows = style.thinned(contributions.reset_index(drop=True), _SWARM_POINTS // max(len(names), 1))[names]
    span = float(rows.max().max() - rows.min().min()) or 1.0
    swarms = [_swarm(rows[name], inputs[name].iloc[rows.index], place, span) for place, name in enumerate(names)]
    dots = pd.concat(swarms) if swarms else pd.DataFrame(columns=["x", "y", "shade", "text"])
    numeric = dots["shade"].notna()
    scale = {"title": {"text": "Input's value", "side": "right"}, "tickvals": [0, 1], "ticktext": ["Low", "High"]}
    shaded = {
        "color": dots["shade"][numeric].tolist(),
        "colorscale": style.LOW_TO_HIGH,
        "cmin": 0,
        "cmax": 1,
        "colorbar": scale | {"thickness": 10, "outlinewidth": 0},
    }
    return style.figure(
        [
            _trace(dots[numeric], shaded) | {"showlegend": False},
            _trace(dots[~numeric], {"color": style.GREEN}) | {"name": "Text or missing", "showlegend": True},
        ],
        x=style.axis(style.titled("Effect on", target), zeroline=True, zerolinecolor=style.GREY),
        y=style.rows_axis([title_of(name) for name in names]),
        height=style.rows_height(len(names), each=38),
        showlegend=not numeric.all(),
        **(
            style.shown_note(len(rows), len(contributions), "rows")
            or style.shown_note(len(names), contributions.shape[1], "inputs")
        ),
    )


def _importance(contributions: pd.DataFrame) -> pd.Series:
    return contributions.abs().mean().sort_values(ascending=False, kind="stable").head(MAX_INPUTS)


def _swarm(effects: pd.Series, values: pd.Series, place: int, span: float) -> pd.DataFrame:
    # Dots with nearly the same effect go above and below the line in turn: 0, 1, -1, 2, -2, ...
    turn = effects.groupby((effects / span * _SWARM_BINS).round()).cumcount()
    offset: pd.Series = (turn + 1) // 2 * np.where(turn % 2, 1, -1)
    is_number = pd.api.types.is_numeric_dtype(values.infer_objects())
    texts = ["missing" if pd.isna(value) else f"{value:.4g}" if is_number else value for value in values]
    return pd.DataFrame(
        {
            "x": effects,
            "y": np.round(place + offset * 0.38 / max(offset.abs().max(), 5), 3),
            "shade": _shade(values.astype(float)).to_numpy() if is_number else np.nan,
            "text": style.all_escaped(texts),
        }
    )


def _shade(values: pd.Series) -> pd.Series:
    """From 0 to 1 between the 5th and 95th percentiles, so that one extreme does not pale the rest."""
    for low, high in (values.quantile([0.05, 0.95]), (values.min(), values.max())):
        if high > low:
            return ((values - low) / (high - low)).clip(0, 1).round(2)
    return values.mask(values.notna(), 0.5)


def _trace(dots: pd.DataFrame, marker: style.Spec) -> style.Spec:
    return {
        "x": dots["x"].tolist(),
        "y": dots["y"].tolist(),
        "text": dots["text"].to_numpy(dtype=object),
        "mode": "markers",
        "marker": marker | {"size": 5, "opacity": 0.85},
        "hovertemplate": "Value %{text}<br>Effect %{x:.3~g}<extra></extra>",
    }
