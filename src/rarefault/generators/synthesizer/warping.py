"""Lining up the events of transients in time."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import gaussian_filter1d, map_coordinates
from scipy.signal import savgol_filter

from rarefault.storage.stored import Stored


@dataclass
class Alignment(Stored):
    """The settings of the dynamic time warping."""

    segments: int = 64
    finest_points: int = 768  # Longer waveforms are compared at about this resolution.
    longest_delay: float = 1 / 8  # Of the length.
    stiffness: float = 0.005

    def delays(self, reference: np.ndarray, X: np.ndarray) -> np.ndarray:
        """(examples, samples): how much later than in `reference` each moment comes.

        Recordings start at a trigger, so the delay starts from zero.
        """
        length = X.shape[-1]
        stride = max(1, round(length / self.finest_points))
        spread = X.std(-1, keepdims=True).max(0) + 1e-30
        pattern, others = _slopes(reference / spread, stride), _slopes(X / spread, stride)
        points = pattern.shape[-1]
        reach = int(points * self.longest_delay)
        edges = np.unique(np.linspace(0, points, min(self.segments, points // 4) + 1).astype(int))
        shifted = sliding_window_view(np.pad(others, ((0, 0), (0, 0), (reach, reach))), points, -1)
        misfit = sum((shifted[:, channel] - own) ** 2 for channel, own in enumerate(pattern))
        costs = np.add.reduceat(misfit, edges[:-1], axis=-1) / ((pattern**2).sum() + 1e-6)
        paths = self._cheapest_paths(costs, points / len(edges)) * stride
        centres = (edges[1:] + edges[:-1]) / 2 * stride
        return np.array([np.interp(np.arange(length), centres, path) for path in paths])

    def _cheapest_paths(self, costs: np.ndarray, segment: float) -> np.ndarray:
        """A delay for each segment, by Viterbi's algorithm over (examples, delays, segments)."""
        reach = costs.shape[1] // 2
        options = np.arange(-reach, reach + 1)
        change = np.abs(options[:, None] - options)
        penalty = (self.stiffness * change / reach * (1 + change / segment)).astype(np.float32)
        total = np.where(options == 0, costs[..., 0], np.inf)
        origins = []
        for cost in np.moveaxis(costs[..., 1:], -1, 0):
            routes = total[:, None, :] + penalty
            origins.append(routes.argmin(-1))
            total = np.take_along_axis(routes, origins[-1][..., None], -1)[..., 0] + cost
        path = [total.argmin(-1)]
        for origin in reversed(origins):
            path.append(origin[np.arange(len(costs)), path[-1]])
        return options[np.array(path[::-1]).T]


def warp(signals: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Read each of (examples, channels, samples) at its own row of fractional times.

    Interpolation would dull the sensor's noise, so that is read from the nearest sample.
    """
    times = times.clip(0, signals.shape[-1] - 1)
    shapes = savgol_filter(signals, 7, 4)
    between = [
        [map_coordinates(channel, [own], mode="nearest") for channel in shape]
        for shape, own in zip(shapes, times, strict=True)
    ]
    return between + np.take_along_axis(signals - shapes, times.round().astype(int)[:, None], -1)


def _slopes(X: np.ndarray, stride: int) -> np.ndarray:
    """Compressed, so that small events count beside large ones."""
    slopes = gaussian_filter1d(X, 1.5 * stride, order=1)[..., ::stride]
    return (np.sign(slopes) * np.sqrt(np.abs(slopes))).astype(np.float32)
