"""Harmonic families of impacts in an envelope spectrum, found with combs."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rarefault.signal.whitened_envelopes import PADDING, band_envelopes
from rarefault.storage.stored import Stored

PEAK_HEIGHT = np.log(2.5)  # Heights are logs of the amplitude over the floor.


class Family(NamedTuple):
    """What was found near one order. Noise scores about 0.65, and a clear defect 1.5 to 3.5."""

    score: float
    order: float
    harmonics: float  # How many multiples of it stand clear of the floor.
    sidebands: float  # Their mean height.


NOT_LOOKED_FOR = Family(0, np.nan, 0, 0)


@dataclass(frozen=True)
class CombSearch(Stored):
    tolerance: float = 0.04  # A nominal speed that is 3 % off, and slip.
    off_nominal_penalty: float = 0.1  # At the edge of the tolerance. It settles ties.
    harmonics: int = 4
    # A low order needs more harmonics to be told from the mere modulation of a higher one.
    slow_order: float = 1.5
    slow_harmonics: int = 6
    sideband_weight: float = 0.25
    # In a few turns noise gets fewer tries and scores less. This keeps its level the same.
    short_allowance: float = 0.25
    short_turns: float = 8
    noise_height: float = 0.3

    def near(
        self, signal: np.ndarray, rate: float, rpm: float, orders: np.ndarray, spacings: np.ndarray
    ) -> list[Family]:
        """The best comb of harmonics near each of `orders`, in any band of any channel.

        `spacings` give the order of each one's sidebands, or 0 for none. An unknown order scores 0.
        """
        if np.isnan(orders).all():
            return [NOT_LOOKED_FOR] * len(orders)
        axis, heights = self._heights(signal, rate, rpm, np.nanmax(orders))
        return [
            NOT_LOOKED_FOR if np.isnan(order) else self._best_near(axis, heights, order, spacing)
            for order, spacing in zip(orders, spacings, strict=True)
        ]

    def _heights(
        self, signal: np.ndarray, rate: float, rpm: float, order: float
    ) -> tuple[np.ndarray, np.ndarray]:
        reach = max(order * self.harmonics, self.slow_order * self.slow_harmonics)
        axis, spectra = band_envelopes(signal, rate, rpm, reach * (1 + self.tolerance) + 1)
        # On a log scale, one strong line cannot stand in for a row of harmonics.
        return axis, np.log(np.maximum(spectra, 1))

    def _best_near(
        self, axis: np.ndarray, heights: np.ndarray, nominal: float, spacing: float
    ) -> Family:
        count = self.slow_harmonics if nominal < self.slow_order else self.harmonics
        steps = int(nominal * self.tolerance * count / axis[1]) + 1
        offsets = np.arange(-steps, steps + 1) / steps
        speeds = 1 + self.tolerance * offsets
        combs = _combs(axis, heights, nominal * speeds, count)
        scores = combs.mean(axis=1) - self.off_nominal_penalty * offsets**2
        band, best = divmod(int(scores.argmax()), len(speeds))

        sidebands = 0.0
        if spacing > 0:
            beside = nominal * np.array([1, 1, 2, 2]) + spacing * np.array([-1, 1, -1, 1])
            sidebands = heights[band, _lines(axis, beside * speeds[best])].mean()
        score = scores[band, best] + self.sideband_weight * max(sidebands - self.noise_height, 0)
        score += self.short_allowance * np.exp(-1 / (PADDING * axis[1] * self.short_turns))
        harmonics = int(np.count_nonzero(combs[band, 1:, best] > PEAK_HEIGHT))
        return Family(score, nominal * speeds[best], harmonics, sidebands)


def _combs(axis: np.ndarray, heights: np.ndarray, orders: np.ndarray, count: int) -> np.ndarray:
    """Heights as (bands, harmonics, orders)."""
    return heights[:, _lines(axis, np.arange(1, count + 1)[:, None] * orders)]


def _lines(axis: np.ndarray, orders: np.ndarray) -> np.ndarray:
    return np.minimum(np.rint(np.abs(orders) / axis[1]).astype(int), len(axis) - 1)
