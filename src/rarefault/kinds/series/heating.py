"""Temperatures as they should be, given the load and the weather."""

from dataclasses import dataclass, replace
from typing import Final, Self

import numpy as np

from rarefault.signal.numerics import batches
from rarefault.storage.fields import fitted
from rarefault.storage.stored import Stored

LAGS: Final = (1, 3, 9, 27)
COOLING: Final = (9, 40)  # Time constants, in rows.
HIDDEN, MOST_ROWS = 150, 12_000
STEPS_A_WINDOW = 12
LEAST_INERTIA = 0.12
RIDGE = 1e-4
USUAL_RANGE = (0.02, 0.98)


@dataclass
class Heating(Stored):
    """Predicts the channels that follow others with a lag from those that follow none.

    The data tell which are which. A temperature is smooth, and its next change can be foreseen
    from the other channels; that of the load or the weather cannot. No temperature is predicted
    from another, so a fault that heats several of them hides none.
    """

    followers: np.ndarray
    drivers: np.ndarray
    low: np.ndarray
    span: np.ndarray
    usual: np.ndarray  # Each follower's median.
    doubt: float = 0.8  # The share by which an extrapolation may be off.
    input_weights_: np.ndarray = fitted()
    biases_: np.ndarray = fitted()
    output_weights_: np.ndarray = fitted()
    slopes_: np.ndarray = fitted()

    @classmethod
    def fit(cls, X: np.ndarray, rng: np.random.Generator) -> Self | None:
        """Learn from healthy (windows, channels, rows). None if nothing follows anything."""
        low, high = np.quantile(X, USUAL_RANGE, axis=(0, 2))[..., None]
        span = np.where(high > low, high - low, 1)
        if X.shape[-1] < STEPS_A_WINDOW or len(X) < 2 * X.shape[1]:
            return None
        scaled = (X - low) / span
        jitter = np.diff(scaled).var((0, 2)) / np.maximum(scaled.var((0, 2)), 1e-12)
        following = _foreseen_shares(scaled) - 2 * jitter > LEAST_INERTIA
        if following.all() or not following.any():
            return None
        usual = np.median(X[:, following], axis=(0, 2))[:, None]
        model = cls(np.flatnonzero(following), np.flatnonzero(~following), low, span, usual)
        model._learn(X, rng)
        return model

    def relearned(self, X: np.ndarray, rng: np.random.Generator) -> Self:
        """A model of the same channels that has seen only these windows."""
        low, high = np.quantile(X, USUAL_RANGE, axis=(0, 2))[..., None]
        model = replace(self, low=low, span=np.where(high > low, high - low, 1))
        model._learn(X, rng)
        return model

    def excess(self, X: np.ndarray) -> np.ndarray:
        """Measured less expected, as (windows, followers, rows)."""
        units = self._units(self._terms(X).swapaxes(1, 2))
        expected = self.usual + (units @ self.output_weights_).swapaxes(1, 2)
        return X[:, self.followers] - expected - self.slopes_.T @ self._beyond(X)

    def mean_excess(self, X: np.ndarray) -> np.ndarray:
        """One figure a follower, less what a season or load new to the model may account for."""
        # Early rows count less, as they lean on the first reading.
        weights = np.arange(1, X.shape[-1] + 1)
        means = np.concatenate([np.average(self.excess(b), -1, weights) for b in batches(X, 100)])
        doubt = self.doubt * np.abs(self._beyond(X)).mean(-1) @ np.abs(self.slopes_)
        return means - means.clip(-doubt, doubt)

    def _learn(self, X: np.ndarray, rng: np.random.Generator) -> None:
        """A random hidden layer, as thermostats bend the relation, and a ridge regression."""
        kept = rng.permutation(len(X) * X.shape[-1])[:MOST_ROWS]
        terms, targets = _rows(self._terms(X))[kept], _rows(X[:, self.followers] - self.usual)[kept]
        spreads = terms.std(0).clip(min=0.01)[:, None] * np.sqrt(terms.shape[1])
        self.input_weights_ = rng.normal(size=(terms.shape[1], HIDDEN)) / spreads
        self.biases_ = rng.normal(size=HIDDEN) - terms.mean(0) @ self.input_weights_
        self.output_weights_ = _regression(self._units(terms), targets, RIDGE * len(terms))
        drivers, followers = self._drivers(X).mean(-1), X[:, self.followers].mean(-1)
        self.slopes_ = _regression(drivers - drivers.mean(0), followers, RIDGE * len(X))

    def _drivers(self, X: np.ndarray) -> np.ndarray:
        return ((X - self.low) / self.span)[:, self.drivers]

    def _beyond(self, X: np.ndarray) -> np.ndarray:
        """How far the drivers lie outside the usual range, where only straight lines carry on."""
        drivers = self._drivers(X)
        return _smoothed(drivers - drivers.clip(0, 1), LAGS[2])

    def _units(self, terms: np.ndarray) -> np.ndarray:
        return np.tanh(terms @ self.input_weights_ + self.biases_, dtype=np.float32).astype(float)

    def _terms(self, X: np.ndarray) -> np.ndarray:
        """The drivers' recent past, and what is left of the window's first temperatures."""
        drivers = self._drivers(X).clip(0, 1)
        start = (X[:, self.followers, :1] - self.usual) / self.span[self.followers]
        fading = [start * np.exp(-np.arange(X.shape[-1]) / lag) for lag in COOLING]
        return np.concatenate([*(_smoothed(drivers, lag) for lag in LAGS), *fading], axis=1)


def _foreseen_shares(X: np.ndarray) -> np.ndarray:
    """How much of each channel's next change the others explain, beyond what its own past does."""
    steps = np.stack([part.mean(-1) for part in np.array_split(X, STEPS_A_WINDOW, -1)], axis=-1)
    now, before = _rows(steps[..., 1:-1]), _rows(steps[..., :-2])
    shares = np.zeros(X.shape[1])
    for channel, change in enumerate(_rows(np.diff(steps[..., 1:])).T):
        own = np.c_[np.ones(len(now)), now[:, channel], before[:, channel]]
        if alone := _error(own, change):
            shares[channel] = 1 - _error(np.c_[own, now, before], change) / alone
    return shares


def _error(terms: np.ndarray, target: np.ndarray) -> float:
    """The variance left by a regression, less what so many terms would explain by chance."""
    rest = target - terms @ _regression(terms, target, RIDGE)
    return float(rest.var()) / (len(terms) - 2 * terms.shape[1])


def _smoothed(X: np.ndarray, lag: float) -> np.ndarray:
    """A first-order lag. It starts from the window's own first rows, as no answer sees another."""
    smooth, state = np.empty_like(X), X[..., : int(lag)].mean(-1)
    for row in range(X.shape[-1]):
        state = smooth[..., row] = state + (X[..., row] - state) / lag
    return smooth


def _regression(terms: np.ndarray, targets: np.ndarray, ridge: float) -> np.ndarray:
    return np.linalg.solve(terms.T @ terms + ridge * np.eye(terms.shape[1]), terms.T @ targets)


def _rows(X: np.ndarray) -> np.ndarray:
    return X.swapaxes(1, 2).reshape(-1, X.shape[1])
