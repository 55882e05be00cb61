"""What an empty cell might have held, taken from training rows (hot-deck imputation)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from rarefault.classifiers import Standardiser
from rarefault.data.segments import at_most
from rarefault.storage.stored import Stored

MOST_A_CLASS = 30
OFTEN_EMPTY, FEWEST_EMPTY = 0.05, 5


@dataclass
class Donors(Stored):
    """A few encoded rows of each class."""

    values: np.ndarray
    codes: np.ndarray
    expected: np.ndarray  # The columns that were so seldom empty that nothing was learned of it.
    reach: float = 2.0  # A donor may be this many times as far as the nearest, plus a deviation.

    @classmethod
    def fit(cls, values: np.ndarray, labels: np.ndarray | None, cautious: bool) -> Self:
        """Unless `cautious`, any column that was ever empty may be so again, as in scikit-learn."""
        codes = pd.factorize(np.zeros(len(values)) if labels is None else labels)[0]
        rows = at_most(codes, MOST_A_CLASS, np.random.default_rng(0))
        empty = np.isnan(values).sum(0)
        often = min(max(OFTEN_EMPTY * len(values), FEWEST_EMPTY), len(values)) if cautious else 1
        return cls(values[rows], codes[rows], empty < often)

    def completed(self, values: np.ndarray, numeric: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows with unexpected gaps, filled in several ways, and where each came from.

        Each class gives its nearest row, unless the known cells rule that out. With healthy data
        alone, nothing says what a fault would put there, so a far value is tried too.
        """
        gaps = np.isnan(values) & self.expected
        rows, scaler = np.flatnonzero(gaps.any(1)), Standardiser.fit(self.values)
        values, gaps, donors = values[rows], gaps[rows], scaler.transform(self.values)
        known, own = ~np.isnan(values), scaler.transform(values)
        squared = (own**2).sum(1)[:, None] - 2 * own @ donors.T + known @ (donors**2).T
        distances = np.sqrt(squared.clip(min=0) / known.sum(1, keepdims=True).clip(min=1))
        distances[gaps @ np.isnan(self.values).T] = np.inf
        reach = self.reach * distances.min(1) + 1
        filled, origins = [], []
        for code in np.unique(self.codes):
            of_class = np.where(self.codes == code, distances, np.inf)
            near = of_class.min(1) < reach
            filled.append(np.where(gaps, self.values[of_class.argmin(1)], values)[near])
            origins.append(rows[near])
        if not self.codes.any():
            filled.append(np.where(gaps & numeric, scaler.centre + 100 * scaler.spread, values))
            origins.append(rows)
        return np.concatenate(filled), np.concatenate(origins)
