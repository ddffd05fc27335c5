"""The mixes that a search may propose: a tested mix, its amounts moved a short way and made to fill a cubic metre.

Starting from a tested mix keeps together what was only ever tested together: curing, molarity, oxides, materials.
Distances are Mahalanobis's, in standard deviations of the tested mixes, so that a step across the way in which
amounts have varied together is a long one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from pozzolan.concrete.materials import Material, Role
from pozzolan.concrete.proportions import materials_in, ratios, yield_m3
from pozzolan.concrete.vocabulary import OXIDES
from pozzolan.decide.limits import Limit
from pozzolan.errors import Refusal
from pozzolan.studies.selection import amounts_of
from pozzolan.wording import label_of, sentence, shown

VOLUME_TOLERANCE_M3 = 0.01
_MAX_USUAL_AIR_PCT = 8
_RATIO_SLACK = 0.005  # A ratio that a whole series shares cannot survive rounding exactly.
_LEAST_SPREAD = 0.1  # Of standardised amounts, along a direction in which the mixes never varied.


@dataclass(frozen=True)
class Space:
    """Arrays have a column for each of `materials`."""

    bases: pd.DataFrame  # The tested mixes, with all that a proposal takes over from them.
    materials: list[Material]
    amounts: np.ndarray
    low: np.ndarray
    high: np.ndarray
    least_dose: np.ndarray  # A material is either absent or has at least this.
    solid_m3: float
    spread: np.ndarray  # Takes a step in standard deviations to one in amounts; its rows are the directions.
    reach: float
    ratio_range: pd.DataFrame  # The rows `min` and `max`.

    @classmethod
    def around(
        cls,
        bases: pd.DataFrame,
        own: Sequence[Material],
        limits: Sequence[Limit],
        *,
        air_pct: float | None,
        reach: float,
        overshoot: float = 0.0,
    ) -> Self:
        """Amounts and ratios may pass their tested range by `overshoot` of its width."""
        tested = amounts_of(bases)
        materials = [material for material in materials_in(bases, own) if tested[material.column].max() > 0]
        amounts = tested[[material.column for material in materials]].to_numpy()
        if not (varies := np.ptp(amounts, axis=0) > 0).any():
            raise Refusal("No amount varies among the tested mixes, so there is nothing to search over.")
        if air_pct is None:
            air_pct = round(float(np.clip(100 * (1 - yield_m3(bases, own).median()), 0, _MAX_USUAL_AIR_PCT)), 1)
        deviation = amounts[:, varies].std(axis=0)
        variances, axes = np.linalg.eigh(np.atleast_2d(np.corrcoef(amounts[:, varies], rowvar=False)))
        spread = np.zeros((varies.sum(), len(materials)))
        spread[:, varies] = np.sqrt(np.maximum(variances, _LEAST_SPREAD**2))[:, None] * axes.T * deviation

        extra = overshoot * np.ptp(amounts, axis=0)
        smallest = np.where(amounts > 0, amounts, np.inf).min(axis=0)
        least_dose = np.maximum(smallest - extra, smallest * (1 - overshoot))
        low, high = np.where(amounts.min(axis=0) > 0, least_dose, 0.0), amounts.max(axis=0) + extra
        _narrow(low, high, [material.column for material in materials], limits)
        high[high < least_dose] = 0
        ends = ratios(bases, own).agg(["min", "max"])
        slack = overshoot * (ends.loc["max"] - ends.loc["min"]) + _RATIO_SLACK * ends.loc["max"]
        ends += np.outer([-1, 1], slack)
        return cls(bases, materials, amounts, low, high, least_dose, 1 - air_pct / 100, spread, reach, ends)

    @property
    def columns(self) -> list[str]:
        return [material.column for material in self.materials]

    @property
    def air_pct(self) -> float:
        return round(100 * (1 - self.solid_m3), 6)

    def random_steps(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Arguments for `mixes`, the same every time."""
        random = np.random.default_rng(0)
        steps = random.standard_normal((count, len(self.spread)))
        steps *= random.uniform(0.2, 1, (count, 1)) / np.linalg.norm(steps, axis=1, keepdims=True)
        return random.integers(len(self.bases), size=count), steps

    def mixes(self, bases: np.ndarray, steps: np.ndarray) -> pd.DataFrame:
        """For each position in `bases` and step in -1..1, a mix in amounts that can be weighed."""
        steps = steps / np.maximum(np.linalg.norm(steps, axis=1, keepdims=True), 1)
        start = self.amounts[bases]
        amounts = self._keeping_blend(np.maximum(start + self.reach * steps @ self.spread, 0), bases)
        amounts = amounts * self.solid_m3 / (amounts @ self._m3_per_kg)[:, None]
        dosed = np.where(amounts < self.least_dose / 2, 0, np.maximum(amounts, self.least_dose))
        amounts = np.clip(dosed, self.low, self.high)
        # The aggregates take up what the bounds have changed. A second pass serves when one of them meets its own.
        for _ in range(3):
            lacking = (self.solid_m3 - amounts @ self._m3_per_kg)[:, None]
            has_room = np.where(lacking > 0, amounts < self.high, amounts > np.maximum(self.low, self.least_dose))
            free = amounts * (self._are(Role.AGGREGATE) & has_room)
            amounts = amounts + free * lacking / np.maximum(free @ self._m3_per_kg, 1e-9)[:, None]
            amounts = np.clip(amounts, np.where(amounts > 0, np.maximum(self.low, self.least_dose), 0), self.high)
        amounts = np.clip(np.where(amounts < 10, amounts.round(2), amounts.round(1)), self.low, self.high)
        rest = self.bases.iloc[bases].reset_index(drop=True)
        return pd.concat([pd.DataFrame(amounts, columns=self.columns), rest.drop(columns=self._all_amounts)], axis=1)

    def places(self, mixes: pd.DataFrame) -> np.ndarray:
        """Coordinates in which distance is in standard deviations. Proportions count, and the yield does not."""
        amounts = mixes.reindex(columns=self.columns).fillna(0.0).to_numpy(dtype=float)
        return amounts / (amounts @ self._m3_per_kg)[:, None] @ np.linalg.pinv(self.spread)

    def distances(self, mixes: pd.DataFrame, bases: np.ndarray) -> np.ndarray:
        return np.linalg.norm(self.places(mixes) - self.places(self.bases)[bases], axis=1)

    def nearest(self, mixes: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
        return KDTree(self.places(others)).query(self.places(mixes))[0]

    def misfit_m3(self, mixes: pd.DataFrame) -> np.ndarray:
        return np.abs(mixes[self.columns].to_numpy() @ self._m3_per_kg - self.solid_m3)

    def ratio_excess(self, mixes: pd.DataFrame) -> np.ndarray:
        """How far a ratio lies outside its range, as a share of the range's top."""
        low, high = self.ratio_range.to_numpy()
        found = ratios(mixes, self.materials).to_numpy()
        return np.nan_to_num(np.maximum(low - found, found - high) / np.maximum(high, 1e-9)).max(axis=1)

    def blend_shift(self, mixes: pd.DataFrame, bases: np.ndarray) -> np.ndarray:
        """The most that a binder's share has moved, in a mix that takes over its base's oxides."""
        binders = self._are(Role.BINDER)
        now, before = (_shares(part[:, binders]) for part in (mixes[self.columns].to_numpy(), self.amounts[bases]))
        return np.abs(now - before).max(axis=1, initial=0) * self._has_oxides[bases]

    def _keeping_blend(self, amounts: np.ndarray, bases: np.ndarray) -> np.ndarray:
        """The oxides belong to one blend of binders, so where they are given, only the total of binder moves."""
        binders = self._are(Role.BINDER)
        same_blend = _shares(self.amounts[bases] * binders) * (amounts @ binders)[:, None]
        return np.where(self._has_oxides[bases, None] & binders, same_blend, amounts)

    @property
    def _has_oxides(self) -> np.ndarray:
        return self.bases.filter([f"{oxide.lower()}_pct" for oxide in OXIDES]).notna().any(axis=1).to_numpy()

    @property
    def _all_amounts(self) -> list[str]:
        return [material.column for material in materials_in(self.bases)]

    @property
    def _m3_per_kg(self) -> np.ndarray:
        return np.array([1 / (1000 * (material.specific_gravity or np.nan)) for material in self.materials])

    def _are(self, role: Role) -> np.ndarray:
        return np.array([material.role is role for material in self.materials])


def _shares(amounts: np.ndarray) -> np.ndarray:
    return amounts / np.maximum(amounts.sum(axis=1, keepdims=True), 1e-9)


def _narrow(low: np.ndarray, high: np.ndarray, columns: list[str], limits: Sequence[Limit]) -> None:
    for limit in (limit for limit in limits if limit.name in columns):
        place = columns.index(limit.name)
        if limit.shortfall((high if limit.is_floor else low)[place]) > 0:
            span = f"{low[place]:.4g} to {shown(limit.name, high[place])}"
            raise Refusal(f"{sentence(str(limit))} binds: the tested mixes support {label_of(limit.name)} of {span}.")
        if limit.is_floor:
            low[place] = max(low[place], limit.bound)
        else:
            high[place] = min(high[place], limit.bound)
