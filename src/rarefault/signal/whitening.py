"""Spectra made flat, so that a quiet resonance counts as much as a loud tone."""

from typing import Final

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from rarefault.signal.numerics import TINY, centred

TONE: Final = 2.0  # Times the noise's RMS, which noise itself exceeds in 2 % of bins.
SHAFT_SPACINGS: Final = 2  # The lowest, where a sound machine has a comb of tones too.
IMPULSIVE: Final = 3.5  # An envelope's kurtosis. Tones with random phases give 2 at most.
TAPER: Final = 0.02  # Of the length, at each end.


def whitened(x: np.ndarray) -> np.ndarray:
    """The Fourier transform with its phases only."""
    spectrum = tapered_transform(x)
    return spectrum / (np.abs(spectrum) + np.float32(TINY))


def flattened(x: np.ndarray, floor: np.ndarray, spacing: int) -> np.ndarray:
    """The Fourier transform of (channels, samples) over its noise's power `floor`, less its tones.

    Tones are cut down to the noise, since their beats would pass for impacts. But impacts with no
    slip are a long comb of tones, so lines that recur within every `spacing` bins are kept if they
    add up to pulses. Keeping only the phases would lose those, and cost all other impacts 2 dB.
    """
    spectrum = tapered_transform(x) * (1 / np.sqrt(floor, dtype=np.float32))
    sizes = np.abs(spectrum)
    highest = np.maximum.reduceat(sizes, np.arange(0, sizes.shape[1], spacing), axis=1)
    highest[:, :SHAFT_SPACINGS] = 0
    # A morphological opening leaves only what lasts over three spacings.
    for extreme in (np.min, np.max):
        highest = extreme(sliding_window_view(np.pad(highest, [(0, 0), (1, 1)]), 3, axis=1), -1)
    flat = spectrum * (TONE / np.maximum(sizes, TONE))
    for channel in np.flatnonzero(highest.max(1) > 2 * TONE):
        ceiling = np.repeat(highest[channel], spacing)[: sizes.shape[1]]
        excess = (np.minimum(sizes[channel], ceiling) - TONE) * (sizes[channel] > 1.5 * TONE)
        comb = spectrum[channel] * (np.maximum(excess, 0) / np.maximum(sizes[channel], TONE))
        points = fft.next_fast_len(len(comb))
        power = np.abs(fft.ifft(comb, points)[points // 4 : -points // 4], dtype=float) ** 2
        if np.mean(power**2) > IMPULSIVE * np.mean(power) ** 2:
            flat[channel] += comb
    return flat


def tapered_transform(x: np.ndarray) -> np.ndarray:
    spectrum = fft.rfft(centred(x) * _taper(x.shape[-1]))
    spectrum[..., 0] = 0
    return spectrum


def _taper(samples: int) -> np.ndarray:
    """Soft ends, without which a strong tone leaks over the whole spectrum."""
    window = np.ones(samples, np.float32)
    ramp = np.sin(np.linspace(0, np.pi / 2, int(TAPER * samples) + 2)[1:-1]) ** 2
    window[: len(ramp)], window[samples - len(ramp) :] = ramp, ramp[::-1]
    return window
