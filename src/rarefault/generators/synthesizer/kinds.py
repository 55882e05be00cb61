"""Telling the kind of data from a bare array."""

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.signal.windows import hann

from rarefault.signal.numerics import centred, unit_length

WIDEST_TABLE_TAKEN_ON_TRUST = 127
LONGEST_LONE_SERIES = 256
EXAMPLES_READ = 64


def infer_kind(X: np.ndarray) -> str:
    """The kind of one class's (examples, features) or (examples, channels, samples)."""
    X = X[:EXAMPLES_READ]
    if X.ndim == 2:
        return infer_kind(X[:, None]) if _runs_in_time(X) else "table"
    X = centred(X[:, :3])
    power = np.abs(np.fft.rfft(X * hann(X.shape[-1]))) ** 2
    power = (power / (power.sum(-1, keepdims=True) + 1e-300)).mean(1)
    in_one_tone = 5 * uniform_filter1d(power[:, 3:], 5, mode="constant").max(-1)
    if np.median(in_one_tone) > 0.85:
        return "current"
    if len(X) > 1 and _activity_agrees(X):
        return "transient"
    if power[:, : max(4, X.shape[-1] // 256)].sum(-1).mean() < 0.3:
        return "vibration"
    return "transient" if len(X) == 1 and X.shape[-1] > LONGEST_LONE_SERIES else "series"


def _runs_in_time(X: np.ndarray) -> bool:
    """Whether neighbouring columns move together, as samples do and features need not."""
    if X.shape[1] <= WIDEST_TABLE_TAKEN_ON_TRUST or np.isnan(X).any():
        return False
    varying = X - X.mean(0) if len(X) > 1 else X
    varying = varying / (np.abs(varying).mean(0) + 1e-300) if len(X) > 2 else varying
    varying = varying - varying.mean(1, keepdims=True)
    echoes = [abs((varying[:, lag:] * varying[:, :-lag]).mean()) for lag in range(1, 9)]
    return bool(max(echoes) > 0.25 * (varying**2).mean())


def _activity_agrees(X: np.ndarray) -> bool:
    """Whether things happen at about the same moments in every example."""
    activity = uniform_filter1d(np.abs(np.diff(X)).mean(1), max(1, X.shape[-1] // 16))
    activity = unit_length(centred(activity))
    return bool((activity @ activity.T)[np.triu_indices(len(X), 1)].mean() > 0.5)
