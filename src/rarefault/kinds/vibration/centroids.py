"""The spectral view: the nearest class centroid by Mahalanobis distance."""

from dataclasses import dataclass
from typing import Final

import numpy as np
import pandas as pd

from rarefault.kinds.vibration.features import FAMILIES, with_noise
from rarefault.kinds.vibration.segments import Segments
from rarefault.storage.stored import Stored

# One recording a class cannot show what a change of load, speed or mounting does, so that is
# assumed, as standard deviations of log power. The training data's own scatter is added.
DRIFT = {"floor": 0.65, "tones": 0.7, "bursts": 0.6, "shaft": 1.2}
GAIN_DRIFT = 1.2
LEVELS: Final = np.isin(FAMILIES, ("floor", "shaft"))  # The features that a gain moves.
GROUP_CENTRES = 8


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

    @classmethod
    def fit(cls, segments: Segments, classes: int, drift: float) -> "Centroids":
        """`drift` scales the assumed drift, for data that shows its own."""
        X, codes, groups = speed_free(segments, cls.speed_exponent), segments.codes, segments.groups
        present = np.unique(codes)
        scatter = np.mean([_scatter(X[codes == code]) for code in present], axis=0)
        assumed = np.diag([(drift * DRIFT[family]) ** 2 for family in FAMILIES])
        assumed += GAIN_DRIFT**2 * np.outer(LEVELS, LEVELS)
        # Scaled back, so that `far` means the same at any drift.
        whitening = drift * np.linalg.inv(np.linalg.cholesky(scatter + assumed))
        centres = [_centres(X[codes == code], groups[codes == code]) for code in present]
        of_centres = np.repeat(present, [len(found) for found in centres])
        return cls(whitening, np.concatenate(centres), of_centres, classes)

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


def _scatter(X: np.ndarray) -> np.ndarray:
    """A covariance for each channel, which keeps the model's size linear in the channels."""
    residuals = (X - X.mean(axis=0)).swapaxes(0, 1)
    return residuals.swapaxes(1, 2) @ residuals / len(X)


def _centres(X: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The class's mean, then its largest groups': two bearings may have quite different spectra."""
    largest = pd.Series(groups).value_counts().index[:GROUP_CENTRES]
    if len(largest) == 1:
        return X.mean(axis=0, keepdims=True)
    return np.array([X.mean(axis=0), *(X[groups == group].mean(axis=0) for group in largest)])
