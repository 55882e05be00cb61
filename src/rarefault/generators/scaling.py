"""An invertible map from any table's columns to standard normal ones."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from rarefault.storage.stored import Stored

MOST_KNOTS = 1000


@dataclass
class NormalScores(Stored):
    """Replaces each value with the normal score of its rank.

    Ties (exact zeros, integers, categories) are spread at random over the ranks that they share,
    and empty cells rank lowest, so a smooth model of the scores reproduces all of them.
    """

    knots: np.ndarray  # (knots, columns), sorted, with -inf for empty cells.
    stepped: np.ndarray  # Columns whose values must not be interpolated.

    @classmethod
    def fit(cls, X: np.ndarray, categorical: np.ndarray | None = None) -> "NormalScores":
        ordered = np.sort(np.where(np.isnan(X), -np.inf, X), axis=0)
        kept = np.linspace(0, len(X) - 1, min(len(X), MOST_KNOTS)).round().astype(int)
        return cls(
            ordered[kept], np.zeros(X.shape[1], bool) if categorical is None else categorical
        )

    def forward(self, X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        count, knots = len(self.knots), np.ascontiguousarray(self.knots.T)
        cells = np.where(np.isnan(X), -np.inf, X).T
        low, high = rank_bounds(knots, cells)
        below, above = (
            np.take_along_axis(knots, at.clip(0, count - 1), 1) for at in (low - 1, low)
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            way = np.where(np.isinf(below) | (above == below), 1, (cells - below) / (above - below))
        between = np.minimum(low + way, count) - 0.5
        tied = low + rng.random(cells.shape) * (high - low)
        ranks = np.where((high - low > 1) | np.isinf(cells), tied, between).T
        return ndtri(ranks.clip(0.25, count - 0.25) / count)

    def inverse(self, scores: np.ndarray) -> np.ndarray:
        count = len(self.knots)
        position = (ndtr(scores) * count - 0.5).clip(0, count - 1)
        below, above, nearest = (
            np.take_along_axis(self.knots, rounding(position).astype(int), axis=0)
            for rounding in (np.floor, np.ceil, np.round)
        )
        with np.errstate(invalid="ignore"):
            smooth = below + position % 1 * (above - below)
        values = np.where(self.stepped | np.isinf(below), nearest, smooth)
        return np.where(np.isinf(values), np.nan, values)


def rank_bounds(ordered: np.ndarray, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For (columns, values), how many in each sorted column lie below, and how many not above."""
    low, high = np.empty((2, *cells.shape), int)
    for column, (known, values) in enumerate(zip(ordered, cells, strict=True)):
        order = np.argsort(values)  # Searching is several times faster for sorted values.
        for bounds, side in ((low, "left"), (high, "right")):
            bounds[column, order] = known.searchsorted(values[order], side)
    return low, high
