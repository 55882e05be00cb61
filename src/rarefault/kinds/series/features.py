"""Timestamped channels: level, trend and the relations between channels."""

from collections.abc import Sequence
from itertools import combinations
from typing import Final

import numpy as np

from rarefault.kinds.base import by_channel

MEASURES: Final = ("mean", "highest", "spread of", "trend of")
MOST_RELATED: Final = 12  # Pairs grow with the square of the channels.


def series_features(X: np.ndarray, channels: Sequence[str]) -> dict[str, np.ndarray]:
    """Features of (windows, channels, rows). A trend is the fitted change over the window."""
    means, spreads = X.mean(-1), X.std(-1)
    varying = X - means[..., None]
    time = np.linspace(-0.5, 0.5, X.shape[-1])
    measures = means, X.max(-1), spreads, varying @ time / (time @ time)
    features = by_channel(dict(zip(MEASURES, measures, strict=True)), channels)
    scaled = varying / np.where(spreads > 0, spreads, 1)[..., None]
    for first, second in combinations(range(min(len(channels), MOST_RELATED)), 2):
        name = f"correlation of {channels[first]} and {channels[second]}"
        features[name] = (scaled[:, first] * scaled[:, second]).mean(-1)
    return features


def involving(channels: np.ndarray) -> np.ndarray:
    """From marks on (windows, channels) to marks on the features that are computed from them."""
    first, second = np.triu_indices(min(channels.shape[1], MOST_RELATED), 1)
    return np.c_[np.tile(channels, len(MEASURES)), channels[:, first] | channels[:, second]]
