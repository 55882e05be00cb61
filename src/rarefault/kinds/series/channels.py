"""Counters, which are read as their increments."""

from collections.abc import Sequence

import numpy as np

FEWEST_COUNTS = 3
STEPS_A_RESET = 20


def find_counters(pieces: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
    """Which channels only count up or down, but for a rare reset. A piece is (channels, rows)."""
    steps = np.concatenate([np.diff(piece) for piece in pieces], axis=1)
    ups, downs = (steps > 0).sum(1), (steps < 0).sum(1)
    more, fewer = np.maximum(ups, downs), np.minimum(ups, downs)
    # A meter that runs backwards a little, as an idle turbine's does, still counts.
    rise, fall = steps.clip(min=0).sum(1), -steps.clip(max=0).sum(1)
    creeps = np.minimum(rise, fall) * STEPS_A_RESET**2 <= np.maximum(rise, fall) * 4
    return (more >= FEWEST_COUNTS) & ((fewer * STEPS_A_RESET <= more) | creeps)


def as_rates(X: np.ndarray, counters: Sequence[int]) -> np.ndarray:
    """(windows, channels, rows) with the counters' increments in place of their totals."""
    if not len(counters):
        return X
    X, at = X.copy(), list(counters)
    steps = np.diff(X[:, at], append=X[:, at, -1:])
    # A reset is a step against the count that is larger than any step with it.
    forward = np.where((steps > 0).sum(-1) >= (steps < 0).sum(-1), 1, -1)[..., None] * steps
    unknown = forward < -forward.max(-1, keepdims=True)
    unknown[..., -1] = True
    X[:, at] = np.where(unknown, np.median(steps, axis=-1, keepdims=True), steps)
    return X
