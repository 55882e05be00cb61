"""The frequency and the complex amplitude of a signal's strongest tone."""

from typing import Final

import numpy as np

from rarefault.signal.numerics import TINY

PADDING: Final = 4
FINE = 32


def supply_frequency(phases: np.ndarray) -> np.ndarray:
    """Each window's strongest frequency in cycles a sample, interpolated between spectral lines."""
    points = PADDING * phases.shape[-1]
    spectra = np.fft.rfft((phases * np.hanning(phases.shape[-1])).astype(np.float32), points)
    power = (spectra.real**2 + spectra.imag**2).sum(1)
    peaks = power[:, 1:-1].argmax(1) + 1
    around = np.take_along_axis(power, peaks[:, None] + [-1, 0, 1], axis=1)
    below, top, above = np.log(around.astype(float) + TINY).T
    shifts = (above - below) / np.maximum(4 * top - 2 * below - 2 * above, TINY)
    return (peaks + shifts.clip(-0.5, 0.5)) / points


def phasors(X: np.ndarray, frequency: np.ndarray) -> np.ndarray:
    """The complex amplitude of each channel at each window's `frequency`."""
    taper = np.hanning(X.shape[-1])
    probe = rotation(-frequency, X.shape[-1]) * (2 * taper / taper.sum())
    return (X @ probe.view(float).reshape(len(X), -1, 2)).view(complex)[..., 0]


def rotation(frequency: np.ndarray, samples: int) -> np.ndarray:
    """A unit phasor turning at each frequency, as (frequencies, samples).

    It is a product of coarse and fine turns, which spares most of the exponentials.
    """
    steps = 2j * np.pi * frequency[:, None]
    coarse, fine = np.exp(steps * np.arange(0, samples, FINE)), np.exp(steps * np.arange(FINE))
    return (coarse[:, :, None] * fine[:, None]).reshape(len(steps), -1)[:, :samples]
