"""Judging a recording's spectra against the healthy machine's at a like speed and load."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from rarefault.data.held_out import alarm_threshold
from rarefault.kinds.baseline import Measurements
from rarefault.kinds.vibration.conditions import Conditions, Prediction
from rarefault.kinds.vibration.layout import Layout
from rarefault.kinds.vibration.levels import recording_index
from rarefault.kinds.vibration.rises import Rise, Rises
from rarefault.kinds.vibration.shape import Shape
from rarefault.storage.stored import Stored


class SpectralDeparture(NamedTuple):
    score: float  # 1 is the alarm limit.
    words: str = ""
    tonal_channel: int | None = None  # Where the shaft's harmonics have risen, if they have.


@dataclass
class SpectralCheck(Stored):
    layout: Layout
    conditions: Conditions
    rises: Rises
    shape: Shape | None
    widening: float = 1.0  # Of the limits, where held-out healthy recordings exceed them.

    @classmethod
    def fit(cls, healthy: Measurements, false_alarms: float) -> Self:
        layout, conditions = Layout.fit(healthy), Conditions.fit(healthy)
        rises = Rises.fit(healthy, layout, conditions, false_alarms)
        check = cls(layout, conditions, rises, Shape.fit(healthy, layout, conditions))
        if len(healthy) > 1:
            scores = sorted(found.score for found in check.of(healthy, conditions.left_out()))
            limit = alarm_threshold(np.array(scores), false_alarms)
            # With too few for a conformal quantile, the one highest may be a stray.
            check.widening = max(scores[-2] if limit is None else limit, 1.0)
        return check

    def of(self, measurements: Measurements, at: Prediction) -> list[SpectralDeparture]:
        """Each recording is as far from healthy as its worst segment."""
        sources = recording_index(measurements)
        at = at.take(sources)
        rises = self.rises.of(measurements, self.layout, at)
        shape = self.shape.scores(measurements, self.layout, at) if self.shape else 0 * sources
        scores = np.array([*(rise.scores.max(axis=(1, 2)) for rise in rises), shape])
        scores = scores.clip(min=0) / self.widening
        ends = np.cumsum(np.bincount(sources))
        times = zip(measurements["starts"], measurements["segment_seconds"], ends, strict=True)
        found = []
        for starts, seconds, end in times:
            first = end - len(starts)
            own = scores[:, first:end]
            if own.max() <= 1:
                found.append(SpectralDeparture(own.max()))
                continue
            words, channel = self._worst(rises, own[:-1], first)
            if not (beyond := own.max(axis=0) > 1).all():
                words += f", from {starts[beyond][0]:.1f} s to {starts[beyond][-1] + seconds:.1f} s"
            found.append(SpectralDeparture(own.max(), words, channel))
        return found

    def _worst(self, rises: list[Rise], scores: np.ndarray, first: int) -> tuple[str, int | None]:
        """The rise that says most. `scores` are (indicators, segments), from segment `first`."""
        beyond = scores.max(axis=1) > 1
        if not beyond.any():
            return "the spectrum's shape is unlike the healthy one", None
        tonal = np.array([one.name == "harmonics" for one in self.rises.indicators])
        number = int(scores.max(axis=1).argmax())
        segment = first + scores[number].argmax()
        excess, own, levels = (part[segment] for part in rises[number])
        if tonal[number]:  # A line that grows lifts the mask over faint ones, so name the highest.
            own = np.where(own > own.max() / 2, levels, -np.inf)
        channel, band = np.unravel_index(own.argmax(), own.shape)
        place = self.rises.indicators[number].place(self.layout, int(band))
        place += f" on channel {channel + 1}" * (self.layout.channels > 1)
        words = f"{place} is {excess[channel, band]:.0f} dB above healthy"
        if not (beyond & tonal).any():
            return words, None
        segment = first + scores[tonal.argmax()].argmax()
        return words, int(rises[tonal.argmax()].scores[segment].max(axis=1).argmax())
