"""A full quadratic in a few factors: its fit, its analysis of variance and its best point."""

from dataclasses import dataclass
from itertools import combinations, product
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from pozzolan.errors import Refusal
from pozzolan.studies.regression import Fit, estimable, least_squares
from pozzolan.wording import label_of, sentence

Term = tuple[str, ...]  # The factors that are multiplied: none for the intercept.
_SPARE_MIXES = 2


@dataclass(frozen=True)
class Quadratic:
    points: pd.DataFrame
    y: pd.Series
    terms: dict[str, Term]
    dropped: list[str]
    fit: Fit

    @classmethod
    def of(cls, points: pd.DataFrame, y: pd.Series) -> Self:
        factors = list(points.columns)
        every = [(), *((f,) for f in factors), *((f, f) for f in factors), *combinations(factors, 2)]
        named = {_name(term): term for term in every}
        # Centred, since the square of 1000 ± 10 is a straight line to within rounding.
        kept = estimable(_design(points - points.mean(), named))
        if len(y) < len(kept) + _SPARE_MIXES:
            raise Refusal(
                f"A quadratic in {len(factors)} factor{'s' * (len(factors) > 1)} has up to {len(named)} terms, and "
                f"needs {_SPARE_MIXES} more mixes than terms. There are {len(y)}. Choose fewer factors, or test more."
            )
        terms = {name: named[name] for name in kept}
        return cls(points, y, terms, [n for n in named if n not in terms], least_squares(_design(points, terms), y))

    def predict(self, points: pd.DataFrame) -> pd.Series:
        return _design(points, self.terms) @ self.fit.terms["coefficient"]

    def leverage(self, points: pd.DataFrame) -> np.ndarray:
        return self.fit.leverage(_design(points, self.terms))

    def anova(self) -> pd.DataFrame:
        """Sequential sums of squares. Lack of fit is tested where some mixes share their factors' values."""
        total = float(((self.y - self.y.mean()) ** 2).sum())
        residual = (self.fit.residual_squares, self.fit.freedom)
        rows = [_source("Model", (total - residual[0], len(self.terms) - 1), residual)]
        before, terms = total, dict[str, Term]()
        for source, shape in {"": (0, 0), "Linear": (1, 1), "Squares": (2, 1), "Interactions": (2, 2)}.items():
            added = {name: term for name, term in self.terms.items() if (len(term), len(set(term))) == shape}
            terms |= added
            if source and added:
                after = least_squares(_design(self.points, terms), self.y).residual_squares
                rows.append(_source(source, (max(before - after, 0), len(added)), residual))
                before = after
        rows.append(_source("Residual", residual))
        alike = self.y.groupby([self.points[factor].to_numpy() for factor in self.points])
        pure = (float(((self.y - alike.transform("mean")) ** 2).sum()), len(self.y) - alike.ngroups)
        if 0 < pure[1] < residual[1]:
            rows.append(_source("Lack of fit", (residual[0] - pure[0], residual[1] - pure[1]), pure))
            rows.append(_source("Pure error", pure))
        return pd.DataFrame([*rows, _source("Total", (total, len(self.y) - 1))])

    def best(self, sign: int) -> pd.Series:
        """The highest point of `sign` times the surface within the factors' ranges: each face of that box is tried."""
        low, high = self.points.min().to_numpy(), self.points.max().to_numpy()
        faces = np.array(list(product(*zip(low, high, np.full(len(low), np.nan), strict=True))))
        found = np.array([self._level(face) for face in faces])
        inside = pd.DataFrame(found[((found >= low) & (found <= high)).all(axis=1)], columns=self.points.columns)
        return inside.iloc[int((sign * self.predict(inside)).argmax())]

    def stationary(self, held: pd.Series) -> tuple[pd.Series, str]:
        """Where the surface is level in the factors that have a square, the others being `held`, and its kind."""
        curved = np.array([(factor, factor) in self.terms.values() for factor in self.points])
        point = pd.Series(self._level(held.mask(curved).to_numpy()), index=held.index)[curved].dropna()
        if point.empty:
            return point, ""
        bends = np.linalg.eigvalsh(self._derivatives()[1][np.ix_(curved, curved)])
        return point, "maximum" if (bends < 0).all() else "minimum" if (bends > 0).all() else "saddle"

    def _derivatives(self) -> tuple[np.ndarray, np.ndarray]:
        """The gradient at the origin, and the Hessian."""
        place = {factor: number for number, factor in enumerate(self.points)}
        slope, half = np.zeros(len(place)), np.zeros((len(place), len(place)))
        for term, coefficient in zip(self.terms.values(), self.fit.terms["coefficient"], strict=True):
            if term:
                (slope if len(term) == 1 else half)[tuple(place[factor] for factor in term)] = coefficient
        return slope, half + half.T

    def _level(self, point: np.ndarray) -> np.ndarray:
        """Fills a point's NaNs so that the surface is level in those directions, if there is one such place."""
        slope, hessian = self._derivatives()
        free, point = np.isnan(point), point.copy()
        block = hessian[np.ix_(free, free)]
        if free.any() and np.linalg.det(block) != 0:
            point[free] = np.linalg.solve(block, -slope[free] - hessian[np.ix_(free, ~free)] @ point[~free])
        return point


def _name(term: Term) -> str:
    if len(term) == 2 and term[0] == term[1]:
        return sentence(f"{label_of(term[0])}²")
    return sentence(" \N{MULTIPLICATION SIGN} ".join(map(label_of, term))) or "Intercept"


def _design(points: pd.DataFrame, terms: dict[str, Term]) -> pd.DataFrame:
    columns = {factor: points[factor].to_numpy() for factor in points}
    ones = np.ones(len(points))
    products = {name: np.prod([ones, *(columns[factor] for factor in term)], axis=0) for name, term in terms.items()}
    return pd.DataFrame(products, index=points.index)


def _source(name: str, part: tuple[float, int], against: tuple[float, int] = (0, 0)) -> dict[str, object]:
    squares, freedom = part
    f_ratio = squares / freedom / (against[0] / against[1]) if against[0] else np.nan
    return {
        "variation": name,
        "sum_of_squares": squares,
        "freedom": freedom,
        "mean_square": squares / freedom,
        "f_ratio": f_ratio,
        "p_value": fdtrc(freedom, against[1], f_ratio),
    }
