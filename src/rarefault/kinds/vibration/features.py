"""Features of a window of vibration: its spectrum, impulsiveness and shaft harmonics."""

from functools import lru_cache
from typing import Final

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from rarefault.signal.numerics import TINY, batches, centred, unit_length

FRAME: Final = 1024
FLOOR_BANDS: Final = 64
TONE_BANDS: Final = 16
BURST_FRAME: Final = 64
BURST_BANDS: Final = 8
BURST_QUANTILES: Final = (0.1, 0.5, 0.9, 0.98)
SHAFT_ORDERS: Final = np.array([0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 6, 8])
ASSUMED_RPM: Final = (
    1800.0  # Where the speed is not known, orders of this one still tell tones apart.
)
ASSUMED_RATE: Final = 12_000.0
BATCH_VALUES = 500_000

FAMILY_SIZES = {
    "floor": FLOOR_BANDS,
    "tones": TONE_BANDS,
    "bursts": BURST_BANDS * len(BURST_QUANTILES),
    "shaft": len(SHAFT_ORDERS),
}
FAMILIES = np.repeat(list(FAMILY_SIZES), list(FAMILY_SIZES.values()))  # Of a channel's features.
# White noise's own tones and bursts, as ratios of power.
WHITE_TONES: Final = np.exp(np.euler_gamma)
WHITE_BURSTS: Final = (0.32, 0.86, 1.86, 2.77)


def vibration_features(X: np.ndarray, rate: float, rpm: float | np.ndarray = np.nan) -> np.ndarray:
    """A row for each of the (windows, channels, samples) in `X`, holding natural logs of power.

    - floor: the spectrum without its tones, which come and go with load and speed.
    - tones: how far the tones of a band lift it above that floor.
    - bursts: a band's quiet and loud moments beside its mean, which is its impulsiveness.
    - shaft: the power around each of SHAFT_ORDERS: unbalance, misalignment and looseness.

    `rpm` is one speed or one a window, NaN where it is not known. The features are averages, so
    windows of different lengths are comparable.
    """
    speeds = np.broadcast_to(np.where(np.greater(rpm, 0), rpm, ASSUMED_RPM), len(X))
    step = max(1, BATCH_VALUES // X[0].size)
    parts = zip(batches(X, step), batches(speeds, step), strict=True)
    rows = np.concatenate([_features(windows, rate, own) for windows, own in parts])
    return rows.reshape(len(X), -1)


def with_noise(features: np.ndarray, level: np.ndarray) -> np.ndarray:
    """What one channel's features would be with white noise added, whose floor is at `level`."""
    floor, tones, bursts, shaft = (features[..., name == FAMILIES] for name in FAMILY_SIZES)
    noise, power = np.exp(level), _band_means(np.exp(floor), TONE_BANDS)
    with_tones = power * np.exp(tones)
    tones = np.log((with_tones + noise * WHITE_TONES) / (power + noise))
    loudness = np.tile(_band_means(with_tones, BURST_BANDS), len(BURST_QUANTILES)) / WHITE_TONES
    white = np.repeat(WHITE_BURSTS, BURST_BANDS)
    bursts = np.log((loudness * np.exp(bursts) + noise * white) / (loudness + noise))
    shaft = np.broadcast_to(shaft, (*tones.shape[:-1], len(SHAFT_ORDERS)))
    return np.concatenate([np.logaddexp(floor, level), tones, bursts, shaft], axis=-1)


def _features(X: np.ndarray, rate: float, rpm: np.ndarray) -> np.ndarray:
    X = centred(X).astype(np.float32)
    power = _short_spectra(X, FRAME, overlaps=2)
    floor = _band_means(np.log(power).mean(axis=-2), FLOOR_BANDS)
    mean_power = _band_means(power.mean(axis=-2), TONE_BANDS)
    tones = np.log(mean_power) - np.log(_band_means(np.exp(floor), TONE_BANDS))
    return np.concatenate([floor, tones, _bursts(X), _shaft_harmonics(X, rate, rpm)], axis=-1)


def _short_spectra(X: np.ndarray, frame: int, overlaps: int) -> np.ndarray:
    """Power as (..., frames, lines), on one scale even where `X` does not fill a frame."""
    length = min(frame, X.shape[-1])
    frames = sliding_window_view(X, length, axis=-1)[..., :: length // overlaps, :]
    spectra = fft.rfft(frames * _taper(length), frame)[..., 1:]
    return spectra.real**2 + spectra.imag**2 + np.float32(TINY)


@lru_cache(maxsize=8)
def _taper(length: int) -> np.ndarray:
    return unit_length(np.hanning(length).astype(np.float32))


def _band_means(values: np.ndarray, bands: int) -> np.ndarray:
    return values.reshape(*values.shape[:-1], bands, -1).mean(axis=-1)


def _bursts(X: np.ndarray) -> np.ndarray:
    power = _band_means(_short_spectra(X, BURST_FRAME, overlaps=4), BURST_BANDS)
    ranks = np.rint(np.multiply(BURST_QUANTILES, power.shape[-2] - 1)).astype(int)
    quantiles = np.sort(power, axis=-2)[..., ranks, :]
    return np.log(quantiles / power.mean(axis=-2, keepdims=True)).reshape(*X.shape[:2], -1)


def _shaft_harmonics(X: np.ndarray, rate: float, rpm: np.ndarray) -> np.ndarray:
    samples = fft.prev_fast_len(X.shape[-1], real=True)
    turns = samples / rate * rpm[:, None, None] / 60
    lines = int(turns.max() * (SHAFT_ORDERS[-1] + 1)) + 3
    power = _short_spectra(X[..., :samples], samples, overlaps=1)[..., 0, :lines]
    orders = np.arange(1, power.shape[-1] + 1) / turns
    # Each filter is wide enough for a nominal speed that is a little off, and for one line.
    widths = np.maximum(0.08 + 0.02 * SHAFT_ORDERS[:, None], 0.5 / turns)
    filters = np.exp(-0.5 * ((orders - SHAFT_ORDERS[:, None]) / widths) ** 2)
    return np.log(power @ filters.swapaxes(1, 2) / samples + TINY)
