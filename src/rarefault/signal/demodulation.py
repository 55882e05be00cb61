"""A signal's spectrum and its envelope spectra over their noise floors, computed once."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Final

import numpy as np
from scipy import fft

from rarefault.signal.envelopes import band_envelopes
from rarefault.signal.lines import PADDING, line_heights, noise_floor
from rarefault.signal.numerics import centred
from rarefault.signal.spectra import hann
from rarefault.signal.whitening import flattened

NARROWEST_BAND: Final = 24  # In orders. A band shows no modulation faster than it is wide.
HIGHEST_ORDER: Final = 40.0
WIDEST_COMB: Final = 12.0  # In orders, above most fault frequencies.
DITHER: Final = 3e-5  # Of the peak, which is about the last bit of 16.
FLOOR_ORDERS: Final = 2.0
FLOOR_BINS: Final = 48


@dataclass(frozen=True, eq=False)
class Lines:
    """Spectra as (rows, lines), with `PADDING` lines to a bin."""

    power: np.ndarray  # The squared amplitude.
    floor: np.ndarray
    heights: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, turns: float, bins: int) -> "Lines":
        samples = x.shape[-1]
        spectra = fft.rfft(centred(x) * hann(samples), PADDING * samples)[:, : PADDING * bins]
        power = (np.abs(spectra) * np.float32(4 / samples)) ** 2
        width = max(int(FLOOR_ORDERS * turns), FLOOR_BINS)
        floor = noise_floor(power, width)
        return cls(power, floor, line_heights(power / floor, width))


@dataclass(frozen=True, eq=False)
class Demodulated:
    """Frequencies here are in bins: cycles in the whole signal, so that 1x lies at `turns`."""

    signal: np.ndarray  # (channels, samples), over `scale`
    scale: np.ndarray  # (channels, 1), which keeps squares within the range of 32 bits
    rate: float
    turns: float  # At the nominal speed.
    spectrum: Lines  # A row for each channel.
    bands: np.ndarray  # (bands, 2)
    envelopes: np.ndarray  # (channels × bands, points)
    envelope_spectra: Lines

    @classmethod
    def of(
        cls, x: np.ndarray, rate: float, rpm: float, highest_order: float = HIGHEST_ORDER
    ) -> "Demodulated":
        """Up to 2 % of the samples are left out, for a length whose transform is fast."""
        x = centred(np.atleast_2d(x)[:, : fft.prev_fast_len(x.shape[-1], real=True)])
        scale = np.abs(x).max(-1, keepdims=True).astype(float) + np.finfo(float).tiny
        x = (x / scale).astype(np.float32) + _dither(x.shape[1])
        turns, half = x.shape[1] / rate * rpm / 60, x.shape[1] // 2
        bins = min(max(int(highest_order * turns), FLOOR_BINS), half)
        spectrum = Lines.of(x, turns, half + 1)
        # From squared amplitudes under a Hann window to the power of a plain transform.
        floor = spectrum.floor[:, ::PADDING] * (x.shape[1] ** 2 / 6)
        flat = flattened(x, floor, max(int(WIDEST_COMB * turns), FLOOR_BINS))
        bands, envelopes = band_envelopes(flat, NARROWEST_BAND * turns, bins)
        envelopes = envelopes.reshape(-1, envelopes.shape[-1])
        envelope_spectra = Lines.of(envelopes, turns, bins)
        return cls(x, scale, rate, turns, spectrum, bands, envelopes, envelope_spectra)

    @property
    def resolution(self) -> float:
        """Hz to a bin."""
        return self.rate / self.signal.shape[1]


@lru_cache(maxsize=2)
def _dither(samples: int) -> np.ndarray:
    """A noise floor for a computed signal, whose rounding errors would pass for lines."""
    return np.random.default_rng(0).standard_normal(samples, np.float32) * np.float32(DITHER)
