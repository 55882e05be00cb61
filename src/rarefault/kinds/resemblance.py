"""Whether an example departs from healthy in the direction in which a known fault does."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from rarefault.data.segments import at_most
from rarefault.kinds.baseline import Measurements, Resemblance
from rarefault.kinds.neighbour_baseline import NeighbourBaseline
from rarefault.signal.numerics import TINY, unit_length

MOST_A_CLASS = 40
LEAST_ALLOWED, MARGIN = 0.7, 1.2


@dataclass
class DirectionResemblance(Resemblance):
    """A fault may be milder or worse than its examples, and may come at another condition.

    So only the direction of the departure counts: the sine of its angle to the nearest of the
    fault's own departures, once healthy scatter is allowed for. That is held against the sines
    among the fault's examples, or a least allowance where they are few or alike.
    """

    baseline: NeighbourBaseline
    directions: list[np.ndarray]  # For each view: every example's departure, and each class's mean.
    codes: np.ndarray  # The class of each direction.
    allowed: np.ndarray  # For each class, the sine at which the resemblance is one half.
    steepness: float = 12

    @classmethod
    def fit(
        cls,
        baseline: NeighbourBaseline,
        measurements: Measurements,
        codes: np.ndarray,
        meanings: Sequence[str],
    ) -> Self:
        allowed = np.full(len(meanings), LEAST_ALLOWED)
        rows = at_most(codes, MOST_A_CLASS, np.random.default_rng(0))
        rows = rows[np.not_equal(meanings, "healthy")[codes[rows]]]
        if not len(rows):
            return cls(baseline, [], rows, allowed)
        vectors, scores, _ = baseline.departures(baseline.space.place(measurements.iloc[rows]))
        codes, classes = codes[rows], np.unique(codes[rows])
        members = codes == classes[:, None]
        directions = [unit_length(np.r_[v, members @ unit_length(v)]) for v in vectors]
        fitted = cls(
            baseline, [d.astype(np.float32) for d in directions], np.r_[codes, classes], allowed
        )
        sines = fitted._sines(vectors, scores)[:, : len(rows)]
        np.fill_diagonal(sines, 1)
        for code, own in zip(classes, members, strict=True):
            if own.sum() > 1 and (alarmed := own & (scores.max(1) > 1)).any():
                usual = np.quantile(sines[alarmed][:, own].min(1), 0.9)
                allowed[code] = max(LEAST_ALLOWED, MARGIN * usual)
        return fitted

    def of(self, measurements: Measurements) -> np.ndarray:
        result = np.zeros((len(measurements), len(self.allowed)))
        if not self.directions:
            return result
        sines = self._sines(*self.baseline.departures(self.baseline.space.place(measurements))[:2])
        for code in np.unique(self.codes):
            nearest = sines[:, self.codes == code].min(1)
            result[:, code] = 1 / (1 + (nearest / self.allowed[code]) ** self.steepness)
        return result

    def _sines(self, vectors: list[np.ndarray], scores: np.ndarray) -> np.ndarray:
        """As (examples, directions). A view counts by how far the example departs in it."""
        squares = np.zeros((len(scores), len(self.codes)))
        shares = scores**4 / ((scores**4).sum(1, keepdims=True) + TINY)
        views = zip(vectors, self.directions, self.baseline.usual, shares.T, strict=True)
        for vector, directions, usual, share in views:
            beyond = ((vector**2).sum(1) - usual**2)[:, None]
            explained = (vector @ directions.T).clip(min=0) ** 2
            squares += share[:, None] * (1 - explained / beyond.clip(min=TINY)).clip(min=0)
        return np.sqrt(squares)
