"""Which of a file's results are stored already, which correct a stored one, and which only look like one."""

import itertools

import numpy as np
import pandas as pd

from pozzolan.concrete.materials import Role
from pozzolan.concrete.proportions import materials_in, total_kg_m3
from pozzolan.concrete.vocabulary import PROPERTIES, TERMS, Group, Type
from pozzolan.sheets.mixes import MADE_CODE, group_ids, rounded

LOOKALIKE_DECIMALS = 2
_TEST = ["age_days", "lab", "specimen_shape", "exposure", "exposure_concentration", "exposure_days"]
_LABELS = ["batch", "specimen", "cast_date", "test_date"]
_FRESH = [name for name, term in PROPERTIES.items() if term.group is Group.FRESH]
_BITS = 1 << np.arange(len(_LABELS))
_NONE = -1
# So many different values do not all recur by chance.
_BEYOND_CHANCE = 8


def _stacked(results: pd.DataFrame, stored: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """The file's results and then the stored ones, in the same types, with blanks as NaN."""

    def typed(column: pd.Series) -> pd.Series:
        kind = TERMS[str(column.name)].type if column.name in TERMS else None
        if kind is Type.TEXT or column.name == "property":
            return column.astype("str").mask(column == "")
        return column.astype(object) if kind is Type.DATE else rounded(column, 15 if column.name == "mix_id" else 10)

    return pd.DataFrame(
        {name: pd.concat([typed(results[name]), typed(stored[name])], ignore_index=True) for name in names}
    )


def _pair(these: np.ndarray, those: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places of equal keys, counting them: the second of a key here goes with the second there."""
    numbered = [
        keys.astype(np.int64) << 24 | pd.Series(keys).groupby(keys).cumcount().to_numpy() for keys in (these, those)
    ]
    _, here, there = np.intersect1d(numbered[0], numbered[1], assume_unique=True, return_indices=True)
    return here, there


class _Pairing:
    """The file's results and the stored ones in one numbering, and who has been paired with whom."""

    def __init__(self, results: pd.DataFrame, stored: pd.DataFrame) -> None:
        both = _stacked(results, stored, ["mix_id", "property", "value", *_TEST, *_LABELS])
        self.test = group_ids(both[["mix_id", "property", *_TEST]])
        self.labelled_test = group_ids(both[_LABELS].assign(test=self.test))
        self.value = pd.factorize(both["value"])[0]
        self.labels = both[_LABELS]
        self.given = self.labels.notna().to_numpy() @ _BITS
        self.is_labelled = self.given > 0
        self.is_fresh = both["property"].isin(_FRESH).to_numpy()
        self.is_ours = np.arange(len(both)) < len(results)
        self.is_retired = np.concatenate([np.zeros(len(results), dtype=bool), stored["retired"].to_numpy(dtype=bool)])
        self.origin = np.concatenate([np.full(len(results), _NONE), pd.factorize(stored["import_id"], sort=True)[0]])
        self.result = group_ids(pd.DataFrame({"test": self.test, "value": self.value}))
        self.labelled_result = group_ids(pd.DataFrame({"test": self.labelled_test, "value": self.value}))
        self.partner = np.full(len(both), _NONE)

    def free(self, where: np.ndarray) -> np.ndarray:
        return np.flatnonzero(where & (self.partner == _NONE))

    def join(self, keys: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> None:
        here, there = _pair(keys[ours], keys[theirs])
        self.partner[ours[here]], self.partner[theirs[there]] = theirs[there], ours[here]


def find_repeats(results: pd.DataFrame, stored: pd.DataFrame, *, is_export: bool) -> tuple[np.ndarray, np.ndarray]:
    """For each of the file's results, whether it is stored, and the id of the one that it corrects or NaN."""
    supersedes = np.full(len(results), np.nan)
    stored = stored[stored["mix_id"].isin(results["mix_id"])]
    if stored.empty:
        return np.zeros(len(results), dtype=bool), supersedes
    pairs = _Pairing(results, stored)
    ours, labelled, current = pairs.is_ours, pairs.is_labelled, ~pairs.is_ours & ~pairs.is_retired
    # Retired results go first, so that a current twin is never mistaken for one that the file corrects.
    for theirs in (pairs.is_retired, current) if not is_export else (current, pairs.is_retired):
        pairs.join(pairs.labelled_result, pairs.free(ours & labelled), pairs.free(theirs & labelled))
    if not is_export:
        _join_relabelled(pairs)
    repeated = _join_export(pairs) if is_export else np.zeros(len(ours), dtype=bool)
    repeated |= _join_repeated_imports(pairs)
    # What was corrected by hand may since have been corrected in the sheet too.
    by_hand = (
        current & (pairs.origin == _NONE) & np.isin(pairs.test, pairs.test[pairs.free(repeated & pairs.is_retired)])
    )
    pairs.join(pairs.result, pairs.free(ours & ~labelled), pairs.free(by_hand))
    is_stored = pairs.partner[ours] != _NONE

    pairs.join(pairs.labelled_test, pairs.free(ours & labelled), pairs.free(current & labelled))
    pairs.join(pairs.labelled_test, pairs.free(ours & ~labelled), pairs.free(current & repeated))
    corrects = (pairs.partner[ours] != _NONE) & ~is_stored
    supersedes[corrects] = stored.index.to_numpy()[pairs.partner[ours][corrects] - len(results)]
    return is_stored, supersedes


def _join_relabelled(pairs: _Pairing) -> None:
    """A sheet gains a specimen column, or a test date is filled in later: equal results whose shared labels agree."""
    sides = pairs.is_ours & pairs.is_labelled, ~pairs.is_ours & pairs.is_labelled
    for here, there in itertools.product(*(np.unique(pairs.given[pairs.free(side)]) for side in sides)):
        if here != there and here & there:
            keys = group_ids(pairs.labels.loc[:, (here & there & _BITS) > 0].assign(result=pairs.result))
            pairs.join(
                keys, pairs.free(sides[0] & (pairs.given == here)), pairs.free(sides[1] & (pairs.given == there))
            )


def _join_export(pairs: _Pairing) -> np.ndarray:
    """An export repeats the whole project, typed-in results included."""
    ours, theirs = pairs.free(pairs.is_ours & ~pairs.is_labelled), pairs.free(~pairs.is_ours & ~pairs.is_labelled)
    theirs = theirs[np.argsort(pairs.is_retired[theirs], kind="stable")]
    found, (fewer, more) = len(_pair(pairs.result[ours], pairs.result[theirs])[0]), sorted([len(ours), len(theirs)])
    if not found or (found < fewer and 2 * found <= more):
        return np.zeros(len(pairs.partner), dtype=bool)
    pairs.join(pairs.result, ours, theirs)
    return ~pairs.is_ours


def _join_repeated_imports(pairs: _Pairing) -> np.ndarray:
    """Pair the file with each earlier import that it evidently repeats, oldest first, and mark those imports."""
    repeated = np.zeros(len(pairs.partner), dtype=bool)
    ours = pairs.free(pairs.is_ours)
    theirs = pairs.free(pairs.origin != _NONE)
    if not len(ours):
        return repeated
    by_test = ours[np.argsort(pairs.test[ours], kind="stable")]
    tests = pairs.test[by_test]
    for places in pd.Series(theirs).groupby(pairs.origin[theirs]).indices.values():
        earlier = theirs[places]
        wanted = np.unique(pairs.test[earlier])
        starts, counts = np.searchsorted(tests, wanted), np.searchsorted(tests, wanted, "right")
        counts -= starts
        near = np.sort(by_test[np.repeat(starts - counts.cumsum() + counts, counts) + np.arange(counts.sum())])
        near = near[pairs.partner[near] == _NONE]
        # Where both have labels, the labels have decided. A sheet may gain or lose such a column, though.
        if pairs.is_labelled[near].any():
            earlier = earlier[~pairs.is_labelled[earlier]]
        if len(near) and len(earlier) and _is_repeat(pairs, near, earlier, len(ours)):
            pairs.join(pairs.result, near, earlier)
            repeated[earlier] = True
    return repeated


def _is_repeat(pairs: _Pairing, ours: np.ndarray, earlier: np.ndarray, file_size: int) -> bool:
    """Most of the earlier values stand where they stood, or too many recur, in any order, to be chance."""
    found = pairs.result[ours[_pair(pairs.result[ours], pairs.result[earlier])[0]]]
    distinct, is_whole = len(np.unique(found)), len(found) == len(earlier)
    if is_whole and (len(found) == file_size or (2 * distinct > file_size and 2 * distinct >= _BEYOND_CHANCE)):
        return True
    if distinct >= _BEYOND_CHANCE and len(found) >= 0.9 * min(len(earlier), file_size):
        return True
    # Slumps and air contents come out the same month after month.
    telling = earlier if pairs.is_fresh[earlier].all() else earlier[~pairs.is_fresh[earlier]]
    here, there = _pair(pairs.test[ours], pairs.test[telling])
    return bool(2 * (pairs.value[ours[here]] == pairs.value[telling[there]]).sum() > len(telling))


def find_lookalikes(results: pd.DataFrame, stored: pd.DataFrame, codes: pd.Series, amounts: pd.DataFrame) -> np.ndarray:
    """New results whose property, age and value a current result has, for a mix with the same totals or code."""
    alike = np.zeros(len(results), dtype=bool)
    stored = stored[~stored["retired"].to_numpy(dtype=bool)]
    if stored.empty or results.empty:
        return alike
    likeness = pd.DataFrame(
        {
            role: total_kg_m3(amounts, (m for m in materials_in(amounts) if m.role is role)).round()
            for role in (Role.BINDER, Role.AGGREGATE)
        },
        index=amounts.index,
    )
    likeness["code"] = codes.mask(codes.astype("str").str.fullmatch(MADE_CODE) | amounts.notna().any(axis=1))
    both = _stacked(results, stored, ["mix_id", "property", "age_days", "value", *_LABELS])
    value = both["value"].round(LOOKALIKE_DECIMALS).where(both["value"].abs() >= 1, rounded(both["value"], 3))
    mix = pd.Series(group_ids(likeness), index=amounts.index).reindex(both["mix_id"].astype(int)).to_numpy()
    keys = group_ids(both[["property", "age_days"]].assign(value=value, mix=mix))
    ours, theirs = keys[: len(results)], keys[len(results) :]
    is_new = np.flatnonzero(results["supersedes"].isna())
    here, there = _pair(ours[is_new], theirs)
    here, there = is_new[here], there + len(results)
    # Two labelled specimens of one mix are two specimens, however equal.
    is_labelled, mix_ids = both[_LABELS].notna().any(axis=1).to_numpy(), both["mix_id"].to_numpy()
    alike[here[~(is_labelled[here] & is_labelled[there] & (mix_ids[here] == mix_ids[there]))]] = True
    return alike
