"""A vibration window's texture: its spectrum, envelope spectrum and amplitude distribution.

None of them depends on where the window starts, so textures can be blended where waveforms cannot.
"""

from typing import Final, NamedTuple

import numpy as np
from scipy import fft
from scipy.ndimage import uniform_filter1d
from scipy.signal.windows import tukey

BANDS: Final = 32
TINY: Final = 1e-12


class Texture(NamedTuple):
    """Each part is (windows, channels, values); all but the last two are of unit-RMS windows."""

    bands: np.ndarray  # Log amplitudes.
    envelope: np.ndarray  # Square roots of the squared signal's spectrum.
    amplitudes: np.ndarray  # Sorted samples.
    level: np.ndarray  # Log RMS.
    offset: np.ndarray

    @classmethod
    def of(cls, windows: np.ndarray) -> "Texture":
        unit = standard(windows)
        return cls(
            _bands(unit),
            np.sqrt(np.abs(_envelope_spectrum(unit))),
            np.sort(unit),
            np.log(windows.std(-1, keepdims=True) + TINY),
            windows.mean(-1, keepdims=True),
        )

    def take(self, rows: np.ndarray) -> "Texture":
        return Texture(*(part[rows] for part in self))

    def keys(self) -> np.ndarray:
        """Rows that lie close for similar windows."""
        sizes = np.abs(self.amplitudes) + TINY
        peakiness = [6 * np.log(sizes.mean(-1)), np.log(np.square(sizes**2).mean(-1) + TINY)]
        parts = [0.4 * self.bands, 1.5 * self.envelope, 2 * self.level, np.stack(peakiness, -1)]
        return np.concatenate(parts, axis=-1).reshape(len(sizes), -1)

    def impose(self, signals: np.ndarray, inner: slice, rounds: int) -> np.ndarray:
        """Adjust each signal until its `inner` part has this texture, offset aside.

        The margins take the wrap-around of filtering.
        """
        length, padded = self.amplitudes.shape[-1], signals.shape[-1]
        spread = _band_weights(length, padded)
        single = Texture(*(part.astype(np.float32) for part in self))
        # Changes of amplitude must not flood the quiet bands.
        allowed = np.exp((single.bands - single.bands.max(-1, keepdims=True)) / 2 @ spread)
        amplitudes = standard(np.sort(single.amplitudes))
        for _ in range(rounds):
            signals = standard(signals, inner)
            ranks = np.argsort(single._with_envelope(signals[..., inner]))
            shaped = signals.copy()
            np.put_along_axis(shaped[..., inner], ranks, amplitudes, axis=-1)
            spectrum = fft.rfft(signals) + allowed * fft.rfft(shaped - signals)
            lacking = single.bands - _bands(standard(fft.irfft(spectrum, padded)[..., inner]))
            signals = fft.irfft(spectrum * np.exp(lacking.clip(-3, 3) @ spread), padded)
        return standard(signals, inner) * np.exp(self.level)

    def _with_envelope(self, unit: np.ndarray) -> np.ndarray:
        """A step towards the envelope spectrum's heights; the impacts stay where they are."""
        length, envelope = unit.shape[-1], _envelope_spectrum(unit)
        lacking = envelope * (self.envelope**2 / (np.abs(envelope) + TINY) - 1)
        extra_power = fft.irfft(np.insert(lacking, 0, 0, axis=-1), length, norm="forward")
        power = uniform_filter1d(unit**2, length // envelope.shape[-1])
        return unit * np.exp((extra_power / (2 * power + 0.6)).clip(-0.5, 0.5))


def standard(signals: np.ndarray, inner: slice = slice(None)) -> np.ndarray:
    """Scaled so that the `inner` part has mean 0 and RMS 1."""
    part = signals[..., inner]
    return (signals - part.mean(-1, keepdims=True)) / (part.std(-1, keepdims=True) + TINY)


def power_spectrum(windows: np.ndarray, padded: int | None = None) -> np.ndarray:
    taper = tukey(windows.shape[-1], 0.25).astype(windows.dtype)
    return np.abs(fft.rfft(windows * taper, padded)) ** 2


def _envelope_spectrum(unit: np.ndarray) -> np.ndarray:
    return fft.rfft(unit**2, norm="forward")[..., 1 : unit.shape[-1] // 16 + 1]


def _band_edges(length: int) -> np.ndarray:
    """Equal bands, but finer at the bottom, where spectra are steepest."""
    equal = np.linspace(1, length // 2 + 1, min(BANDS, length // 8) + 1)
    return np.unique(np.r_[equal, equal[1] * np.array([0.3, 0.6])].astype(int))


def _bands(unit: np.ndarray) -> np.ndarray:
    edges = _band_edges(unit.shape[-1])
    power = np.add.reduceat(power_spectrum(unit), edges[:-1], axis=-1)
    power /= np.diff(edges)
    return np.log(power + TINY) / 2


def _band_weights(length: int, padded: int) -> np.ndarray:
    """(bands, frequencies): spreads a value a band smoothly over a padded signal's spectrum."""
    edges = _band_edges(length)
    centres, bins = (edges[1:] + edges[:-1] - 1) / 2, fft.rfftfreq(padded) * length
    return np.array([np.interp(bins, centres, band) for band in np.eye(len(centres))], np.float32)
