"""The mixes to cast next: a varied batch of those most likely to beat the best so far."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from pozzolan.concrete.materials import Material, material_of_column
from pozzolan.concrete.vocabulary import is_property, with_unit
from pozzolan.decide import acquisition
from pozzolan.decide.brief import LOWER, UPPER, Brief
from pozzolan.decide.criteria import TOTALS
from pozzolan.decide.predicting import COVERAGE, Model, deviation
from pozzolan.decide.space import Space
from pozzolan.errors import Refusal
from pozzolan.learn.progress import Progress
from pozzolan.studies.outcome import Outcome
from pozzolan.studies.selection import inputs_of, usual_goal, usual_measure
from pozzolan.wording import label_of, shown

_CANDIDATES = 6_000
_AT_ONCE = 1_000
_OVERSHOOT = 0.1
_LENGTH = 0.5  # Mixes closer than this many standard deviations in each varying input teach much the same.
_NONE = {
    "planned": "Every mix has this result already. Enter the mixes that you could cast, or ask for new ones.",
    "new": "Within the bounds, no mix near those tested fills a cubic metre. Check the specific gravities and the air.",
}
_TITLES = {
    "improves_pct": "Chance of beating the best, %",
    "within_limits_pct": "Chance of meeting the limits, %",
}


def search(
    table: pd.DataFrame,
    models: Sequence[Model],
    materials: Sequence[Material],
    progress: Progress,
    *,
    objective: str | None,
    goal: str | None,
    at_least: dict[str, float],
    at_most: dict[str, float],
    count: int,
    among: str,
    air_pct: float | None,
    reach: float,
    where: dict[str, str],
) -> Outcome:
    if not (objective := objective or usual_measure(table)):
        raise Refusal("There are no results yet.")
    if not (is_property(objective.partition("@")[0]) or objective in TOTALS):
        raise Refusal(f"The objective must be a property, {' or '.join(TOTALS)}, not {objective}.")
    goal = goal or usual_goal(objective)
    brief = Brief.of(table, models, materials, goals=[objective], at_least=at_least, at_most=at_most, where=where)
    if not brief.tested:
        raise Refusal(f"To lower {label_of(objective)} with no property to keep up takes no test. Limit a property.")
    progress.part(0, 1, "Gathering candidates")(0)
    mixes = brief.selection.mixes
    known = _known(brief, objective)
    is_planned = ~mixes.index.isin(known.dropna().index if objective in brief.tested else _tested(brief))
    if among == "planned":
        candidates, cautions, pending = brief.described(mixes[is_planned]), list[str](), mixes[:0]
        origins = {str(key): names for key, names in brief.selection.listed(candidates[[]]).items()}
    else:
        bases, cautions = brief.bases([objective] * (objective in TOTALS), in_range=False)
        space = Space.around(bases, materials, brief.limits, air_pct=air_pct, reach=reach, overshoot=_OVERSHOOT)
        (candidates, positions), air_pct, pending = _new(brief, space), space.air_pct, mixes[is_planned]
        origins = {"based_on": brief.names[bases.index[positions]]}
    if candidates.empty:
        raise Refusal(_NONE[among])

    starts = progress.part(0.05, 0.95, "Predicting").over(range(0, len(candidates), _AT_ONCE))
    assessed = pd.concat([brief.assessed(candidates.iloc[at : at + _AT_ONCE], COVERAGE) for at, _ in starts])
    sign = 1 if goal == "maximize" else -1
    best = _best(brief, known[~is_planned], sign)
    scores = _scores(brief, assessed, objective, sign, best)
    chosen = _batch(scores, candidates, mixes[~is_planned], pending, count)
    if not chosen:
        raise Refusal("No candidate can meet the limits and differs from the mixes that are tested already.")
    leading = {name: np.asarray(values)[chosen] for name, values in origins.items()}
    leading |= {str(name): values.to_numpy() for name, values in scores.iloc[chosen].dropna(axis=1, how="all").items()}
    if not brief.limits:
        del leading["within_limits_pct"]
    assessed = assessed.iloc[chosen].drop(columns=[] if brief.oracles else ["in_range"])
    tables = brief.proposals(candidates.iloc[chosen], assessed, **leading)
    tables["best"] = brief.selection.listed(known[~is_planned & (known == best)].head(1).rename(objective))
    findings, more = _sentences(tables["proposals"], objective, best, count)
    progress.part(0, 1, "Done")(1)
    return brief.selection.outcome(
        tables,
        used=mixes.index,
        titles=brief.titles() | _TITLES | {"expected_improvement": with_unit("Expected improvement", objective)},
        findings=findings,
        cautions=cautions + more,
        objective=objective,
        goal=goal,
        air_pct=air_pct,
    )


def _tested(brief: Brief) -> pd.Index:
    first, *others = brief.tested.values()
    return first.append(others)


def _known(brief: Brief, name: str) -> pd.Series:
    """What is known of each mix without a model."""
    mixes = brief.selection.mixes
    if name in TOTALS:
        return TOTALS[name][0](mixes, brief.materials)
    if name in brief.tested:
        with suppress(Refusal):
            return brief.selection.per_mix(name).reindex(mixes.index)
        return pd.Series(np.nan, index=mixes.index, name=name)
    return inputs_of(mixes, brief.materials)[name]


def _best(brief: Brief, values: pd.Series, sign: int) -> float | None:
    """Among the tested mixes that are known to meet the limits."""
    for limit in brief.limits:
        values = values[limit.shortfall(_known(brief, limit.name)[values.index]) <= 0]
    return float(sign * (sign * values).max()) if values.notna().any() else None


def _new(brief: Brief, space: Space) -> tuple[pd.DataFrame, np.ndarray]:
    """Random steps from every tested mix, and the position of each one's base."""
    positions, steps = space.random_steps(_CANDIDATES)
    mixes = space.mixes(positions, steps)
    is_proper = (pd.DataFrame(brief.faults(space, mixes, positions)) <= 0).all(axis=1).to_numpy()
    return mixes[is_proper], positions[is_proper]


