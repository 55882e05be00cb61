"""How far an example lies from those seen in training."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rarefault.classifiers import Standardiser, squared_distances, whitening
from rarefault.stored import Stored

MOST_KEPT = 2000
NEIGHBOURS = 3
BATCH = 1000


@dataclass
class Distance(Stored):
    """The mean distance to the nearest training rows, in standard deviations a feature."""

    standardiser: Standardiser
    rotation: np.ndarray | None
    known: np.ndarray

    @classmethod
    def fit(cls, rows: np.ndarray, *, whiten: bool) -> Self:
        """Whitening makes it sensitive to broken relations between features, not only to levels."""
        standardiser, rotation = Standardiser.fit(rows), None
        known = standardiser.transform(rows)
        if whiten:
            rotation = whitening(known, floor=0.01 + rows.shape[1] / len(rows))
            known = known @ rotation
        kept = np.linspace(0, len(rows) - 1, min(len(rows), MOST_KEPT), dtype=int)
        return cls(standardiser, rotation, known[kept].astype(np.float32))

    def measure(self, rows: np.ndarray) -> np.ndarray:
        rows = self.standardiser.transform(rows)
        return self._nearest(rows if self.rotation is None else rows @ self.rotation, skip=0)

    def usual(self) -> np.ndarray:
        """Each training row's distance from the others."""
        return self._nearest(self.known, skip=int(len(self.known) > 1))

    def _nearest(self, rows: np.ndarray, skip: int) -> np.ndarray:
        count = skip + NEIGHBOURS
        count, known, found = min(count, len(self.known)), self.known.astype(float), []
        for batch in np.split(rows, range(BATCH, len(rows), BATCH)):
            squared = np.partition(squared_distances(batch, known), count - 1, axis=1)[:, :count]
            found.append(np.sqrt(np.sort(squared)[:, skip:] / rows.shape[1]).mean(1))
        return np.concatenate(found)
