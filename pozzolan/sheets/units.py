"""Units as labs write them, and their factors to the vocabulary's."""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

import numpy as np

from pozzolan.concrete.materials import Role, material_of_column
from pozzolan.concrete.vocabulary import OWN_PROPERTY_PREFIX, PROPERTIES, Group, Term

_POUND_KG, _INCH_MM, _YARD3_M3, _GRAVITY = 0.45359237, 25.4, 0.764554857984, 9.80665
_PSI_MPA = _POUND_KG * _GRAVITY / _INCH_MM**2
_STRESS_MPA = {"MPa": 1, "psi": _PSI_MPA, "ksi": 1000 * _PSI_MPA, "kgf/cm2": _GRAVITY / 100, "kPa": 1e-3, "GPa": 1e3}
_LITRES = {"L": 1, "mL": 1e-3, "L/m3": 1, "gal/yd3": 3.785411784 / _YARD3_M3, "mL/m3": 1e-3}
_MASSES_KG = {"kg": 1, "g": 1e-3, "lb": _POUND_KG}
PER_BATCH = (*_MASSES_KG, "L", "mL")
SHARES = ("% of binder", "% of cement")
BY_VOLUME = "% by volume"
# Known so that they never pass for masses. Converting one would mean guessing the product and what it is dosed on.
DOSES = ("oz/cwt", "oz/yd3", "oz", "mL/100 kg", "mL/kg", "L/100 kg")

# For each unit of the vocabulary, what one of another unit is worth in it. The first is the unit itself.
_FACTORS: dict[str, dict[str, float]] = {
    "MPa": _STRESS_MPA,
    "GPa": {"GPa": 1} | {unit: factor / 1000 for unit, factor in _STRESS_MPA.items()},
    "kg/m³": {"kg/m3": 1, "lb/yd3": _POUND_KG / _YARD3_M3, "lb/ft3": 27 * _POUND_KG / _YARD3_M3, "g/cm3": 1000},
    "mm": {"mm": 1, "cm": 10, "in": _INCH_MM, "m": 1000},
    "mm²": {"mm2": 1, "cm2": 100, "in2": _INCH_MM**2},
    "days": {"days": 1, "hours": 1 / 24, "weeks": 7, "months": 30, "years": 365},
    "°C": {"°C": 1, "°F": 5 / 9, "K": 1},
    "kN": {"kN": 1, "N": 1e-3, "lb": _POUND_KG * _GRAVITY / 1000, "kip": _POUND_KG * _GRAVITY, "tf": _GRAVITY},
    "%": {"%": 1},
    "C": {"coulombs": 1},
    "m²/s": {"m2/s": 1, "cm2/s": 1e-4, "mm2/s": 1e-6, "mm2/year": 1e-6 / (365 * 86_400)},
    "Ω·m": {"ohm m": 1, "kohm cm": 10, "ohm cm": 0.01, "kohm m": 1000},
    "µε": {"microstrain": 1, "%": 1e4, "mm/m": 1e3, "strain": 1e6},
    "mol/L": {"mol/L": 1},
    "": {"": 1, "%": 0.01},
}
_HOMONYMS = {("°C", "C"): "coulombs", ("m", "mol/L"): "mol/L"}  # A bare (C) or (M).
_ZEROS = {"°F": 32, "K": 273.15}

# Matched against folded text without its spaces, points and carets.
_PER = "(?:/|per|ina)?"
_CUBIC_METRE = f"(?:{_PER}(?:m3|cum|cubicmet(?:er|re)s?|m)(?:mixture|mix|concrete)?|m-3)"
_CUBIC_YARD = f"{_PER}(?:yd3|cy|cuyd|cubicyard)"
_OUNCES = "(?:fl|fluid)?(?:oz|ounces?)"
_SPELLINGS = {
    "MPa": "mpa|n/?mm2|nmm-2|n/sqmm|mn/m2|megapascals?",
    "psi": "psi|lbf?/in2",
    "kgf/cm2": "kgf?/?cm2|ksc",
    "kg/m3": f"kgs?{_CUBIC_METRE}|g/l",
    "lb/yd3": f"lbs?{_CUBIC_YARD}|pcy",
    "lb/ft3": f"lbs?{_PER}(?:ft3|cf|cuft)|pcf",
    "g/cm3": "gm?/?(?:cm3|cc|ml)|t/m3|kg/(?:l|dm3)",
    "L/m3": f"(?:l|lt|ltr|lit|litres?|liters?){_CUBIC_METRE}",
    "mL/m3": f"ml{_CUBIC_METRE}",
    "gal/yd3": f"gal(?:lons?)?{_CUBIC_YARD}",
    "oz/cwt": f"{_OUNCES}{_PER}(?:cwt|100lb).*",
    "oz/yd3": f"{_OUNCES}{_CUBIC_YARD}",
    "oz": _OUNCES,
    "mL/100 kg": f"ml{_PER}100kg.*",
    "mL/kg": f"ml{_PER}kg.*",
    "L/100 kg": f"l{_PER}100kg.*",
    "% of binder": "(?:%|pct|percent)(?:of|by)?(?:mass|weight|wt)?(?:of)?(?:binder|cementitious|cm)|%bwob",
    "% of cement": "(?:%|pct|percent)(?:of|by)?(?:mass|weight|wt)?(?:of)?cement|%bwoc",
    BY_VOLUME: "%(?:by)?vol(?:ume)?|vol(?:ume)?-?%",
    "%": "(?:wt|mass)?-?%(?:wt|by(?:mass|weight|wt))?|pct|percent(?:age)?",
    "kg": "kgs?",
    "g": "g|gm|grams?",
    "lb": "lbs?|lbf",
    "L": "l|lit|ltrs?|lit(?:re|er)s?",
    "mL": "ml",
    "in": 'in|inch(?:es)?|"',
    "in2": "in2|sqin",
    "days": "d|days?",
    "hours": "h|hrs?|hours?",
    "minutes": "mins?|minutes?",
    "weeks": "wks?|weeks?",
    "months": "months?",
    "years": "y|yrs?|years?",
    # Old encodings turn the degree sign into any other.
    "°C": "(?:[^ -~]{0,2}|o|deg(?:rees?)?)(?:c|celsius)",
    "°F": "(?:[^ -~]{0,2}|o|deg(?:rees?)?)(?:f|fahrenheit)",
    "kip": "kips?",
    "tf": "tf|tonnes?",
    "coulombs": "coulombs?",
    "m2/s": "m2/?s(?:ec)?|m2s-1",
    "mm2/year": "mm2/(?:y|yr|year|a)",
    **{f"{k}ohm {length}": f"{k}(?:ohms?|ω)[-*]?{length}" for k in ("", "k") for length in ("m", "cm")},
    "microstrain": "micro-?strains?|[μu][εe]|[μu]strain|[μu]m/m",
    "mol/L": "mol/l|molar",
    "mol %": "mol-?%",
}
_PATTERNS = {
    unit: re.compile(_SPELLINGS.get(unit) or re.escape(unit.casefold()))
    for unit in [*_SPELLINGS, *(unit for factors in _FACTORS.values() for unit in factors if unit)]
}
_LONGEST = 40
_POWER = re.compile(r"[x\u00d7*]?(?:1?e|10)(-\d{1,2}|\+?[369](?=[a-z]))[x\u00d7*]?(.*)")


