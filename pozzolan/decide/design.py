"""Mix design: the lowest CO2 and cost that the models say will meet the targets, by NSGA-II."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import Problem
from pymoo.operators.mutation.pm import PM

from pozzolan.concrete.at_age import is_fresh
from pozzolan.concrete.likeness import group_numbers
from pozzolan.concrete.materials import Material
from pozzolan.concrete.vocabulary import is_property
from pozzolan.decide import grey
from pozzolan.decide.brief import LOWER, UPPER, Brief
from pozzolan.decide.criteria import TOTALS
from pozzolan.decide.limits import Limit
from pozzolan.decide.predicting import Model
from pozzolan.decide.space import Space
from pozzolan.errors import Refusal
from pozzolan.learn.progress import Progress
from pozzolan.studies import carbon
from pozzolan.studies.batches import STRENGTH
from pozzolan.studies.outcome import Outcome
from pozzolan.studies.selection import Selection, commonest, usual_measure
from pozzolan.wording import label_of, sentence, shown

CO2, COST = TOTALS
_POPULATION = 100
_SEEDS = 5_000
_DISTINCT = 0.15  # Standard deviations between proposals, below which a lab would call them one mix.
_USEFUL_MARGIN = 0.25  # Beating a target by more than this share of it is worth no more CO2.
_BINDS_WITHIN = 0.02
_STRUCTURE = ["volume", "support", "ratios", "blend", "range"]

Objectives = Callable[[pd.DataFrame], np.ndarray]


@dataclass
class _Search:
    """A mix's genes are its base's position, as a share of all, and its step. Every mix that is tried is kept."""

    brief: Brief
    space: Space
    coverage: float
    genes: list[np.ndarray] = field(default_factory=list)
    trials: list[pd.DataFrame] = field(default_factory=list)

    @property
    def tried(self) -> pd.DataFrame:
        """`Brief.assessed`, then how far each cause of `_STRUCTURE`, and each limit by its sentence, is broken."""
        return pd.concat(self.trials, ignore_index=True)

    def decoded(self, genes: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
        bases = np.minimum(genes[:, 0] * len(self.space.bases), len(self.space.bases) - 1).astype(int)
        return self.space.mixes(bases, genes[:, 1:]), bases

    def column(self, limit: Limit) -> str:
        """A property must hold at its bound, save a fresh one: that is corrected at the mixer."""
        is_sure = limit.name not in self.brief.oracles or is_fresh(limit.name)
        return limit.name if is_sure else (LOWER if limit.is_floor else UPPER) + limit.name

    def trial(self, genes: np.ndarray) -> pd.DataFrame:
        mixes, bases = self.decoded(genes)
        found = self.brief.assessed(mixes, self.coverage)
        faults = self.brief.faults(self.space, mixes, bases) | {"range": 1.0 - found["in_range"].to_numpy()}
        for limit in self.brief.limits:
            faults[str(limit)] = (limit.shortfall(found[self.column(limit)]) / (abs(limit.bound) or 1)).fillna(1e3)
        self.genes.append(genes)
        self.trials.append(pd.concat([found, pd.DataFrame(faults)], axis=1))
        return self.trials[-1]

    def seed(self, progress: Progress) -> None:
        """Tries the tested mixes as they are, and with random steps."""
        count = len(self.space.bases)
        as_they_are = np.unique(np.linspace(0, count - 1, _SEEDS).round())
        positions, steps = self.space.random_steps(_SEEDS)
        genes = np.zeros((len(as_they_are) + _SEEDS, 1 + steps.shape[1]))
        genes[:, 0], genes[-_SEEDS:, 1:] = (np.concatenate([as_they_are, positions]) + 0.5) / count, steps
        for part, _ in progress.over(np.array_split(genes, len(genes) // 1_000)):
            self.trial(part)

    def evolve(self, objectives: Objectives, limits: Sequence[Limit], generations: int, progress: Progress) -> None:
        """Goes on from the best that has been tried so far."""
        search, constraints = self, [*_STRUCTURE, *map(str, limits)]
        tried, genes = self.tried, np.vstack(self.genes)
        scores = objectives(tried)

        class Mixes(Problem):
            def _evaluate(self, genes: np.ndarray, out: dict[str, Any], **_: Any) -> None:
                trial = search.trial(genes)
                out["F"], out["G"] = objectives(trial), trial[constraints].to_numpy()

        lowest = np.array([0.0, *[-1.0] * len(self.space.spread)])
        problem = Mixes(n_var=len(lowest), n_obj=scores.shape[1], n_ieq_constr=len(constraints), xl=lowest, xu=1.0)
        broken = tried[constraints].clip(lower=0).sum(axis=1).to_numpy()
        best = np.concatenate([np.lexsort((score, broken))[: 2 * _POPULATION] for score in scores.T])
        algorithm = NSGA2(_POPULATION, sampling=genes[np.unique(best)], mutation=PM(eta=8, prob_var=0.3))
        algorithm.setup(problem, termination=("n_gen", generations), seed=0)
        for _ in progress.over(range(generations)):
            if algorithm.has_next():
                algorithm.next()

    def meeting(self, limits: Sequence[Limit]) -> pd.DataFrame:
        tried = self.tried
        return tried[(tried[[*_STRUCTURE, *map(str, limits)]] <= 0).all(axis=1)]


def search(
    table: pd.DataFrame,
    models: Sequence[Model],
    materials: Sequence[Material],
    progress: Progress,
    *,
    at_least: dict[str, float],
    at_most: dict[str, float],
    confidence_pct: float,
    count: int,
    air_pct: float | None,
    reach: float,
    generations: int,
    where: dict[str, str],
) -> Outcome:
    cautions = []
    if not any(is_property(name.partition("@")[0]) for name in [*at_least, *at_most]):
        strength = usual_measure(table, STRENGTH) or f"{STRENGTH}@28"
        at_least = {strength: float(f"{Selection(table, where).per_mix(strength).median():.2g}")} | at_least
        cautions.append(f"No property had a target, so {label_of(strength)} is held to the tested mixes' median.")
    brief = Brief.of(table, models, materials, at_least=at_least, at_most=at_most, where=where)
    bases, about_bases = brief.bases([CO2], in_range=True)
    totals, about_cost = _totals(bases, materials)
    # Neighbouring positions then mean like mixes, which is what crossover and mutation expect.
    bases = bases.iloc[carbon.co2_kg_m3(bases, materials).to_numpy().argsort(kind="stable")]
    space = Space.around(bases, materials, brief.limits, air_pct=air_pct, reach=reach)
    found = _Search(brief, space, coverage=max(2 * confidence_pct / 100 - 1, 0.01))
    main = min((limit for limit in brief.limits if limit.name in brief.oracles), key=lambda li: is_fresh(li.name))

    def objectives(trial: pd.DataFrame) -> np.ndarray:
        """With no prices, CO2 is traded against the margin over the main target."""
        second = trial[COST] if COST in totals else trial[str(main)].clip(lower=-_USEFUL_MARGIN)
        return np.nan_to_num(np.column_stack([trial[CO2], second]), nan=1e12)

    found.seed(progress.part(0, 0.05, "Trying the tested mixes"))
    found.evolve(objectives, brief.limits, generations, progress.part(0.05, 0.8, "Searching"))
    if found.meeting(brief.limits).empty:
        causes = _what_binds(found, generations, progress.part(0.8, 0.9, "Finding which target binds"))
        if found.meeting(brief.limits).empty:
            raise Refusal(f"No mix near those tested meets every target with {confidence_pct:g}% confidence.", *causes)
        found.evolve(objectives, brief.limits, generations, progress.part(0.9, 1, "Searching"))

    best = _distinct(found, _front(found.meeting(brief.limits), objectives, count, is_priced=COST in totals))
    mixes, positions = found.decoded(np.vstack(found.genes)[best.index])
    assessed = best.drop(columns=[*_STRUCTURE, *map(str, brief.limits), "in_range", *[COST] * (COST not in totals)])
    tables = brief.proposals(mixes, assessed, based_on=brief.names[bases.index[positions]].to_numpy())
    tested = brief.assessed(bases, found.coverage)[[*totals, *brief.oracles]]
    tables["tested"] = brief.selection.listed(tested)
    cautions += [*about_bases, *about_cost, "These are predictions. Cast a trial batch before relying on one."]
    progress.part(0, 1, "Done")(1)
    return brief.selection.outcome(
        tables,
        used=bases.index,
        titles=brief.titles(),
        findings=_findings(found, best.iloc[0], totals, confidence_pct),
        cautions=cautions,
        at_least=at_least,
        air_pct=space.air_pct,
    )


def _totals(bases: pd.DataFrame, materials: Sequence[Material]) -> tuple[list[str], list[str]]:
    """What to minimize, with a caution. Cost counts only if every material has a price."""
    gaps = commonest(carbon.cost_gaps(bases, materials))
    if not gaps:
        return [CO2, COST], []
    is_begun = any(material.cost_per_kg is not None for material in materials)
    return [CO2], [f"Cost is not minimized. {gaps[0]}"] * is_begun


def _front(feasible: pd.DataFrame, objectives: Objectives, count: int, *, is_priced: bool) -> pd.DataFrame:
    """At most `count` mixes spread along the Pareto front: the least CO2 first, or the least excess of both totals."""
    scores = objectives(feasible)
    front = np.flatnonzero(grey.on_pareto_front(-scores))
    front = front[np.unique(scores[front, 0], return_index=True)[1]]
    scale = grey.Scale(np.ones(2, dtype=bool), *np.full((3, 2), np.nan))
    scaled = scale(scores[front])
    along = scaled[:, 1] - scaled[:, 0]
    kept = np.unique(np.abs(along - np.linspace(along[0], along[-1], count)[:, None]).argmin(axis=1))
    if is_priced:
        kept = kept[np.argsort((scores[front[kept]] / np.maximum(scores.min(axis=0), 1e-9)).sum(axis=1), kind="stable")]
    return feasible.iloc[front[kept]]


def _distinct(found: _Search, ranked: pd.DataFrame) -> pd.DataFrame:
    mixes, _ = found.decoded(np.vstack(found.genes)[ranked.index])
    places = found.space.places(mixes)
    settings = group_numbers(mixes, *mixes.columns.difference(found.space.columns)).to_numpy()
    kept: list[int] = []
    for row, place in enumerate(places):
        if not ((np.linalg.norm(places[kept] - place, axis=1) < _DISTINCT) & (settings[kept] == settings[row])).any():
            kept.append(row)
    return ranked.iloc[kept]


def _what_binds(found: _Search, generations: int, progress: Progress) -> list[str]:
    """Searches for the best value of each limit while the others hold."""
    limits = found.brief.limits
    for limit, part in progress.over(limits):
        others = [other for other in limits if other is not limit]
        found.evolve(partial(_shortfall, limit), others, generations // 3 + 1, part)
    if found.meeting([]).empty:
        return [
            f"Within the bounds, no mix both fills a cubic metre with {found.space.air_pct:g}% air and stays near "
            "mixes tested for every target. Check the specific gravities and the air, or widen the bounds or reach."
        ]

    def best(limit: Limit, among: pd.DataFrame) -> str:
        value = among[found.column(limit)].iloc[among[str(limit)].argmin()]
        return "is not known" if np.isnan(value) else f"is {shown(limit.name, value)}"

    if alone := [limit for limit in limits if found.meeting([limit]).empty]:
        return [f"{sentence(str(li))} binds: even alone, the best found {best(li, found.meeting([]))}." for li in alone]
    without = {limit: found.meeting([other for other in limits if other is not limit]) for limit in limits}
    return [
        f"{sentence(str(limit))} binds: with the others met, the best found {best(limit, among)}."
        for limit, among in without.items()
        if len(among)
    ] or ["Each target can be met alone, but dropping any one is not enough. Ease two or more."]


def _shortfall(limit: Limit, trial: pd.DataFrame) -> np.ndarray:
    return trial[[str(limit)]].to_numpy()


def _findings(found: _Search, best: pd.Series, totals: list[str], confidence_pct: float) -> list[str]:
    brief = found.brief
    cost = f" and costs {best[COST]:,.2f} per m³" if COST in totals else ""
    findings = [f"The first proposal emits {best[CO2]:.0f} kg CO₂e/m³{cost}."]
    for limit in (limit for limit in brief.limits if limit.name in brief.oracles):
        side = "at least" if limit.is_floor else "at most"
        sure = f", and {side} {shown(limit.name, best[found.column(limit)])} with {confidence_pct:g}% confidence"
        predicted = f"Its {label_of(limit.name)} is predicted at {shown(limit.name, best[limit.name])}"
        findings.append(f"{predicted}{'' if is_fresh(limit.name) else sure}.")
    if binding := [str(limit) for limit in brief.limits if best[str(limit)] > -_BINDS_WITHIN]:
        findings.append(f"It is held back by: {'; '.join(binding)}.")
    return list(dict.fromkeys(findings))
