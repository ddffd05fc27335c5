"""Training data as learners take it: numbers only, in an order that does not depend on the table's."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from pozzolan.errors import Refusal
from pozzolan.learn.folds import mix_groups
from pozzolan.learn.inputs import Array, Inputs, term_of

# A 90% interval needs the errors of nine other mixes.
MIN_MIXES = 10


@dataclass(frozen=True)
class Sample:
    """`groups` numbers the mixes, and `positions` gives each row's place in the table that it came from."""

    target: str
    inputs: Inputs
    X: Array
    y: Array
    groups: Array
    positions: Array

    @classmethod
    def of(
        cls, frame: pd.DataFrame, y: Array, target: str, codes: Array | None = None, ignored: Iterable[str] = ()
    ) -> Self:
        inputs = Inputs.seen_in(frame, ignored)
        if not inputs.varied:
            raise Refusal(f"No input varies among these results. Training needs {MIN_MIXES} different mixes or more.")
        X = inputs.encode(frame)
        order = np.lexsort((y, *X.T) if codes is None else (codes, y, *X.T))
        groups = mix_groups(inputs, X[order], None if codes is None else codes[order])
        return cls(target, inputs, X[order], y[order], pd.factorize(groups)[0], order)

    @property
    def mixes(self) -> int:
        return len(np.unique(self.groups))

    @property
    def groups_in_table_order(self) -> Array:
        return self.groups[np.argsort(self.positions)]

    @property
    def possible(self) -> tuple[float, float]:
        """The target's possible range. An unnamed one is taken to be signed only if a value is negative."""
        term = term_of(self.target)
        if term and np.isfinite(term.possible[0]):
            return term.possible
        return (0.0 if self.y.min() >= 0 else -np.inf, np.inf)

    @property
    def standardised(self) -> Array:
        return (self.y - self.y.mean()) / (self.y.std() or 1.0)

    def __getitem__(self, rows: Array) -> Self:
        return replace(self, X=self.X[rows], y=self.y[rows], groups=self.groups[rows], positions=self.positions[rows])

    def require_enough(self) -> None:
        if self.mixes < MIN_MIXES:
            raise Refusal(too_few_mixes(self.target, self.mixes))


def too_few_mixes(target: str, mixes: int) -> str:
    return (
        f"Training needs {target or 'results'} for at least {MIN_MIXES} different mixes, and has {mixes}. "
        f"Add {MIN_MIXES - mixes} more. Mixes that differ only in age, curing or specimen count as one."
    )
