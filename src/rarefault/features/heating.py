"""Temperatures as they should be, given the load and the weather."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rarefault.stored import Stored

LAGS = (1, 3, 9, 27)  # Time constants, in rows.
LEAST_FORESEEN = 0.15
RIDGE = 1e-3


@dataclass
class Heating(Stored):
    """Predicts the channels that follow others with a lag from those that follow none.

    The data tell which are which. A temperature's next change can be foreseen from the other
    channels, while that of the load or the weather cannot. No temperature is predicted from
    another, so a fault that heats several of them hides none.
    """

    followers: np.ndarray
    drivers: np.ndarray
    low: np.ndarray
    span: np.ndarray
    coefficients: np.ndarray

    @classmethod
    def fit(cls, X: np.ndarray) -> Self | None:
        """Learn from healthy (windows, channels, rows). None if nothing follows anything."""
        low, high = X.min((0, 2))[:, None], X.max((0, 2))[:, None]
        span = np.where(high > low, high - low, 1)
        if len(X) * (X.shape[-1] - 1) < 100 * X.shape[1]:
            return None
        following = _foreseen_shares((X - low) / span) > LEAST_FORESEEN
        if following.all() or not following.any():
            return None
        model = cls(np.flatnonzero(following), np.flatnonzero(~following), low, span, np.empty(0))
        model.coefficients = _regression(_rows(model._terms(X)), _rows(X[:, following]))
        return model

    def excess(self, X: np.ndarray) -> np.ndarray:
        """Measured less expected, as (windows, followers, rows)."""
        return X[:, self.followers] - self.coefficients.T @ self._terms(X)

    def _terms(self, X: np.ndarray) -> np.ndarray:
        drivers = ((X - self.low) / self.span)[:, self.drivers]
        # Curved terms stop at the range seen in training; straight ones carry on into winter.
        bounded = drivers.clip(0, 1)
        shapes = np.concatenate([drivers, bounded**2, np.sqrt(bounded)], axis=1)
        lagged = [_smoothed(shapes, lag) for lag in LAGS]
        return np.concatenate([np.ones_like(X[:, :1]), *lagged], axis=1)


def _foreseen_shares(X: np.ndarray) -> np.ndarray:
    """How much of each channel's next change the others explain, beyond what its own past does."""
    now, before, changes = _rows(X[..., 1:-1]), _rows(X[..., :-2]), _rows(np.diff(X[..., 1:]))
    shares = []
    for channel, change in enumerate(changes.T):
        own = np.c_[np.ones(len(now)), now[:, channel], before[:, channel]]
        errors = [
            np.var(change - t @ _regression(t, change)) for t in (own, np.c_[own, now, before])
        ]
        shares.append(1 - errors[1] / errors[0] if errors[0] > 0 else 0)
    return np.array(shares)


def _smoothed(X: np.ndarray, lag: float) -> np.ndarray:
    """A first-order lag. It starts from the window's own first rows, as no answer sees another."""
    smooth, state = np.empty_like(X), X[..., : int(lag)].mean(-1)
    for row in range(X.shape[-1]):
        state = smooth[..., row] = state + (X[..., row] - state) / lag
    return smooth


def _regression(terms: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return np.linalg.solve(terms.T @ terms + RIDGE * np.eye(terms.shape[1]), terms.T @ targets)


def _rows(X: np.ndarray) -> np.ndarray:
    return X.swapaxes(1, 2).reshape(-1, X.shape[1])
