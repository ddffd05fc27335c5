"""Rank a project's mixes on several criteria at once."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pozzolan.concrete import likeness
from pozzolan.concrete.materials import Material
from pozzolan.concrete.vocabulary import title_of, with_unit
from pozzolan.decide import grey
from pozzolan.decide.criteria import LIFE, Assessor, Criterion, criteria_in
from pozzolan.decide.limits import Limit, limits_of
from pozzolan.decide.predicting import Model, oracle_models
from pozzolan.decide.request import Request
from pozzolan.errors import Refusal
from pozzolan.studies import chloride
from pozzolan.studies.catalogue import CHLORIDE_EXPOSURE
from pozzolan.studies.outcome import Outcome, with_unit_column
from pozzolan.studies.parameters import read_parameters
from pozzolan.studies.selection import chosen_mixes, commonest, listed, mix_names, of_mixes
from pozzolan.wording import counted, label_of, listing, sentence, shown

__all__ = ["COUNT_PREFIX", "ERROR_PREFIX", "PREDICTED_PREFIX", "Ranking", "criteria_in", "rank_mixes"]

COUNT_PREFIX = "count_"
PREDICTED_PREFIX = "predicted_"
ERROR_PREFIX = "error_"
_TITLES = {
    "rank": "Rank",
    "grade": "Grade",
    "criterion": "Criterion",
    "goal": "Goal",
    "weight": "Weight",
    "target": "Target",
    "at_least": "At least",
    "at_most": "At most",
    "scale_from": "Scale fixed from",
    "scale_to": "Scale fixed to",
    "unit": "Unit",
    "scatter_pct": "A specimen's scatter, %",
    "scatter_from": "Scatter from",
    "reason": "Reason",
}


@dataclass(frozen=True)
class Ranking(Outcome):
    """Its tables name mixes in `mix`, and in `mix_lab` where there are several labs. The best comes first.

    ranking: rank, mix, grade, each criterion and limit, `count_<name>` where it is measured, and `predicted_<name>`
    with `error_<name>` where a model filled any. scaled, coefficients: the steps. errors: each value's standard error.
    pareto: the rows of the ranking that no mix beats outright. criteria: goals and weights. left_out: mix, reason.
    """

    @property
    def scaled(self) -> pd.DataFrame:
        return self.tables["scaled"]

    @property
    def coefficients(self) -> pd.DataFrame:
        return self.tables["coefficients"]

    @property
    def left_out(self) -> pd.DataFrame:
        return self.tables["left_out"]

    @property
    def weights(self) -> dict[str, float]:
        """They add up to 1."""
        weighted = self.tables["criteria"].dropna(subset="weight")
        return dict(zip(weighted["criterion"], weighted["weight"], strict=True))


def rank_mixes(
    table: pd.DataFrame, *, materials: Iterable[Material] = (), models: Iterable[Model] = (), **parameters: Any
) -> Ranking:
    """Grey relational ranking; `parameters` are the fields of `Request`.

    A mix that lacks a criterion is left out, unless one of `models` can fill it. Then the hard limits are applied.
    `where` chooses one value of a column, such as `specimen_shape=cube`; `property.column` does so for one property.
    """
    request = Request(**{name: value for name, value in parameters.items() if value is not None})
    mixes = chosen_mixes(table, request.where)
    if LIFE in request.names:
        exposure = read_parameters(CHLORIDE_EXPOSURE, request.service_life, table)
        request = replace(request, service_life=exposure | {"source": exposure["source"] or chloride.source_in(table)})
    assessor = Assessor(table, mixes, list(materials), oracle_models(models), request.service_life, request.scatter_pct)
    criteria = _criteria(assessor, request)
    values = pd.DataFrame({name: found.values for name, found in criteria.items()})
    complete = values.notna().all(axis=1)
    lacking = _joined([found.gaps[~complete] for found in criteria.values()])
    if not complete.any():
        raise Refusal("No mix has a value for every criterion.", *commonest(lacking))
    used = _results_used(criteria, mixes[complete])
    failing = _failing(values[complete], limits_of(request.at_least, request.at_most))

    described = request.described()
    tables = _steps(values[complete].drop(failing.index), criteria, request, described)
    described["scatter_pct"] = [found.scatter_pct for found in criteria.values()]
    described["scatter_from"] = [found.scatter_from for found in criteria.values()]
    left_out = pd.concat([failing, lacking]).astype("str").rename("reason")
    ranked = tables["ranking"]
    saved = {name: listed(part, table) for name, part in tables.items()}
    for name in ("ranking", "pareto"):
        saved[name].insert(0, "rank", saved[name].pop("rank"))
    given = ("target", "at_least", "at_most", "scale_from", "scale_to")
    described = with_unit_column(described.reset_index(names="criterion"), "criterion", *given)
    return Ranking(
        saved | {"criteria": described, "left_out": listed(left_out, table)},
        _titles(request.names),
        _findings(ranked, len(tables["pareto"]), mix_names(ranked.index, table)),
        _cautions(ranked, tables["scaled"], request, failing=len(failing), lacking=len(lacking)),
        json.loads(json.dumps(asdict(request), default=float)),
        used,
    )


def _titles(names: list[str]) -> dict[str, str]:
    titles = dict(_TITLES)
    for name in names:
        label = label_of(name)
        titles |= {
            COUNT_PREFIX + name: f"Specimens, {label}",
            PREDICTED_PREFIX + name: f"Predicted, {label}",
            ERROR_PREFIX + name: with_unit(f"Standard error, {label}", name),
            # The steps have no unit.
            f"scaled.{name}": sentence(label),
            f"coefficients.{name}": sentence(label),
        }
    return titles


def _criteria(assessor: Assessor, request: Request) -> dict[str, Criterion]:
    measures = {name: request.service_life["source"] if name == LIFE else name for name in request.names}
    tests = {name for name, of in measures.items() if likeness.is_exposure_test(assessor.table, of.partition("@")[0])}
    # Choosing the acid for a mass loss must not swap the strengths beside it for those of damaged specimens.
    sound = {key: text for key, text in request.where.items() if not tests or key not in likeness.EXPOSURE}
    criteria, causes = {}, []
    for name in request.names:
        try:
            criteria[name] = assessor.criterion(name, request.where if name in tests else sound)
        except Refusal as refusal:
            causes += refusal.causes
    if causes:
        raise Refusal(*causes)
    return criteria


def _joined(sentences: list[pd.Series]) -> pd.Series:
    first, *others = sentences
    for more in others:
        first = (first + " " + more.mask(more == first, "")).str.strip()
    return first


def _results_used(criteria: Mapping[str, Criterion], judged: pd.DataFrame) -> list[int]:
    """Refuses results that cannot be compared. Those of mixes that lack a criterion anyway do not matter."""
    causes = likeness.unlike(judged, "mix", ["mix_type"])
    used: set[int] = set()
    for name, found in criteria.items():
        if found.results is not None:
            rows = of_mixes(found.results, judged.index)
            causes += likeness.unlike(rows, name, [*likeness.SPECIMEN, *likeness.EXPOSURE])
            used.update(rows.index.tolist())
    if causes:
        raise Refusal(*causes)
    return sorted(used)


def _failing(values: pd.DataFrame, limits: list[Limit]) -> pd.Series:
    """The reason of each mix that breaks a limit."""
    broken = [limit.shortfall(values[limit.name]) > 0 for limit in limits]
    fails = np.any([np.zeros(len(values), dtype=bool), *broken], axis=0)
    if fails.all():
        raise Refusal("No mix meets every limit.", *map(_how_near, limits, [values] * len(limits)))
    sentences = [pd.Series("", index=values.index[fails], dtype="str")]
    for limit, breaks in zip(limits, broken, strict=True):
        asked = f"It needs {limit}, and has "
        texts = [f"{asked}{shown(limit.name, value)}." for value in values.loc[fails, limit.name]]
        sentences.append(pd.Series(texts, index=values.index[fails], dtype="str").where(breaks[fails], ""))
    return _joined(sentences)


def _how_near(limit: Limit, values: pd.DataFrame) -> str:
    shortfall = limit.shortfall(values[limit.name])
    best = shown(limit.name, values[limit.name].iloc[shortfall.argmin()])
    return f"{sentence(str(limit))}: met by {(shortfall <= 0).sum():,} of {counted(len(values))}; the best has {best}."


def _steps(
    values: pd.DataFrame, criteria: Mapping[str, Criterion], request: Request, described: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """The tables of mixes, best first. Adds the weights to `described`."""
    names, scale = request.criteria, grey.Scale.of(described.loc[request.criteria])
    scaled = scale(values[names].to_numpy())
    given = np.array([request.weights.get(name, 1.0) for name in names], dtype=float)
    weights = grey.entropy_weights(scaled) if request.weighting == "entropy" else given / given.max()
    described.insert(1, "weight", pd.Series(weights / weights.sum(), index=names))
    coefficients = grey.coefficients(scaled, request.zeta)
    grades = grey.grades(coefficients, weights)
    errors = pd.DataFrame({name: found.errors for name, found in criteria.items()}, index=values.index)

    marks = {}
    for name, found in criteria.items():
        if found.counts is not None:
            marks[COUNT_PREFIX + name] = found.counts[values.index].fillna(0).astype(int)
        if found.predicted is not None and (predicted := found.predicted[values.index]).any():
            marks |= {PREDICTED_PREFIX + name: predicted, ERROR_PREFIX + name: errors[name].where(predicted)}
    ranked = (
        pd.DataFrame({"rank": grey.ranks(grades), "grade": grades}, index=values.index).join(values).assign(**marks)
    )
    order = ranked["rank"].to_numpy().argsort(kind="stable")
    steps = {
        "ranking": ranked,
        "scaled": pd.DataFrame(scaled, values.index, names),
        "coefficients": pd.DataFrame(coefficients, values.index, names),
        "errors": errors,
    }
    on_front = grey.on_pareto_front(scale.gains(values[names].to_numpy()))
    return {name: step.iloc[order] for name, step in steps.items()} | {"pareto": ranked.iloc[order][on_front[order]]}


def _findings(ranked: pd.DataFrame, on_front: int, names: pd.Series) -> list[str]:
    grades, winners = ranked["grade"].to_numpy(), names[ranked["rank"] == 1]
    if len(ranked) == 1:
        return [f"{names.iloc[0]} is the only mix that can be ranked."]
    if len(winners) > 1:
        first = f"{listing(winners)} tie for first, with a grade of {grades[0]:.4f}."
    else:
        first = f"{names.iloc[0]} is first, with a grade of {grades[0]:.4f}. {names.iloc[1]} has {grades[1]:.4f}."
    return [
        first,
        f"On the Pareto front, where no other mix is as good in everything: {on_front:,} of {len(ranked):,}.",
    ]


def _cautions(ranked: pd.DataFrame, scaled: pd.DataFrame, request: Request, *, failing: int, lacking: int) -> list[str]:
    flat = [name for name in scaled.columns if len(scaled) > 1 and scaled[name].nunique() == 1]
    cautions = [f"{title_of(name)} scales the same for every mix, so it decides nothing." for name in flat]
    for name in request.names:
        if (predicted := ranked.get(PREDICTED_PREFIX + name)) is not None:
            among = ", the first among them" if predicted.iloc[0] else ""
            cautions.append(f"{sentence(label_of(name))} is predicted for {counted(int(predicted.sum()))}{among}.")
    if LIFE in request.names:
        life = request.service_life
        cautions.append(
            f"The time to corrosion is from {label_of(life['source'])}, under {life['cover_mm']:g} mm of cover, with "
            f"{life['surface_pct']:g}% chloride at the surface and a threshold of {life['critical_pct']:g}%."
        )
        if LIFE in request.criteria and life["source"] in request.criteria:
            cautions.append(f"{sentence(label_of(life['source']))} counts twice: it is a criterion as well.")
    left_out = {"breaking a limit": failing, "lacking a value": lacking}
    return cautions + [f"Left out for {why}: {counted(count)}." for why, count in left_out.items() if count]
