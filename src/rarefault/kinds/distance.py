"""How far an example lies from those seen in training."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rarefault.classifiers import Standardiser, squared_distances
from rarefault.signal.numerics import batches
from rarefault.storage.stored import Stored

MOST_KEPT = 2000
BATCH = 1000


@dataclass
class Distance(Stored):
    """The mean distance to the nearest training rows, in standard deviations a feature."""

    standardiser: Standardiser
    rotation: np.ndarray | None  # Only the detectors of format 1 have one.
    known: np.ndarray
    spacings: np.ndarray  # Each known row's distance from the others.
    neighbours: int = 3

    @classmethod
    def fit(cls, rows: np.ndarray, tolerances: np.ndarray | float = 0) -> Self:
        """No feature's deviation is taken to be less than its tolerance."""
        standardiser = Standardiser.fit(rows)
        standardiser.spread = np.maximum(standardiser.spread, tolerances)
        known = standardiser.transform(rows)
        known = known[np.linspace(0, len(rows) - 1, min(len(rows), MOST_KEPT), dtype=int)]
        spacings = _nearest(known, known, cls.neighbours, skip=int(len(known) > 1))[0]
        return cls(standardiser, None, known.astype(np.float32), spacings, cls.neighbours)

    def measure(self, rows: np.ndarray) -> np.ndarray:
        return self._neighbours(rows)[0]

    def relative(self, rows: np.ndarray) -> np.ndarray:
        """The distance over the spacing nearby, which forgives rare and varied ways of running."""
        distances, neighbours = self._neighbours(rows)
        # Near copies in training must not make everything around them look far.
        least = np.median(self.spacings) or self.spacings.mean() or 1.0
        return distances / np.maximum(self.spacings[neighbours].mean(1), least)

    def _neighbours(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows = self.standardiser.transform(rows)
        rows = rows if self.rotation is None else rows @ self.rotation
        return _nearest(rows, self.known.astype(float), self.neighbours, skip=0)


def _nearest(
    rows: np.ndarray, known: np.ndarray, count: int, skip: int
) -> tuple[np.ndarray, np.ndarray]:
    """The mean distance to `count` neighbours after the first `skip`, and where they are."""
    ranks, distances, positions = np.arange(skip, min(skip + count, len(known))), [], []
    for batch in batches(rows, BATCH):
        squared = squared_distances(batch, known) / rows.shape[1]
        positions.append(np.argpartition(squared, ranks, axis=1)[:, ranks])
        distances.append(np.sqrt(np.take_along_axis(squared, positions[-1], axis=1)).mean(1))
    return np.concatenate(distances), np.concatenate(positions)
