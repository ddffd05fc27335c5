"""Embodied CO2 and cost of a cubic metre. Each function takes one row a mix, and a project's `own` materials.

A missing factor makes the total unknown, never smaller; `co2_gaps` and `cost_gaps` say what to enter.
"""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from pozzolan.concrete.likeness import numbers
from pozzolan.concrete.materials import Material
from pozzolan.concrete.proportions import materials_in, solids_kg_m3, total_kg_m3

HEAT_CURING = "Heat curing"
HEAT_CURING_ABOVE_C = 30


def co2_kg_m3(mixes: pd.DataFrame, own: Iterable[Material] = ()) -> pd.Series:
    return _total(mixes, co2_parts(mixes, own)).rename("co2_kg_m3")


def cost_per_m3(mixes: pd.DataFrame, own: Iterable[Material] = ()) -> pd.Series:
    """The cost of the materials alone."""
    return _total(mixes, cost_parts(mixes, own)).rename("cost_per_m3")


def co2_parts(mixes: pd.DataFrame, own: Iterable[Material] = ()) -> pd.DataFrame:
    """kg CO2e/m3 from each material, under its name, and from heat curing."""
    parts = {}
    for material in materials_in(mixes, own):
        mass = solids_kg_m3(mixes, material) if material.co2_is_per_solids else _amount(mixes, material)
        parts[material.name] = _times(mass, material.co2_kg_per_kg)
    return pd.DataFrame(parts | {HEAT_CURING: heat_curing_co2_kg_m3(mixes)}, index=mixes.index)


def cost_parts(mixes: pd.DataFrame, own: Iterable[Material] = ()) -> pd.DataFrame:
    parts = {m.name: _times(_amount(mixes, m), m.cost_per_kg) for m in materials_in(mixes, own)}
    return pd.DataFrame(parts, index=mixes.index)


def heat_curing_co2_kg_m3(mixes: pd.DataFrame) -> pd.Series:
    """0.64 T - 16 a day above 30 °C, by regression on BAM's alkali-activated mixes. No temperature means no heating."""
    temp_c = numbers(mixes, "curing_temp_c")
    return ((0.64 * temp_c - 16) * numbers(mixes, "curing_days")).where(temp_c > HEAT_CURING_ABOVE_C, 0.0)


def co2_gaps(mixes: pd.DataFrame, own: Iterable[Material] = ()) -> pd.Series:
    """For each mix, what to enter so that its CO2 is known; "" if it is."""
    own = list(own)
    unknown = co2_parts(mixes, own).isna()
    gaps = {"Enter the curing time: how long the heat curing lasts.": unknown[HEAT_CURING]}
    for material in materials_in(mixes, own):
        if material.co2_kg_per_kg is None:
            gaps[f"Enter a CO₂ factor for {material.label}."] = unknown[material.name]
        else:
            gaps[f"Enter the molarity or the solids fraction of {material.label}."] = unknown[material.name]
    return _sentences(mixes, gaps)


def cost_gaps(mixes: pd.DataFrame, own: Iterable[Material] = ()) -> pd.Series:
    """For each mix, what to enter so that its cost is known; "" if it is."""
    own = list(own)
    unknown = cost_parts(mixes, own).isna()
    gaps = _sentences(mixes, {f"Enter a cost for {m.label}.": unknown[m.name] for m in materials_in(mixes, own)})
    return gaps.str.replace(". Enter a cost for ", ", ")


def _amount(mixes: pd.DataFrame, material: Material) -> pd.Series:
    return numbers(mixes, material.column).fillna(0.0)


def _times(mass_kg_m3: pd.Series, factor: float | None) -> np.ndarray:
    masses = mass_kg_m3.to_numpy()
    return np.where(masses == 0, 0.0, masses * (np.nan if factor is None else factor))


def _has_amounts(mixes: pd.DataFrame) -> pd.Series:
    return total_kg_m3(mixes, materials_in(mixes)) > 0


def _total(mixes: pd.DataFrame, parts: pd.DataFrame) -> pd.Series:
    return parts.sum(axis=1, skipna=False).where(_has_amounts(mixes))


def _sentences(mixes: pd.DataFrame, gaps: Mapping[str, pd.Series]) -> pd.Series:
    text = pd.Series("", index=mixes.index)
    for sentence, applies in gaps.items():
        if applies.any():
            text = text.mask(applies, text + f" {sentence}")
    return text.str.lstrip().where(_has_amounts(mixes), "Enter the mix's amounts in kg/m³.")
