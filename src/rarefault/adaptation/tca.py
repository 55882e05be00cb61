"""TCA, transfer component analysis (Pan et al. 2011): a baseline of the MAAN paper."""

from typing import Any, Self

import numpy as np
from scipy.linalg import eigh
from sklearn.metrics.pairwise import euclidean_distances

from rarefault.adaptation.inputs import fused
from rarefault.classifiers import Classifier, Linear

LANDMARKS = 500  # Examples of each domain that the kernel is built on.
COMPONENTS = 32
RIDGE = 1.0


class TCA(Classifier):
    """A linear classifier on kernel components that keep variance but not the domains' difference.

    `inputs` and `given_lines` are as in MAAN. Raw samples, whose phase is arbitrary, mean nothing
    to a kernel, so the default is the spectrum.
    """

    inputs: str
    given_lines: int
    adapted_: bool
    landmarks_: np.ndarray
    bandwidth_: float
    components_: np.ndarray
    classifier_: Linear

    def __init__(
        self,
        inputs: str = "spectrum",
        given_lines: int = 0,
        balanced: bool = True,
        random_state: Any = None,
    ) -> None:
        self.inputs = inputs
        self.given_lines = given_lines
        self.balanced = balanced
        self.random_state = random_state

    def fit(self, X: Any, y: Any, X_target: Any = None) -> Self:
        X, codes, _, rng = self._training_set(X, y)
        self.adapted_ = X_target is not None
        domains = (X, X if X_target is None else self._like_training(X_target))
        source, target = (
            self._rows(part[rng.permutation(len(part))[:LANDMARKS]]) for part in domains
        )
        self.landmarks_ = np.concatenate([source, target])
        distances = euclidean_distances(self.landmarks_, squared=True)
        self.bandwidth_ = distances.mean() + 1e-12
        kernel = np.exp(-distances / self.bandwidth_)
        gap = kernel[: len(source)].mean(0) - kernel[len(source) :].mean(0)
        centred = kernel - kernel.mean(0)
        # Scaled by the count, the gap weighs as much as the variance that it competes with.
        penalty = len(kernel) * np.outer(gap, gap) + RIDGE * np.eye(len(kernel))
        self.components_ = eigh(centred.T @ centred, penalty)[1][:, -COMPONENTS:]
        self.classifier_ = Linear(balanced=self.balanced).fit(self._projected(X), codes)
        return self

    def embed(self, X: Any) -> np.ndarray:
        """The transfer components."""
        return self._projected(self._like_training(X))

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        return self.classifier_.predict_proba(self._projected(X))

    def _projected(self, X: np.ndarray) -> np.ndarray:
        distances = euclidean_distances(self._rows(X), self.landmarks_, squared=True)
        return np.exp(-distances / self.bandwidth_) @ self.components_

    def _rows(self, X: np.ndarray) -> np.ndarray:
        return fused(X, self.inputs, self.given_lines).reshape(len(X), -1)
