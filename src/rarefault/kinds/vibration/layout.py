"""Reading measurements on the bands that a model's recordings share."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Final, Self

import numpy as np
from scipy.special import digamma, polygamma

from rarefault.analysis.records import HALF_ORDERS
from rarefault.errors import InputError
from rarefault.kinds.baseline import Measurements
from rarefault.kinds.vibration.conditions import SAME_SPEED, speed_spreads
from rarefault.kinds.vibration.levels import Levels, by_segment, recording_index
from rarefault.kinds.vibration.spectra import (
    DECIBELS,
    FEWEST_TURNS,
    FRAME_SECONDS,
    band_edges,
    bands_below,
    octave_tops,
)
from rarefault.signal.numerics import TINY
from rarefault.signal.resampling import common_rate
from rarefault.storage.stored import Stored

OCTAVES: Final = 6  # The highest ones, where impacts ring.
TAPER_EFFICIENCY: Final = 0.85  # The share of a spectrum's lines that are independent.
NOISE_HEIGHT: Final = 6.0  # The highest line of noise, among all bands.
ORDER_REACH: Final = 0.3
FAINT: Final = 0.05  # As a share of the power up to the highest half order.
FEWEST_SAMPLES: Final = 1024  # Unless the training clips are shorter.


@dataclass(frozen=True)
class Layout(Stored):
    """What a model's recordings have in common."""

    channels: int
    top: float  # The highest frequency, in Hz.
    frame: float  # In seconds.
    shortest: float  # The fewest seconds that can be judged.

    @classmethod
    def fit(cls, measurements: Measurements) -> Self:
        frames = np.minimum(measurements["segment_seconds"], FRAME_SECONDS)
        top = common_rate(measurements["grid_rate"].to_numpy()) / 2
        shortest = min(frames.min(), FEWEST_SAMPLES / (2 * top))
        return cls(len(measurements["rms"].iloc[0]), top, float(np.median(frames)), shortest)

    def frequencies(self, count: int, warp: float = 1) -> np.ndarray:
        """The centres of the bands, in Hz."""
        edges = band_edges(bands_below(self.top))
        return _filters(len(edges) - 1, count, warp) @ (edges[1:] + edges[:-1]) / 2

    def octaves(self) -> np.ndarray:
        """The upper edge of each band of `impulsiveness`, in Hz."""
        return octave_tops(self.top)[-OCTAVES:]

    def power(self, measurements: Measurements, count: int, warp: float = 1) -> Levels:
        """About `count` bands, which are equally wide unless a `warp` narrows the low ones."""
        density, filters, lines = self._bands(measurements, "power", count, warp)
        bias = digamma(lines) - np.log(lines)
        values = np.log(np.exp(density / DECIBELS) @ filters.T) - bias[:, None]
        return Levels(DECIBELS * values, DECIBELS**2 * polygamma(1, lines))

    def floor(self, measurements: Measurements, count: int, warp: float = 1) -> Levels:
        floor, filters, lines = self._bands(measurements, "floor", count, warp)
        return Levels(floor @ filters.T, (DECIBELS * np.pi) ** 2 / 6 / lines)

    def tonality(self, measurements: Measurements, count: int) -> np.ndarray:
        """The mean square by which tones lift each band (channels, bands) above its floor."""
        lift = self.power(measurements, count).values - self.floor(measurements, count).values
        # Impacts lift all bands alike.
        return np.square((lift - np.median(lift, axis=-1, keepdims=True)).clip(min=0)).mean(axis=0)

    def smeared(self, measurements: Measurements) -> np.ndarray:
        """The segments whose tones spread into the floor, as they are short or the speed varies."""
        sweeping = (speed_spreads(measurements) > SAME_SPEED)[recording_index(measurements)]
        return sweeping | (by_segment(measurements, "segment_seconds") < self.frame / 2)

    def impulsiveness(self, measurements: Measurements) -> Levels:
        values = self._stacked(measurements, "impulsiveness", len(octave_tops(self.top)))
        lines = by_segment(measurements, "segment_seconds")[:, None] * self.octaves() / 2
        return Levels(values[..., -OCTAVES:], DECIBELS**2 * (np.pi**2 / 6 - 1) / lines)

    def harmonics(self, measurements: Measurements) -> Levels:
        """The power around each half order, where a faint line is masked.

        A line is faint beside the others if it is so both as recorded and when integrated. Such
        lines come and go with the load.
        """
        lines = self._around_orders(measurements)
        integrated = (lines / HALF_ORDERS**2).sum(axis=-1, keepdims=True) * HALF_ORDERS**2
        masks = FAINT * np.minimum(lines.sum(axis=-1, keepdims=True), integrated)
        return _noiseless(DECIBELS * np.log(lines + masks + TINY))

    def prominence(self, measurements: Measurements) -> Levels:
        """The power around each half order over its noise floor, which no gain changes."""
        power, floor = (self._around_orders(measurements, name) for name in ("power", "floor"))
        return _noiseless(
            DECIBELS * np.log((power + TINY) / (np.median(floor, -1)[..., None] + TINY))
        )

    def envelope(self, measurements: Measurements) -> Levels:
        """The highest line of the envelope spectra in each quarter order, where it is no noise."""
        heights = np.stack(measurements["envelope"].tolist())[recording_index(measurements)]
        lines = heights[:, : heights.shape[1] // 2].reshape(len(heights), 1, -1, 4).max(axis=-1)
        values = DECIBELS * np.log(np.maximum(lines, NOISE_HEIGHT))
        values[by_segment(measurements, "segment_turns") < FEWEST_TURNS] = np.nan
        return _noiseless(values)

    def _around_orders(self, measurements: Measurements, column: str = "power") -> np.ndarray:
        """In bands that are wide enough for a speed that is a little off."""
        fastest = np.nan_to_num(measurements["nominal_rpm"].max()) / 60
        stored = bands_below(min(self.top, fastest * (HALF_ORDERS[-1] + 2) + 10))
        edges = band_edges(stored)
        power = np.exp(self._stacked(measurements, column, stored) / DECIBELS) * np.diff(edges)
        hertz = by_segment(measurements, "nominal_rpm")[:, None] / 60
        low, high = (hertz * (HALF_ORDERS + side * ORDER_REACH) for side in (-1, 1))
        inside = np.minimum(high[..., None], edges[1:]) - np.maximum(low[..., None], edges[:-1])
        lines = power @ (inside.clip(min=0) / np.diff(edges)).swapaxes(1, 2)
        seconds = by_segment(measurements, "segment_seconds")[:, None]
        lines[~(seconds * hertz >= FEWEST_TURNS)[:, 0]] = np.nan
        return lines

    def tones(self, measurements: Measurements) -> Levels:
        """The velocity of the line at each half order, or of the noise where that hides it.

        These are order-tracked, and measured once for a whole recording.
        """
        tones, floors = (
            np.array([cell[:, : len(HALF_ORDERS)] for cell in measurements[column]], float)
            for column in ("tones", "tone_floors")
        )
        return _noiseless(DECIBELS * np.log(np.maximum(tones, floors) ** 2 + TINY))

    def _bands(
        self, measurements: Measurements, column: str, count: int, warp: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The stored levels, the filters that merge them, and each filter's independent lines."""
        stored = bands_below(self.top)
        filters = _filters(stored, count, warp)
        widths = 1 / (filters**2 @ (1 / np.diff(band_edges(stored))))
        seconds = by_segment(measurements, "segment_seconds")
        lines = np.maximum(TAPER_EFFICIENCY * np.outer(seconds, widths), 1)
        return self._stacked(measurements, column, stored), filters, lines

    def _stacked(self, measurements: Measurements, column: str, bands: int) -> np.ndarray:
        if (seconds := measurements["segment_seconds"].min()) < 0.99 * self.shortest:
            raise InputError(
                f"it is too short: it lasts {seconds:.2g} s, and the model needs "
                f"{self.shortest:.2g} s. Record for longer."
            )
        for cell, rate in zip(measurements[column], measurements["grid_rate"], strict=True):
            if cell.shape[1] != self.channels:
                raise InputError(f"it has {cell.shape[1]} channels, and not {self.channels}.")
            if cell.shape[2] < bands - 1:
                raise InputError(
                    f"it is sampled at {rate:g} Hz, which does not cover the model's band up to "
                    f"{self.top:g} Hz. Record at {2 * self.top:g} Hz or more, or fit at this rate."
                )
        # A rate that was rounded down may lack the last band.
        cells = [cell.take(np.arange(bands), axis=2, mode="clip") for cell in measurements[column]]
        return np.concatenate(cells, dtype=float)


def _noiseless(values: np.ndarray) -> Levels:
    return Levels(values, np.zeros((len(values), values.shape[-1])))


@lru_cache(maxsize=32)
def _filters(stored: int, count: int, warp: float) -> np.ndarray:
    """Triangles, so that a tone that moves a little changes a band's level only a little."""
    edges = band_edges(stored)
    count = min(count, stored)
    places = ((edges[1:] + edges[:-1]) / 2 / edges[-1]) ** (1 / warp) * (count + 1)
    filters = np.maximum(1 - np.abs(places - np.arange(1, count + 1)[:, None]), 0) * np.diff(edges)
    filters = filters[filters.any(axis=1)]
    return filters / filters.sum(axis=1, keepdims=True)
