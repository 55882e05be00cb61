"""The physical view: which indicator a segment shows, and how likely each class is to show it.

Indicators are measured against the noise floor and in shaft orders, so they mean the same on any
machine. They are: nothing, a rise of the noise floor, and one for each harmonic family.
"""

from dataclasses import dataclass
from typing import Final

import numpy as np

from rarefault.kinds.vibration.features import FAMILIES
from rarefault.kinds.vibration.format_1.segments import Segments
from rarefault.storage.stored import Stored

RISE_BANDS: Final = 16
RISEN_BANDS: Final = 3


@dataclass
class Indicators(Stored):
    """`shares` holds how often each class shows each indicator."""

    thresholds: np.ndarray
    healthy_rpm: np.ndarray
    healthy_floors: np.ndarray
    shares: np.ndarray
    beyond_doubt: float = 0.25
    contradiction: float = 20  # The indicators make another class this many times likelier.
    score_slope: float = 14.0
    missing_turns: float = 4.0  # The chance that a family is missed falls by e in these many turns.
    # A fifth of the spectrum is 8 dB above any healthy recording at about this speed.
    floor_rise: float = 1.85
    rise_slope: float = 6.0
    same_speed: float = 0.1

    def shown(self, segments: Segments) -> np.ndarray:
        """How well each indicator fits each segment, the best fit being 1."""
        risen = 0.5 + 0.5 * np.tanh(self.rise_slope / 2 * (self.rise(segments) - self.floor_rise))
        risen = np.nan_to_num(risen, nan=0.5)[:, None]
        periodic = np.exp(self.score_slope * np.minimum(segments.scores - self.thresholds, 10))
        # A family's absence says little in a few turns, and nothing where it was not looked for.
        missed = np.exp(-segments.turns[:, None] / self.missing_turns)
        periodic += np.where(segments.scores == 0, 1, missed)
        fits = np.hstack([1 - risen, risen, periodic])
        return fits / fits.max(axis=1, keepdims=True)

    def evidence(self, segments: Segments) -> np.ndarray:
        """The log-likelihood of each segment's indicators in each class."""
        return np.log(self.shown(segments) @ self.shares.T)

    def ruled_out(self, segments: Segments) -> np.ndarray:
        """Which classes hardly ever show the family that is beyond doubt in each segment."""
        evidence = self.evidence(segments)
        unlikely = evidence < evidence.max(axis=1, keepdims=True) - np.log(self.contradiction)
        return (
            unlikely & (segments.scores > self.thresholds + self.beyond_doubt).any(axis=1)[:, None]
        )

    def rise(self, segments: Segments) -> np.ndarray:
        """The floor's rise over the nearest healthy spectrum; NaN with none at this speed."""
        rises = _rises(segments, self.healthy_rpm, self.healthy_floors, self.same_speed)
        return np.fmin.reduce(rises, axis=1, initial=np.nan)


def _floors(segments: Segments) -> np.ndarray:
    floors = segments.features[..., FAMILIES == "floor"]
    return np.stack(np.split(floors, RISE_BANDS, axis=-1), axis=-2).mean(axis=-1)


def _rises(
    segments: Segments, rpm: np.ndarray, floors: np.ndarray, same_speed: float
) -> np.ndarray:
    """How far each segment's most raised bands lie above each reference.

    A rise that all bands share may be a gain, and does not count.
    """
    changes = np.sort(_floors(segments)[:, None] - floors)
    rises = changes[..., -RISEN_BANDS:].mean(axis=-1) - np.maximum(changes[..., 0], 0)
    comparable = np.abs(np.log(segments.rpm[:, None] / rpm)) < same_speed
    return np.where(comparable, rises.max(axis=-1), np.nan)
