"""The decimal places of a table's columns."""

import numpy as np

MOST_DECIMALS = 9


def resolution(X: np.ndarray) -> np.ndarray:
    """Each column's last decimal place, such as 0.1; 0 where values are not rounded."""
    steps = np.zeros(X.shape[1])
    for decimals in range(MOST_DECIMALS, -1, -1):
        steps[~(np.abs(X.round(decimals) - X) > 1e-13 * np.abs(X)).any(0)] = 10.0**-decimals
    return steps


def rounded(values: np.ndarray, steps: np.ndarray | float) -> np.ndarray:
    scale = np.round(1 / np.where(steps > 0, steps, 1))
    return np.where(steps > 0, np.round(values * scale) / scale, values)


def rounding_error(X: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The most that rounding can have moved each cell, to six significant digits at best."""
    return steps / 2 + 5e-6 * np.abs(X)
