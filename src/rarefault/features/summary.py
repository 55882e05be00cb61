"""One way from windows of any kind to rows of features."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rarefault import features
from rarefault.features.current import current_features
from rarefault.features.naming import by_channel, channel_names
from rarefault.features.series import series_features
from rarefault.features.transient import transient_features

OCTAVES = 6


def summarise(kind: str, X: Any, rate: float | None = None) -> np.ndarray:
    """A row of features for each of the (windows, channels, samples) in `X`.

    Nothing is fitted, so rows from different calls are comparable. A table's numbers are returned
    as they are; `TableFeatures` does more with them.
    """
    X = np.asarray(X, float)
    if kind == "table":
        return X
    if kind == "vibration":
        return features.vibration_features(X, rate or 12_000)
    return np.column_stack(list(readings(kind, X, rate).values()))


def readings(
    kind: str, X: np.ndarray, rate: float | None, channels: Sequence[str] | None = None
) -> dict[str, np.ndarray]:
    """The features of windows that an engineer would quote, by name and in their own units."""
    channels = channel_names(X.shape[1], channels)
    if kind == "current":
        return current_features(X, channels)
    if kind == "transient":
        return transient_features(X, channels, rate)
    if kind == "series":
        return series_features(X, channels)
    return by_channel(_condition_indicators(X, rate), channels)


def _condition_indicators(X: np.ndarray, rate: float | None) -> dict[str, np.ndarray]:
    squares = X * X
    power = squares.mean(-1) + 1e-30
    indicators = {"RMS of": np.sqrt(power), "kurtosis of": (squares * squares).mean(-1) / power**2}
    lines = 2 * np.abs(np.fft.rfft(X) / X.shape[-1]) ** 2
    for octave in range(OCTAVES):
        top, last = (rate or 1) / 2 ** (octave + 1), lines.shape[-1] >> octave
        band = f"{top / 2:.4g}-{top:.4g} {'Hz' if rate else 'cycles a sample'}"
        indicators[f"{band} RMS of"] = np.sqrt(lines[..., last // 2 : last].sum(-1))
    return indicators
