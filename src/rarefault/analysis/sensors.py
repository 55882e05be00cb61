"""Signs that a channel says nothing of the machine."""

from typing import Final

import numpy as np

from rarefault.signal.demodulation import Lines

RUN: Final = 16  # Equal samples in a row that count as a standstill of the reading.
NEAR_LIMIT: Final = 0.05  # Of the range.
FLAT_PARTS: Final = 8
CHANCE_HEIGHT: Final = 7.0


def stuck_share(signal: np.ndarray) -> np.ndarray:
    run = min(RUN, signal.shape[1])
    runs = signal[:, : signal.shape[1] // run * run].reshape(len(signal), -1, run)
    return (runs == runs[..., :1]).all(-1).mean(-1)


def clipped_share(signal: np.ndarray) -> np.ndarray:
    """The share of samples at the two extremes, if there are more than lie just inside them."""
    low, high = signal.min(-1, keepdims=True), signal.max(-1, keepdims=True)
    margin = NEAR_LIMIT * (high - low)
    at_limits = np.array([*map(np.count_nonzero, (signal == low) | (signal == high))])
    if at_limits.max() <= 2:
        return np.zeros(len(signal))
    near = np.count_nonzero((signal < low + margin) | (signal > high - margin), axis=-1)
    return (at_limits - 2) * (2 * at_limits > near) / signal.shape[1]


def kurtosis(signal: np.ndarray) -> float:
    """The highest of any centred channel. Gaussian noise has 3."""
    power = signal**2
    return float((np.vecdot(power, power) * signal.shape[1] / power.sum(1) ** 2).max())


def is_featureless(spectrum: Lines, envelopes: Lines) -> np.ndarray:
    """Whether each channel is white noise. A machine that runs, however quietly, colours it."""
    channels, lines = spectrum.power.shape
    parts = np.array_split(spectrum.power[:, : lines * 3 // 4], FLAT_PARTS, axis=1)
    levels = np.array([part.mean(1) for part in parts])
    flat = levels.max(0) <= (1.2 + 12 * (FLAT_PARTS / lines) ** 0.5) * levels.min(0)
    heights = np.concatenate([spectrum.heights, envelopes.heights.reshape(channels, -1)], axis=1)
    return flat & (heights.max(1) < np.log(heights.shape[1]) + CHANCE_HEIGHT)
