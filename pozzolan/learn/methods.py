"""A comparison's methods paragraph, written from its stored tables and so from what was really run."""

import json
from collections.abc import Iterable, Mapping

import pandas as pd

from pozzolan.learn.folds import FOLDS
from pozzolan.learn.leaderboard import DRAWS, Entries
from pozzolan.learn.recipe import LEARNERS, TUNERS
from pozzolan.learn.tuning import TUNING_FOLDS, folds_scored
from pozzolan.wording import counted, label_of, listing

# The libraries that only some learners and tuners use.
_USED_BY = {
    "xgboost": {"xgboost", "default"},
    "lightgbm": {"lightgbm"},
    "gplearn": {"symbolic"},
    "optuna": {"tpe"},
    "niapy": set(TUNERS) - {"tpe", "random"},
}


def methods_paragraph(entries: Entries, failures: Mapping[str, str] = {}) -> str:
    """`failures` gives, for each entry that has no result, the reason."""
    failed = [f"{name} gave no result ({why.strip().rstrip('.')})." for name, why in failures.items()]
    if not entries:
        return " ".join(failed)
    runs = pd.concat(
        tables["run"].assign(ran=len(tables["trials"]), dropped=sum(tables["trials"].get("dropped", [])))
        for tables in entries.values()
    )
    points, run = next(iter(entries.values()))["out_of_fold"], runs.iloc[0]
    used = {*runs["learner"], *runs["tuner"]}
    versions = (pair for text in runs["libraries"] for pair in json.loads(text).items())
    libraries = (f"{name} {number}" for name, number in versions if used & _USED_BY.get(name, used))
    sentences = [
        f"Models of {label_of(run['target'])} were fitted to {counted(len(points), 'test')} (replicates averaged) of "
        f"{counted(points['group'].nunique())}, from {_all(map(label_of, json.loads(run['inputs'])))}.",
        *(
            _treatment(group, points["group"].nunique())
            for _, group in runs.groupby(["tuner", "trials", "seconds"], sort=False)
        ),
        f"Errors come from {FOLDS}-fold cross-validation by mix (seed {_all(map(str, runs['seed']))}): all results of "
        "a mix, and of mixes that agree with it to rounding, share a fold. Imputation, scaling, any tuning and the "
        "calibration of the 90% prediction intervals were repeated within each training fold.",
        f"The 95% confidence intervals are percentiles of {DRAWS:,} bootstrap draws of mixes. An entry is within "
        "noise of the best if the interval of their paired difference in RMSE includes zero, with no correction for "
        "the number of entries.",
        f"For comparison with published work, each model was also scored with its final parameters on {FOLDS} random "
        "folds of rows, which is optimistic, because a mix then appears on both sides of a split.",
        *failed,
        f"Software: {_all(libraries)}.",
    ]
    return " ".join(sentences)


def _treatment(runs: pd.DataFrame, mixes: int) -> str:
    run, learners = runs.iloc[0], _all(LEARNERS[name].label for name in runs["learner"])
    if not run["tuner"]:
        return f"Fitted without tuning: {learners}."
    low, high = runs["ran"].min(), runs["ran"].max()
    trials = counted(low, "trial") if low == high else f"{low} to {high} trials"
    limit = f" in the final search, under a budget of {run['seconds']:g} s" if run["seconds"] else ""
    stopped = f", of which {runs['dropped'].sum()} in all were stopped early" if runs["dropped"].any() else ""
    tuner = TUNERS[run["tuner"]].label
    one = "one of " * (folds_scored(mixes) == 1)
    return f"Tuned on {one}{TUNING_FOLDS} inner folds by mix ({tuner}; {trials}{limit}{stopped}): {learners}."


def _all(words: Iterable[str]) -> str:
    return listing(words, most=None)
