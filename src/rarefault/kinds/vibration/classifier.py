"""Spectra and harmonic families together, as the probability of each class."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

from rarefault.data.segments import by_recording
from rarefault.kinds.baseline import Measurements
from rarefault.kinds.vibration.centroids import Centroids, Labelled, weighted_mean
from rarefault.kinds.vibration.indicators import Indicators, Seen
from rarefault.kinds.vibration.levels import Layout, recording_index
from rarefault.kinds.vibration.views import View, usual_views
from rarefault.storage.stored import Stored


def fit_centroids(known: Labelled, layout: Layout, meanings: list[str]) -> Centroids:
    """A linear discriminant, whose covariance is the assumed drift plus the classes' own.

    What speed and load do to the healthy machine they will do to a faulty one, so the healthy
    covariance counts in full.
    """
    weights = np.where(np.equal(meanings, "healthy"), 1, 1 / len(set(known.codes)))
    return Centroids.fit(known, layout, usual_views(View("prominence", 0, 0.4, 3, 0, 3)), weights)


@dataclass
class Classifier(Stored):
    indicators: Indicators
    centroids: Centroids
    # The drift's size is not known, which makes the likelihood a power of the distance (Student).
    power: float = 16.0
    near: float = 0.5  # The distance that drift is expected to give.
    contradiction: float = 20.0  # The odds from the families at which they rule a class out.

    @classmethod
    def fit(
        cls, known: Labelled, layout: Layout, meanings: list[str], indicators: Indicators
    ) -> Self:
        return cls(indicators, fit_centroids(known, layout, meanings))

    def probabilities(self, measurements: Measurements) -> np.ndarray:
        return self.combined(self.spectral(measurements), self.indicators.seen(measurements))

    def combined(self, spectral: np.ndarray, seen: Seen) -> np.ndarray:
        """A new bearing can sound just like another class, so no likeness outweighs a family."""
        physical = self.indicators.evidence(seen)
        ruled_out = physical < physical.max(axis=1, keepdims=True) - np.log(self.contradiction)
        ruled_out &= seen.clear.any(axis=1, keepdims=True)
        possible = np.where(ruled_out, -np.inf, spectral).max(axis=1, keepdims=True)
        return softmax(np.minimum(spectral, possible) + physical, axis=1)

    def spectral(self, measurements: Measurements) -> np.ndarray:
        """The log-likelihood of each recording's spectra in each class."""
        centroids = self.centroids
        distances, weights = centroids.distances(measurements) + self.near, centroids.weights
        # Shaft harmonics and spectra drift for different reasons, so each has its own scale.
        tones = np.array([metric.view.name == "prominence" for metric in centroids.metrics])
        logs = np.log(weighted_mean(distances[..., ~tones], weights[~tones]))
        logs += np.nan_to_num(np.log(distances[..., tones])) @ weights[tones]
        nearest = np.full((len(logs), len(self.indicators.shares)), np.inf)
        np.minimum.at(nearest.T, centroids.codes, logs.T)
        # A class that the target lacks could sound like anything.
        nearest = np.where(np.isinf(nearest), nearest.min(axis=1, keepdims=True), nearest)
        # A fault may come and go, so a recording is a mixture of its segments.
        mixed = by_recording(softmax(-self.power * nearest, axis=1), recording_index(measurements))
        return np.log(mixed + 1e-300)
