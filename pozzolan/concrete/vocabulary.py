"""The names shared by import headers, exports, the API, the command line and DataFrames."""

import math
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from pozzolan.concrete.materials import OWN_NAME, material_of_column

OWN_PROPERTY_PREFIX = "property__"
MIX_TYPES = ("paste", "mortar", "concrete")
SPECIMEN_SHAPES = ("cube", "cylinder", "prism", "disc")
OXIDES = ("SiO2", "Al2O3", "Fe2O3", "CaO", "MgO", "Na2O", "K2O", "SO3", "TiO2", "LOI")
_ANY = (-math.inf, math.inf)


class Group(StrEnum):
    IDENTITY = "identity"
    ORIGIN = "origin"
    AMOUNT = "amount"
    CONDITION = "condition"
    RATIO = "ratio"
    EXPOSURE = "exposure"
    READING = "reading"  # How a value was arrived at; never an input.
    STRENGTH = "strength"
    FRESH = "fresh"
    DURABILITY = "durability"
    COMPUTED = "computed"


class Type(StrEnum):
    NUMBER = "number"
    TEXT = "text"
    DATE = "date"


@dataclass(frozen=True)
class Term:
    """A value outside `possible` is refused; one outside `usual` is flagged and kept."""

    name: str
    label: str
    group: Group
    unit: str = ""
    possible: tuple[float, float] = _ANY
    usual: tuple[float, float] = _ANY
    type: Type = Type.NUMBER
    choices: tuple[str, ...] = ()
    of_mix: bool = False

    @property
    def is_property(self) -> bool:
        return self.group in {Group.STRENGTH, Group.FRESH, Group.DURABILITY}

    @property
    def title(self) -> str:
        return f"{self.label}, {self.unit}" if self.unit else self.label

    def show(self, value: float, digits: int = 4) -> str:
        number = f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e9 else f"{value:.{digits}g}"
        return f"{number} {self.unit}".rstrip()

    def impossibility(self, value: float) -> str | None:
        low, high = self.possible
        if not math.isfinite(value):
            return f"{value} is not a number."
        if value < low:
            return f"{self.show(value)} is below {low:g}."
        if value > high:
            return f"{self.show(value)} is above {high:g}."
        return None


