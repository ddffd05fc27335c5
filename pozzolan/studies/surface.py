"""A response surface: how a property follows a few factors, and where it is best."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from pozzolan.concrete.materials import Material
from pozzolan.concrete.vocabulary import Group, term_named, unit_of, with_unit
from pozzolan.errors import Refusal
from pozzolan.studies import regression
from pozzolan.studies.outcome import Outcome, with_unit_column
from pozzolan.studies.quadratic import Quadratic
from pozzolan.studies.regression import ROUNDED, SIGNIFICANCE, estimable, varies
from pozzolan.studies.selection import Selection, inputs_of, reasons, usual_goal, usual_measure
from pozzolan.wording import counted, label_of, listing, sentence, shown

MAX_FACTORS = 6
_DEFAULT_FACTORS = 3
_HELD_SHARE = 0.8
_GRID = 31
_TITLES = {
    "term": "Term",
    "coefficient": "Coefficient",
    "variation": "Source of variation",
    "freedom": "Degrees of freedom",
    "f_ratio": "F",
    "factor": "Factor",
    "optimum": "Best value",
    "stationary": "Stationary point",
    "lowest": "Lowest tested",
    "highest": "Highest tested",
    "adjusted_r2": "Adjusted R²",
    "unit": "Unit",
}


def study(
    table: pd.DataFrame,
    materials: Sequence[Material],
    *,
    response: str | None,
    factors: list[str] | None,
    goal: str | None,
    keep_odd_mixes: bool,
    where: dict[str, str],
) -> Outcome:
    selection = Selection(table, where)
    if not (response := response or usual_measure(table)):
        raise Refusal("There are no results yet.")
    goal = goal or usual_goal(response)
    y = selection.per_mix(response)
    inputs = inputs_of(selection.mixes).reindex(y.index)
    own = _own_inputs(inputs)
    odd = reasons(y.index, [] if keep_odd_mixes else _odd_mixes(own.drop(columns=factors or [], errors="ignore")))
    y, own = y.drop(odd.index), own.drop(odd.index)
    if not varies(y):
        raise Refusal(f"{sentence(label_of(response))} does not vary among the {counted(len(y))} with a result.")
    factors = factors or _best_factors(own, y)
    unknown = reasons(y.index, [(inputs[f][y.index].isna(), f"Its {label_of(f)} is not known.") for f in factors])
    y = y.drop(unknown.index)
    points = inputs.loc[y.index, factors]
    _check(points)

    surface = Quadratic.of(points, y)
    best, cautions = _optimum(surface, 1 if goal == "maximize" else -1)
    stationary, kind = surface.stationary(best)
    fit, anova = surface.fit, surface.anova()
    optimum = {"optimum": best, "stationary": stationary, "lowest": points.min(), "highest": points.max()}
    summary = {"mixes": len(y), "r2": fit.r2, "adjusted_r2": fit.adjusted_r2, "deviation": fit.deviation}
    tables = {
        "terms": _terms(surface, response),
        "optimum": with_unit_column(pd.DataFrame(optimum, factors).reset_index(names="factor"), "factor", *optimum),
        "anova": anova,
        "fit": pd.DataFrame([summary]),
        "mixes": selection.listed(points.assign(measured=y, fitted=fit.fitted)),
        "surface": _grid(surface, best),
    }
    findings = [
        f"The surface explains {fit.r2:.1%} of the variance of {label_of(response)} among {counted(len(y))} "
        f"(adjusted, {fit.adjusted_r2:.1%})."
    ]
    if anova["p_value"][0] > SIGNIFICANCE:
        cautions.insert(0, f"The surface fits no better than chance (p = {anova['p_value'][0]:.2f}): use no optimum.")
    else:
        findings += _findings(surface, response, goal, best, stationary, kind)
    return selection.outcome(
        tables,
        used=y.index,
        titles=_titles(response),
        findings=findings,
        cautions=cautions + _cautions(surface, anova, own.loc[y.index]),
        left_out=pd.concat([odd, unknown]),
        response=response,
        factors=factors,
        goal=goal,
    )


def _titles(response: str) -> dict[str, str]:
    squared = _product_unit([response, response])
    squares = {"sum_of_squares": "Sum of squares", "mean_square": "Mean square"}
    return (
        regression.titles(response)
        | _TITLES
        | {name: f"{title}, {squared}" if squared else title for name, title in squares.items()}
        | {"deviation": with_unit("Residual standard deviation", response)}
    )


def _terms(surface: Quadratic, response: str) -> pd.DataFrame:
    terms, below = surface.fit.terms.reset_index(names="term"), map(_product_unit, surface.terms.values())
    units = [f"{unit_of(response)}{f' per {unit}' if unit else ''}".strip() or None for unit in below]
    terms.insert(3, "unit", pd.Series(units, dtype="str"))
    return terms


def _product_unit(names: Sequence[str]) -> str:
    """Of one quantity, or of two multiplied."""
    units = list(filter(None, map(unit_of, names)))
    if len(units) < 2:
        return "".join(units)
    first, second = (f"({unit})" if re.search("[/·]", unit) else unit for unit in units)
    return f"{first}²" if first == second else f"{first}·{second}"


def _own_inputs(inputs: pd.DataFrame) -> pd.DataFrame:
    """What was set for most mixes. Ratios only restate amounts, so they count where amounts are not given."""
    known = inputs.loc[:, inputs.notna().mean() > 0.5]
    groups = {name: term.group for name in known.columns if (term := term_named(name))}
    return known[[n for n, group in groups.items() if group is not Group.RATIO or Group.AMOUNT not in groups.values()]]


def _odd_mixes(inputs: pd.DataFrame) -> list[tuple[pd.Series, str]]:
    """A control differs in what the series holds constant, and would bend the surface with a cause that it lacks."""
    cases = []
    for name in inputs.columns:
        usual = inputs[name].mode()[0]
        if (inputs[name] == usual).mean() >= _HELD_SHARE:
            differs = inputs[name].notna() & (inputs[name] != usual)
            cases.append((differs, f"Its {label_of(name)} is not the {shown(name, usual)} of nearly all the others."))
    # Where many mixes are odd in one way or another, there is no series to keep to.
    return cases if cases and np.all([~differs for differs, _ in cases], axis=0).mean() >= _HELD_SHARE else []


def _independent(inputs: pd.DataFrame) -> list[str]:
    return estimable((inputs - inputs.mean()).fillna(0.0)[[n for n in inputs if varies(inputs[n])]], ROUNDED)


def _best_factors(inputs: pd.DataFrame, y: pd.Series) -> list[str]:
    # Of amounts that add up to a constant, the largest is the one that takes up the balance.
    candidates = _independent(inputs[inputs.mean().sort_values(kind="stable").index])
    if not candidates:
        raise Refusal(f"No amount, ratio or curing varies among the {counted(len(y))} with a result.")
    factors: list[str] = []
    for _ in range(_DEFAULT_FACTORS):
        scores = {}
        for name in (name for name in candidates if name not in factors):
            points = inputs[[*factors, name]].dropna()
            with suppress(Refusal):
                scores[name] = Quadratic.of(points, y[points.index]).fit.adjusted_r2
        factors += sorted(scores, key=lambda name: -scores[name])[:1]
    return factors or candidates[:1]


def _check(points: pd.DataFrame) -> None:
    if len(points.columns) > MAX_FACTORS:
        raise Refusal(f"Choose at most {MAX_FACTORS} factors. For more, train a model and explain it.")
    if constant := [name for name in points.columns if not varies(points[name])]:
        among = f"does not vary among the {counted(len(points))} that can be used"
        raise Refusal(*(f"{sentence(label_of(name))} {among}. Leave it out." for name in constant))
    free = _independent(points)
    if len(points) > len(points.columns) and (tied := [name for name in points.columns if name not in free]):
        raise Refusal(
            f"{sentence(listing(map(label_of, tied)))} never varied apart from {listing(map(label_of, free))}, "
            "so their effects cannot be separated. Leave one out."
        )


def _optimum(surface: Quadratic, sign: int) -> tuple[pd.Series, list[str]]:
    best = surface.best(sign)
    # A leverage above every mix's own marks a corner of the ranges that no mix comes near.
    if surface.leverage(best.to_frame().T)[0] <= 1.05 * surface.leverage(surface.points).max():
        return best, []
    caution = "The surface is best at a combination far from any tested, so its best tested point is given instead."
    return surface.points.iloc[int((sign * surface.fit.fitted).argmax())], [caution]


def _findings(
    surface: Quadratic, response: str, goal: str, best: pd.Series, stationary: pd.Series, kind: str
) -> list[str]:
    def at(point: pd.Series) -> str:
        return listing(f"{label_of(name)} {shown(name, point[name])}" for name in point.index)

    row = best.to_frame().T
    error = surface.fit.deviation * surface.leverage(row)[0] ** 0.5
    findings = [
        f"Within what was tested it is {'highest' if goal == 'maximize' else 'lowest'} at {at(best)}: "
        f"{shown(response, surface.predict(row).iloc[0])}, with a standard error of {shown(response, error, 2)}."
    ]
    if kind:
        tested = surface.points[stationary.index]
        place = f"at {at(stationary)}" if stationary.between(tested.min(), tested.max()).all() else "outside the ranges"
        findings.append(f"Its stationary point is a {kind}, {place}.")
    p_values = surface.fit.terms["p_value"].iloc[1:]
    if clear := list(p_values.index[p_values < SIGNIFICANCE]):
        findings.append(f"Terms with p below {SIGNIFICANCE}: {'; '.join(clear)}.")
    return findings


def _cautions(surface: Quadratic, anova: pd.DataFrame, inputs: pd.DataFrame) -> list[str]:
    cautions, factors = [], list(surface.points.columns)
    if surface.dropped:
        cautions.append(f"Too few levels were tested to estimate these terms: {'; '.join(surface.dropped)}.")
    others = inputs.drop(columns=factors, errors="ignore")
    if loose := [
        name for name in others.columns if len(_independent(surface.points.join(others[name]))) > len(factors)
    ]:
        cautions.append(
            f"These mixes also differ in {listing(map(label_of, loose))}, whose effects the factors may be taking up."
        )
    if (anova.loc[anova["variation"] == "Lack of fit", "p_value"] < SIGNIFICANCE).any():
        cautions.append("The lack of fit is significant: a quadratic misses part of the shape.")
    return cautions


def _grid(surface: Quadratic, best: pd.Series) -> pd.DataFrame:
    """The surface over the first two factors, with any others at their best."""
    axes = {name: np.linspace(values.min(), values.max(), _GRID) for name, values in surface.points.iloc[:, :2].items()}
    grid = pd.MultiIndex.from_product(list(axes.values()), names=list(axes)).to_frame(index=False)
    grid = grid.assign(**{name: best[name] for name in surface.points.columns[2:]})
    return grid.assign(fitted=surface.predict(grid))
