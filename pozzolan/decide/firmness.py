"""How firm a ranking is: what test scatter, prediction error, other weights and other rivals would do to it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from pozzolan.concrete.likeness import MIX, present
from pozzolan.decide import grey
from pozzolan.decide.limits import Limit, limits_of
from pozzolan.decide.ranking import PREDICTED_PREFIX
from pozzolan.errors import Refusal
from pozzolan.learn.progress import Progress, Report
from pozzolan.studies.outcome import Outcome, Tables
from pozzolan.studies.parameters import Kind, Parameter, read_parameters
from pozzolan.studies.selection import mix_names
from pozzolan.wording import counted, label_of, listing

JOB_ABOVE_VALUES = 1_000  # Mixes times criteria and limits. Up to this, the default draws take well under a second.
MAX_DRAWN_RANKS = 50_000_000
PARAMETERS = (
    Parameter("weight_shift_pct", "Shift each weight by up to, %", Kind.NUMBER, 25.0, low=0, high=100),
    Parameter("draws", "Draws", Kind.INTEGER, help="By default 2,000, or fewer past 10,000 mixes.", low=100, high=1e5),
)
_DRAWS = 2_000
_VALUES_AT_ONCE = 200_000
_TITLES = {
    "rank": "Rank",
    "first_pct": "Chance of being first, %",
    "best_rank": "Best rank (5th percentile)",
    "worst_rank": "Worst rank (95th percentile)",
    "first_scatter_pct": "First under test scatter alone, %",
    "first_prediction_pct": "First under prediction error alone, %",
    "first_weights_pct": "First under shifted weights alone, %",
    "within_limits_pct": "Chance of meeting the limits, %",
    "criterion": "Criterion",
    "weight": "Weight",
    "falls_to": "Winner changes if it falls to",
    "winner_below": "Winner below that",
    "rises_to": "Winner changes if it rises to",
    "winner_above": "Winner above that",
    "winner": "Winner without it",
}


@dataclass(frozen=True)
class _Saved:
    """A saved ranking as arrays, best mix first. The criteria are the first columns of `values`; limits follow."""

    mixes: pd.DataFrame
    names: np.ndarray
    columns: list[str]
    values: np.ndarray
    scale: grey.Scale
    weights: np.ndarray
    by_entropy: bool
    zeta: float
    limits: list[Limit]

    @classmethod
    def of(cls, tables: Tables, parameters: Mapping[str, Any]) -> Self:
        ranking, described = tables["ranking"], tables["criteria"]
        criteria, keys = described.dropna(subset="weight"), present(ranking, *MIX)
        return cls(
            ranking[["rank", *keys]],
            mix_names(ranking.set_index(keys).index, ranking).to_numpy(),
            list(described["criterion"]),
            ranking[described["criterion"]].to_numpy(dtype=float),
            grey.Scale.of(criteria),
            criteria["weight"].to_numpy(),
            parameters["weighting"] == "entropy",
            parameters["zeta"],
            limits_of(parameters["at_least"], parameters["at_most"]),
        )

    def scaled(self, values: np.ndarray) -> np.ndarray:
        """NaN for a mix that breaks a limit."""
        criteria = values[..., : len(self.weights)]
        for limit in self.limits:
            breaks = limit.shortfall(values[..., self.columns.index(limit.name)]) > 0
            criteria = np.where(breaks[..., None], np.nan, criteria)
        return self.scale(criteria)

    def grades(self, values: np.ndarray, shifts: np.ndarray | float = 1.0) -> np.ndarray:
        """-1, which is below any grade, for a mix that breaks a limit."""
        scaled = self.scaled(values)
        weights = grey.entropy_weights(scaled) if self.by_entropy else self.weights
        return np.nan_to_num(grey.grades(grey.coefficients(scaled, self.zeta), weights * shifts), nan=-1.0)


def needs_a_job(tables: Tables) -> bool:
    return len(tables["ranking"]) * len(tables["criteria"]) > JOB_ABOVE_VALUES


def firmness(
    tables: Tables, parameters: Mapping[str, Any], /, *, progress: Report | None = None, **given: Any
) -> Outcome:
    """From a ranking's own `tables` and `parameters`. `given` are those of `PARAMETERS`."""
    chosen = read_parameters(PARAMETERS, given, pd.DataFrame())
    saved = _Saved.of(tables, parameters)
    count = len(saved.values)
    chosen["draws"] = draws = chosen["draws"] or int(np.clip(10_000 * _DRAWS // count, 100, _DRAWS))
    if draws * count > MAX_DRAWN_RANKS:
        raise Refusal(f"Draws times mixes may be at most {MAX_DRAWN_RANKS:,}. Take fewer draws, or set hard limits.")
    errors = tables["errors"][saved.columns].to_numpy(dtype=float)
    flags = tables["ranking"].reindex(columns=[PREDICTED_PREFIX + name for name in saved.columns], fill_value=False)
    whole = Progress(progress)
    shift = chosen["weight_shift_pct"] / 100
    chances = _chances(saved, errors, flags.to_numpy(dtype=bool), shift, draws, whole.part(0, 0.9, "Drawing rankings"))
    turns, drops = _turning_weights(saved), _decisive_rivals(saved, whole.part(0.9, 1, "Dropping each mix"))
    whole.part(0, 1, "Done")(1)
    return Outcome(
        {"chances": chances, "weights": turns, "drops": drops},
        _TITLES,
        _findings(saved, chances, turns, drops),
        _cautions(saved, tables["criteria"], chosen["weight_shift_pct"]),
        chosen,
    )


def _chances(
    saved: _Saved, errors: np.ndarray, predicted: np.ndarray, shift: float, draws: int, progress: Progress
) -> pd.DataFrame:
    random, count = np.random.default_rng(0), len(saved.values)
    causes = {"scatter": errors * ~predicted, "prediction": errors * predicted}
    causes = {cause: part for cause, part in causes.items() if part.any()}
    firsts = {name: np.zeros(count) for name in ("first", *(f"first_{cause}" for cause in [*causes, "weights"]))}
    ranks, within = np.empty((count, draws), dtype=np.min_scalar_type(count)), np.zeros(count)
    at_once = max(_VALUES_AT_ONCE // saved.values.size, 1)
    for start, _ in progress.over(range(0, draws, at_once)):
        size = min(at_once, draws - start)
        noise = random.standard_normal((size, *saved.values.shape))
        shifts = random.uniform(1 - shift, 1 + shift, (size, len(saved.weights)))
        grades = {f"first_{cause}": saved.grades(saved.values + noise * part) for cause, part in causes.items()}
        grades["first_weights"] = saved.grades(saved.values, shifts)
        grades["first"] = together = saved.grades(saved.values + noise * errors, shifts)
        for name, drawn in grades.items():
            first = grey.are_first(drawn)
            firsts[name] += (first * (drawn >= 0) / first.sum(axis=1, keepdims=True)).sum(axis=0)
        ranks[:, start : start + size] = np.where(together >= 0, grey.ranks(together), count).T
        within += (together >= 0).sum(axis=0)
    ranks.sort(axis=1)
    shares = {f"{name}_pct": 100 * wins / draws for name, wins in firsts.items()}
    spread = {"best_rank": ranks[:, draws // 20].astype(int), "worst_rank": ranks[:, -1 - draws // 20].astype(int)}
    of_limits = {"within_limits_pct": 100 * within / draws} if saved.limits else {}
    return saved.mixes.assign(first_pct=shares.pop("first_pct"), **spread, **shares, **of_limits)


def _turning_weights(saved: _Saved) -> pd.DataFrame:
    """As one weight moves and the others keep their proportions, every grade is a straight line in it."""
    coefficients = grey.coefficients(saved.scaled(saved.values), saved.zeta)
    behind = coefficients - coefficients[0]
    gaps, rows = np.minimum(behind @ saved.weights, 0), []
    for place, weight in enumerate(saved.weights):
        row = {"criterion": saved.columns[place], "weight": weight}
        slopes = (behind[:, place] - gaps) / (1 - weight) if weight < 1 else np.zeros(len(gaps))
        for sign, at, who in [(-1, "falls_to", "winner_below"), (1, "rises_to", "winner_above")]:
            gaining = sign * slopes > grey.ROUNDING
            steps = np.divide(-gaps, sign * slopes, out=np.full(len(gaps), np.inf), where=gaining)
            rival = np.lexsort((-sign * slopes, steps))[0]
            crossing = weight + sign * steps[rival]
            # At 0 or 1 the rival would only draw level.
            turns = grey.ROUNDING < crossing < 1 - grey.ROUNDING
            row |= {at: crossing if turns else np.nan, who: saved.names[rival] if turns else ""}
        rows.append(row)
    return pd.DataFrame(rows)


def _decisive_rivals(saved: _Saved, progress: Progress) -> pd.DataFrame:
    """The mixes, other than a winner, without which the winner would be another."""
    criteria, grades = saved.values[:, : len(saved.weights)], saved.grades(saved.values)
    winners = grey.are_first(grades)
    # Only a mix at one end of a scale can change the others' scaled values.
    suspects = np.zeros(len(grades), dtype=bool)
    suspects[[*criteria.argmin(axis=0), *criteria.argmax(axis=0)]] = True
    if saved.by_entropy:
        scaled = saved.scaled(saved.values)
        lead = grades[0] - grades[(scaled != scaled[0]).any(axis=1)].max(initial=-np.inf)
        moved = np.abs(grey.entropy_weights(scaled, each_left_out=True) - saved.weights).sum(axis=1)
        suspects |= moved >= lead
    changes = {}
    for dropped, _ in progress.over(np.flatnonzero(suspects & ~winners).tolist()):
        first = np.insert(grey.are_first(saved.grades(np.delete(saved.values, dropped, axis=0))), dropped, False)
        if (first != winners).any():
            changes[dropped] = listing(saved.names[first])
    return saved.mixes.iloc[list(changes)].assign(winner=pd.array(list(changes.values()), dtype="str"))


def _findings(saved: _Saved, chances: pd.DataFrame, turns: pd.DataFrame, drops: pd.DataFrame) -> list[str]:
    if len(chances) == 1:
        return [f"{saved.names[0]} has no rival."]
    top, rival = chances.iloc[0], 1 + int(chances["first_pct"].iloc[1:].argmax())
    verdict = "firm" if top["first_pct"] >= 90 else "likely" if top["first_pct"] > 50 else "not firm"
    findings = [
        f"The first place of {saved.names[0]} is {verdict}: it holds in {top['first_pct']:.0f}% of the draws. "
        f"Its closest rival, {saved.names[rival]}, is first in {chances['first_pct'].iloc[rival]:.0f}%."
    ]
    moves = [
        (abs(row[at] - row["weight"]), row["criterion"], row["weight"], row[at], row[who])
        for _, row in turns.iterrows()
        for at, who in [("falls_to", "winner_below"), ("rises_to", "winner_above")]
        if row[who]
    ]
    if moves:
        _, name, weight, crossing, winner = min(moves)
        findings.append(
            f"{winner} wins once the weight of {label_of(name)} moves from {weight:.3f} past {crossing:.3f}."
        )
    else:
        findings.append("No change of one weight changes the winner.")
    if drops.empty:
        return [*findings, "Dropping any other mix leaves the winner as it is."]
    more = f" Dropping any of {counted(len(drops) - 1, 'other')} changes it too." if len(drops) > 1 else ""
    cure = "Given weights and fixed scaling bounds" if saved.by_entropy else "Fixed scaling bounds"
    changed = f"Without {saved.names[drops.index[0]]}, the winner is {drops['winner'].iloc[0]}."
    return [*findings, f"{changed}{more} {cure} prevent that."]


def _cautions(saved: _Saved, criteria: pd.DataFrame, shift_pct: float) -> list[str]:
    cautions = [f"Each draw shifts every weight by up to {shift_pct:g}% of itself, and every value by its own error."]
    assumed = criteria[criteria["scatter_from"] == "assumed"]
    if len(assumed):
        parts = (f"{row['scatter_pct']:g}% for {label_of(row['criterion'])}" for _, row in assumed.iterrows())
        cautions.append(f"With too few replicates to tell, a specimen's scatter is assumed: {listing(parts)}.")
    if saved.limits:
        cautions.append("A mix that breaks a limit in a draw comes last in it. Those left out are not let back in.")
    return cautions
