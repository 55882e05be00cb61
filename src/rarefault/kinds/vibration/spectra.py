"""The spectrum of each segment of a recording, on one grid whatever the sampling rate.

The constants here fix what stored measurements mean. Changing one takes a new `measure_version`.
"""

from functools import lru_cache
from typing import Final, NamedTuple

import numpy as np
from scipy import fft

from rarefault.signal.numerics import TINY, centred

DECIBELS: Final = 10 / np.log(10)  # For each unit of the natural log of power.
FRAME_SECONDS: Final = 0.5  # Lines 2 Hz apart leave most of a band free of tones.
TAPERED: Final = 1 / 8  # Of a frame, at each end.
DYNAMIC_RANGE: Final = 1e-6  # What lies further below the mean density is leakage or rounding.
LOWEST_OCTAVE: Final = 16.0  # The upper edge of the first band of `impulsiveness`, in Hz.
FEWEST_LINES: Final = 16
FEWEST_TURNS: Final = 8  # It takes these to part the half orders, too.


class Spectra(NamedTuple):
    """In dB, as (..., channels, bands)."""

    power: np.ndarray  # The mean power density in each band of `band_edges`.
    floor: np.ndarray  # The same from the mean of logs, in which a few tones hardly count.
    impulsiveness: np.ndarray  # For each of `octave_tops`. It is 0 for Gaussian noise.


def band_edges(bands: int) -> np.ndarray:
    """In Hz. The band at f Hz is √f Hz wide, so that a higher rate only adds bands."""
    return np.arange(2, bands + 3) ** 2 / 4


def bands_below(frequency: float) -> int:
    return max(int(np.sqrt(4 * frequency)) - 2, 1)


def octave_tops(frequency: float) -> np.ndarray:
    """The upper edges of half-overlapping octaves, up to a frequency in Hz."""
    count = int(2 * np.log2(max(frequency / LOWEST_OCTAVE, 1))) + 1
    return LOWEST_OCTAVE * 2 ** (np.arange(count) / 2)


def segment_spectra(segment: np.ndarray, rate: float, turns: float) -> Spectra:
    """`segment` is (channels, samples). Frames overlap as much as it takes to cover it."""
    samples = segment.shape[1]
    length = fft.prev_fast_len(min(samples, max(round(FRAME_SECONDS * rate), 32)), real=True)
    starts = np.linspace(0, samples - length, int(np.ceil(samples / length - TAPERED))).astype(int)
    frames = centred(np.stack([segment[:, start : start + length] for start in starts], axis=1))
    # Scaling keeps the squares of any unit within the range of 32 bits.
    scale = np.abs(frames).max(axis=(1, 2)).astype(float) + TINY
    lines = fft.rfft((frames / scale[:, None, None]).astype(np.float32) * _taper(length))
    power = lines.real**2 + lines.imag**2
    power += DYNAMIC_RANGE * power.mean(axis=(1, 2), keepdims=True) + np.float32(TINY)

    edges = band_edges(bands_below(rate / 2)) * length / rate
    offset = np.log(2 * scale**2 / rate)[:, None]
    mean = np.log(_band_means(power.mean(axis=1), edges) + TINY) + offset
    floor = _band_means(np.log(power).mean(axis=1), edges) + np.euler_gamma + offset
    tops = (octave_tops(rate / 2) * length / rate).astype(int)
    impulsiveness = np.full((len(segment), len(tops)), np.nan)
    # In a few turns it would depend on how many impacts happen to fall in the clip.
    for band in np.flatnonzero((tops >= 2 * FEWEST_LINES) & (turns >= FEWEST_TURNS)):
        impulsiveness[:, band] = _impulsiveness(lines[..., tops[band] // 2 : tops[band]])
    return Spectra(DECIBELS * mean, DECIBELS * floor, DECIBELS * impulsiveness)


@lru_cache(maxsize=8)
def _taper(length: int) -> np.ndarray:
    """A Tukey window of unit energy, which wastes less of a short clip than Hann's does."""
    from_end = np.minimum(np.arange(length), np.arange(length)[::-1]) + 0.5
    window = np.sin(np.pi / 2 * np.minimum(from_end / (TAPERED * length), 1)) ** 2
    return (window / np.linalg.norm(window)).astype(np.float32)


def _band_means(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Means between fractional lines, so that a band may be narrower than a line."""
    sums = np.cumsum(values, axis=-1, dtype=float)
    lines = np.minimum((edges + 0.5).astype(int), values.shape[-1] - 1)
    return np.diff(sums[:, lines] + (edges - 0.5 - lines) * values[:, lines]) / np.diff(edges)


def _impulsiveness(band: np.ndarray) -> np.ndarray:
    """The log of the squared envelope's mean over its geometric mean, less that of noise."""
    points = fft.next_fast_len(band.shape[-1])
    margin = int(TAPERED * points)
    envelope = fft.ifft(band, points)[..., margin : points - margin]
    power = envelope.real**2 + envelope.imag**2 + np.float32(TINY)
    return np.log(power.mean(axis=(1, 2))) - np.log(power).mean(axis=(1, 2)) - np.euler_gamma
