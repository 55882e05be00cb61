"""The measures of likeness that the five papers report.

Each rewards closeness alone, so a generator that emits the class mean does well on them. Read
them beside `spread`, and beside what real data scores.
"""

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from rarefault.classifiers import squared_distances
from rarefault.signal.numerics import batches, centred, unit_length

SSIM_WINDOW = 7
PAIRS_AT_ONCE = 16  # Their diagonals then stay in the processor's cache.
ROWS_AT_ONCE = 500


def frechet_distance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The discrete Fréchet distance between the values of paired curves, (..., samples) each.

    The cells of one anti-diagonal of the usual table depend only on the two before it, so each
    anti-diagonal is computed at once, for many pairs, and memory stays linear.
    """
    pairs = np.broadcast_shapes(first.shape[:-1], second.shape[:-1])
    sides = (batches(_as_rows(curves, pairs), PAIRS_AT_ONCE) for curves in (first, second))
    return np.concatenate(list(map(_frechet, *sides))).reshape(pairs)


def _frechet(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    forward, backward = (np.ascontiguousarray(c.T, float) for c in (first, second[:, ::-1]))
    rows, columns = len(forward), len(backward)
    # Entry i + 1 of a diagonal holds row i; entry 0 is the border.
    older, previous, current = np.full((3, rows + 1, forward.shape[1]), np.inf)
    previous[1] = np.abs(forward[0] - backward[-1])
    for diagonal in range(1, rows + columns - 1):
        low, high = max(0, diagonal - columns + 1), min(diagonal + 1, rows)
        shift = columns - 1 - diagonal
        gaps = forward[low:high] - backward[low + shift : high + shift]
        best = current[low + 1 : high + 1]
        np.minimum(previous[low:high], previous[low + 1 : high + 1], out=best)
        np.minimum(best, older[low:high], out=best)
        np.maximum(best, np.abs(gaps, out=gaps), out=best)
        older, previous, current = previous, current, older
    return previous[rows]


def _as_rows(curves: np.ndarray, pairs: tuple[int, ...]) -> np.ndarray:
    samples = curves.shape[-1]
    return np.broadcast_to(curves, (*pairs, samples)).reshape(-1, samples)


def similarity_matrices(
    real: np.ndarray, real_labels: np.ndarray, other: np.ndarray, other_labels: np.ndarray
) -> dict[str, pd.DataFrame]:
    """`pearson`, `euclidean` and `cosine`, each as a mean over all pairs of examples, with a row
    for each class of `real` and a column for each class of `other`. Channels are laid end to end.
    """
    real, other = (np.asarray(X, float).reshape(len(X), -1) for X in (real, other))
    centre = real.mean(axis=0)  # distances stay exact however large the common offset is
    left, right = _class_shares(real_labels), _class_shares(other_labels)
    shifted = other - centre
    distances = [
        np.sqrt(squared_distances(rows - centre, shifted)) @ right.to_numpy()
        for rows in batches(real, ROWS_AT_ONCE)
    ]

    def mean_products(first: np.ndarray, second: np.ndarray) -> pd.DataFrame:
        return (left.T @ unit_length(first)) @ (right.T @ unit_length(second)).T

    return {
        "pearson": mean_products(centred(real), centred(other)),
        "euclidean": left.T @ pd.DataFrame(np.concatenate(distances), columns=right.columns),
        "cosine": mean_products(real, other),
    }


def _class_shares(labels: np.ndarray) -> pd.DataFrame:
    """Weights, as (examples, classes), that take the mean of each class."""
    members = pd.get_dummies(np.asarray(labels), dtype=float)
    return members / members.sum()


def spread(X: np.ndarray) -> float:
    """The typical distance of a value from its mean over the examples; NaN for one example."""
    return float(np.sqrt(np.var(X, axis=0, ddof=1, dtype=float).mean())) if len(X) > 1 else np.nan


def reconstruction_scores(real: np.ndarray, rebuilt: np.ndarray) -> pd.DataFrame:
    """`rmse`, `mae`, `r2`, `ssim` and `psnr` of paired (windows, channels, samples), a row for
    each channel. The range that SSIM and PSNR need is that of the channel's real values.
    """
    real, rebuilt = np.asarray(real, float), np.asarray(rebuilt, float)
    over_channel = (0, 2)
    squared_error = np.mean((real - rebuilt) ** 2, axis=over_channel)
    ranges = np.ptp(real, axis=over_channel)
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = {
            "rmse": np.sqrt(squared_error),
            "mae": np.mean(np.abs(real - rebuilt), axis=over_channel),
            "r2": 1 - squared_error / np.var(real, axis=over_channel),
            "ssim": _local_ssim(real, rebuilt, ranges[:, None]).mean(axis=over_channel),
            "psnr": 10 * np.log10(ranges**2 / squared_error),
        }
    return pd.DataFrame(scores)


def _local_ssim(real: np.ndarray, rebuilt: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    """Structural similarity along time, in a uniform window, with the usual constants."""
    width = min(SSIM_WINDOW, real.shape[-1])
    first, second = (sliding_window_view(X, width, axis=-1) for X in (real, rebuilt))
    first_mean, second_mean = first.mean(axis=-1), second.mean(axis=-1)
    covariance = np.sum(centred(first) * centred(second), axis=-1) / (width - 1)
    variances = first.var(axis=-1, ddof=1) + second.var(axis=-1, ddof=1)
    level_floor, shape_floor = (0.01 * ranges) ** 2, (0.03 * ranges) ** 2
    levels = (2 * first_mean * second_mean + level_floor) / (
        first_mean**2 + second_mean**2 + level_floor
    )
    return levels * (2 * covariance + shape_floor) / (variances + shape_floor)


def autocorrelation(X: np.ndarray, lags: int) -> np.ndarray:
    """(channels, lags + 1) from (windows, channels, samples): the mean over windows of each
    window's autocorrelation about its own mean. A constant window counts as 0.
    """
    samples = X.shape[-1]
    power = np.abs(np.fft.rfft(unit_length(centred(X.astype(float))), 2 * samples)) ** 2
    return np.fft.irfft(power.mean(axis=0))[..., : min(lags + 1, samples)]


def cross_correlation(X: np.ndarray) -> np.ndarray:
    """The correlation between channels, (channels, channels), over all samples of all windows."""
    channels = unit_length(centred(X.swapaxes(0, 1).reshape(X.shape[1], -1).astype(float)))
    return channels @ channels.T
