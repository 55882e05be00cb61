"""Invertible maps from users' examples to what a network learns easily."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator as Rng
from scipy.ndimage import gaussian_filter1d
from sklearn.utils.extmath import randomized_svd

from rarefault.signal.numerics import channel_moments
from rarefault.storage.stored import Stored


@dataclass
class Chain(Stored):
    """Transforms in a row."""

    steps: list[Any]

    @classmethod
    def fit(cls, X: np.ndarray, rng: Rng, *fitters: Callable[[np.ndarray], Any]) -> "Chain":
        """Fit each transform on the output of those before it."""
        steps: list[Any] = []
        for fit in fitters:
            X = steps[-1].forward(X, rng) if steps else X
            steps.append(fit(X))
        return cls(steps)

    def forward(self, X: np.ndarray, rng: Rng) -> np.ndarray:
        for step in self.steps:
            X = step.forward(X, rng)
        return X

    def inverse(self, Z: np.ndarray) -> np.ndarray:
        for step in reversed(self.steps):
            Z = step.inverse(Z)
        return Z


@dataclass
class Affine(Stored):
    """Shifts and scales each column of a table, or each channel of a signal."""

    centre: np.ndarray
    scale: np.ndarray

    @classmethod
    def z_score(cls, X: np.ndarray) -> "Affine":
        return cls(*channel_moments(X))

    @classmethod
    def unit_range(cls, X: np.ndarray) -> "Affine":
        return cls(X.min(0), np.ptp(X, axis=0))

    def forward(self, X: np.ndarray, rng: Rng) -> np.ndarray:
        return (X - self.centre) / np.where(self.scale > 0, self.scale, 1)

    def inverse(self, Z: np.ndarray) -> np.ndarray:
        return Z * self.scale + self.centre


@dataclass
class Components(Stored):
    """Coordinates along the principal axes.

    `magnify` runs from 0, which keeps the axes' strengths, to 1, which makes them equal. In
    between, a network sees fine detail and still learns the main shape first.
    """

    centre: np.ndarray
    axes: np.ndarray
    scale: np.ndarray

    @classmethod
    def fit(cls, X: np.ndarray, magnify: float = 0.5, most: int = 128) -> "Components":
        centre = X.mean(0)
        rows = (X - centre).reshape(len(X), -1)
        _, strengths, axes = randomized_svd(rows, min(most, *rows.shape), n_iter=2, random_state=0)
        spread = np.maximum(strengths / np.sqrt(len(X)), 1e-12)
        kept = spread >= 1e-6 * spread[0]
        return cls(centre, axes[kept], spread[kept] ** magnify * spread[0] ** (1 - magnify))

    def forward(self, X: np.ndarray, rng: Rng) -> np.ndarray:
        return (X - self.centre).reshape(len(X), -1) @ self.axes.T / self.scale

    def inverse(self, Z: np.ndarray) -> np.ndarray:
        return ((Z * self.scale) @ self.axes).reshape(-1, *self.centre.shape) + self.centre


@dataclass
class ArcLength(Stored):
    """Waveforms as curves sampled at equal steps of arc length, with time as a further channel.

    Edges that come early or late then line up, so that a waveform between two others has one
    sharp edge between theirs, not two half edges.
    """

    samples: int
    clock_span: float = 15.0  # A whole waveform's duration, against z-scored readings.

    @classmethod
    def fit(cls, X: np.ndarray) -> "ArcLength":
        return cls(X.shape[2])

    def forward(self, X: np.ndarray, rng: Rng) -> np.ndarray:
        # Smoothing keeps noise from counting as distance.
        moves = np.diff(gaussian_filter1d(X, self.samples / 200, axis=2, mode="nearest"), axis=2)
        strides = np.sqrt(np.square(moves).sum(1) + (self.clock_span / self.samples) ** 2)
        times, curves = np.arange(self.samples), []
        for waveform, walked in zip(X, np.pad(strides.cumsum(1), ((0, 0), (1, 0))), strict=True):
            when = np.interp(np.linspace(0, walked[-1], 2 * self.samples), walked, times)
            clock = self.clock_span * when / self.samples
            curves.append([clock, *(np.interp(when, times, channel) for channel in waveform)])
        return np.array(curves)

    def inverse(self, Z: np.ndarray) -> np.ndarray:
        times, clocks = np.arange(self.samples), np.sort(Z[:, 0]) * self.samples / self.clock_span
        return np.array(
            [
                [np.interp(times, clock, channel) for channel in curve[1:]]
                for clock, curve in zip(clocks, Z, strict=True)
            ]
        )


@dataclass
class Saturation(Stored):
    """Moves readings that rest at a channel's limit beyond it, so that clipping restores them."""

    low: np.ndarray
    high: np.ndarray
    margin: np.ndarray

    @classmethod
    def fit(cls, X: np.ndarray) -> "Saturation":
        def where_common(limit: np.ndarray, otherwise: float) -> np.ndarray:
            resting = (limit == X).sum((0, 2), keepdims=True)
            return np.where(resting > max(0.01 * X[:, 0].size, 2), limit, otherwise)

        low, high = X.min((0, 2), keepdims=True), X.max((0, 2), keepdims=True)
        return cls(where_common(low, -np.inf), where_common(high, np.inf), 0.02 * (high - low))

    def forward(self, X: np.ndarray, rng: Rng) -> np.ndarray:
        return X + self.margin * ((self.high <= X).astype(float) - (self.low >= X))

    def inverse(self, Z: np.ndarray) -> np.ndarray:
        return Z.clip(self.low, self.high)
