"""The physical view: which symptom a stretch shows, and how likely each class is to show it.

Symptoms are measured against the noise floor and in shaft orders, so they mean the same on any
machine. They are: nothing, roughness, and one for each rhythm.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rarefault.diagnosis.vibration_stretches import Stretches
from rarefault.features.vibration import FAMILIES
from rarefault.storage.stored import Stored

CLEAR_SCORE = 1.05  # Noise reaches it about once in 1,000 stretches.
CLEAR_SHAFT_SCORE = 1.35  # Healthy machines knock a little once a turn.
HEALTHY_MARGIN = 0.25
FOREIGN_MARGIN = 0.1  # Sound bearings have faint rhythms too, and another machine's are unknown.
BEYOND_DOUBT = 0.25
CONTRADICTION = np.log(20)  # The symptoms make another class this much likelier.
SCORE_SLOPE = 14.0
MISSING_TURNS = 4.0  # The chance that a rhythm is missed falls by e with this many turns.

# Roughness: a fifth of the spectrum is 8 dB above any healthy recording at about this speed.
ROUGH_RISE = 1.85
RISE_SLOPE = 6.0
RISE_BANDS, RISEN_BANDS = 16, 3
SAME_SPEED = 0.1
HEALTHY_FLOORS = 64

# What a class with a stated meaning is expected to show. An inner-race defect passes through the
# load zone every turn, whereas an outer one may lie outside it, and a ball's may spin clear.
EXPECTED = {
    "healthy": {"nothing": 1.0, "rough": 0.01, "shaft": 0.02},
    "inner": {"inner": 1.0, "nothing": 0.02, "rough": 0.03, "shaft": 0.05},
    "outer": {"outer": 1.0, "nothing": 0.03, "rough": 0.15, "shaft": 0.01},
    "ball": {"ball": 1.0, "nothing": 0.1, "rough": 0.5, "cage": 0.1, "shaft": 0.01},
    "cage": {"cage": 1.0, "nothing": 0.05, "rough": 0.1},
}
UNEXPECTED = 0.002
# In stretches: what the expectation is worth, and the most that one bearing can count for.
STATED_WORTH, UNSTATED_WORTH, GROUP_WORTH = 3.0, 0.2, 3


@dataclass
class Symptoms(Stored):
    """`shares` holds how often each class shows each symptom."""

    thresholds: np.ndarray
    healthy_rpm: np.ndarray
    healthy_floors: np.ndarray
    shares: np.ndarray

    @classmethod
    def fit(
        cls, stretches: Stretches, meanings: Sequence[str], rhythms: Sequence[str]
    ) -> "Symptoms":
        """`meanings` has an entry for each class, empty where none was stated."""
        healthy = stretches[np.equal(meanings, "healthy")[stretches.codes]]
        thresholds = np.where(np.equal(rhythms, "shaft"), CLEAR_SHAFT_SCORE, CLEAR_SCORE)
        if len(healthy):
            # A rhythm that the healthy machine has is no symptom.
            usual = np.quantile(healthy.scores, 0.8, axis=0)
            thresholds = np.maximum(thresholds, usual + HEALTHY_MARGIN)
        counts = np.array([_expected(meaning, rhythms) for meaning in meanings])
        symptoms = cls(thresholds, *_references(healthy), counts)

        shown = symptoms.shown(stretches)
        _, units, sizes = np.unique(
            np.c_[stretches.codes, stretches.groups],
            axis=0,
            return_inverse=True,
            return_counts=True,
        )
        worth = np.minimum(GROUP_WORTH / sizes[units], 1)
        np.add.at(counts, stretches.codes, shown * (worth / shown.sum(axis=1))[:, None])
        return replace(symptoms, shares=counts / counts.sum(axis=1, keepdims=True))

    def shown(self, stretches: Stretches) -> np.ndarray:
        """How well each symptom fits each stretch, the best fit being 1."""
        rough = 0.5 + 0.5 * np.tanh(RISE_SLOPE / 2 * (self.rise(stretches) - ROUGH_RISE))
        rough = np.nan_to_num(rough, nan=0.5)[:, None]
        rhythmic = np.exp(SCORE_SLOPE * np.minimum(stretches.scores - self.thresholds, 10))
        # A rhythm's absence says little in a few turns, and nothing where it was not looked for.
        missed = np.exp(-stretches.turns[:, None] / MISSING_TURNS)
        rhythmic += np.where(stretches.scores == 0, 1, missed)
        fits = np.hstack([1 - rough, rough, rhythmic])
        return fits / fits.max(axis=1, keepdims=True)

    def evidence(self, stretches: Stretches) -> np.ndarray:
        """The log-likelihood of each stretch's symptoms in each class."""
        return np.log(self.shown(stretches) @ self.shares.T)

    def ruled_out(self, stretches: Stretches) -> np.ndarray:
        """Which classes hardly ever show the rhythm that is beyond doubt in each stretch."""
        evidence = self.evidence(stretches)
        unlikely = evidence < evidence.max(axis=1, keepdims=True) - CONTRADICTION
        return unlikely & (stretches.scores > self.thresholds + BEYOND_DOUBT).any(axis=1)[:, None]

    def rise(self, stretches: Stretches) -> np.ndarray:
        """The roughness beside the nearest healthy spectrum; NaN with none at about this speed."""
        rises = _rises(stretches, self.healthy_rpm, self.healthy_floors)
        return np.fmin.reduce(rises, axis=1, initial=np.nan)

    def on_machine(self, unlabelled: Stretches) -> "Symptoms":
        """For another machine, whose smoothest stretches without a rhythm are taken as healthy."""
        thresholds = np.maximum(self.thresholds, CLEAR_SCORE + FOREIGN_MARGIN)
        calm = unlabelled[(unlabelled.scores < thresholds).all(axis=1)]
        rough = (_rises(calm, *_references(calm)) > ROUGH_RISE).any(axis=1)
        rpm, floors = _references(calm[np.flatnonzero(~rough)])
        return replace(self, thresholds=thresholds, healthy_rpm=rpm, healthy_floors=floors)


def _expected(meaning: str, rhythms: Sequence[str]) -> np.ndarray:
    names = ["nothing", "rough", *rhythms]
    if meaning not in EXPECTED:
        return np.full(len(names), UNSTATED_WORTH / len(names))
    weights = np.array([EXPECTED[meaning].get(name, UNEXPECTED) for name in names])
    return STATED_WORTH * weights / weights.sum()


def _floors(stretches: Stretches) -> np.ndarray:
    floors = stretches.features[..., FAMILIES == "floor"]
    return np.stack(np.split(floors, RISE_BANDS, axis=-1), axis=-2).mean(axis=-1)


def _references(healthy: Stretches) -> tuple[np.ndarray, np.ndarray]:
    """The speeds and floors of a sample that spans the speeds."""
    step = len(healthy) // HEALTHY_FLOORS + 1
    kept = healthy[np.argsort(healthy.rpm, kind="stable")[::step]]
    return kept.rpm, _floors(kept)


def _rises(stretches: Stretches, rpm: np.ndarray, floors: np.ndarray) -> np.ndarray:
    """How far each stretch's most raised bands lie above each reference.

    A rise that all bands share may be a gain, and does not count.
    """
    changes = np.sort(_floors(stretches)[:, None] - floors)
    rises = changes[..., -RISEN_BANDS:].mean(axis=-1) - np.maximum(changes[..., 0], 0)
    comparable = np.abs(np.log(stretches.rpm[:, None] / rpm)) < SAME_SPEED
    return np.where(comparable, rises.max(axis=-1), np.nan)
