"""Proposed mixes beside the tested ones, from a search's saved tables and parameters."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from pozzolan.concrete.vocabulary import title_of
from pozzolan.decide.brief import LOWER, UPPER
from pozzolan.plots import marks, style
from pozzolan.studies.outcome import Tables
from pozzolan.wording import label_of, sentence, shown


def design(tables: Tables, parameters: Mapping[str, Any]) -> dict[str, go.Figure]:
    proposals, every = tables["proposals"], tables["tested"]
    tested, labels, figures = style.thinned(every), _labels(proposals), {}
    for name in (name for name in every.columns if name == "cost_per_m3" or LOWER + name in proposals):
        proposed = marks.dots(proposals["co2_kg_m3"], proposals[name], labels, style.ORANGE, name="Proposals")
        if LOWER + name in proposals:
            proposed["error_y"] = _interval(proposals, name, style.ORANGE)
        known = "Tested mixes, on target or not" if name == "cost_per_m3" else "Tested mixes, as predicted"
        traces = [marks.dots(tested["co2_kg_m3"], tested[name], style.mix_labels(tested), style.GREY, name=known)]
        both = pd.concat([tested["co2_kg_m3"], proposals["co2_kg_m3"]])
        for key in (key for key in ("at_least", "at_most") if name in parameters[key]):
            bound = parameters[key][name]
            wanted = f"{sentence(key.replace('_', ' '))} {shown(name, bound)}"
            traces.append(marks.line([both.min(), both.max()], [bound] * 2, wanted, style.RED, "dash"))
        figures[f"{sentence(label_of(name))} against CO₂"] = style.figure(
            [*traces, proposed], x=style.axis(title_of("co2_kg_m3")), y=style.axis(title_of(name)), showlegend=True
        )
    return figures


def next_mixes(tables: Tables, parameters: Mapping[str, Any]) -> dict[str, go.Figure]:
    """None while there is no model to predict with."""
    proposals, name = tables["proposals"], parameters["objective"]
    if name not in proposals:
        return {}
    labels = _labels(proposals)
    traces = [marks.dots(proposals[name], range(len(labels)), labels, style.ORANGE, name="Proposals")]
    traces[0]["hovertemplate"] = "%{hovertext}: %{x:.4~g}<extra></extra>"
    if LOWER + name in proposals:
        traces[0] |= {"error_x": _interval(proposals, name, style.ORANGE), "name": "Predicted, with its 90% interval"}
    for best in tables["best"][name]:
        traces.append(marks.line([best] * 2, [-1, len(labels)], "Best so far", style.GREY, "dash"))
    figure = marks.rows(traces, labels, style.axis(title_of(name)), len(labels), showlegend=True)
    return {"The batch against the best so far": figure}


def _labels(proposals: pd.DataFrame) -> list[str]:
    return style.mix_labels(proposals) if "mix" in proposals else [f"Proposal {rank}" for rank in proposals["rank"]]


def _interval(proposals: pd.DataFrame, name: str, colour: str) -> style.Spec:
    return marks.whiskers(proposals[name], proposals[LOWER + name], proposals[UPPER + name], colour)
