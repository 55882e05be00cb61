"""Invertible maps from users' examples to what a network learns easily."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator as Rng

from rarefault.stored import Stored


@dataclass
class Affine(Stored):
    """Shifts and scales each column of a table, or each channel of a signal."""

    centre: np.ndarray
    scale: np.ndarray

    @classmethod
    def z_score(cls, X: np.ndarray) -> "Affine":
        axes = (0,) if X.ndim == 2 else (0, 2)
        return cls(X.mean(axes, keepdims=True), X.std(axes, keepdims=True))

    @classmethod
    def unit_range(cls, X: np.ndarray) -> "Affine":
        return cls(X.min(0), np.ptp(X, axis=0))

    def forward(self, X: np.ndarray, rng: Rng) -> np.ndarray:
        return (X - self.centre) / np.where(self.scale > 0, self.scale, 1)

    def inverse(self, Z: np.ndarray) -> np.ndarray:
        return Z * self.scale + self.centre


@dataclass
class Components(Stored):
    """Coordinates along all the principal axes, with the weaker axes magnified."""

    centre: np.ndarray
    axes: np.ndarray
    scale: np.ndarray

    @classmethod
    def fit(cls, X: np.ndarray, magnify: float = 0.5, most: int = 256) -> "Components":
        centre = X.mean(0)
        _, strengths, axes = np.linalg.svd((X - centre).reshape(len(X), -1), full_matrices=False)
        spread = strengths[:most] / np.sqrt(len(X)) + 1e-30
        return cls(centre, axes[:most], spread**magnify * spread[0] ** (1 - magnify))

    def forward(self, X: np.ndarray, rng: Rng) -> np.ndarray:
        return (X - self.centre).reshape(len(X), -1) @ self.axes.T / self.scale

    def inverse(self, Z: np.ndarray) -> np.ndarray:
        return ((Z * self.scale) @ self.axes).reshape(-1, *self.centre.shape) + self.centre


@dataclass
class Chain(Stored):
    steps: list[Any]

    def forward(self, X: np.ndarray, rng: Rng) -> np.ndarray:
        for step in self.steps:
            X = step.forward(X, rng)
        return X

    def inverse(self, Z: np.ndarray) -> np.ndarray:
        for step in reversed(self.steps):
            Z = step.inverse(Z)
        return Z
