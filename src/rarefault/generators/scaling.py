"""An invertible map from any table's columns to standard normal ones."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from rarefault.stored import Stored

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
        count, ranks = len(self.knots), np.empty(X.shape)
        cells = np.where(np.isnan(X), -np.inf, X)
        for column, (knots, values) in enumerate(zip(self.knots.T, cells.T, strict=True)):
            low, high = (np.searchsorted(knots, values, side) for side in ("left", "right"))
            empty = np.isinf(knots).sum()
            between = empty + 0.5 + _position(values, knots[empty:])
            tied = low + rng.random(len(values)) * (high - low)
            ranks[:, column] = np.where((high - low > 1) | np.isinf(values), tied, between)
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


def _position(values: np.ndarray, knots: np.ndarray) -> np.ndarray:
    if len(knots) == 0:
        return np.zeros(len(values))
    return np.interp(values, knots, np.arange(len(knots)))
