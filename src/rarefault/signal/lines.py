"""Telling a spectrum's lines from its noise.

The power in a bin of noise is exponentially distributed, whatever the noise. So a line's *height*
is defined as −ln of the probability that noise alone reaches it.
"""

from typing import Final, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rarefault.signal.numerics import TINY

PADDING: Final = 2  # Lines for each bin that the length resolves, so that no peak is missed.
# The median of n exponential values is as precise as the mean of (ln 2)² n. Under a Hann window
# about two bins in three are independent.
MEDIAN_EFFICIENCY: Final = np.log(2) ** 2 / 1.5


class Peaks(NamedTuple):
    rows: np.ndarray
    bins: np.ndarray  # Fractional, in units of the resolution.
    heights: np.ndarray


def noise_floor(power: np.ndarray, bins: int) -> np.ndarray:
    """The mean noise power under each line of (rows, lines), from a median over `bins`."""
    lines = power.shape[-1]
    hop = min(PADDING * bins, lines) // 2
    windows = sliding_window_view(power, 2 * hop, axis=-1)[..., ::hop, ::PADDING]
    medians = np.sort(windows)[..., windows.shape[-1] // 2] / np.float32(np.log(2)) + TINY
    # Straight lines between the windows' centres, and level beyond the first and the last.
    ends = np.concatenate(
        [medians[..., :1], medians, medians[..., -1:], medians[..., -1:]], axis=-1
    )
    ramps = ends[..., :-1, None] + np.diff(ends)[..., None] * (
        np.arange(hop, dtype=np.float32) / hop
    )
    return np.maximum(ramps.reshape(*power.shape[:-1], -1)[..., :lines], np.float32(TINY))


def line_heights(ratios: np.ndarray, bins: int) -> np.ndarray:
    """Heights from powers over a `noise_floor` of `bins`.

    The floor is an estimate, which makes the ratio F-distributed. This is that law's tail.
    """
    freedom = np.float32(MEDIAN_EFFICIENCY * min(bins, ratios.shape[-1] / PADDING))
    return freedom * np.log1p(ratios / freedom)


def find_peaks(power: np.ndarray, heights: np.ndarray, least: float) -> Peaks:
    """The local maxima of (rows, lines) that reach a height, placed by parabolic interpolation."""
    middle = power[:, 1:-1]
    rows, at = np.nonzero(
        (heights[:, 1:-1] >= least) & (middle > power[:, :-2]) & (middle >= power[:, 2:])
    )
    left, top, right = (np.log(power[rows, at + shift] + TINY, dtype=float) for shift in range(3))
    offsets = (left - right) / (2 * (left - 2 * top + right) - TINY)
    return Peaks(rows, (at + 1 + offsets) / PADDING, heights[rows, at + 1])


def family_height(heights: np.ndarray, ignored: int = 1) -> np.ndarray:
    """−ln of the probability that noise gives lines (..., lines) at least as high as these.

    The highest `ignored` count only as much as the next, so that a line or two is no family. For
    n lines of noise that sum is Gamma(n − ignored), by Rényi's representation of order statistics.
    """
    kept = heights.shape[-1] - ignored
    ranked = np.sort(heights)
    total = ranked[..., :kept].sum(-1, dtype=float) + ignored * ranked[..., kept - 1]
    series = 1.0
    for term in range(kept - 1, 0, -1):
        series = 1 + series * total / term
    return total - np.log(series)
