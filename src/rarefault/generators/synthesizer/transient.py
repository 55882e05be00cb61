"""Transients: similar operations are lined up in time, and their shapes and timings blended."""

from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator as Rng
from scipy.interpolate import CubicSpline
from scipy.signal import savgol_filter
from scipy.spatial.distance import cdist

from rarefault.generators.synthesizer.neighbourhoods import Neighbourhoods
from rarefault.generators.synthesizer.warping import Alignment, warp
from rarefault.signal.numerics import centred
from rarefault.storage.stored import Stored

GROUP_SIZE = 4
SMALL_CLASS = 16
UNLIKE = 0.5  # A difference of this share of their amplitude marks another kind of operation.
# The variety that is assumed where a class is too small to show its own.
GAIN_SPREAD, TIMING_SPREAD = 0.03, 0.005


@dataclass
class TransientModel(Stored):
    """One class of whole operations, such as coil currents or strokes."""

    examples: np.ndarray
    neighbourhoods: Neighbourhoods
    alignment: Alignment = field(default_factory=Alignment)

    @classmethod
    def fit(cls, X: np.ndarray, rng: Rng) -> "TransientModel":
        if len(X) < SMALL_CLASS:
            X = np.array([*X, *_variants_of_isolated(X, rng)])
        return cls(X, Neighbourhoods.fit(_keys(X), GROUP_SIZE, rng))

    def sample(self, count: int, rng: Rng) -> np.ndarray:
        return self.neighbourhoods.draw(count, self._blend, rng)

    def _blend(self, members: np.ndarray, weights: np.ndarray) -> np.ndarray:
        group = self.examples[members]
        flat = group.reshape(len(group), -1)
        lags = self.alignment.delays(group[cdist(flat, flat).sum(0).argmin()], group)
        clock = np.arange(group.shape[-1])
        shapes = np.tensordot(weights, warp(group, clock + lags), 1)
        moments = np.maximum.accumulate(clock + weights @ lags, axis=1)
        return warp(shapes, np.array([np.interp(clock, own, clock) for own in moments]))


def _keys(X: np.ndarray) -> np.ndarray:
    """Operations are compared by waveform, levels and spectrum; the last two ignore timing."""
    X = X / (X.std((0, 2), keepdims=True) + 1e-30)
    stride = max(1, X.shape[-1] // 128)
    power = np.abs(np.fft.rfft(np.diff(X))) ** 2
    bands = np.unique(np.geomspace(1, power.shape[-1], 17).astype(int))[:-1]
    spectrum = np.log(np.add.reduceat(power, bands, axis=-1) + 1e-12)
    views = ((X[..., ::stride], 0.5), (np.sort(X)[..., ::stride], 1), (spectrum, 2))
    return np.hstack([weight * _in_neighbour_distances(view) for view, weight in views])


def _in_neighbour_distances(view: np.ndarray) -> np.ndarray:
    flat = view.reshape(len(view), -1)
    nearest = np.sort(cdist(flat[:100], flat))[:, : GROUP_SIZE + 1]
    return flat / (np.median(nearest[:, -1]) or 1)


def _variants_of_isolated(X: np.ndarray, rng: Rng) -> list[np.ndarray]:
    """Variations on operations with too few similar ones, which must not blend with others."""
    flat = X.reshape(len(X), -1)
    amplitude = np.linalg.norm(centred(X), axis=(1, 2))
    alike = (cdist(flat, flat) <= UNLIKE * amplitude[:, None]).sum(1)
    return [_variant(x, rng) for x in X[alike < GROUP_SIZE] for _ in range(GROUP_SIZE)]


def _variant(signal: np.ndarray, rng: Rng) -> np.ndarray:
    clock = np.arange(signal.shape[-1])
    knots = np.linspace(0, clock[-1], 7)
    lag = CubicSpline(knots, np.r_[0, rng.normal(0, TIMING_SPREAD, 6).cumsum()] * len(clock))
    gain = CubicSpline(knots, rng.normal(1, GAIN_SPREAD, (len(signal), 7)), axis=1)
    shape = savgol_filter(signal, 9, 3)
    noise = (signal - shape) * rng.normal(size=signal.shape)
    level = shape.mean(-1, keepdims=True)
    varied = level + (shape - level) * gain(clock) + noise
    return warp(varied[None], (clock + lag(clock))[None])[0]
