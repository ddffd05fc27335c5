"""Which mixes and results a study works on, and what it chooses when the user has not."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pozzolan.concrete import at_age, likeness
from pozzolan.concrete.likeness import numbers
from pozzolan.concrete.materials import Material, Role
from pozzolan.concrete.proportions import materials_in, ratios, total_kg_m3
from pozzolan.concrete.vocabulary import Group, Type, is_property, term_named
from pozzolan.errors import Refusal
from pozzolan.studies.batches import STRENGTH
from pozzolan.studies.outcome import Outcome
from pozzolan.wording import counted, label_of, shown

USUAL_AGE_DAYS = 28
_REASONS_SHOWN = 5


class Selection:
    """Where results are unlike it takes the commonest kind, adds that choice to `where`, and cautions."""

    def __init__(self, table: pd.DataFrame, where: Mapping[str, str], *, one_mix_type: bool = True) -> None:
        chosen_mixes(table, where)
        self.table, self.where = table, dict(where)
        self.cautions: list[str] = []
        self._alike = ["mix_type"] * one_mix_type + [*likeness.SPECIMEN, *likeness.EXPOSURE]
        self._results: list[pd.DataFrame] = []

    @property
    def mixes(self) -> pd.DataFrame:
        return chosen_mixes(self.table, self.where)

    def results(self, name: str, *, any_age: bool = False) -> pd.DataFrame:
        base, _ = at_age.split_name(name)
        if base not in self.table:
            raise Refusal(no_results(self.table, name))

        def narrowed() -> pd.DataFrame:
            if any_age:
                return likeness.narrowed(self.table, base, self.where)
            return at_age.results_behind(self.table, name, where=self.where)

        rows = narrowed()
        for column in likeness.present(rows, *self._alike):
            if rows[column].nunique() > 1:
                usual = rows.drop_duplicates([*likeness.mix_keys(rows), column])[column].mode()[0]
                key = column if column == "mix_type" else f"{base}.{column}"
                self.where[key] = usual if isinstance(usual, str) else f"{usual:.10g}"
                value = usual if isinstance(usual, str) else shown(column, usual)
                self.cautions.append(
                    f"The results of {label_of(base)} differ in {label_of(column)}, so only the commonest, {value}, "
                    f"is used. For another, choose where {key}=…"
                )
                rows = narrowed()
        if rows.empty:
            raise Refusal(no_results(self.table, name, chosen=bool(self.where)))
        self._results.append(rows)
        return rows

    def per_mix(self, name: str) -> pd.Series:
        return at_age.mean_per_mix(self.results(name), name.partition("@")[0])["value"].rename(name)

    def per_mix_and_age(self, name: str) -> pd.DataFrame:
        """`age_days` and `value`, indexed by mix."""
        rows = self.results(name, any_age=True)
        rows, keys = rows[numbers(rows, "age_days") > 0], likeness.mix_keys(rows)
        if rows.empty:
            raise Refusal(f"No result of {label_of(name)} has an age.")
        means = at_age.mean_of_batches(rows, name, likeness.group_numbers(rows, *keys, "age_days"))
        return rows[[*keys, "age_days"]].drop_duplicates().assign(value=means["value"].to_numpy()).set_index(keys)

    def listed(self, frame: pd.DataFrame | pd.Series) -> pd.DataFrame:
        return listed(frame, self.table)

    def outcome(
        self,
        tables: dict[str, pd.DataFrame],
        *,
        used: pd.Index,
        titles: dict[str, str],
        findings: list[str],
        cautions: Iterable[str] = (),
        left_out: pd.Series | None = None,
        **resolved: Any,
    ) -> Outcome:
        """`used` are the mixes whose results count, and `left_out` has a reason for each that does not."""
        cautions = [*self.cautions, *cautions]
        if left_out is not None and len(left_out):
            tables = tables | {"left_out": self.listed(left_out.rename("reason"))}
            titles = titles | {"reason": "Reason"}
            cautions.append(f"Left out: {counted(len(left_out))}. The commonest reason: {commonest(left_out)[0]}")
        ids = sorted({label for rows in self._results for label in of_mixes(rows, used).index.tolist()})
        return Outcome(tables, titles, findings, cautions, resolved | {"where": self.where}, ids)


def chosen_mixes(table: pd.DataFrame, where: Mapping[str, str]) -> pd.DataFrame:
    """One row a mix. One that `where` rules out is no candidate, and so is not reported as left out."""
    likeness.mix_keys(table)
    if not table.empty:
        likeness.check_where(table, where)
    chosen = table
    for column, text in where.items():
        if column in table and column not in likeness.OF_TEST:
            chosen = chosen[likeness.matches(chosen, column, text)]
    if chosen.empty:
        raise Refusal("There are no results yet." if table.empty else "No result meets every choice.")
    return likeness.one_row_a_mix(chosen)


def of_mixes(rows: pd.DataFrame, mixes: pd.Index) -> pd.DataFrame:
    return rows[rows.set_index(list(mixes.names)).index.isin(mixes)]


def listed(frame: pd.DataFrame | pd.Series, table: pd.DataFrame) -> pd.DataFrame:
    """With the mix as a column, and its lab only where the project has several."""
    one_lab = "mix_lab" in table and table["mix_lab"].nunique() < 2
    return frame.reset_index().drop(columns=["mix_lab"] * one_lab)


def mix_names(mixes: pd.Index, table: pd.DataFrame) -> pd.Series:
    """What each mix is called in a sentence or a parameter: its code, and its lab where the project has several."""
    keys = mixes.to_frame().astype("str")
    several = "mix_lab" in keys and table["mix_lab"].nunique() > 1
    return keys["mix"] + " (" + keys["mix_lab"] + ")" if several else keys["mix"]


def reasons(mixes: pd.Index, cases: Iterable[tuple[Any, Any]]) -> pd.Series:
    """For each mix to which a case applies, the reason of the first that does."""
    found = pd.Series("", index=mixes, dtype="str")
    for applies, reason in cases:
        found = found.mask((found == "") & applies, reason)
    return found[found != ""]


def commonest(sentences: pd.Series) -> list[str]:
    return sentences[sentences != ""].value_counts().index[:_REASONS_SHOWN].tolist()


def measures_in(table: pd.DataFrame) -> dict[str, int]:
    """Each property at each of its ages, with the number of mixes that have it."""
    counts: dict[str, int] = {}
    for name in filter(is_property, table.columns):
        rows = likeness.results_of(table, name)
        mixes = likeness.group_numbers(rows, *likeness.MIX)
        by_age = {} if at_age.is_fresh(name) else mixes.groupby(numbers(rows, "age_days")).nunique().to_dict()
        counts |= {f"{name}@{age:g}": count for age, count in by_age.items()} or {name: mixes.nunique()}
    return {name: int(count) for name, count in counts.items() if count}


def usual_measure(table: pd.DataFrame, *properties: str) -> str | None:
    """Strength at 28 days, or else what most mixes have; of `properties` alone if any are given."""
    counts = {n: c for n, c in measures_in(table).items() if not properties or n.partition("@")[0] in properties}
    usual = f"{STRENGTH}@{USUAL_AGE_DAYS}"
    return usual if usual in counts else max(counts, key=counts.__getitem__, default=None)


def no_results(table: pd.DataFrame, name: str, *, chosen: bool = False) -> str:
    others = [other for other in measures_in(table) if other != name]
    same = [other for other in others if other.partition("@")[0] == name.partition("@")[0]]
    advice = f" There are results for {', '.join((same or others)[:12])}." if others else ""
    return f"No {'chosen' if chosen else 'unexposed'} result gives {label_of(name)}.{advice}"


def usual_goal(name: str) -> str:
    base = name.partition("@")[0]
    term = term_named(base)
    is_larger_better = base == "resistivity_ohm_m" or (term is not None and term.group in {Group.STRENGTH, Group.FRESH})
    return "maximize" if is_larger_better else "minimize"


def amounts_of(mixes: pd.DataFrame) -> pd.DataFrame:
    """A blank material is 0 in a mix that has amounts, and unknown in one that has none."""
    amounts = mixes[[material.column for material in materials_in(mixes)]].astype(float).fillna(0.0)
    return amounts * np.where(amounts.sum(axis=1) > 0, 1.0, np.nan)[:, None]


def inputs_of(mixes: pd.DataFrame, own: Iterable[Material] = ()) -> pd.DataFrame:
    """The vocabulary's numbers that describe each mix: amounts, curing, molarity, oxides and ratios."""
    terms = filter(None, map(term_named, mixes.columns))
    conditions = [t.name for t in terms if t.of_mix and t.group is Group.CONDITION and t.type is Type.NUMBER]
    return pd.concat([amounts_of(mixes), mixes[conditions].astype(float), ratios(mixes, own)], axis=1)


def share_of_binder(mixes: pd.DataFrame, kind: str) -> pd.Series:
    binders = [material for material in materials_in(mixes) if material.role is Role.BINDER]
    return total_kg_m3(mixes, (m for m in binders if m.kind == kind)) / total_kg_m3(mixes, binders)


def control_mix(mixes: pd.DataFrame, names: pd.Series, control: str | None, measured: pd.Series) -> Any:
    """The label of the mix so named, or else of the one richest in cement; None if no mix has cement.

    Of equally rich mixes it is the one whose `measured` value is nearest the median.
    """
    if control is not None:
        if not (names == control).any():
            raise Refusal(f"The control, {control}, is not among the mixes that have an answer. Choose another.")
        return names.index[names == control][0]
    order = pd.DataFrame({"share": -share_of_binder(mixes, "cement"), "off": (measured - measured.median()).abs()})
    with_cement = order[order["share"] < 0].round(9).sort_values(["share", "off"], kind="stable")
    return with_cement.index[0] if len(with_cement) else None
