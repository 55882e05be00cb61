"""How much of an operation shows each of many small shapes, wherever they occur.

The filters and the pooling follow MiniRocket (Dempster, Schmidt and Webb, 2021).
"""

from dataclasses import dataclass
from typing import Final, Self

import numpy as np

from rarefault.kinds.transient.features import MOST_POINTS, coarsened
from rarefault.signal.numerics import batches
from rarefault.storage.stored import Stored

TAPS: Final = 9
DILATIONS: Final = (1, 2, 4, 8, 16, 32, 64)
FILTERS = 24
THRESHOLDS = 5
MOST_CHANNELS = 6
BATCH = 16


@dataclass
class Patterns(Stored):
    """The share of time for which each random filter's response exceeds each threshold.

    Neighbouring channels of like size also give their difference: that of two pressures is the
    force, and it is free of the supply's swings. It is taken twice, to weigh as much as the two.
    """

    mixes: np.ndarray  # (curves, channels)
    filters: np.ndarray  # (dilations, filters, taps)
    thresholds: np.ndarray  # (dilations, curves, filters, thresholds)

    @classmethod
    def fit(cls, X: np.ndarray, rng: np.random.Generator) -> Self:
        # A filter much wider than the operation would only repeat what a narrower one sees.
        points = min(X.shape[-1], MOST_POINTS)
        scales = max(sum((TAPS - 1) * step <= 1.5 * points for step in DILATIONS), 1)
        weights = np.tile(np.where(np.arange(TAPS) < 3, 2, -1), (scales, FILTERS, 1))
        filters = rng.permuted(weights, axis=-1).astype(np.float32)
        patterns = cls(_mixes(X), filters, np.empty(0))
        curves = patterns._curves(X[rng.permutation(len(X))[:BATCH]])
        thresholds = []
        for scale in range(scales):
            responses = patterns._responses(curves, scale)
            examples, *layout, points = responses.shape
            pooled = np.moveaxis(responses, 0, -2).reshape(*layout, examples * points)
            drawn = rng.integers(examples * points, size=(*layout, THRESHOLDS))
            thresholds.append(np.take_along_axis(pooled, drawn, axis=-1))
        patterns.thresholds = np.array(thresholds)
        return patterns

    def transform(self, X: np.ndarray) -> np.ndarray:
        return np.concatenate([self._shares(self._curves(batch)) for batch in batches(X, BATCH)])

    def _shares(self, curves: np.ndarray) -> np.ndarray:
        shares = []
        for scale, thresholds in enumerate(self.thresholds):
            above = self._responses(curves, scale)[..., None, :] > thresholds[..., None]
            shares.append(np.bitwise_count(np.packbits(above, axis=-1)).sum(-1) / above.shape[-1])
        return np.concatenate(shares, axis=1).reshape(len(curves), -1)

    def _curves(self, X: np.ndarray) -> np.ndarray:
        return (self.mixes @ coarsened(X)).astype(np.float32)

    def _responses(self, curves: np.ndarray, scale: int) -> np.ndarray:
        """(operations, curves, filters, points)"""
        dilation, points = DILATIONS[scale], curves.shape[-1]
        padded = np.pad(curves, ((0, 0), (0, 0), (TAPS // 2 * dilation,) * 2), "edge")
        taps = [padded[..., tap * dilation :][..., :points] - curves for tap in range(TAPS)]
        return self.filters[scale] @ np.stack(taps, axis=-2)


def _mixes(X: np.ndarray) -> np.ndarray:
    channels = np.eye(X.shape[1])[:MOST_CHANNELS]
    sizes = X.std((0, 2))[:MOST_CHANNELS]
    alike = np.maximum(sizes[:-1], sizes[1:]) < 2 * np.minimum(sizes[:-1], sizes[1:])
    return np.concatenate([channels, *[np.diff(channels, axis=0)[alike]] * 2])
