"""Filters that run down the rows of an array, and never use a later row."""

import numpy as np

from rarefault.monitoring.alarms import last_true, recent_count

SPIKE = 3


def moving_mean(X: np.ndarray, rows: int) -> np.ndarray:
    return recent_count(X, rows) / np.arange(1, len(X) + 1).clip(max=rows)[:, None]


def moving_median(X: np.ndarray) -> np.ndarray:
    """The median of each row and the two before it."""
    before, earlier = (X[(np.arange(len(X)) - lag).clip(min=0)] for lag in (1, 2))
    return X.clip(np.minimum(before, earlier), np.maximum(before, earlier))


def without_spikes(X: np.ndarray, baseline: int) -> np.ndarray:
    """No row lies further from the moving median than a few of the baseline's usual changes."""
    median, reach = moving_median(X), SPIKE * np.abs(changes(X[:baseline])).mean(axis=0)
    return X.clip(median - reach, median + reach)


def held(X: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Each column with its last known value in place of unknown ones, and 0 before the first."""
    latest = last_true(known)
    return np.where(latest < 0, 0, np.take_along_axis(X, latest, axis=0))


def rows_since(flags: np.ndarray) -> np.ndarray:
    return np.arange(len(flags))[:, None] - last_true(flags)


def changes(X: np.ndarray) -> np.ndarray:
    return np.diff(X, axis=0, prepend=X[:1])
