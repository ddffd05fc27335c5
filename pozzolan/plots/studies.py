"""Each study's figures by heading, from its saved tables and parameters."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from pozzolan.concrete.likeness import MIX, present
from pozzolan.concrete.materials import material_named
from pozzolan.concrete.vocabulary import title_of
from pozzolan.plots import marks, style
from pozzolan.plots.models import parity
from pozzolan.plots.overview import correlation_heatmap
from pozzolan.studies.batches import STRENGTH
from pozzolan.studies.carbon import HEAT_CURING
from pozzolan.studies.outcome import Tables
from pozzolan.wording import label_of, sentence

Figures = dict[str, go.Figure]
Parameters = Mapping[str, Any]


def kinetics(tables: Tables, parameters: Parameters) -> Figures:
    strength, fits, points = str(parameters["strength"]), tables["mixes"], tables["points"]
    ordered = fits.sort_values("fu_mpa", ascending=False)
    shown = ordered.iloc[np.unique(np.linspace(0, len(fits) - 1, len(style.SERIES)).round().astype(int))]
    keys, traces = present(fits, *MIX), []
    of_shown = points[points["mix"].isin(shown["mix"])]
    for place, (label, colour) in enumerate(zip(style.mix_labels(shown), style.SERIES, strict=False)):
        fit, own = shown.iloc[place], of_shown.merge(shown[keys].iloc[place : place + 1])
        ages = 1.15 * own["age_days"].max() * np.linspace(0, 1, 60) ** 2
        traces.append(marks.line(ages, fit["fu_mpa"] * ages / (fit["k_days"] + ages), label, colour))
        traces.append(marks.dots(own["age_days"], own[strength], [label] * len(own), colour, showlegend=False))
    beside: style.Spec = {"showlegend": True, "legend": {"orientation": "v", "x": 1.02, "yanchor": "top"}}
    layout = style.shown_note(len(shown), len(fits), "mixes") | beside
    growth = style.figure(traces, x=style.axis(title_of("age_days")), y=style.axis(title_of(strength)), **layout)
    if tables["laws"].empty:
        return {"Strength against age": growth}

    curves, pooled = tables["curves"], style.thinned(points.dropna(subset="relative_strength"))
    measured = marks.dots(pooled["age_days"], pooled["relative_strength"], style.mix_labels(pooled), style.GREY)
    laws = [
        marks.line(curves["age_days"], curves[law], sentence(law), colour, "dot" if place else "solid")
        for place, (law, colour) in enumerate(zip(tables["laws"]["law"], style.SERIES, strict=False))
    ]
    compared = style.figure(
        [measured | {"showlegend": False}, *laws],
        x=style.log_age_axis(),
        y=style.axis(f"Share of the strength at {parameters['reference_days']:g} days"),
        showlegend=True,
    )
    return {"Strength against age": growth, "The laws compared": compared}


def surface(tables: Tables, parameters: Parameters) -> Figures:
    response, (first, *others) = parameters["response"], parameters["factors"]
    grid, mixes = tables["surface"], style.thinned(tables["mixes"])
    best = tables["optimum"].set_index("factor")["optimum"]
    tested = {"name": "Tested", "cliponaxis": False}
    if others:
        second, look = others[0], {"opacity": 0.55, "contours": {"showlabels": True}}
        fitted = marks.contours(grid, first, second, "fitted", title_of(response), **look)
        points = marks.dots(mixes[first], mixes[second], style.mix_labels(mixes), style.GREEN, **tested)
        top, y = best[second], second
    else:
        fitted = marks.line(grid[first], grid["fitted"], "Fitted", style.BLUE)
        points = marks.dots(mixes[first], mixes["measured"], style.mix_labels(mixes), style.GREEN, **tested)
        top, y = np.interp(best[first], grid[first], grid["fitted"]), response
    star = {"name": "Best", "marker": {"symbol": "star", "size": 16, "color": style.RED}, "cliponaxis": False}
    traces = [fitted, points, marks.dots([best[first]], [top], ["Best"], style.RED) | star]
    heading = "The surface" + (", with the other factors at their best" if len(others) > 1 else "")
    return {
        heading: style.figure(traces, x=style.axis(title_of(first)), y=style.axis(title_of(y)), showlegend=True),
        "Fitted against measured": _parity(tables["mixes"], response),
    }


def efficiency(tables: Tables, parameters: Parameters) -> Figures:
    values, traces = tables["k_values"], []
    for (_, row), colour in zip(values.iterrows(), cycle(style.SERIES), strict=False):
        dose = np.linspace(0, row["highest_kg_m3"], 40)
        worth = row["k_value"] * dose + np.nan_to_num(row["curvature"]) * dose**2
        traces.append(marks.line(dose, worth, row["addition"], colour))
    ends = [0, values["highest_kg_m3"].max()]
    traces.append(marks.line(ends, ends, "Cement, k = 1", style.GREY, "dash"))
    x, y = style.axis("Addition, kg/m³"), style.axis("Cement that it is worth, kg/m³")
    return {
        "What each addition is worth": style.figure(traces, x=x, y=y, showlegend=True),
        "Fitted against measured": _parity(tables["mixes"], parameters["strength"]),
    }


def relations(tables: Tables, parameters: Parameters) -> Figures:
    figures = {}
    for _, law in tables.get("laws", pd.DataFrame()).iterrows():
        name = law["property"]
        every = tables["pairs"][tables["pairs"]["property"] == name]
        pairs, fc = style.thinned(every), np.linspace(every[STRENGTH].min(), every[STRENGTH].max(), 50)
        curve = law["a"] * (fc ** law["b"] if law["law"] == "power" else np.exp(-law["b"] * fc))
        traces = [
            marks.dots(pairs[STRENGTH], pairs["measured"], style.mix_labels(pairs), style.BLUE, name="Measured"),
            marks.line(fc, curve, law["formula"], style.BLUE),
        ]
        codes = tables["codes"][tables["codes"]["property"] == name] if "codes" in tables else pd.DataFrame()
        for (_, code), colour in zip(codes.iterrows(), style.SERIES[1:], strict=False):
            traces.append(marks.line(fc, code["factor"] * fc**0.5, code["code"], colour, "dash"))
        figures[f"{sentence(label_of(name))} against compressive strength"] = style.figure(
            traces, x=style.axis(title_of(STRENGTH)), y=style.axis(title_of(name)), showlegend=True
        )
    if "correlations" in tables:
        pairs = tables["correlations"]
        r = pairs.pivot_table(index="first", columns="second", values="r")
        names = list(dict.fromkeys([*pairs["first"], *pairs["second"]]))
        r = r.reindex(index=names, columns=names)
        figures["Correlations"] = heatmap = correlation_heatmap(r.fillna(r.T), "").update_layout(showlegend=False)
        heatmap.data = heatmap.data[:1]  # The frames warn of correlated inputs, and these are responses.
    return figures


def components(tables: Tables, parameters: Parameters) -> Figures:
    shares, loadings, scores = tables["components"], tables["loadings"], style.thinned(tables["scores"])
    labels = [f"Component {number + 1}" for number in range(len(shares))]
    scree = marks.bars(shares["explained_pct"], digits=".1f")
    traces = [marks.dots(scores["pc1"], scores["pc2"], style.mix_labels(scores), style.GREY, name="Mixes")]
    length = 0.6 * scores[["pc1", "pc2"]].abs().to_numpy().max()
    for (_, row), colour in zip(loadings.iterrows(), cycle(style.SERIES[:-1]), strict=False):
        name = sentence(label_of(row["response"]))
        traces.append(marks.line([0, length * row["pc1"]], [0, length * row["pc2"]], name, colour))
    x, y = (style.axis(f"{labels[n]}, {shares['explained_pct'][n]:.1f}%", zeroline=True) for n in (0, 1))
    return {
        "Variance explained": marks.rows([scree], labels, style.axis("Variance, %", range=[0, 108]), len(labels)),
        "Mixes and loadings": style.figure(traces, x=x, y=y, height=440, showlegend=True),
    }


def service_life(tables: Tables, parameters: Parameters) -> Figures:
    mixes = tables["mixes"]
    best = mixes.nlargest(marks.MAX_ROWS, "initiation_years")
    labels, years = style.mix_labels(best), best["initiation_years"]
    colours = [style.ORANGE if is_control else style.BLUE for is_control in _is_control(best, parameters)]
    spread = marks.whiskers(years, best["p10_years"], best["p90_years"].fillna(years))
    design = parameters["design_life_years"]
    traces = [
        marks.bars(years, colours, error_x=spread, showlegend=False),
        marks.line([design] * 2, [-1, len(best)], f"Design life, {design:g} years", style.RED, "dash"),
    ]
    x = style.axis("Time to corrosion, years, with the range from 10% to 90%", rangemode="tozero")
    return {"Time to corrosion": marks.rows(traces, labels, x, len(mixes), showlegend=True)}


def carbon(tables: Tables, parameters: Parameters) -> Figures:
    mixes, strength, figures = tables["mixes"], str(parameters["strength"] or ""), {}
    if len(parts := tables["parts"]):
        totals = parts.sum(axis=1, numeric_only=True)
        least = parts.iloc[totals.to_numpy().argsort(kind="stable")[: marks.MAX_ROWS]].set_index(present(mixes, *MIX))
        order = least.sum().sort_values(ascending=False).index
        named = {_part_label(name): least[name] for name in order[: len(style.SERIES) - 1]}
        if len(rest := order[len(named) :]):
            named["Others"] = least[rest].sum(axis=1)
        traces = [
            marks.bars(values, colour, name=style.escaped(name), hovertemplate="%{x:.1f}")
            for (name, values), colour in zip(named.items(), style.SERIES, strict=False)
        ]
        legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"}
        layout: style.Spec = {"barmode": "stack", "showlegend": True, "legend": legend}
        labels, x = style.mix_labels(least.reset_index()), style.axis(title_of("co2_kg_m3"))
        figures["Where the CO₂ comes from"] = marks.rows(traces, labels, x, len(parts), **layout)
    for total, word in {"co2_kg_m3": "CO₂", "cost_per_m3": "cost"}.items():
        if strength and total in mixes and len(known := mixes.dropna(subset=[total, strength])):
            shown = style.thinned(known)
            control = known[_is_control(known, parameters)]
            traces = [
                marks.dots(part[total], part[strength], style.mix_labels(part), colour, name=name)
                for part, colour, name in [(shown, style.BLUE, "Mixes"), (control, style.ORANGE, "Control")]
            ]
            figures[f"Strength against {word}"] = style.figure(
                traces,
                x=style.axis(title_of(total)),
                y=style.axis(title_of(strength)),
                showlegend=bool(len(control)),
                **style.shown_note(len(shown), len(known), "mixes"),
            )
    return figures


def _is_control(mixes: pd.DataFrame, parameters: Parameters) -> pd.Series:
    """Its name has its lab whenever the project has several, even if these mixes are all one lab's."""
    names = mixes["mix"].astype("str") + (" (" + mixes["mix_lab"] + ")" if "mix_lab" in mixes else "")
    return names == parameters["control"]


def _part_label(column: str) -> str:
    material = material_named(column.removeprefix("co2_"))
    return material.label if material else HEAT_CURING


def _parity(mixes: pd.DataFrame, name: str) -> go.Figure:
    return parity(mixes.rename(columns={"fitted": "predicted"}), name)