TERMS = {
    term.name: term
    for term in [
        Term("mix", "Mix", Group.IDENTITY, type=Type.TEXT, of_mix=True),
        Term("mix_lab", "Mix's lab", Group.IDENTITY, type=Type.TEXT, of_mix=True),
        Term("batch", "Batch", Group.IDENTITY, type=Type.TEXT),
        Term("specimen", "Specimen", Group.IDENTITY, type=Type.TEXT),
        Term("cast_date", "Cast date", Group.IDENTITY, type=Type.DATE),
        Term("test_date", "Test date", Group.IDENTITY, type=Type.DATE),
        Term("specified_strength_mpa", "Specified strength", Group.IDENTITY, "MPa", (0, 300), of_mix=True),
        Term("lab", "Lab", Group.ORIGIN, type=Type.TEXT),
        Term("source", "Source", Group.ORIGIN, type=Type.TEXT),
        Term("age_days", "Age", Group.CONDITION, "days", (0, 36_500), (0.25, 3_650)),
        Term("mix_type", "Mix type", Group.CONDITION, type=Type.TEXT, choices=MIX_TYPES, of_mix=True),
        Term("curing_temp_c", "Curing temperature", Group.CONDITION, "°C", (-50, 400), (0, 100), of_mix=True),
        Term("curing_days", "Curing time", Group.CONDITION, "days", (0, 3_650), of_mix=True),
        Term("naoh_molarity", "NaOH molarity", Group.CONDITION, "mol/L", (0, 30), of_mix=True),
        Term("specimen_shape", "Specimen shape", Group.CONDITION, type=Type.TEXT, choices=SPECIMEN_SHAPES),
        Term("specimen_size_mm", "Specimen size", Group.CONDITION, "mm", (5, 1_000), (20, 300)),
        Term("specimen_height_mm", "Specimen height", Group.CONDITION, "mm", (5, 2_000), (20, 700)),
        Term("test_method", "Test method", Group.CONDITION, type=Type.TEXT),
        *(Term(f"{oxide.lower()}_pct", oxide, Group.CONDITION, "%", (0, 100), of_mix=True) for oxide in OXIDES),
        Term("water_binder_ratio", "Water/binder", Group.RATIO, "", (0, 5), (0.12, 1.2), of_mix=True),
        Term("water_cement_ratio", "Water/cement", Group.RATIO, "", (0, 50), (0.12, 4), of_mix=True),
        Term("activator_binder_ratio", "Activator/binder", Group.RATIO, "", (0, 5), of_mix=True),
        Term("silicate_hydroxide_ratio", "Silicate/hydroxide", Group.RATIO, "", (0, 100), of_mix=True),
        Term("exposure", "Exposure", Group.EXPOSURE, type=Type.TEXT),
        Term("exposure_concentration", "Exposure concentration", Group.EXPOSURE, "", (0, math.inf)),
        Term("exposure_days", "Exposure time", Group.EXPOSURE, "days", (0, 36_500)),
        Term("actual_age_days", "Actual age", Group.READING, "days", (0, 36_500)),
        Term("result_count", "Specimens in the mean", Group.READING, "", (1, 10_000)),
        Term("result_deviation", "Standard deviation", Group.READING, "", (0, math.inf)),
        Term("load_kn", "Load at failure", Group.READING, "kN", (0, 50_000)),
        Term("specimen_length_mm", "Specimen length", Group.READING, "mm", (5, 2_000)),
        Term("loaded_area_mm2", "Loaded area", Group.READING, "mm²", (25, 1e6)),
        Term("span_mm", "Span", Group.READING, "mm", (20, 5_000)),
        Term("compressive_strength_mpa", "Compressive strength", Group.STRENGTH, "MPa", (0, 300), (0.5, 220)),
        Term("splitting_tensile_strength_mpa", "Splitting strength", Group.STRENGTH, "MPa", (0, 40), (0.2, 20)),
        Term("flexural_strength_mpa", "Flexural strength", Group.STRENGTH, "MPa", (0, 80), (0.3, 45)),
        Term("elastic_modulus_gpa", "Elastic modulus", Group.STRENGTH, "GPa", (0, 100), (3, 65)),
        Term("slump_mm", "Slump", Group.FRESH, "mm", (0, 305), (0, 290)),
        Term("slump_flow_mm", "Slump flow", Group.FRESH, "mm", (0, 1_200), (100, 900)),
        Term("compaction_factor", "Compaction factor", Group.FRESH, "", (0, 1), (0.65, 1)),
        Term("air_pct", "Air content", Group.FRESH, "%", (0, 80), (0, 12)),
        Term("density_kg_m3", "Density", Group.FRESH, "kg/m³", (100, 7_000), (1_200, 3_000)),
        Term("rcpt_coulombs", "Charge passed", Group.DURABILITY, "C", (0, 50_000), (10, 12_000)),
        Term("acid_mass_loss_pct", "Mass loss in acid", Group.DURABILITY, "%", (-50, 100), (-5, 60)),
        Term("chloride_diffusion_m2_s", "Chloride diffusion", Group.DURABILITY, "m²/s", (0, 1e-8), (1e-15, 2e-10)),
        Term("chloride_migration_m2_s", "Chloride migration", Group.DURABILITY, "m²/s", (0, 1e-8), (1e-15, 2e-10)),
        Term("carbonation_depth_mm", "Carbonation depth", Group.DURABILITY, "mm", (0, 300), (0, 75)),
        Term("water_absorption_pct", "Water absorption", Group.DURABILITY, "%", (0, 100), (0.1, 25)),
        Term("resistivity_ohm_m", "Resistivity", Group.DURABILITY, "Ω·m", (0, 1e6), (5, 2e4)),
        Term("drying_shrinkage_microstrain", "Drying shrinkage", Group.DURABILITY, "µε", (-5e3, 3e4), (0, 3e3)),
        Term("co2_kg_m3", "Embodied CO₂", Group.COMPUTED, "kg/m³", of_mix=True),
        Term("cost_per_m3", "Cost", Group.COMPUTED, "per m³", of_mix=True),
        Term("initiation_years", "Time to corrosion", Group.COMPUTED, "years", of_mix=True),
    ]
}
PROPERTIES = {name: term for name, term in TERMS.items() if term.is_property}


@lru_cache(maxsize=4096)
def term_named(name: str) -> Term | None:
    """A term of the table above, an amount of a material, or a project's own `property__<label>`."""
    if material := material_of_column(name):
        return Term(name, material.label, Group.AMOUNT, "kg/m³", (0, 6_000), (0, 2_400), of_mix=True)
    if name.startswith(OWN_PROPERTY_PREFIX) and (own := OWN_NAME.fullmatch(name)):
        return Term(name, own["label"].replace("_", " ").capitalize(), Group.DURABILITY)
    return TERMS.get(name)


def is_property(name: str) -> bool:
    term = term_named(name)
    return term is not None and term.is_property


def unit_of(name: str) -> str:
    term = term_named(name.partition("@")[0])
    return term.unit if term else ""


def with_unit(title: str, name: str) -> str:
    """The title of something that is in the unit of `name`, such as its error."""
    return f"{title}, {unit}" if (unit := unit_of(name)) else title


def title_of(name: str) -> str:
    """A column's name as people read it, such as "Compressive strength at 28 days, MPa"."""
    base, _, age_days = name.partition("@")
    if (term := term_named(base)) is None:
        return name
    at_age = f" at {age_days} day{'s' * (age_days != '1')}" if age_days else ""
    return term.title.replace(term.label, term.label + at_age, 1)
