"""Motor currents: phasors, symmetrical components and harmonics."""

from collections.abc import Sequence

import numpy as np

from rarefault.signal.numerics import centred

TURN = np.exp(2j * np.pi / 3)
HARMONICS = (2, 3, 5, 7)
PADDING, FINE = 4, 32
TINY = 1e-30
# A shorted turn shows in these: the ratio's size gives the severity, and its angle the phase.
UNBALANCE = (
    "negative-sequence ratio",
    "in-phase negative-sequence ratio",
    "quadrature negative-sequence ratio",
)
AMPLITUDE = "current amplitude"
SEVERITY = "negative-sequence current"  # Unlike the ratio, it hardly changes with the load.


def current_features(X: np.ndarray, channels: Sequence[str]) -> dict[str, np.ndarray]:
    """Features of (windows, channels, samples), whatever the phase order and supply frequency.

    The first three channels are the phases; of two, the third is implied; one has no sequences.
    Further channels, such as torque, give their mean and ripple. A window needs a few cycles.
    """
    varying = centred(X)
    phases = varying[:, :3]
    if X.shape[1] == 2:
        phases = np.concatenate([phases, -phases.sum(1, keepdims=True)], axis=1)
    supply = supply_frequency(phases)
    fundamentals = phasors(phases, supply)
    size = np.linalg.norm(fundamentals, axis=1) + TINY

    features = _sequences(fundamentals) if X.shape[1] > 1 else {}
    features[AMPLITUDE] = size / np.sqrt(phases.shape[1])
    for order in HARMONICS:
        harmonic = np.linalg.norm(phasors(phases, order * supply), axis=1)
        features[f"harmonic {order} ratio"] = np.where(order * supply < 0.5, harmonic / size, 0)
    sine = np.real(fundamentals[..., None] * rotation(supply, X.shape[-1])[:, None])
    rest = np.linalg.norm((phases - sine).std(-1), axis=1)
    features["distortion ratio"] = np.sqrt(2) * rest / size

    ripples = np.abs(phasors(varying[:, 3:], 2 * supply))
    for extra, name in enumerate(channels[3:]):
        features[f"mean {name}"] = X[:, 3 + extra].mean(-1)
        features[f"{name} ripple at twice the supply"] = ripples[:, extra]
    return features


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


def _sequences(fundamentals: np.ndarray) -> dict[str, np.ndarray]:
    forward, backward = fundamentals @ [1, TURN, TURN**2], fundamentals @ [1, TURN**2, TURN]
    # The stronger rotation is the positive one, in whichever order the phases were wired.
    in_order = np.abs(forward) >= np.abs(backward)
    positive = np.where(in_order, forward, backward) + TINY
    negative = np.where(in_order, backward, forward) / positive
    features = dict(zip(UNBALANCE, (np.abs(negative), negative.real, negative.imag), strict=True))
    features[SEVERITY] = np.abs(negative * positive) / 3
    features["zero-sequence ratio"] = np.abs(fundamentals.sum(1) / positive)
    return features
