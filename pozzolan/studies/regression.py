"""Ordinary least squares, with standard errors and a check on which terms can be told apart."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtr

from pozzolan.concrete.vocabulary import with_unit

SIGNIFICANCE = 0.05
ROUNDED = 5e-3  # For `estimable`: amounts keep a sum or a proportion only to the digits that were written down.
_DEPENDENT = 1e-7


@dataclass(frozen=True)
class Fit:
    terms: pd.DataFrame  # By term: coefficient, standard_error, p_value.
    fitted: pd.Series
    residual_squares: float
    freedom: int
    r2: float  # About the mean, whether or not there is an intercept.
    whitener: np.ndarray  # Takes a row of the design to one whose squared length is its leverage.

    @property
    def deviation(self) -> float:
        return (self.residual_squares / self.freedom) ** 0.5

    @property
    def adjusted_r2(self) -> float:
        return 1 - (1 - self.r2) * (len(self.fitted) - 1) / self.freedom

    def leverage(self, design: pd.DataFrame) -> np.ndarray:
        return ((design.to_numpy() @ self.whitener) ** 2).sum(axis=1)


def titles(response: str = "") -> dict[str, str]:
    """Of the columns that every fit has."""
    values = {"measured": with_unit("Measured", response), "fitted": with_unit("Fitted", response)}
    return values | {"standard_error": "Standard error", "p_value": "p", "r2": "R²", "mixes": "Mixes"}


def least_squares(design: pd.DataFrame, y: pd.Series) -> Fit:
    """The design's columns must be `estimable`, and fewer than its rows."""
    lengths = np.linalg.norm(design.to_numpy(), axis=0)
    q, r = np.linalg.qr(design.to_numpy() / lengths)
    whitener = np.linalg.inv(r) / lengths[:, None]
    coefficients = whitener @ (q.T @ y.to_numpy())
    fitted = design @ coefficients
    squares, freedom = float(((y - fitted) ** 2).sum()), len(y) - design.shape[1]
    errors = np.linalg.norm(whitener, axis=1) * (squares / freedom) ** 0.5
    with np.errstate(divide="ignore", invalid="ignore"):
        p_values = 2 * stdtr(freedom, -np.abs(coefficients / errors))
    terms = pd.DataFrame({"coefficient": coefficients, "standard_error": errors, "p_value": p_values}, design.columns)
    return Fit(terms, fitted, squares, freedom, r_squared(y, fitted), whitener)


def r_squared(measured: pd.Series, fitted: pd.Series) -> float:
    return float(1 - ((measured - fitted) ** 2).sum() / ((measured - measured.mean()) ** 2).sum())


def estimable(design: pd.DataFrame, tolerance: float = _DEPENDENT) -> list[str]:
    """The columns that are no combination of those before them."""
    basis, kept = np.empty((len(design), 0)), []
    for name in design.columns:
        column = design[name].to_numpy(dtype=float)
        rest = column - basis @ (basis.T @ column)
        rest -= basis @ (basis.T @ rest)  # Once leaves too much rounding behind.
        if np.linalg.norm(rest) > tolerance * np.linalg.norm(column):
            basis = np.column_stack([basis, rest / np.linalg.norm(rest)])
            kept.append(name)
    return kept


def varies(values: pd.Series) -> bool:
    return bool(values.max() - values.min() > 1e-9 * values.abs().max())
