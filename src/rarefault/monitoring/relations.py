"""What each channel of a series should read, given what all the others read."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from rarefault.monitoring.smoothing import moving_mean

LAGS = (4, 16)  # rows, over which a load is averaged, since temperatures follow it slowly
RIDGES = (1.0, 0.1, 0.01, 0.001)
FOLDS = 5
GAIN = 0.9  # A freer model must cut the held-out error to this share.
UNEXPLAINED = 0.8  # A channel of which more variance than this is left has no relation.
ROWS_A_TERM = 2
USUAL_RANGE = (0.01, 0.99)
MOST_ROWS = 20_000


@dataclass(frozen=True)
class Relations:
    """A ridge regression of each channel on the others, chosen by blocked cross-validation.

    Channels are standardised. No channel is predicted from its own past, which would follow a
    slow fault and hide it.
    """

    low: np.ndarray
    high: np.ndarray
    weights: np.ndarray  # (terms, channels, targets), where a target's own present value has 1
    offsets: np.ndarray
    held_out: np.ndarray  # The baseline's residuals, each from a model that did not see its block.

    @classmethod
    def fit(cls, Z: np.ndarray) -> Self:
        rows, channels = Z.shape
        terms = np.hstack(list(_terms(Z)))
        weights, held_out = np.zeros((terms.shape[1], channels)), np.zeros_like(Z)
        errors = Z.var(axis=0) * UNEXPLAINED / GAIN
        for width in (channels, terms.shape[1]):
            if width == channels or rows >= ROWS_A_TERM * width:
                for fitted, residuals in _candidates(terms[:, :width], channels):
                    error = np.mean(residuals**2, axis=0)
                    better = error < GAIN * errors
                    errors[better], held_out[:, better] = error[better], residuals[:, better]
                    weights[:width, better] = fitted[:, better]
        shaped = weights.reshape(-1, channels, channels)
        low, high = np.quantile(Z, USUAL_RANGE, axis=0)
        return cls(low, high, shaped, terms.mean(axis=0) @ weights, held_out)

    @property
    def explained(self) -> np.ndarray:
        """Which channels have a relation."""
        return np.abs(self.weights).sum(axis=(0, 1)) > 0

    def expected(self, Z: np.ndarray) -> np.ndarray:
        """For rows that begin with the baseline's. Straight lines carry on beyond its range."""
        parts = zip(_terms(Z), self.weights, strict=True)
        residuals = sum(term @ weights for term, weights in parts) - self.offsets
        residuals[: len(self.held_out)] = self.held_out
        return Z - residuals

    def departures(self, Z: np.ndarray, expected: np.ndarray, doubts: np.ndarray) -> np.ndarray:
        """The residuals that the model's own weakness does not account for.

        What inputs outside their usual range add to the prediction is forgiven, and so is what
        `doubts` about missing inputs could add. The rest counts less where the baseline's errors
        were larger, as they often are at a high load.
        """
        straight, bend = self.weights[:-1].sum(axis=0), self.weights[-1]
        others = 1 - np.eye(len(bend))
        above, below = np.abs(straight + bend) * others, np.abs(straight - bend) * others
        allowed = (Z - self.high).clip(min=0) @ above + (self.low - Z).clip(min=0) @ below
        allowed += doubts @ np.maximum(above, below)
        allowed[: len(self.held_out)] = 0
        residuals = Z - expected
        residuals -= residuals.clip(-allowed, allowed)
        for channel in np.flatnonzero(self.explained):
            residuals[:, channel] /= _error_growth(expected[:, channel], self.held_out[:, channel])
        return residuals


def _error_growth(expected: np.ndarray, held_out: np.ndarray) -> np.ndarray:
    """Glejser's regression of the errors' size, here on how high or low the prediction is."""
    terms = np.c_[np.ones(len(expected)), expected.clip(min=0), -expected.clip(max=0)]
    sizes = np.abs(held_out) + 1e-12
    slopes = np.linalg.lstsq(terms[: len(sizes)], sizes / sizes.mean())[0]
    return np.maximum(terms @ slopes.clip(min=[-np.inf, 0, 0]), 1)


def _terms(Z: np.ndarray) -> Iterator[np.ndarray]:
    yield Z
    yield from (moving_mean(Z, lag) for lag in LAGS)
    yield np.abs(Z)  # A bend at the mean, for thermostats and power curves.


def _candidates(terms: np.ndarray, channels: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each ridge, the weights from all rows and the held-out residuals."""
    step = -(-len(terms) // MOST_ROWS)
    blocks = np.array_split(np.arange(len(terms)), FOLDS)
    learned = [_moments(np.delete(terms, block, axis=0)[::step]) for block in blocks]
    whole = _moments(terms[::step])[1]
    for ridge in RIDGES:
        residuals = [
            (terms[block] - mean) @ _regressions(covariance, channels, ridge)
            for block, (mean, covariance) in zip(blocks, learned, strict=True)
        ]
        yield _regressions(whole, channels, ridge), np.concatenate(residuals)


def _moments(terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mean = terms.mean(axis=0)
    centred = terms - mean
    return mean, centred.T @ centred / len(terms)


def _regressions(covariance: np.ndarray, channels: int, ridge: float) -> np.ndarray:
    """All regressions from one inverse: the rows of a precision matrix for a group of terms,
    divided by the group's own block, give that group's residuals on all the other terms.
    """
    precision = np.linalg.inv(covariance + ridge * np.eye(len(covariance)))
    own = np.arange(len(covariance)).reshape(-1, channels).T
    return np.linalg.solve(precision[own[:, :, None], own[:, None, :]], precision[own])[:, 0].T
