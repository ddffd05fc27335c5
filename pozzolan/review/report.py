"""The review of one version, as plain data: the page, the API and the command all show this."""

import json
from collections.abc import Iterator
from typing import Any

import pandas as pd

from pozzolan.concrete.vocabulary import Group, Term, term_named
from pozzolan.learn.metrics import rmse
from pozzolan.learn.model import Model
from pozzolan.learn.progress import Progress, Report
from pozzolan.review import errors, head_to_head
from pozzolan.review.changes import changes_by_lab
from pozzolan.review.directions import direction_curves
from pozzolan.review.evidence import Candidate, Champion, inputs_of

IMPORTANCE_ROWS = 50
_DIRECTIONS = {"age_days": "Rises with age", "water_binder_ratio": "Falls as water/binder rises"}


def review(candidate: Candidate, champion: Champion | None, report: Report | None = None) -> dict[str, Any]:
    progress, target = Progress(report), term_named(candidate.data.target)
    assert target is not None
    is_strength = target.group is Group.STRENGTH
    found: dict[str, Any] = {
        "by_lab": _records(errors.by_lab(candidate, progress.part(0, 0.4, "Leaving out each lab"))),
        "by_age": _records(errors.by_age(candidate)),
        "baseline": errors.baseline(candidate),
        "replicate_scatter": errors.replicate_scatter(candidate.results, target.name),
        "directions": direction_curves(candidate.model, candidate.data.tests) if is_strength else {},
        "importance": _importance(candidate.model, candidate.data.tests),
        "champion": None,
    }
    if champion:
        tests = head_to_head.new_tests(candidate, champion, progress.part(0.5, 1, "Comparing with the champion"))
        found["champion"] = {
            "changes": _records(changes_by_lab(champion.results, candidate.results, champion.corrections)),
            "new_mixes": head_to_head.compare(tests[tests["is_new_mix"]]),
            "known_mixes": head_to_head.compare(tests[~tests["is_new_mix"]]),
            "since": head_to_head.champion_since(tests),
            "importance": _importance(champion.model, candidate.data.tests),
        }
    return {"checks": list(_checks(found, candidate, target))} | found


def _checks(found: dict[str, Any], candidate: Candidate, target: Term) -> Iterator[dict[str, str]]:
    points = candidate.out_of_fold
    error, spread = rmse(points["measured"].to_numpy(), points["predicted"].to_numpy()), points["measured"].std()
    yield _check(
        "Beats the mean",
        error < spread,
        f"RMSE {target.show(error, 3)}; the results' deviation is {target.show(spread, 3)}.",
    )
    for name, curve in found["directions"].items():
        if curve is None:
            yield _check(_DIRECTIONS[name], None, "That input never varies.")
        else:
            wrong_way = (
                f"It goes the other way by {target.show(curve['reversal'], 3)}"
                if curve["reversal"]
                else "It always does"
            )
            detail = f"{wrong_way}, and the tolerance is {target.show(curve['tolerance'], 3)}."
            yield _check(_DIRECTIONS[name], curve["reversal"] <= curve["tolerance"], detail)
    if found["champion"]:
        verdict = found["champion"]["new_mixes"]["verdict"]
        passed = None if verdict == head_to_head.TOO_LITTLE else verdict != "worse"
        yield _check("No worse than the champion", passed, f"On new mixes: {verdict}.")


def _check(name: str, passed: bool | None, detail: str) -> dict[str, str]:
    return {
        "name": name,
        "status": "not applicable" if passed is None else "passed" if passed else "failed",
        "detail": detail,
    }


def _importance(model: Model, tests: pd.DataFrame) -> dict[str, float]:
    """Both sides are explained on the same tests, so that a shift is the models' and not the sample's."""
    shares = model.explain_table(inputs_of(model, tests.sample(min(len(tests), IMPORTANCE_ROWS), random_state=0)))
    return {str(name): float(mean) for name, mean in shares[model.inputs].abs().mean().dropna().items()}


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return json.loads(table.to_json(orient="records", double_precision=15))
