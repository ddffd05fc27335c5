"""What a reading adds to a project: which of its mixes and results are already there."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pozzolan.concrete.records import MAX_TEXT_LENGTH, MIX_FIELDS, RESULT_FIELDS
from pozzolan.concrete.vocabulary import TERMS
from pozzolan.sheets import limits
from pozzolan.sheets.findings import Findings
from pozzolan.sheets.mixes import MADE_CODE, group_ids, rounded
from pozzolan.sheets.repeats import find_lookalikes, find_repeats
from pozzolan.sheets.report import Choice, Options, Plan, Problem, Reading
from pozzolan.wording import counted, listing

_SUFFIXED = re.compile(r"(.*) \(\d+\)", re.DOTALL)
_MADE = re.compile(rf"{MADE_CODE}(?: \(\d+\))?")
_STEM_LENGTH = MAX_TEXT_LENGTH - 10
_SETTINGS = ["mix_type", "curing_temp_c", "curing_days", "specified_strength_mpa"]
_MOST_CANDIDATES = 50


@dataclass(slots=True)
class _Mix:
    id: int
    code: str
    lab: str
    source: str
    composition: int  # 0 for a mix with no amounts.
    traits: dict[str, Any]  # Its settings and attributes, less the blanks.

    @property
    def is_made(self) -> bool:
        return self.code.startswith("M-") and bool(_MADE.fullmatch(self.code))


def plan_import(reading: Reading, stored_mixes: pd.DataFrame, stored_results: pd.DataFrame, options: Options) -> Plan:
    findings = Findings(reading.sheet)
    stored_mixes = stored_mixes.reindex(columns=MIX_FIELDS)
    stored_results = stored_results.reindex(columns=[*RESULT_FIELDS, "import_id", "retired"]).sort_index()
    both = pd.concat([reading.mixes[list(MIX_FIELDS)], stored_mixes] if len(stored_mixes) else [reading.mixes])
    amounts = pd.DataFrame(both["amounts"].tolist(), index=range(len(both)), dtype=float)
    matches, extras = _match_mixes(reading, both, amounts, findings) if len(stored_mixes) else ({}, {})
    labels = pd.Series(
        [matches.get(at, -1 - at) for at in reading.mixes.index.tolist()], reading.mixes.index, dtype=int
    )
    results = reading.results.assign(mix_id=labels.reindex(reading.results["mix_id"]).to_numpy())
    if extras:
        pairs = zip(reading.results["mix_id"].tolist(), results["details"], strict=True)
        results["details"] = pd.Series([{**extras.get(mix, {}), **details} for mix, details in pairs], results.index)

    is_stored, supersedes = find_repeats(results, stored_results, is_export=reading.is_export)
    if options.values.get("differing") == "append":
        supersedes[:] = np.nan
    results = results.assign(supersedes=supersedes)[~is_stored]
    _report_corrections(results, stored_results, options, findings)

    mixes = both[["mix"]].set_axis([*(-1 - reading.mixes.index), *stored_mixes.index])
    alike = find_lookalikes(results, stored_results, mixes["mix"], amounts.set_axis(mixes.index))
    _report_lookalikes(results, alike, options, findings)
    new_mixes = reading.mixes[(labels < 0).to_numpy()].set_axis(labels[labels < 0].to_numpy())
    if options.skip_lookalikes:
        emptied = np.setdiff1d(results["mix_id"][alike], results["mix_id"][~alike])
        results, new_mixes = results[~alike], new_mixes[~new_mixes.index.isin(emptied)]
    return Plan(
        new_mixes=new_mixes.assign(mix=_unique_codes(new_mixes, stored_mixes, findings))[list(MIX_FIELDS)],
        new_results=results.reset_index(drop=True),
        already_stored=int(is_stored.sum()),
        corrections=int(results["supersedes"].notna().sum()),
        lookalikes=int(alike.sum()),
        problems=findings.problems,
        notices=findings.notices,
    )


def may_be_named(reading: Reading, stored_codes: pd.Series) -> np.ndarray:
    """Which stored mixes could, by their codes alone, be one of the file's or stand in the way of its code."""

    def stems(codes: pd.Series) -> pd.Series:
        bare = codes.astype("str").str.replace(r"( \(\d+\))+$", "", regex=True)
        return bare.mask(bare.str.fullmatch(MADE_CODE, case=False), "").str.casefold().str.slice(0, _STEM_LENGTH // 2)

    return stems(stored_codes).isin(stems(reading.mixes["mix"])).to_numpy()


def _described(both: pd.DataFrame, amounts: pd.DataFrame) -> list[_Mix]:
    compositions = (group_ids(amounts.apply(rounded)) + 1) * amounts.notna().any(axis=1).to_numpy()
    traits = [{name: _comparable(value) for name, value in given.items()} for given in both["attributes"].tolist()]
    for name in _SETTINGS:
        given = np.flatnonzero(both[name].notna() & (both[name] != ""))
        for at, value in zip(given.tolist(), both[name].iloc[given].tolist(), strict=True):
            traits[at][name] = _comparable(value)
    columns = [both[name].tolist() for name in ("mix", "mix_lab", "source")]
    return list(map(_Mix, both.index.tolist(), *columns, compositions.tolist(), traits))


def _comparable(value: Any) -> str:
    """A kept column is numbers in one file and text in the next, once a cell of it holds a word."""
    try:
        return f"{float(value) + 0.0:.10g}"  # The sum makes -0 into 0.
    except ValueError:
        return str(value)
    except TypeError:
        return repr(value)


def _match_mixes(
    reading: Reading, both: pd.DataFrame, amounts: pd.DataFrame, findings: Findings
) -> tuple[dict[int, int], dict[int, dict[str, Any]]]:
    """The stored id for each of the file's mixes that has one, and what the file says that the stored mix lacks."""
    described = _described(both, amounts)
    ours, stored = described[: len(reading.mixes)], described[len(reading.mixes) :]
    matches = _match_compositions(ours, stored, by_source=not reading.names_mix_lab)
    references = [mix for mix in ours if mix.id not in matches and not mix.composition and not mix.is_made]
    referred = _match_codes(references, stored, reading, findings) if references else {}
    extras, given = {}, dict(reading.mixes["attributes"].items())
    for mix in references:
        if found := referred.get(mix.id):
            attributes = given[mix.id]
            extras[mix.id] = {
                name: value for name, value in attributes.items() if mix.traits[name] != found.traits.get(name)
            }
            matches[mix.id] = found.id
    return matches, extras


def _match_compositions(ours: list[_Mix], stored: list[_Mix], *, by_source: bool) -> dict[int, int]:
    """Equal in all; or else the only one that is equal but for kept columns that one of the two lacks."""
    alike: dict[tuple[Any, ...], list[_Mix]] = defaultdict(list)
    equal: dict[tuple[Any, ...], int] = {}

    def key(mix: _Mix, code: str) -> tuple[Any, ...]:
        return mix.lab, mix.source if by_source else "", mix.composition, code

    # A code as it is stored comes before one that was given a suffix, or was made.
    named = {(mix.lab, mix.code) for mix in ours}
    renamed = [mix for mix in stored if mix.is_made or (mix.code.endswith(")") and (mix.lab, mix.code) not in named)]
    stems = [(mix, _stem(mix)) for mix in renamed]
    for mix, code in [*((mix, mix.code) for mix in stored), *stems]:
        alike[key(mix, code)].append(mix)
        equal.setdefault((key(mix, code), frozenset(mix.traits.items())), mix.id)
    matches, unmatched = {}, []
    for mix in ours:
        keys = [key(mix, mix.code), key(mix, "" if mix.is_made else mix.code[:_STEM_LENGTH])]
        traits = frozenset(mix.traits.items())
        if (found := equal.get((keys[0], traits), equal.get((keys[1], traits)))) is not None:
            matches[mix.id] = found
        elif mix.composition and len(candidates := alike.get(keys[0]) or alike.get(keys[1], [])) <= _MOST_CANDIDATES:
            unmatched.append((mix, candidates))
    claimed = set(matches.values())
    for mix, candidates in unmatched:
        fitting = [other.id for other in candidates if other.id not in claimed and _agree(mix.traits, other.traits)]
        if len(fitting) == 1:
            matches[mix.id] = fitting[0]
            claimed.add(fitting[0])
    return matches


def _stem(mix: _Mix) -> str:
    suffixed = _SUFFIXED.fullmatch(mix.code)
    return "" if mix.is_made else suffixed[1] if suffixed else mix.code


def _agree(these: Mapping[str, Any], those: Mapping[str, Any]) -> bool:
    """A curing or a molarity that only one has makes another mix; a kept column that only one has does not."""
    lacking = these.keys() ^ those.keys()
    is_telling = any(name in TERMS and name not in {"specified_strength_mpa", "mix_type"} for name in lacking)
    return not is_telling and all(these[name] == those[name] for name in these.keys() & those.keys())


def _match_codes(references: list[_Mix], stored: list[_Mix], reading: Reading, findings: Findings) -> dict[int, _Mix]:
    """Rows with a code and no amounts are results for the lab's own mix of that code, or else the one other lab's."""
    by_code = defaultdict(list)
    for mix in stored:
        by_code[mix.code.casefold()].append(mix)
    found, unknown, borrowed = {}, [], []
    for mix in references:
        namesakes = sorted(by_code.get(mix.code.casefold(), []), key=lambda other: other.code != mix.code)
        candidates = [other for other in namesakes if other.lab == mix.lab][:1]
        candidates = candidates or ([] if reading.names_mix_lab else namesakes)
        candidates = [other for other in candidates if _may_refer(mix, other)]
        if len(candidates) == 1:
            found[mix.id] = candidates[0]
            borrowed += [f"{mix.code} ({candidates[0].lab})"] * (candidates[0].lab != mix.lab)
        elif candidates and len(findings.problems) < limits.MAX_PROBLEMS_PER_COLUMN:
            choices = tuple(Choice(other.lab, "values", "mix_lab", other.lab) for other in candidates)
            message = (
                f"{listing(choice.label for choice in choices)} each have a mix {mix.code}. Give mix_lab to say whose."
            )
            findings.problems.append(
                Problem(message, row=int(reading.mixes["row"][mix.id]), choices=choices, sheet=reading.sheet)
            )
        elif not candidates and not reading.is_export:
            unknown.append(mix.code)
    if borrowed:
        findings.tell(f"Results go to another lab's mix of the same code: {listing(borrowed)}.")
    if unknown:
        findings.tell(f"Not in the project, and added with no amounts: {listing(unknown)}.")
    return found


def _may_refer(mix: _Mix, other: _Mix) -> bool:
    """Not if the row describes a mix of its own, by a ratio or a curing that the stored one contradicts."""
    stated = {name: value for name, value in mix.traits.items() if name in TERMS}
    if other.composition:
        return all(other.traits.get(name, value) == value for name, value in stated.items())
    is_same_source = mix.source == other.source or not (mix.source and other.source)
    return is_same_source and all(other.traits.get(name) == value for name, value in stated.items())


def _unique_codes(new: pd.DataFrame, stored: pd.DataFrame, findings: Findings) -> pd.Series:
    wanted = list(zip(new["mix_lab"].tolist(), new["mix"].tolist(), strict=True))
    taken = set(zip(stored["mix_lab"].tolist(), stored["mix"].tolist(), strict=True))
    last: dict[tuple[str, str], int] = defaultdict(lambda: 1)
    reserved, codes, renamed = set(wanted), [], []
    for (lab, code), row in zip(wanted, new["row"].tolist(), strict=True):
        unique = code
        while (lab, unique) in taken or (unique != code and (lab, unique) in reserved):
            last[lab, code] += 1
            unique = f"{code[:_STEM_LENGTH]} ({last[lab, code]})"
        taken.add((lab, unique))
        codes.append(unique)
        renamed += [(unique, row)] * (unique != code)
    if renamed:
        message = (
            f"A code that is already used for another composition, curing or source gets a suffix "
            f"({counted(len(renamed), 'mix')}): {listing(code for code, _ in renamed)}."
        )
        findings.notices.append(Problem(message, row=renamed[0][1], sheet=findings.sheet))
    return pd.Series(codes, index=new.index, dtype="str")


def _report_corrections(results: pd.DataFrame, stored: pd.DataFrame, options: Options, findings: Findings) -> None:
    changed = results[results["supersedes"].notna()]
    if changed.empty:
        return
    shown = changed.head(6)
    old = stored["value"].reindex(shown["supersedes"].astype(int))
    changes = [
        f"row {row} from {was:g} to {now:g}" for row, was, now in zip(shown["row"], old, shown["value"], strict=True)
    ]
    summary = f"{counted(len(changed), 'stored result')}: {', '.join(changes)}{', and more' * (len(changed) > 6)}."
    if options.accept_corrections:
        findings.tell(f"Corrects {summary}")
    else:
        choices = [
            Choice("Correct the stored results", "accept_corrections"),
            Choice("They are further specimens: add them", "values", "differing", "append"),
        ]
        findings.ask(f"The file would change {summary} Say whether these are corrections.", None, choices)


def _report_lookalikes(results: pd.DataFrame, alike: np.ndarray, options: Options, findings: Findings) -> None:
    findings.rows = results["row"].to_numpy()
    fate = "They are skipped." if options.skip_lookalikes else "They are added unless you skip them."
    message = f"The project seems to have {counted(int(alike.sum()), 'result')} of this file from elsewhere. {fate}"
    findings.flag(
        None, alike, lambda _: message, [Choice("Skip them", "skip_lookalikes")] * (not options.skip_lookalikes)
    )