def folded(text: str) -> str:
    """Lower case, with superscripts, full-width forms and dashes as their plain kin."""
    return re.sub("[\u2010-\u2015\u2212]", "-", unicodedata.normalize("NFKC", text)).casefold()


def _compact(text: str) -> str:
    return re.sub(r"[\s_.^{}\u00b7\u2022\u2219\u22c5]", "", folded(text))


@lru_cache(maxsize=4096)
def unit_spelled(text: str) -> str | None:
    """Our spelling of a unit, with any power of ten before it, as in `1e-12 m2/s`."""
    compact = _compact(text)
    if len(compact) > _LONGEST:
        return None
    if power := _POWER.fullmatch(compact):
        unit = unit_spelled(power[2]) if power[2] else ""
        return None if unit is None else f"1e{int(power[1])} {unit}".strip()
    spelled = (unit for unit, pattern in _PATTERNS.items() if pattern.fullmatch(compact))
    # A property whose unit has no conversions is still known by that unit, as the vocabulary writes it.
    own = (term.unit for term in PROPERTIES.values() if term.unit not in _FACTORS and _compact(term.unit) == compact)
    return next(chain(spelled, own), None)


def units_of(term: Term) -> list[str]:
    """The units to offer for a term, its own first."""
    units = [unit for unit in _FACTORS.get(term.unit, ()) if unit]
    offers = {"m²/s": ["m2/s", "1e-12 m2/s", "1e-11 m2/s", "1e-8 cm2/s"]}
    return ["kg/m3", "lb/yd3", *SHARES] if term.group is Group.AMOUNT else offers.get(term.unit, units)


def factor(unit: str, term: Term) -> float | None:
    """None if the unit does not measure the term. Shares and batch masses stay so until the whole mix is known."""
    if not unit:
        return 1
    if unit.startswith("1e"):
        power, _, base = unit.partition(" ")
        base = base or {"µε": "strain", "m²/s": "m2/s"}.get(term.unit, "")
        scale = factor(base, term) if base else None
        return scale and scale * float(power)
    if term.name == "exposure_concentration" and unit in _ZEROS:
        return _FACTORS["°C"][unit]  # Heat is stored in °C, so that the room's temperature is known for no exposure.
    if term.name.startswith(OWN_PROPERTY_PREFIX) or term.name == "exposure_concentration":
        return 1  # These have whatever unit the lab uses.
    factors = _FACTORS.get(term.unit) or {unit_spelled(term.unit) or term.unit: 1}
    if material := material_of_column(term.name):
        factors = {"kg/m3": 1, "lb/yd3": factors["lb/yd3"], **_MASSES_KG, **dict.fromkeys(SHARES, 0.01)}
        if material.role in {Role.WATER, Role.ADMIXTURE} and (gravity := material.specific_gravity):
            factors |= {volume: litres * gravity for volume, litres in _LITRES.items()}
        if material.role is Role.FIBRE and material.specific_gravity:
            factors[BY_VOLUME] = 10 * material.specific_gravity
    return factors.get(_HOMONYMS.get((unit, term.unit), unit))


def about_dose(unit: str) -> str:
    return f"A dose in {unit} is not converted. To count it as a material, give it in kg/m³, L/m³ or % of binder."


def is_own_unit(unit: str, term: Term) -> bool:
    return factor(unit, term) == 1 and unit not in {*_ZEROS, *PER_BATCH}


def converted(values: np.ndarray, unit: str, term: Term) -> np.ndarray:
    scale = factor(unit, term)
    if scale is None:
        return np.full_like(values, np.nan)
    if unit == "hours" and term.unit == "days":
        return values / 24  # Dividing keeps 24 hours exactly one day.
    return (values - (0 if term.name.startswith(OWN_PROPERTY_PREFIX) else _ZEROS.get(unit, 0))) * scale