def _scores(brief: Brief, assessed: pd.DataFrame, objective: str, sign: int, best: float | None) -> pd.DataFrame:
    """The improvement counts only if the limits are met (Schonlau). It is unknown where nothing can be predicted."""

    def spread(name: str) -> np.ndarray:
        if name not in brief.oracles:
            return np.zeros(len(assessed))
        bounds = {"prediction": assessed[name], "lower": assessed[LOWER + name], "upper": assessed[UPPER + name]}
        return deviation(pd.DataFrame(bounds)).to_numpy()

    within = np.ones(len(assessed))
    for limit in brief.limits:
        within *= acquisition.chance_above_zero(-limit.shortfall(assessed[limit.name].to_numpy()), spread(limit.name))
    gain = np.full(len(assessed), np.nan)
    if best is not None and objective in assessed:
        gain = sign * (assessed[objective].to_numpy() - best)
    improves = np.where(np.isnan(gain), np.nan, acquisition.chance_above_zero(gain, spread(objective)))
    return pd.DataFrame(
        {
            "expected_improvement": within * acquisition.expected_improvement(gain, spread(objective)),
            "improves_pct": 100 * within * improves,
            "within_limits_pct": 100 * within,
        }
    )


def _batch(
    scores: pd.DataFrame, candidates: pd.DataFrame, tested: pd.DataFrame, pending: pd.DataFrame, count: int
) -> list[int]:
    """By expected improvement; until a mix meets the limits, by the chance of that; with no model, by spread."""
    inputs = [inputs_of(part) for part in (candidates, tested, pending)]
    # Ratios restate amounts, where there are any.
    columns = [
        n for n in inputs[0].columns if not (n.endswith("_ratio") and any(map(material_of_column, candidates.columns)))
    ]
    together = pd.concat([part.reindex(columns=columns) for part in inputs], ignore_index=True)
    together = together.loc[:, together.max() > together.min()]
    if together.columns.empty:
        raise Refusal("The mixes do not differ in any amount, ratio or curing.")
    standard = ((together - together.mean()) / together.std()).fillna(0.0).to_numpy() / together.shape[1] ** 0.5
    places, of_tested, of_pending = np.split(standard, np.cumsum([len(candidates), len(tested)]))

    chance = scores["within_limits_pct"].to_numpy()
    worth = scores["expected_improvement"].to_numpy()
    if np.isnan(worth).all() and ((chance > 0) & (chance < 100)).any():
        worth = chance
    if len(rows := np.flatnonzero((chance > 0) & ~np.isnan(worth))):
        return rows[
            acquisition.varied_batch(worth[rows], places[rows], count, pending=of_pending, length=_LENGTH)
        ].tolist()
    if len(rows := np.flatnonzero(chance > 0)):
        return rows[acquisition.spread_batch(places[rows], count, known=np.vstack([of_tested, of_pending]))].tolist()
    return []


def _sentences(proposals: pd.DataFrame, objective: str, best: float | None, count: int) -> tuple[list[str], list[str]]:
    first, label = proposals.iloc[0], label_of(objective)
    findings = [] if best is None else [f"The best {label} so far is {shown(objective, best)}."]
    cautions = [f"Only {len(proposals)} of the {count} asked for could be found."] * (len(proposals) < count)
    if "expected_improvement" in proposals:
        findings.append(
            f"The first proposal is predicted at {shown(objective, first[objective])}, with a "
            f"{first['improves_pct']:.0f}% chance of beating that and an expected improvement of "
            f"{shown(objective, first['expected_improvement'])}."
        )
    elif best is None and "within_limits_pct" in proposals:
        findings.append("No tested mix is known to meet the limits, so these are the likeliest to.")
    else:
        findings.append("These mixes are spread as far as can be from those tested, to teach a model the most.")
        cautions.append(f"Nothing is ranked by improvement, which takes a model and a result of {label}.")
    if "in_range" in proposals and not proposals["in_range"].all():
        cautions.append("Some go beyond what the models have seen, on purpose. Their predictions are rough.")
    return findings, cautions
