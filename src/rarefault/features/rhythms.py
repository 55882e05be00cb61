"""Evidence in an envelope spectrum that something strikes at a given order of shaft speed."""

from typing import NamedTuple

import numpy as np

from rarefault.features.envelope import PADDING, band_envelopes

TOLERANCE = 0.04  # A nominal speed that is 3 % off, and slip.
OFF_NOMINAL_PENALTY = 0.1  # At the edge of the tolerance; settles ties between close orders.
HARMONICS = 4
# Slow rhythms need more harmonics to be told from the mere modulation of a faster one.
SLOW_ORDER, SLOW_HARMONICS = 1.5, 6
SIDEBAND_WEIGHT = 0.25
# In a few turns noise gets fewer tries and scores less. This keeps its level the same.
SHORT_ALLOWANCE, SHORT_TURNS = 0.25, 8
NOISE_HEIGHT = 0.3  # Heights are logs of the amplitude over the floor.
PEAK_HEIGHT = np.log(2.5)
SEARCHED_ORDERS = (0.3, 16.0)


class Rhythm(NamedTuple):
    """What was found near one order. Noise scores about 0.65, and a clear defect 1.5 to 3.5."""

    score: float
    order: float
    harmonics: float  # How many multiples of it stand clear of the floor.
    sidebands: float  # Their mean height.


NOT_LOOKED_FOR = Rhythm(0, np.nan, 0, 0)


def find_rhythms(
    signal: np.ndarray, rate: float, rpm: float, orders: np.ndarray, spacings: np.ndarray
) -> list[Rhythm]:
    """The best comb of harmonics near each of `orders`, in any band of any channel.

    `spacings` give the order of each one's sidebands, or 0 for none. An unknown order scores 0.
    """
    if np.isnan(orders).all():
        return [NOT_LOOKED_FOR] * len(orders)
    axis, heights = _heights(signal, rate, rpm, np.nanmax(orders))
    return [
        NOT_LOOKED_FOR if np.isnan(order) else _best_near(axis, heights, order, spacing)
        for order, spacing in zip(orders, spacings, strict=True)
    ]


def strongest_rhythm(signal: np.ndarray, rate: float, rpm: float) -> Rhythm:
    """The best comb at any order, for a machine whose fault frequencies are not known."""
    axis, heights = _heights(signal, rate, rpm, SEARCHED_ORDERS[1])
    candidates = np.arange(*SEARCHED_ORDERS, axis[1] / HARMONICS)
    scores = _combs(axis, heights, candidates, HARMONICS).mean(axis=1).max(axis=0)
    return _best_near(axis, heights, candidates[scores.argmax()], 0)


def _heights(
    signal: np.ndarray, rate: float, rpm: float, order: float
) -> tuple[np.ndarray, np.ndarray]:
    highest = max(order * HARMONICS, SLOW_ORDER * SLOW_HARMONICS) * (1 + TOLERANCE) + 1
    axis, spectra = band_envelopes(signal, rate, rpm, highest)
    # On a log scale, one strong line cannot stand in for a row of harmonics.
    return axis, np.log(np.maximum(spectra, 1))


def _combs(axis: np.ndarray, heights: np.ndarray, orders: np.ndarray, count: int) -> np.ndarray:
    """Heights as (bands, harmonics, orders)."""
    return heights[:, _lines(axis, np.arange(1, count + 1)[:, None] * orders)]


def _lines(axis: np.ndarray, orders: np.ndarray) -> np.ndarray:
    return np.minimum(np.rint(np.abs(orders) / axis[1]).astype(int), len(axis) - 1)


def _best_near(axis: np.ndarray, heights: np.ndarray, nominal: float, spacing: float) -> Rhythm:
    count = SLOW_HARMONICS if nominal < SLOW_ORDER else HARMONICS
    steps = int(nominal * TOLERANCE * count / axis[1]) + 1
    offsets = np.arange(-steps, steps + 1) / steps
    speeds = 1 + TOLERANCE * offsets
    combs = _combs(axis, heights, nominal * speeds, count)
    scores = combs.mean(axis=1) - OFF_NOMINAL_PENALTY * offsets**2
    band, best = divmod(int(scores.argmax()), len(speeds))

    sidebands = 0.0
    if spacing > 0:
        beside = nominal * np.array([1, 1, 2, 2]) + spacing * np.array([-1, 1, -1, 1])
        sidebands = heights[band, _lines(axis, beside * speeds[best])].mean()
    score = scores[band, best] + SIDEBAND_WEIGHT * max(sidebands - NOISE_HEIGHT, 0)
    score += SHORT_ALLOWANCE * np.exp(-1 / (PADDING * axis[1] * SHORT_TURNS))
    harmonics = int(np.count_nonzero(combs[band, 1:, best] > PEAK_HEIGHT))
    return Rhythm(score, nominal * speeds[best], harmonics, sidebands)
