"""Motor currents: phasors, symmetrical components and harmonics."""

from collections.abc import Sequence
from typing import Final

import numpy as np

from rarefault.signal.numerics import TINY, centred
from rarefault.signal.phasors import phasors, rotation, supply_frequency

TURN: Final = np.exp(2j * np.pi / 3)
HARMONICS: Final = (2, 3, 5, 7)
# A shorted turn shows in these: the ratio's size gives the severity, and its angle the phase.
UNBALANCE = (
    "negative-sequence ratio",
    "in-phase negative-sequence ratio",
    "quadrature negative-sequence ratio",
)
AMPLITUDE = "current amplitude"
DISTORTION = "distortion ratio"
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
    features[DISTORTION] = np.sqrt(2) * rest / size

    ripples = np.abs(phasors(varying[:, 3:], 2 * supply))
    for extra, name in enumerate(channels[3:]):
        features[f"mean {name}"] = X[:, 3 + extra].mean(-1)
        features[f"{name} ripple at twice the supply"] = ripples[:, extra]
    return features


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
