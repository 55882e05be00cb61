"""The levels that a healthy machine is expected to have at an example's speed and load."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rarefault.data.segments import by_recording
from rarefault.kinds.vibration.conditions import Conditions, Prediction
from rarefault.kinds.vibration.levels import Levels
from rarefault.storage.stored import Stored


@dataclass
class Reference(Stored):
    """Arrays end in (channels, bands), and are NaN in a band that no healthy recording has."""

    means: np.ndarray  # Of each recording, less the `slope`'s part.
    between: np.ndarray  # The variance from one recording to the next.
    within: np.ndarray  # That of the segments of a recording.
    slope: float  # In dB for each dB of speed. It holds until the data shows another.

    @classmethod
    def fit(
        cls,
        levels: Levels,
        sources: np.ndarray,
        conditions: Conditions,
        slope: float,
        deviation: float = 0.0,
    ) -> Self:
        """The assumed `deviation` between recordings counts as much as one recording does."""
        values = levels.values - slope * conditions.points[sources, :1, None]
        known = np.isfinite(values)
        with np.errstate(invalid="ignore"):
            values = np.where(known, values, np.nansum(values, axis=0) / known.sum(axis=0))
        means = by_recording(values, sources)
        within = np.square(values - means[sources]).sum(axis=0) / max(len(values) - len(means), 1)
        squares = np.zeros_like(within)
        if len(means) > 1:
            others = conditions.left_out()
            residuals = means - np.tensordot(others.weights, means, 1)
            shares = 1 / (others.variance + 1 + np.vecdot(others.weights, others.weights))
            squares = np.tensordot(shares, residuals**2, 1) * (1 - 1 / len(means))
        return cls(means.astype(np.float32), (deviation**2 + squares) / len(means), within, slope)

    def expected(self, at: Prediction) -> np.ndarray:
        return np.tensordot(at.weights, self.means, 1) + self.slope * at.speeds[:, None, None]

    def variance(self, at: Prediction) -> np.ndarray:
        """Of a healthy segment around what is expected."""
        repeats = 1 + np.vecdot(at.weights, at.weights)
        return self.between * repeats[:, None, None] + self.within + at.variance[:, None, None]
