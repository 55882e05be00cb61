"""Weighing the spectral view against the physical one, inside the training data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from rarefault.data.segments import class_weights
from rarefault.kinds.vibration.centroids import Centroids
from rarefault.kinds.vibration.indicators import Indicators
from rarefault.kinds.vibration.segments import Segments
from rarefault.storage.stored import Stored

# The first of each holds unless held-out groups show that another is clearly better.
DRIFTS = (1.0, 0.3)
WEIGHTS = (16.0, 8.0, 4.0, 2.0)
CLEARLY_BETTER = 0.03
FOLDS = 3


@dataclass
class Blend(Stored):
    """Both views of a segment. `weight` is how much the spectral one counts."""

    centroids: Centroids
    indicators: Indicators
    drift: float
    weight: float

    @classmethod
    def fit(
        cls, real: Segments, grafted: Segments, meanings: Sequence[str], families: Sequence[str]
    ) -> "Blend":
        """Grafted defects teach only indicators: their resonances are guesses."""
        indicators = Indicators.fit(real + grafted, meanings, families)
        drift, weight = _settings(real, indicators)
        return cls(Centroids.fit(real, len(meanings), drift), indicators, drift, weight)

    def evidence(self, segments: Segments) -> np.ndarray:
        return _blended(self.weight * self.centroids.evidence(segments), self.indicators, segments)


def _blended(spectral: np.ndarray, indicators: Indicators, segments: Segments) -> np.ndarray:
    """A new bearing can resemble another class, so no spectrum outweighs a clear family."""
    possible = np.where(indicators.ruled_out(segments), -np.inf, spectral)
    return np.minimum(spectral, possible.max(axis=1, keepdims=True)) + indicators.evidence(segments)


def _settings(real: Segments, indicators: Indicators) -> tuple[float, float]:
    """The drift and the weight that do best on groups that the centroids were not fitted on."""
    folds = _folds(real)
    tested, classes = folds >= 0, len(indicators.shares)
    settings = [(drift, weight) for drift in DRIFTS for weight in WEIGHTS]
    if not tested.any():
        return settings[0]
    spectral = {drift: _held_out(real, folds, classes, drift) for drift in DRIFTS}
    truth = np.eye(classes)[real.codes[tested]]
    best, least = settings[0], np.inf
    for drift, weight in settings:
        said = softmax(_blended(weight * spectral[drift], indicators, real), axis=1)[tested]
        loss = class_weights(real.codes[tested]) @ ((said - truth) ** 2).sum(axis=1)
        if loss < least - CLEARLY_BETTER:
            best, least = (drift, weight), loss
    return best


def _folds(real: Segments) -> np.ndarray:
    """Each segment's fold; -1 in a class with a single group, which is never held out."""
    folds = np.full(len(real), -1)
    for code in np.unique(real.codes):
        groups, positions = np.unique(real.groups[real.codes == code], return_inverse=True)
        if len(groups) > 1:
            folds[real.codes == code] = positions % FOLDS
    return folds


def _held_out(real: Segments, folds: np.ndarray, classes: int, drift: float) -> np.ndarray:
    evidence = np.zeros((len(real), classes))
    for fold in np.unique(folds[folds >= 0]):
        centroids = Centroids.fit(real[folds != fold], classes, drift)
        evidence[folds == fold] = centroids.evidence(real[folds == fold])
    return evidence
