"""The physical view: which indicator a segment shows, and how likely each class is to show it.

Indicators are measured against the noise floor and in shaft orders, so they mean the same on any
machine. They are: nothing, a rise of the noise floor, and one for each harmonic family.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Final

import numpy as np

from rarefault.kinds.vibration.features import FAMILIES
from rarefault.kinds.vibration.segments import Segments
from rarefault.storage.stored import Stored

CLEAR_SCORE = 1.05  # Noise reaches it about once in 1,000 segments.
CLEAR_SHAFT_SCORE = 1.35  # Healthy machines have faint impacts once a turn.
HEALTHY_MARGIN = 0.25
FOREIGN_MARGIN = 0.1  # Sound bearings have faint families too, and another machine's are unknown.
RISE_BANDS: Final = 16
RISEN_BANDS: Final = 3
HEALTHY_FLOORS = 64

# What a class with a stated meaning is expected to show. An inner-race defect passes through the
# load zone every turn, whereas an outer one may lie outside it, and a ball's may spin clear.
EXPECTED = {
    "healthy": {"nothing": 1.0, "rise": 0.01, "shaft": 0.02},
    "inner": {"inner": 1.0, "nothing": 0.02, "rise": 0.03, "shaft": 0.05},
    "outer": {"outer": 1.0, "nothing": 0.03, "rise": 0.15, "shaft": 0.01},
    "ball": {"ball": 1.0, "nothing": 0.1, "rise": 0.5, "cage": 0.1, "shaft": 0.01},
    "cage": {"cage": 1.0, "nothing": 0.05, "rise": 0.1},
}
UNEXPECTED = 0.002
# In segments: what the expectation is worth, and the most that one bearing can count for.
STATED_WORTH, UNSTATED_WORTH, GROUP_WORTH = 3.0, 0.2, 3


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

    @classmethod
    def fit(
        cls, segments: Segments, meanings: Sequence[str], families: Sequence[str]
    ) -> "Indicators":
        """`meanings` has an entry for each class, empty where none was stated."""
        healthy = segments[np.equal(meanings, "healthy")[segments.codes]]
        thresholds = np.where(np.equal(families, "shaft"), CLEAR_SHAFT_SCORE, CLEAR_SCORE)
        if len(healthy):
            # A family that the healthy machine has is no indicator.
            usual = np.quantile(healthy.scores, 0.8, axis=0)
            thresholds = np.maximum(thresholds, usual + HEALTHY_MARGIN)
        counts = np.array([_expected(meaning, families) for meaning in meanings])
        indicators = cls(thresholds, *_references(healthy), counts)

        shown = indicators.shown(segments)
        _, units, sizes = np.unique(
            np.c_[segments.codes, segments.groups],
            axis=0,
            return_inverse=True,
            return_counts=True,
        )
        worth = np.minimum(GROUP_WORTH / sizes[units], 1)
        np.add.at(counts, segments.codes, shown * (worth / shown.sum(axis=1))[:, None])
        return replace(indicators, shares=counts / counts.sum(axis=1, keepdims=True))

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

    def on_machine(self, unlabelled: Segments) -> "Indicators":
        """For another machine, whose quietest segments without a family are taken as healthy."""
        thresholds = np.maximum(self.thresholds, CLEAR_SCORE + FOREIGN_MARGIN)
        calm = unlabelled[(unlabelled.scores < thresholds).all(axis=1)]
        risen = (_rises(calm, *_references(calm), self.same_speed) > self.floor_rise).any(axis=1)
        rpm, floors = _references(calm[np.flatnonzero(~risen)])
        return replace(self, thresholds=thresholds, healthy_rpm=rpm, healthy_floors=floors)


def _expected(meaning: str, families: Sequence[str]) -> np.ndarray:
    names = ["nothing", "rise", *families]
    if meaning not in EXPECTED:
        return np.full(len(names), UNSTATED_WORTH / len(names))
    weights = np.array([EXPECTED[meaning].get(name, UNEXPECTED) for name in names])
    return STATED_WORTH * weights / weights.sum()


def _floors(segments: Segments) -> np.ndarray:
    floors = segments.features[..., FAMILIES == "floor"]
    return np.stack(np.split(floors, RISE_BANDS, axis=-1), axis=-2).mean(axis=-1)


def _references(healthy: Segments) -> tuple[np.ndarray, np.ndarray]:
    """The speeds and floors of a sample that spans the speeds."""
    step = len(healthy) // HEALTHY_FLOORS + 1
    kept = healthy[np.argsort(healthy.rpm, kind="stable")[::step]]
    return kept.rpm, _floors(kept)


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
