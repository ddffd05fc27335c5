"""Principal components of the standardised responses: how many separate things the tests measure."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pozzolan.concrete.materials import Material
from pozzolan.errors import Refusal
from pozzolan.studies.outcome import Outcome
from pozzolan.studies.regression import varies
from pozzolan.studies.relations import most_measured, responses_of
from pozzolan.studies.selection import Selection, measures_in, reasons
from pozzolan.wording import counted, label_of, listing, sentence

_ENOUGH_PCT = 90
_MIXES_A_RESPONSE = 5


def study(
    table: pd.DataFrame, materials: Sequence[Material], *, responses: list[str] | None, where: dict[str, str]
) -> Outcome:
    selection = Selection(table, where)
    if not responses:
        chosen = _shared(responses_of(Selection(table, where), most_measured(table)))
        responses = [name for name in measures_in(table) if name in chosen]
    if len(responses) < 2:
        raise Refusal("Principal components need two responses or more that vary, measured on the same mixes.")
    measured = {name: selection.per_mix(name) for name in responses}
    values = pd.DataFrame(measured, index=selection.mixes.index)
    left_out = reasons(values.index, [(values[name].isna(), f"It has no {label_of(name)}.") for name in responses])
    values = values.dropna()
    if len(values) <= len(responses):
        raise Refusal(f"{len(responses)} responses need more mixes than that with them all. There are {len(values)}.")
    if constant := [name for name in responses if not varies(values[name])]:
        raise Refusal(*(f"{sentence(label_of(name))} is the same for every mix. Leave it out." for name in constant))

    standard = (values - values.mean()) / values.std()
    _, singular, axes = np.linalg.svd(standard.to_numpy(), full_matrices=False)
    # A component's sign is arbitrary, so its largest loading is made positive.
    axes *= np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])[:, None]
    names = [f"pc{number + 1}" for number in range(len(axes))]
    loadings = pd.DataFrame(axes.T, index=responses, columns=names)
    variance = singular**2 / (len(values) - 1)
    share = 100 * variance / variance.sum()
    columns = {"variance": variance, "explained_pct": share, "cumulative_pct": share.cumsum()}
    tables = {
        "components": pd.DataFrame({"component": range(1, len(names) + 1)} | columns),
        "loadings": loadings.reset_index(names="response"),
        "scores": selection.listed(standard @ loadings),
    }
    titles = {name: f"Component {name[2:]}" for name in names} | {
        "component": "Component",
        "variance": "Eigenvalue",
        "explained_pct": "Variance explained, %",
        "cumulative_pct": "Cumulative, %",
        "response": "Response",
    }
    rising, falling = (listing(map(label_of, loadings.index[side * loadings["pc1"] > 0])) for side in (1, -1))
    findings = [
        f"The first component carries {share[0]:.1f}% of the variance of {len(responses)} responses "
        f"over {counted(len(values))}.",
        f"It rises with {rising}{f', and falls with {falling}' if falling else ''}.",
        f"It takes {counted(int((share.cumsum() < _ENOUGH_PCT).sum()) + 1, 'component')} to carry {_ENOUGH_PCT}%.",
    ]
    few = len(values) < _MIXES_A_RESPONSE * len(responses)
    cautions = [f"With under {_MIXES_A_RESPONSE} mixes to a response, one more mix can move the loadings."] * few
    return selection.outcome(
        tables,
        used=values.index,
        titles=titles,
        findings=findings,
        cautions=cautions,
        left_out=left_out,
        responses=responses,
    )


def _shared(values: pd.DataFrame) -> list[str]:
    """The most measured responses, each after the second only if half of the mixes so far have it."""
    chosen: list[str] = []
    for name in values.columns:
        complete = values[[*chosen, name]].dropna()
        floor = len(values[chosen].dropna()) / 2 if len(chosen) > 1 else 0
        if len(complete) >= max(floor, len(chosen) + 2) and all(varies(complete[n]) for n in complete.columns):
            chosen.append(name)
    return chosen
