"""Recordings that say nothing of the machine: it stood still, or a sensor failed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from rarefault.data import Dataset
from rarefault.diagnosis.sampling import at_most
from rarefault.features import channel_names
from rarefault.signal.numerics import is_finite
from rarefault.storage.stored import Stored

MOST_SAMPLES, MOST_A_CLASS = 200_000, 100
BLOCK = 16  # Equal samples in a row that count as a standstill of the reading.
# Of the gap between the usual share of standstill and all of it, how much is too much.
STUCK_MARGIN = {"vibration": 0.2, "current": 0.2, "transient": 0.6, "series": 0.99}
SERIES_ROWS = 64
# The share of samples at the extremes, beyond twice the usual, that is bad clipping.
CLIPPED_SHARE = {"vibration": 0.04, "current": 0.1, "transient": 0.1, "series": np.inf}
# Levels as a share of the quietest in training: silent, and too faint to be more than hiss.
SILENT, FAINT = 0.02, 0.2


@dataclass
class SensorCheck(Stored):
    """Each limit allows for what a class shows in training, such as a flat top or a dead phase."""

    kind: str
    stuck: np.ndarray
    clipped: np.ndarray
    quietest: np.ndarray

    @classmethod
    def fit(cls, data: Dataset, rng: np.random.Generator) -> Self:
        """Examples without a label, such as a target's, count as a class of their own."""
        codes = pd.factorize(data.info["label"], use_na_sentinel=False)[0]
        rows = at_most(codes, MOST_A_CLASS, rng)
        measured = np.array([_measures(data.signals[row], data.kind) for row in rows])
        by_class = [measured[codes[rows] == code] for code in np.unique(codes)]
        stuck, clipped, _ = np.max([np.quantile(m, 0.9, axis=0) for m in by_class], axis=0)
        quietest = np.min([np.quantile(m[:, 2], 0.1, axis=0) for m in by_class], axis=0)
        stuck += (1 - stuck) * STUCK_MARGIN[data.kind]
        return cls(data.kind, stuck, 2 * clipped + CLIPPED_SHARE[data.kind], quietest)

    def problems(self, data: Dataset) -> np.ndarray:
        """For each recording, why it cannot be diagnosed, or ""."""
        names = channel_names(len(self.quietest), data.channels)
        facts = zip(data.signals, data.numbers("rpm"), strict=True)
        return np.array([self._problem(signal, rpm, names) for signal, rpm in facts], object)

    def _problem(self, signal: np.ndarray, rpm: float, channels: Sequence[str]) -> str:
        if not is_finite(signal):
            return "NaN or infinite samples"
        if rpm == 0:
            return "machine stopped: its speed is 0"
        stuck, clipped, levels = _measures(signal, self.kind)
        for at, name in enumerate(channels):
            if stuck[at] > self.stuck[at]:
                cause = "dead or stuck sensor" + ", or machine stopped" * (self.kind == "series")
                return f"{cause}: {name} does not change for {stuck[at]:.0%} of the time"
        if self.kind == "series":
            return ""
        quiet = levels < np.where(_is_hiss(signal), FAINT, SILENT) * self.quietest
        if quiet.any():
            at = int(quiet.argmax())
            cause = "machine stopped, dead sensor or other unit" if quiet.all() else "dead sensor"
            share = levels[at] / self.quietest[at]
            return f"{cause}: {channels[at]} has {share:.1%} of its lowest level in training"
        for at in np.flatnonzero(clipped > self.clipped).tolist():
            return f"clipped sensor: {clipped[at]:.0%} of {channels[at]} is at its limits"
        return ""


def _measures(signal: np.ndarray, kind: str) -> np.ndarray:
    """For each channel: its share of standstill, its share at the extremes, and its level."""
    block = min(BLOCK, signal.shape[1])
    blocks = signal[:, : signal.shape[1] // block * block].reshape(len(signal), -1, block)
    blocks = blocks[:, :: -(-signal.shape[1] // MOST_SAMPLES)]
    # An idle hour is nothing unusual in a series, so a short stretch is judged as part of a long.
    judged = max(blocks.shape[1], SERIES_ROWS // block if kind == "series" else 1)
    stuck = (blocks == blocks[..., :1]).all(-1).sum(-1) / judged
    samples = blocks.reshape(len(signal), -1)
    low, high = samples.min(-1, keepdims=True), samples.max(-1, keepdims=True)
    at_low, at_high = (samples == low).sum(-1) - 1, (samples == high).sum(-1) - 1
    if kind == "transient":  # It rests at its other extreme.
        extreme = np.where((np.abs(low) > np.abs(high))[:, 0], at_low, at_high)
    else:
        extreme = at_low + at_high
    return np.array([stuck, extreme / samples.shape[1], samples.std(-1, dtype=float)])


def _is_hiss(signal: np.ndarray) -> np.ndarray:
    """Whether each channel is white noise. A machine that runs, however quietly, colours it."""
    start = signal[:, :16384].astype(float)
    start -= start.mean(-1, keepdims=True)
    echoes = [np.abs((start[:, lag:] * start[:, :-lag]).sum(-1)) for lag in range(1, 9)]
    return np.max(echoes, axis=0) <= (0.05 + 3 / np.sqrt(start.shape[1])) * (start**2).sum(-1)
