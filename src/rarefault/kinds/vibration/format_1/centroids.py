"""The spectral view: the nearest class centroid by Mahalanobis distance."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from rarefault.kinds.vibration.features import FAMILIES, with_noise
from rarefault.kinds.vibration.format_1.segments import Segments
from rarefault.storage.stored import Stored

LEVELS: Final = np.isin(FAMILIES, ("floor", "shaft"))  # The features that a gain moves.


@dataclass
class Centroids(Stored):
    """Centres of the classes, in a space where the expected drift is alike in every direction."""

    whitening: np.ndarray  # (channels, features, features)
    centres: np.ndarray  # (centres, channels, features)
    codes: np.ndarray  # The class of each centre.
    classes: int
    speed_exponent: float = 4  # Acceleration grows with the square of speed.
    # Squared distances, as shares of the number of features.
    near: float = 0.03
    far: float = 2.5
    quiet_bands: float = 0.05
    noisy: float = 1.3  # Times the distance, where added noise is needed to explain a segment.
    unrecorded: float = 1.05  # Times the distance to the nearest class.

    def distances(self, segments: Segments) -> np.ndarray:
        """Mean squared distance to each class; infinite for one that has no recording."""
        points = speed_free(segments, self.speed_exponent)
        # A noisier sensor buries the quiet bands, so each centre is also tried under such noise.
        noise = np.quantile(
            points[..., FAMILIES == "floor"], self.quiet_bands, axis=-1, keepdims=True
        )
        nearest = np.full((len(points), self.classes), np.inf)
        for code, centre in zip(self.codes, self.centres, strict=True):
            clean = self._mean_square(points - centre)
            noisy = self.noisy * self._mean_square(points - with_noise(centre, noise))
            nearest[:, code] = np.min([nearest[:, code], clean, noisy], axis=0)
        return nearest

    def evidence(self, segments: Segments) -> np.ndarray:
        """Log odds against the nearest class, down-weighted for a segment far from them all.

        A class without recordings could have any spectrum, so it is never far behind.
        """
        distances = self.distances(segments) + self.near
        nearest = distances.min(axis=1, keepdims=True)
        familiarity = 1 / (1 + (nearest / self.far) ** 4)
        ratios = np.where(np.isinf(distances), self.unrecorded, distances / nearest)
        return -familiarity * np.log(ratios)

    def _mean_square(self, differences: np.ndarray) -> np.ndarray:
        whitened = differences.swapaxes(0, 1) @ self.whitening.swapaxes(1, 2)
        return np.mean(whitened**2, axis=(0, 2))


def speed_free(segments: Segments, exponent: float) -> np.ndarray:
    """The features, with levels as they would be at one shaft speed."""
    return segments.features - exponent * np.log(segments.rpm)[:, None, None] * LEVELS
