"""Hard limits: at least 40 MPa, at most 1000 C."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pozzolan.decide.grey import ROUNDING
from pozzolan.wording import label_of, shown


@dataclass(frozen=True)
class Limit:
    name: str
    bound: float
    is_floor: bool

    def __str__(self) -> str:
        return f"{label_of(self.name)} of at {'least' if self.is_floor else 'most'} {shown(self.name, self.bound)}"

    def shortfall(self, values: Any) -> Any:
        """Above 0 where the limit is broken. A mean that is on the limit on paper meets it."""
        return (self.bound - values if self.is_floor else values - self.bound) - ROUNDING * abs(self.bound)


def limits_of(at_least: Mapping[str, float], at_most: Mapping[str, float]) -> list[Limit]:
    floors = [Limit(name, bound, is_floor=True) for name, bound in at_least.items()]
    return floors + [Limit(name, bound, is_floor=False) for name, bound in at_most.items()]
