"""Classifying by similarity to the training rows, in NumPy alone."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final, Self

import numpy as np

from rarefault.classifiers.scaling import Standardiser, whitening
from rarefault.signal.numerics import batches
from rarefault.storage.fields import fitted
from rarefault.storage.stored import Stored

BATCH: Final = 1000
WHITENING_FLOOR = 1e-3
WHITENED_ROWS_A_FEATURE = 50  # With fewer, the narrowest directions are noise.
LOGIT_SCALE = 5
SOFT_LIMIT = 1.5  # In deviations: where a feature begins to saturate in the cautious kernel.


def squared_distances(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    lengths = (rows**2).sum(1)[:, None] + (others**2).sum(1)
    return (lengths - 2 * rows @ others.T).clip(min=0)


def kernel_sums(
    kernel: Callable[[np.ndarray], np.ndarray],
    rows: np.ndarray,
    centres: np.ndarray,
    coefficients: np.ndarray,
) -> np.ndarray:
    """The centres' coefficients, weighted by a `kernel` of squared distance, in bounded memory."""
    sums = [kernel(squared_distances(b, centres)) @ coefficients for b in batches(rows, BATCH)]
    return np.concatenate(sums)


@dataclass
class KernelRidge(Stored):
    """Regression on class indicators with a Matérn kernel. Time is cubic in the rows.

    A greater `sharpness` looks only at nearer rows, and a greater `ridge` trusts single rows less.
    `whiten` lets the relations between correlated features count as much as their levels.
    """

    sharpness: float
    ridge: float
    whiten: bool = False
    standardiser_: Standardiser = fitted()
    rotation_: np.ndarray | None = fitted()
    centres_: np.ndarray = fitted()
    width_: float = fitted()
    default_: np.ndarray = fitted()
    coefficients_: np.ndarray = fitted()
    logit_scale_: float = fitted()

    def fit(self, rows: np.ndarray, codes: np.ndarray, weights: np.ndarray, seed: int) -> Self:
        self.logit_scale_ = LOGIT_SCALE
        self._learn_scale(rows, codes, weights)
        self.centres_ = self._scaled(rows)
        squared = squared_distances(self.centres_, self.centres_)
        self.width_ = float(np.sqrt(weights @ squared @ weights) / weights.sum()) or 1.0
        self.default_ = self._default(np.bincount(codes))
        self.coefficients_ = np.linalg.solve(
            self._kernel(squared) + np.diag(self.ridge * weights.max() / weights),
            np.eye(len(self.default_))[codes] - self.default_,
        )
        return self

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        sums = kernel_sums(self._kernel, self._scaled(rows), self.centres_, self.coefficients_)
        odds = np.exp(self.logit_scale_ * (sums + self.default_).clip(-1, 2))
        return odds / odds.sum(1, keepdims=True)

    def describe(self) -> str:
        return "sharp kernel" if self.ridge < 0.1 else "smooth kernel"

    def _learn_scale(self, rows: np.ndarray, codes: np.ndarray, weights: np.ndarray) -> None:
        self.standardiser_ = Standardiser.fit(rows, weights)
        self.rotation_ = None
        if self.whiten:
            scarcity = max(1.0, WHITENED_ROWS_A_FEATURE * rows.shape[1] / len(rows))
            self.rotation_ = whitening(self._scaled(rows), WHITENING_FLOOR * scarcity**2)

    def _default(self, counts: np.ndarray) -> np.ndarray:
        """The classes' shares far from every training row."""
        return np.full(len(counts), 1 / len(counts))

    def _scaled(self, rows: np.ndarray) -> np.ndarray:
        rows = self.standardiser_.transform(rows)
        return rows if self.rotation_ is None else rows @ self.rotation_

    def _kernel(self, squared: np.ndarray) -> np.ndarray:
        distance = np.sqrt(squared) * (self.sharpness / self.width_)
        return (1 + distance) * np.exp(-distance)


class CautiousKernel(KernelRidge):
    """Gives a rare class only what closely resembles it, and all else to the commonest.

    A few examples show what a fault looks like, but a few healthy units do not show how widely
    others differ. Features count by how steady they are within a class, and none can dominate.
    """

    soft_limit_: float

    def describe(self) -> str:
        return "cautious kernel"

    def _learn_scale(self, rows: np.ndarray, codes: np.ndarray, weights: np.ndarray) -> None:
        overall = Standardiser.fit(rows, weights)
        means = np.array([rows[codes == code].mean(0) for code in range(codes.max() + 1)])
        within = np.average((rows - means[codes]) ** 2, axis=0, weights=weights)
        self.standardiser_ = Standardiser(overall.centre, np.sqrt(within + overall.spread**2 / 10))
        self.rotation_, self.soft_limit_ = None, SOFT_LIMIT

    def _default(self, counts: np.ndarray) -> np.ndarray:
        commonest = counts == counts.max()
        return commonest / commonest.sum()

    def _scaled(self, rows: np.ndarray) -> np.ndarray:
        return np.tanh(self.standardiser_.transform(rows) / self.soft_limit_)

    def _kernel(self, squared: np.ndarray) -> np.ndarray:
        return np.exp(-self.sharpness * squared / self.width_**2)
