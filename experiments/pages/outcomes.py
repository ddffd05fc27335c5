"""The figures and tables of a saved study, ranking or explanation."""

import hashlib
import json
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd
from django.core.cache import cache
from django.http import Http404, HttpResponseBase
from django.template.loader import render_to_string

from experiments.models import Explanation, Firmness, Ranking, Study
from experiments.storage import read_tables
from labs.templatetags.pages import MAX_TABLE_ROWS
from labs.web.downloads import table_download
from pozzolan.concrete.vocabulary import title_of
from pozzolan.studies.outcome import Tables, column_title

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Saved = Study | Ranking | Firmness | Explanation
_HEADINGS = {
    "anova": "Analysis of variance",
    "scaled": "Step 1: each criterion scaled from 0 to 1, where 1 is best",
    "coefficients": "Step 2: grey relational coefficients, whose weighted mean is the grade",
    "errors": "Standard errors",
    "pareto": "Pareto front",
    "chances": "Chance of being first, and range of ranks",
    "weights": "Weights at which the winner changes",
    "drops": "Mixes without which the winner changes",
    "best": "The best mix so far",
    "codes": "Against the design codes",
    "contributions": "What each input adds to each prediction",
    "curves": "Points on each curve",
    "dependence": "Points on the mean curves",
    "factors": "CO₂ factors and costs",
    "fit": "How well it fits",
    "held": "Inputs that were held",
    "indices": "Sobol indices",
    "inputs": "The results that were explained",
    "k_values": "k-value of each addition",
    "laws": "Fitted laws",
    "left_out": "Mixes left out, and why",
    "optimum": "Best value of each factor",
    "pairs": "Paired results",
    "parts": "CO₂ from each material",
    "points": "Results that were fitted",
    "scores": "Each mix on each component",
    "surface": "Points on the surface",
    "terms": "Terms of the equation",
    "tested": "What has been tested",
}


def saved_table(tables: Mapping[str, pd.DataFrame], name: str, extension: str) -> HttpResponseBase:
    if name not in tables:
        raise Http404
    return table_download(tables[name], name, extension)


def drawn(
    outcome: Saved, figures: Callable[[Tables], Mapping[str, "Figure"]], address: str, *, closed: bool = False
) -> str | None:
    """As HTML, which is kept, since an outcome never changes. A table downloads from `address` and its name."""

    def draw() -> str:
        tables = read_tables(outcome.tables)
        listed = [
            _listed(outcome, name, frame, address) for name, frame in tables.items() if len(frame) and name != "recipes"
        ]
        return render_to_string(
            "experiments/drawn.html", {"figures": figures(tables), "tables": listed, "closed": closed}
        )

    made_from = json.dumps([address, outcome.tables.sha256, outcome.parameters, outcome.titles])
    return cache.get_or_set(f"drawn:{hashlib.sha256(made_from.encode()).hexdigest()}", draw, timeout=None)


def _listed(outcome: Saved, name: str, frame: pd.DataFrame, address: str) -> dict[str, Any]:
    shown = frame.head(MAX_TABLE_ROWS).dropna(axis=1, how="all")
    # Cells that are names of the vocabulary are shown as people read them. Users' own names stay as they are.
    texts: pd.DataFrame = shown.select_dtypes("str").drop(columns=["mix", "mix_lab", "lab", "source"], errors="ignore")
    return {
        "title": _HEADINGS.get(name) or name.replace("_", " ").capitalize(),
        "frame": shown.assign(**{str(key): column.map(title_of, na_action="ignore") for key, column in texts.items()}),
        "total": len(frame),
        "titles": {key: column_title(outcome.titles, name, str(key)) for key in shown},
        "url": address + name,
    }
