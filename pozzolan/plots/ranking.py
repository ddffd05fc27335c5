"""A ranking at a glance, and how firm it is."""

import pandas as pd
import plotly.graph_objects as go

from pozzolan.concrete.vocabulary import title_of
from pozzolan.plots import marks, style
from pozzolan.studies.outcome import Tables
from pozzolan.wording import label_of, sentence


def ranking_figures(tables: Tables) -> dict[str, go.Figure]:
    """The Pareto front is drawn on the heaviest criterion and the one that most opposes it."""
    figures = {"Grades": grades(tables["ranking"])}
    weights = tables["criteria"].set_index("criterion")["weight"].dropna()
    if len(weights) > 1:
        scaled, y = tables["scaled"][weights.index], str(weights.idxmax())
        x = str(scaled.corr()[y].drop(y).fillna(2).idxmin())
        figures["Pareto front"] = pareto(tables, x, y)
    return figures


def firmness_figures(tables: Tables) -> dict[str, go.Figure]:
    return {
        "Chance of being first": chances(tables["chances"]),
        "Range of ranks": rank_ranges(tables["chances"]),
        "Weights that keep the winner": turning_weights(tables["weights"]),
    }


def grades(ranking_table: pd.DataFrame) -> go.Figure:
    """The best mixes' grades, from the columns `rank`, `mix` and `grade`."""
    best = ranking_table.nsmallest(marks.MAX_ROWS, "rank")
    labels = style.mix_labels(best)
    bars = marks.bars(
        best["grade"],
        _colours(best),
        ".4f",
        hovertext=style.all_escaped(f"{rank}. {mix}" for rank, mix in zip(best["rank"], labels, strict=True)),
        hovertemplate="%{hovertext}: %{x:.4f}<extra></extra>",
    )
    return marks.rows([bars], labels, style.axis("Grey relational grade", range=[0, 1.1]), len(ranking_table))


def pareto(tables: Tables, x: str, y: str) -> go.Figure:
    """Two of the criteria. The front is that of them all, so it may hold mixes that look beaten here."""
    ranking = tables["ranking"]
    parts = [
        (style.thinned(ranking), style.GREY, "Beaten outright"),
        (style.thinned(tables["pareto"]), style.BLUE, "On the front of all criteria"),
        (style.thinned(ranking[ranking["rank"] == 1], 50), style.ORANGE, "First"),
    ]
    traces = [marks.dots(part[x], part[y], style.mix_labels(part), colour, name=name) for part, colour, name in parts]
    note = style.shown_note(len(parts[0][0]), len(ranking), "mixes")
    return style.figure(traces, x=style.axis(title_of(x)), y=style.axis(title_of(y)), showlegend=True, **note)


def chances(table: pd.DataFrame) -> go.Figure:
    best = table[(table["first_pct"] > 0) | (table["rank"] == 1)].nlargest(marks.MAX_ROWS, "first_pct")
    bars = marks.bars(best["first_pct"], _colours(best), ".1f")
    x = style.axis("Chance of being first, %", range=[0, 108])
    return marks.rows([bars], style.mix_labels(best), x, len(table))


def rank_ranges(table: pd.DataFrame) -> go.Figure:
    best = table.head(marks.MAX_ROWS)
    labels = style.mix_labels(best)
    span = marks.bars(best["worst_rank"] - best["best_rank"] + 0.5, style.GREY, base=list(best["best_rank"] - 0.25))
    span |= {"opacity": 0.45, "width": 0.5, "name": "In 90% of the draws", "hovertemplate": None, "hoverinfo": "skip"}
    ranges = zip(labels, best["best_rank"], best["worst_rank"], strict=True)
    ranked = marks.dots(best["rank"], range(len(best)), (f"{mix}: {a} to {b}" for mix, a, b in ranges), style.BLUE)
    ranked |= {"name": "As ranked", "hovertemplate": "%{hovertext}<extra></extra>"}
    x = style.axis("Rank", dtick=1 if best["worst_rank"].max() <= marks.MAX_ROWS else None)
    return marks.rows([span, ranked], labels, x, len(table), showlegend=True)


def turning_weights(table: pd.DataFrame) -> go.Figure:
    labels = [sentence(label_of(name)) for name in table["criterion"]]
    low, high = table["falls_to"].fillna(0), table["rises_to"].fillna(1)
    span = marks.bars(high - low, style.BLUE, base=list(low), opacity=0.45, width=0.5, name="The winner stays")
    span["hovertext"] = [f"{a:.3f} to {b:.3f}" for a, b in zip(low, high, strict=True)]
    span["hovertemplate"] = "%{hovertext}<extra></extra>"
    now = marks.dots(table["weight"], range(len(table)), labels, style.ORANGE, name="Weight now", cliponaxis=False)
    now["hovertemplate"] = "%{x:.3f}<extra></extra>"
    x = style.axis("Weight (others in proportion)", range=[0, 1])
    return marks.rows([span, now], labels, x, len(table), showlegend=True)


def _colours(table: pd.DataFrame) -> list[str]:
    return [style.ORANGE if rank == 1 else style.BLUE for rank in table["rank"]]
