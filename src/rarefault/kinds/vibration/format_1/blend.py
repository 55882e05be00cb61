"""The spectral view and the physical one together."""

from dataclasses import dataclass

import numpy as np

from rarefault.kinds.vibration.format_1.centroids import Centroids
from rarefault.kinds.vibration.format_1.indicators import Indicators
from rarefault.kinds.vibration.format_1.segments import Segments
from rarefault.storage.stored import Stored


@dataclass
class Blend(Stored):
    """Both views of a segment. `weight` is how much the spectral one counts."""

    centroids: Centroids
    indicators: Indicators
    drift: float
    weight: float

    def evidence(self, segments: Segments) -> np.ndarray:
        return _blended(self.weight * self.centroids.evidence(segments), self.indicators, segments)


def _blended(spectral: np.ndarray, indicators: Indicators, segments: Segments) -> np.ndarray:
    """A new bearing can resemble another class, so no spectrum outweighs a clear family."""
    possible = np.where(indicators.ruled_out(segments), -np.inf, spectral)
    return np.minimum(spectral, possible.max(axis=1, keepdims=True)) + indicators.evidence(segments)
