"""The figures of each kind of explanation, with their data, from its saved tables."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from pozzolan.concrete.vocabulary import title_of, with_unit
from pozzolan.plots import marks, style
from pozzolan.plots.explanations import MAX_INPUTS, beeswarm, importance_bars
from pozzolan.studies.outcome import Tables
from pozzolan.wording import label_of

Parameters = Mapping[str, Any]
Figures = dict[str, tuple[go.Figure, pd.DataFrame]]

_SCATTERS = 4
_CURVES = 60


def shap(tables: Tables, parameters: Parameters, target: str) -> Figures:
    names = tables["importance"]["input"].tolist()
    shares, inputs = tables["contributions"][names], tables["inputs"]
    both = pd.concat([inputs.filter(["mix", *names]), shares.add_prefix("shap_")], axis=1)
    figures = {
        "What matters most": (importance_bars(shares, target), tables["importance"]),
        "Each result's effects": (beeswarm(shares, inputs, target), both),
    }
    labels = style.mix_labels(inputs) if "mix" in inputs else [""] * len(inputs)
    for name in names[:_SCATTERS]:
        x, axis = _along(name, inputs[name])
        y = style.axis(style.titled("Effect on", target), zeroline=True, zerolinecolor=style.GREY)
        figure = style.figure([marks.dots(x, shares[name], labels, style.BLUE)], x=axis, y=y)
        figures[f"Effect of {label_of(name)}"] = figure, both.filter(["mix", name, f"shap_{name}"])
    return figures


def dependence(tables: Tables, parameters: Parameters, target: str) -> Figures:
    figures = {}
    for name, curves in tables["curves"].groupby("input", sort=False):
        mean = tables["dependence"][tables["dependence"]["input"] == name]
        is_text = mean["value"].isna().all()
        x, axis = _along(str(name), mean["choice" if is_text else "value"])
        single = curves["prediction"].to_numpy().reshape(-1, len(x))
        drawn = style.thinned(pd.DataFrame(single), _CURVES).assign(gap=np.nan).to_numpy()
        faint = {"opacity": 0.35, "line": {"color": style.GREY, "width": 1}, "hoverinfo": "skip"}
        bold = {"line": {"color": style.BLUE, "width": 4}, "hovertemplate": "%{x:.4~g}: %{y:.4~g}<extra></extra>"}
        traces = [
            marks.line([*x, np.nan] * len(drawn), drawn.ravel().tolist(), "Single results", style.GREY) | faint,
            marks.line(x, mean["prediction"], "Mean", style.BLUE) | bold,
        ]
        note = style.shown_note(len(drawn), len(single), "results")
        figure = style.figure(traces, x=axis, y=style.axis(style.titled("Predicted", target)), showlegend=True, **note)
        data = curves.assign(mean_prediction=np.tile(mean["prediction"], len(single)))
        figures[f"Dependence on {label_of(str(name))}"] = figure, data.drop(columns="value" if is_text else "choice")
    return figures


def surface(tables: Tables, parameters: Parameters, target: str) -> Figures:
    grid, tested = tables["surface"], style.thinned(tables["tested"], 1_000)
    first, second = grid.columns[:2]
    contours = marks.contours(grid, first, second, "prediction", title_of(target), opacity=0.7)
    dots = marks.dots(tested[first], tested[second], ["Tested"] * len(tested), style.GREEN, name="Tested")
    x, y = (_along(name, grid[name])[1] for name in (first, second))
    figure = style.figure([contours, dots | {"cliponaxis": False}], x=x, y=y, height=460, showlegend=True)
    return {f"Mean prediction over {label_of(first)} and {label_of(second)}": (figure, grid)}


def importance(tables: Tables, parameters: Parameters, target: str) -> Figures:
    table = tables["importance"]
    top = table.head(MAX_INPUTS)
    bars = marks.bars(top["rmse_rise"], error_x=_margins(top["deviation"]))
    x = with_unit("Rise in RMSE on unseen mixes when shuffled", target)
    figures = {"Permutation importance": (_by_input([bars], top, x, len(table)), table.filter(regex="^(?!gain)"))}
    if "gain_pct" in table:
        gains = table[["input", "gain_pct"]].sort_values("gain_pct", ascending=False)
        top = gains.head(MAX_INPUTS)
        bars = marks.bars(top["gain_pct"], digits=".1f")
        figures["Gain"] = _by_input([bars], top, "Share of the trees' gain, %", len(table)), gains
    return figures


def sobol(tables: Tables, parameters: Parameters, target: str) -> Figures:
    top = tables["indices"].head(MAX_INPUTS)
    bars = [
        marks.bars(top[column], colour, name=name, error_x=_margins(top[f"{column}_margin"]))
        for column, name, colour in (("first_order", "Alone", style.BLUE), ("total_order", "In all", style.ORANGE))
    ]
    figure = _by_input(bars, top, "Share of the variance of predictions", len(tables["indices"]), showlegend=True)
    return {"First-order and total indices": (figure, tables["indices"])}


def _by_input(bars: list[style.Spec], top: pd.DataFrame, title: str, total: int, **layout: Any) -> go.Figure:
    return marks.rows(bars, [title_of(name) for name in top["input"]], style.axis(title), total, "inputs", **layout)


def _margins(values: pd.Series) -> style.Spec:
    return {"array": values.tolist(), "color": style.GREY, "thickness": 1.5}


def _along(name: str, values: pd.Series) -> tuple[list[float], style.Spec]:
    """Positions for an input's values, and their axis."""
    if not pd.api.types.is_numeric_dtype(values):
        codes, choices = pd.factorize(values.astype("string").fillna("Not given"), sort=True)
        return codes.astype(float).tolist(), style.axis(title_of(name), **style.ticks(list(choices)))
    is_age = name == "age_days" and values.min() > 0
    return values.astype(float).tolist(), style.log_age_axis() if is_age else style.axis(title_of(name))
