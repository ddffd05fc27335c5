"""Figures for reviewing a version and for one prediction."""

from collections.abc import Mapping, Sequence

import pandas as pd
import plotly.graph_objects as go

from pozzolan.concrete.vocabulary import title_of, with_unit
from pozzolan.plots import style
from pozzolan.plots.explanations import MAX_INPUTS


def importance_shift(candidate: Mapping[str, float], champion: Mapping[str, float] | None, target: str) -> go.Figure:
    sides = pd.DataFrame({"This version": candidate} | ({"Champion": champion} if champion else {})).fillna(0.0)
    sides = sides.loc[sides.max(axis=1).nlargest(MAX_INPUTS).index]
    bars = [
        {"type": "bar", "orientation": "h", "name": name, "x": sides[name].tolist(), "marker": {"color": colour}}
        | {"hovertemplate": "%{x:.3~g}"}
        for name, colour in zip(sides, (style.BLUE, style.GREY), strict=False)
    ]
    return style.figure(
        bars,
        x=style.axis(with_unit("Mean |SHAP|", target)),
        y=style.rows_axis([title_of(name) for name in sides.index]),
        height=style.rows_height(len(sides)),
        showlegend=bool(champion),
    )


def mean_curve(name: str, x: Sequence[float], y: Sequence[float], target: str) -> go.Figure:
    line = {"x": list(x), "y": list(y), "mode": "lines+markers", "hovertemplate": "%{x:.3~g}: %{y:.3~g}<extra></extra>"}
    x_axis = style.log_age_axis() if name == "age_days" else style.axis(title_of(name))
    return style.figure([line], x=x_axis, y=style.axis(with_unit("Mean prediction", target)), height=220)


def predicted_curve(curve: pd.DataFrame, age_days: float, prediction: float, target: str) -> go.Figure:
    """From the columns `age_days`, `prediction`, `lower` and `upper`, with the age that was asked for marked."""
    ages, hover = curve["age_days"].tolist(), {"hovertemplate": "%{x:.3~g} days: %{y:.3~g}<extra></extra>"}
    band = {"x": ages + ages[::-1], "y": [*curve["upper"], *curve["lower"][::-1]], "name": "90% interval"}
    traces: list[style.Spec] = [
        band | {"mode": "none", "fill": "toself", "fillcolor": "rgba(59,130,246,0.18)", "hoverinfo": "skip"},
        {"x": ages, "y": curve["prediction"].tolist(), "name": "Prediction", "line": {"color": style.BLUE}} | hover,
        {"x": [age_days], "y": [prediction], "mode": "markers", "showlegend": False}
        | {"marker": {"color": style.ORANGE, "size": 11}}
        | hover,
    ]
    return style.figure(
        traces, x=style.log_age_axis(), y=style.axis(title_of(target), rangemode="tozero"), showlegend=True
    )


def waterfall(explanation: pd.Series, target: str) -> go.Figure:
    """From one row of `explain_table`: each input's step from the base value to the prediction, the largest first."""
    shares = explanation.drop(["base_value", "prediction"]).sort_values(key=abs, ascending=False)
    steps = shares.head(MAX_INPUTS).rename(title_of)
    if len(shares) > MAX_INPUTS:
        steps["The other inputs"] = shares.iloc[MAX_INPUTS:].sum()
    falls = {
        "type": "waterfall",
        "orientation": "h",
        "base": explanation["base_value"],
        "x": steps.tolist(),
        "text": [f"{step:+.3g}" for step in steps],
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
        "increasing": {"marker": {"color": style.ORANGE}},
        "decreasing": {"marker": {"color": style.BLUE}},
        "connector": {"line": {"color": style.GREY, "width": 1}},
    }
    path = [explanation["base_value"], *(explanation["base_value"] + steps.cumsum())]
    margin = 0.2 * (max(path) - min(path)) or 1.0
    x = style.axis(title_of(target), range=[min(path) - margin, max(path) + margin])
    return style.figure(
        [falls], x=x, y=style.rows_axis(list(steps.index)), height=max(380, style.rows_height(len(steps)))
    )
