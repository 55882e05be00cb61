"""Recordings that say nothing of the machine: it stood still, or a sensor failed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final, Self

import numpy as np
import pandas as pd

from rarefault.data import Dataset, Form, channel_names, form_of
from rarefault.data.segments import at_most
from rarefault.kinds.base import kind_of
from rarefault.signal.numerics import is_finite
from rarefault.storage.stored import Stored

MOST_SAMPLES: Final = 200000
MOST_A_CLASS = 100
BLOCK: Final = 16  # Equal samples in a row that count as a standstill of the reading.
SERIES_ROWS: Final = 64


@dataclass
class SensorCheck(Stored):
    """Each limit allows for what a class shows in training, such as a flat top or a dead phase."""

    kind: str
    stuck: np.ndarray
    clipped: np.ndarray
    quietest: np.ndarray
    # Levels as a share of the quietest in training. A faint one must be more than white noise.
    silent: float = 0.02
    faint: float = 0.2
    most_dead: float = 0.1  # The share of channels that may be missing, where the kind allows it.

    @classmethod
    def fit(cls, data: Dataset, rng: np.random.Generator) -> Self:
        """Examples without a label, such as a target's, count as a class of their own."""
        kind = kind_of(data.kind)
        codes = pd.factorize(data.info["label"], use_na_sentinel=False)[0]
        rows = at_most(codes, MOST_A_CLASS, rng)
        measured = np.array([_measures(data.signals[row], kind) for row in rows])
        by_class = [measured[codes[rows] == code] for code in np.unique(codes)]
        stuck, clipped, _ = np.max([np.quantile(m, 0.9, axis=0) for m in by_class], axis=0)
        quietest = np.min([np.quantile(m[:, 2], 0.1, axis=0) for m in by_class], axis=0)
        stuck += (1 - stuck) * kind.stuck_margin
        stuck[kind.resting_channels(data)] = 1
        return cls(data.kind, stuck, 2 * clipped + kind.clipped_share, quietest)

    def problems(self, data: Dataset) -> np.ndarray:
        """For each recording, why it cannot be diagnosed, or ""."""
        names = channel_names(len(self.quietest), data.channels)
        facts = zip(data.signals, data.numbers("rpm"), strict=True)
        return np.array([self._problem(signal, rpm, names) for signal, rpm in facts], object)

    def _problem(self, signal: np.ndarray, rpm: float, channels: Sequence[str]) -> str:
        form = form_of(self.kind)
        if not is_finite(signal):
            if not (form.allows_missing and self.most_dead) or np.isinf(signal).any():
                return "NaN or infinite samples"
            if (dead := are_dead(signal)).mean() > self.most_dead:
                return f"dead sensor: no readings of {', '.join(np.array(channels)[dead])}"
        if rpm == 0:
            return "machine stopped: its speed is 0"
        stuck, clipped, levels = _measures(signal, form)
        for at, name in enumerate(channels):
            if stuck[at] > self.stuck[at]:
                cause = "dead or stuck sensor" + ", or machine stopped" * form.timed
                return f"{cause}: {name} does not change for {stuck[at]:.0%} of the time"
        if form.timed:
            return ""
        quiet = levels < np.where(_is_white_noise(signal), self.faint, self.silent) * self.quietest
        if quiet.any():
            at = int(quiet.argmax())
            cause = "machine stopped, dead sensor or other unit" if quiet.all() else "dead sensor"
            share = levels[at] / self.quietest[at]
            return f"{cause}: {channels[at]} has {share:.1%} of its lowest level in training"
        for at in np.flatnonzero(clipped > self.clipped).tolist():
            return f"clipped sensor: {clipped[at]:.0%} of {channels[at]} is at its limits"
        return ""


def resting_shares(signal: np.ndarray) -> np.ndarray:
    """The share of time for which each channel of (..., channels, rows) keeps one value."""
    block = min(BLOCK, signal.shape[-1])
    blocks = signal[..., : signal.shape[-1] // block * block].reshape(*signal.shape[:-1], -1, block)
    return (blocks == blocks[..., :1]).all(-1).mean(-1)


def are_dead(signal: np.ndarray) -> np.ndarray:
    """Which channels of (..., channels, rows) have no reading in most rows."""
    return np.isnan(signal).mean(-1) > 0.5


def _measures(signal: np.ndarray, form: Form) -> np.ndarray:
    """For each channel: its share of standstill, its share at the extremes, and its level."""
    block = min(BLOCK, signal.shape[1])
    blocks = signal[:, : signal.shape[1] // block * block].reshape(len(signal), -1, block)
    blocks = blocks[:, :: -(-signal.shape[1] // MOST_SAMPLES)]
    samples = blocks.reshape(len(signal), -1)
    # An idle hour is nothing unusual in a series, so a short segment is judged as part of a long.
    judged = max(blocks.shape[1], SERIES_ROWS // block if form.timed else 1)
    stuck = resting_shares(samples) * blocks.shape[1] / judged
    low, high = samples.min(-1, keepdims=True), samples.max(-1, keepdims=True)
    at_low, at_high = (samples == low).sum(-1) - 1, (samples == high).sum(-1) - 1
    if form.whole:  # It rests at its other extreme.
        extreme = np.where((np.abs(low) > np.abs(high))[:, 0], at_low, at_high)
    else:
        extreme = at_low + at_high
    return np.array([stuck, extreme / samples.shape[1], samples.std(-1, dtype=float)])


def _is_white_noise(signal: np.ndarray) -> np.ndarray:
    """Whether each channel is white noise. A running machine shapes the spectrum."""
    start = signal[:, :16384].astype(float)
    start -= start.mean(-1, keepdims=True)
    echoes = [np.abs((start[:, lag:] * start[:, :-lag]).sum(-1)) for lag in range(1, 9)]
    return np.max(echoes, axis=0) <= (0.05 + 3 / np.sqrt(start.shape[1])) * (start**2).sum(-1)
