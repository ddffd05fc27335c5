"""Each mix's embodied CO2, cost and eco-efficiency, against a control."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from pozzolan.concrete.materials import Material
from pozzolan.concrete.proportions import materials_in
from pozzolan.errors import Refusal
from pozzolan.studies import carbon
from pozzolan.studies.batches import STRENGTH
from pozzolan.studies.outcome import Outcome
from pozzolan.studies.selection import Selection, amounts_of, commonest, control_mix, mix_names, usual_measure
from pozzolan.wording import counted, label_of

ECO_EFFICIENCY = "eco_efficiency_kpa_per_kg"
_TITLES = {
    ECO_EFFICIENCY: "Eco-efficiency, kPa per kg CO₂e",
    "co2_saving_pct": "CO₂ saved against the control, %",
    "cost_saving_pct": "Cost saved against the control, %",
    "missing": "To enter",
    "material": "Material",
    "co2_kg_per_kg": "Factor, kg CO₂e/kg",
    "co2_source": "Source of the factor",
    "cost_per_kg": "Cost per kg",
}


def study(
    table: pd.DataFrame,
    materials: Sequence[Material],
    *,
    strength: str | None,
    control: str | None,
    where: dict[str, str],
) -> Outcome:
    selection = Selection(table, where, one_mix_type=False)
    mixes = selection.mixes
    amounts = amounts_of(mixes)
    used = [material for material in materials_in(mixes, materials) if amounts[material.column].max() > 0]
    co2, cost = carbon.co2_kg_m3(mixes, materials), carbon.cost_per_m3(mixes, materials)
    co2_gaps, cost_gaps = carbon.co2_gaps(mixes, materials), carbon.cost_gaps(mixes, materials)
    if co2.isna().all() and cost.isna().all():
        raise Refusal("No mix's CO₂ is known.", *commonest(co2_gaps))
    is_priced = any(material.cost_per_kg is not None for material in used)
    totals = pd.DataFrame({"co2_kg_m3": co2} | ({"cost_per_m3": cost} if is_priced else {}))
    if strength := strength or usual_measure(table, STRENGTH):
        totals[strength] = selection.per_mix(strength)
        totals[ECO_EFFICIENCY] = 1000 * totals[strength] / co2.where(co2 > 0)

    names, known = mix_names(mixes.index, table), (co2 > 0) | (cost > 0)
    reference = control_mix(mixes[known], names[known], control, totals[strength or "co2_kg_m3"][known])
    cautions = []
    if reference is None:
        cautions.append("No mix has cement, so none is taken as the control. Choose one to see savings.")
    else:
        for name, total in ({"co2": co2} | ({"cost": cost} if is_priced else {})).items():
            totals[f"{name}_saving_pct"] = 100 * (1 - total / (total[reference] or np.nan))
    missing = (co2_gaps + " " + cost_gaps.mask(cost_gaps == co2_gaps, "")).str.strip() if is_priced else co2_gaps
    if lacking := int((missing != "").sum()):
        totals["missing"] = missing
        cautions.append(f"A total is unknown for {counted(lacking)}. {commonest(missing)[0]}")
    if "mix_type" in mixes and mixes["mix_type"].nunique() > 1:
        cautions.append("Pastes, mortars and concretes are listed together. For one, choose where mix_type=…")
    cautions.append("Published CO₂ factors vary severalfold. Check each against your supplier's declaration.")
    if not is_priced:
        cautions.append("No material has a price, so there is no cost.")

    parts = carbon.co2_parts(mixes, materials)[co2.notna()]
    parts = parts.loc[:, (parts != 0).any()].rename(columns=lambda name: f"co2_{name.lower().replace(' ', '_')}")
    labels = {material.name: material.label for material in used} | {"heat_curing": carbon.HEAT_CURING}
    factors = [(m.label, m.co2_kg_per_kg, m.co2_source, m.cost_per_kg) for m in used]
    tables = {
        "mixes": selection.listed(totals),
        "parts": selection.listed(parts),
        "factors": pd.DataFrame(factors, columns=["material", "co2_kg_per_kg", "co2_source", "cost_per_kg"]).astype(
            {"co2_kg_per_kg": float, "cost_per_kg": float}
        ),
    }
    return selection.outcome(
        tables,
        used=mixes.index,
        titles=_TITLES | {f"co2_{name}": f"{label}, kg CO₂e/m³" for name, label in labels.items()},
        findings=_findings(totals, names, reference, strength),
        cautions=cautions,
        strength=strength,
        control=None if reference is None else names[reference],
    )


def _findings(totals: pd.DataFrame, names: pd.Series, reference: object, strength: str | None) -> list[str]:
    findings, known = [], totals.dropna(axis=1, how="all")
    for total, saving, phrase in [
        ("co2_kg_m3", "co2_saving_pct", "has the least CO₂: {:.0f} kg/m³"),
        ("cost_per_m3", "cost_saving_pct", "costs least: {:,.2f} per m³"),
    ]:
        if total in known:
            least: Any = known[total].idxmin()
            below = f", {known[saving][least]:.1f}% below {names.get(reference)}" if saving in known else ""
            findings.append(f"{names[least]} {phrase.format(known[total][least])}{below * (least != reference)}.")
    if strength and ECO_EFFICIENCY in known:
        best: Any = known[ECO_EFFICIENCY].idxmax()
        findings.append(
            f"{names[best]} gives the most {label_of(strength)} for its CO₂: "
            f"{known[ECO_EFFICIENCY][best]:.1f} kPa per kg CO₂e."
        )
    return findings
