"""What follows from a mix's amounts: totals by role, ratios and yield. Each function takes one row a mix."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from pozzolan.concrete.materials import Material, Role, material_of_column

_HYDROXIDES = {"sodium_hydroxide", "sodium_hydroxide_solid", "potassium_hydroxide", "potassium_hydroxide_solid"}
_SILICATES = {"sodium_silicate", "sodium_silicate_solid"}


def materials_in(table: pd.DataFrame, own: Iterable[Material] = ()) -> list[Material]:
    """The materials that have a column, with a project's `own` constants in place of the typical ones."""
    constants = {material.name: material for material in own}
    typical = filter(None, map(material_of_column, table.columns))
    return [constants.get(material.name, material) for material in typical]


def total_kg_m3(table: pd.DataFrame, materials: Iterable[Material]) -> pd.Series:
    amounts = (table[material.column].to_numpy(dtype=float, na_value=0.0) for material in materials)
    return pd.Series(sum(amounts, np.zeros(len(table))), index=table.index)


def naoh_solids_fraction(molarity: pd.Series) -> pd.Series:
    """Mass of solid NaOH in a unit mass of solution, from the solution's density at that molarity."""
    return 0.040 * molarity / (1 + 0.037 * molarity - 0.00046 * molarity**2)


def solids_kg_m3(table: pd.DataFrame, material: Material) -> pd.Series:
    """Unknown for a solution that is present and whose strength is not given."""
    amount = table[material.column].astype(float).fillna(0.0)
    fraction = pd.Series(material.solids_fraction, index=table.index, dtype=float)
    if material.kind == "sodium_hydroxide" and "naoh_molarity" in table:
        fraction = naoh_solids_fraction(table["naoh_molarity"].astype(float)).fillna(fraction)
    return (amount * fraction).where(amount > 0, 0.0)


def is_activated(table: pd.DataFrame) -> pd.Series:
    by_amount = total_kg_m3(table, (m for m in materials_in(table) if m.role is Role.ACTIVATOR)) > 0
    return by_amount | (table.reindex(columns=["activator_binder_ratio", "naoh_molarity"]) > 0).any(axis=1)


def ratios(table: pd.DataFrame, own: Iterable[Material] = ()) -> pd.DataFrame:
    """The vocabulary's ratios: from the amounts where they tell, and otherwise as the table gives them."""
    materials = materials_in(table, own)
    activators = [material for material in materials if material.role is Role.ACTIVATOR]
    binder = total_kg_m3(table, (m for m in materials if m.role is Role.BINDER))
    activator = total_kg_m3(table, activators)
    solution_water = activator - sum(solids_kg_m3(table, material) for material in activators)
    water = total_kg_m3(table, (m for m in materials if m.role is Role.WATER)) + solution_water
    cement = total_kg_m3(table, (m for m in materials if m.kind == "cement"))
    silicate = total_kg_m3(table, (m for m in materials if m.kind in _SILICATES))
    hydroxide = total_kg_m3(table, (m for m in materials if m.kind in _HYDROXIDES))
    derived = pd.DataFrame(
        {
            "water_binder_ratio": (water / binder).where(water > 0),
            "water_cement_ratio": (water / cement).where((water > 0) & (activator == 0)),
            "activator_binder_ratio": (activator / binder).where(activator > 0),
            "silicate_hydroxide_ratio": silicate / hydroxide,
        }
    ).replace(np.inf, np.nan)
    return derived.fillna(table.reindex(columns=derived.columns).astype(float))


def yield_m3(table: pd.DataFrame, own: Iterable[Material] = ()) -> pd.Series:
    """The volume that the amounts fill, air aside. Unknown without amounts, or where a specific gravity is missing."""
    volume = pd.Series(0.0, index=table.index)
    for material in materials_in(table, own):
        amount = table[material.column].astype(float)
        volume += (amount / (1000 * (material.specific_gravity or np.nan))).where(amount > 0, 0.0)
    return volume.where(volume > 0)
