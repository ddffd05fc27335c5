"""What both searches start from: the limits, a model for each property, and the tested mixes to build on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from pozzolan.concrete.at_age import is_fresh, split_name
from pozzolan.concrete.likeness import did_you_mean, mix_keys, present
from pozzolan.concrete.materials import Material, material_of_column
from pozzolan.concrete.proportions import materials_in, ratios, yield_m3
from pozzolan.concrete.vocabulary import is_property, term_named, with_unit
from pozzolan.decide.criteria import TOTALS
from pozzolan.decide.limits import Limit, limits_of
from pozzolan.decide.predicting import Model, Oracle, describes_mix, labels_in, oracle_models
from pozzolan.decide.request import crossed_limits
from pozzolan.decide.space import VOLUME_TOLERANCE_M3, Space
from pozzolan.errors import Refusal
from pozzolan.studies.selection import Selection, amounts_of, commonest, inputs_of, mix_names, reasons
from pozzolan.wording import counted, label_of, listing

LOWER, UPPER = "lower_", "upper_"
_MIX_FIELDS = ("mix_type", "curing_temp_c", "curing_days")
_BLEND_TOLERANCE = 0.005
_RATIOS = list(ratios(pd.DataFrame()).columns)


@dataclass(frozen=True)
class Brief:
    selection: Selection
    materials: Sequence[Material]
    limits: list[Limit]
    oracles: dict[str, Oracle]
    tested: dict[str, pd.Index]  # For each property, the mixes that have it at any age.

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        models: Sequence[Model],
        materials: Sequence[Material],
        *,
        goals: Sequence[str] = (),
        at_least: Mapping[str, float],
        at_most: Mapping[str, float],
        where: Mapping[str, str],
    ) -> Self:
        """A limited property needs a model. One among `goals` gets an oracle if there is a model for it."""
        selection, by_target, limits = Selection(table, where), oracle_models(models), limits_of(at_least, at_most)
        names = list(dict.fromkeys([*goals, *at_least, *at_most]))
        known = [*TOTALS, *inputs_of(selection.mixes).columns]
        faults = (_fault(name, known, by_target, needs_model=name in {*at_least, *at_most}) for name in names)
        if causes := [*crossed_limits(at_least, at_most), *filter(None, faults)]:
            raise Refusal(*causes)
        oracles, tested = {}, {}
        for name in (name for name in names if is_property(name.partition("@")[0])):
            base = name.partition("@")[0]
            results = selection.results(base, any_age=True)
            tested[name] = results.set_index(mix_keys(table)).index.unique()
            if base in by_target:
                oracles[name] = oracle = Oracle.of(by_target[base], name, results, selection.mixes)
                if oracle.measured_inputs:
                    needed = listing(map(label_of, oracle.measured_inputs))
                    raise Refusal(f"The model of {label_of(base)} needs {needed}, which an uncast mix does not have.")
        return cls(selection, materials, limits, oracles, tested)

    @property
    def names(self) -> pd.Series:
        return mix_names(self.selection.mixes.index, self.selection.table)

    def described(self, mixes: pd.DataFrame) -> pd.DataFrame:
        """What a new mix takes over. Other attributes may be outcomes, or restate amounts that are about to change."""
        inputs = {name for oracle in self.oracles.values() for name in oracle.model.inputs if term_named(name) is None}
        mixes = mixes[[name for name in mixes.columns if describes_mix(name) or name in inputs]]
        # As in training, a given ratio counts only where the amounts do not tell it.
        given = present(mixes, *_RATIOS)
        told = ratios(mixes.drop(columns=given), self.materials)[given].notna()
        return mixes.drop(columns=given).join(mixes[given].mask(told).dropna(axis=1, how="all"))

    def bases(self, totals: Sequence[str], *, in_range: bool) -> tuple[pd.DataFrame, list[str]]:
        """The tested mixes that a proposal can start from, with cautions. Their `totals` must be known."""
        mixes = self.selection.mixes
        mixes = self.described(mixes[np.any([mixes.index.isin(index) for index in self.tested.values()], axis=0)])
        amounts = amounts_of(mixes)
        unweighed = [m for m in materials_in(mixes, self.materials) if not m.specific_gravity]
        cases: list[tuple[pd.Series, Any]] = [
            (~(amounts.sum(axis=1) > 0), "Enter the mix's amounts in kg/m³."),
            *((amounts[m.column] > 0, f"Enter a specific gravity for {m.label}.") for m in unweighed),
        ]
        for name in dict.fromkeys([*totals, *(limit.name for limit in self.limits if limit.name in TOTALS)]):
            gaps = TOTALS[name][1](mixes, self.materials)
            cases.append((gaps != "", gaps))
        for name, oracle in self.oracles.items():
            answers = oracle(mixes)
            unseen = answers["outside"].map(lambda names: f"has seen no such {labels_in(names)}.")
            beyond = (answers["outside"] != "") if in_range else answers["prediction"].isna()
            cases.append((beyond, f"The model of {label_of(name.partition('@')[0])} " + unseen.astype("str")))
        left_out = reasons(mixes.index, cases)
        if len(left_out) == len(mixes):
            raise Refusal("No tested mix can serve as a starting point.", *commonest(left_out))
        cautions = [f"Not built on: {counted(len(left_out))}. {reason}" for reason in commonest(left_out)[:1]]
        if own := [name for name in mixes.columns if term_named(name) is None]:
            cautions.append(
                f"Each proposal keeps {listing(own)} from the mix that it is based on. Check that they apply."
            )
        return mixes.drop(left_out.index), cautions

    def assessed(self, mixes: pd.DataFrame, coverage: float) -> pd.DataFrame:
        """All that a limit can name. A prediction has `lower_` and `upper_` bounds; `in_range` is for every model."""
        columns: dict[str, Any] = {name: total(mixes, self.materials) for name, (total, _) in TOTALS.items()}
        in_range = np.ones(len(mixes), dtype=bool)
        for name, oracle in self.oracles.items():
            answers = oracle(mixes, coverage)
            columns |= {name: answers["prediction"], LOWER + name: answers["lower"], UPPER + name: answers["upper"]}
            in_range &= (answers["outside"] == "").to_numpy() & answers["prediction"].notna().to_numpy()
        inputs = inputs_of(mixes, self.materials)
        absent = {
            limit.name: 0.0 for limit in self.limits if material_of_column(limit.name) and limit.name not in inputs
        }
        return pd.concat([pd.DataFrame(columns).assign(in_range=in_range, **absent), inputs], axis=1)

    def faults(self, space: Space, mixes: pd.DataFrame, bases: np.ndarray) -> dict[str, np.ndarray]:
        """How far each mix is from being a proper proposal, by cause; 0 or less where it is one."""
        distances: list[Any] = [space.distances(mixes, bases)]
        for index in self.tested.values():
            has_result = space.bases.index.isin(index)
            if not has_result.all():
                distances.append(space.nearest(mixes, space.bases[has_result]) if has_result.any() else np.inf)
        return {
            "volume": space.misfit_m3(mixes) - VOLUME_TOLERANCE_M3,
            "support": np.max(np.broadcast_arrays(*distances), axis=0).clip(max=1e3) / space.reach - 1,
            "ratios": space.ratio_excess(mixes),
            "blend": space.blend_shift(mixes, bases) - _BLEND_TOLERANCE,
        }

    def proposals(self, mixes: pd.DataFrame, assessed: pd.DataFrame, **leading: Any) -> dict[str, pd.DataFrame]:
        """The two tables of a search, from rows in the order of their rank."""
        unused = [name for name in mixes.columns if material_of_column(name) and not (mixes[name] > 0).any()]
        recipes = mixes.drop(columns=unused).dropna(axis=1, how="all").reset_index(drop=True)
        found = assessed.drop(columns=mixes.columns, errors="ignore").dropna(axis=1, how="all").reset_index(drop=True)
        found = found[[name for name in found.columns if not material_of_column(name)]]
        first = pd.DataFrame({"rank": np.arange(1, len(mixes) + 1)} | leading)
        volume = yield_m3(recipes, self.materials).rename("yield_m3")
        return {
            "proposals": pd.concat([first, found, recipes, volume], axis=1),
            "recipes": pd.concat([first[["rank"]], recipes], axis=1),
        }

    def titles(self) -> dict[str, str]:
        bounds = {LOWER: "Lower bound", UPPER: "Upper bound"}
        return {
            prefix + name: with_unit(f"{word}, {label_of(name)}", name)
            for prefix, word in bounds.items()
            for name in self.oracles
        } | {
            "rank": "Rank",
            "based_on": "Based on",
            "yield_m3": "Volume without air, m³",
            "in_range": "Within the models' range",
        }


def as_mix(recipes: pd.DataFrame, rank: int) -> dict[str, Any]:
    """The proposal of that rank in a search's `recipes`, as the fields of a mix: type, curing, amounts, attributes."""
    if not (recipes["rank"] == rank).any():
        raise Refusal(f"There is no proposal {rank}. They run from 1 to {len(recipes)}.")
    (row,) = recipes[recipes["rank"] == rank].drop(columns="rank").dropna(axis=1).to_dict("records")
    values = {str(name): value for name, value in row.items()}
    fields = {name: values.pop(name, "" if name == "mix_type" else None) for name in _MIX_FIELDS}
    amounts = {name: values.pop(name) for name in list(values) if material_of_column(name)}
    return fields | {"amounts": {name: kg_m3 for name, kg_m3 in amounts.items() if kg_m3 > 0}, "attributes": values}


def _fault(name: str, known: list[str], models: Mapping[str, Model], *, needs_model: bool) -> str | None:
    base = name.partition("@")[0]
    if is_property(base):
        if split_name(name)[1] is None and not is_fresh(base):
            return f"Give the age of {base}, as in {base}@28."
        lacks_model = needs_model and base not in models
        return f"No model predicts {label_of(base)}. Train one and approve it." if lacks_model else None
    if name in known:
        return None
    return f"A search cannot use {name}.{did_you_mean(name, [*models, *known])}"
