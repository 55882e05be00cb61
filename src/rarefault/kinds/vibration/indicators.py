"""Which harmonic families each class shows. They mean the same on any machine and at any speed."""

from dataclasses import dataclass
from typing import Final, NamedTuple, Self

import numpy as np
import pandas as pd

from rarefault.analysis import FamilyLevel
from rarefault.analysis.records import UNLOCKED
from rarefault.kinds.baseline import Measurements
from rarefault.kinds.vibration.centroids import Labelled
from rarefault.kinds.vibration.families import ALIKE, Shown, UsualFamilies
from rarefault.machine import FAULT_TABLE
from rarefault.storage.stored import Stored

MOST_LEARNED: Final = 16


class Seen(NamedTuple):
    """As (recordings, indicators)."""

    strengths: np.ndarray  # 1 is the alarm limit.
    clear: np.ndarray  # Beyond the limit, and deeper than the families of a sound bearing.
    missed: np.ndarray  # The probability that a family which is there does not show.
    shown: list[list[Shown]]


@dataclass
class Indicators(Stored):
    """A naive Bayes model of the families, which starts from what each class is said to be.

    A family is named by the fault table. One at any other frequency is learned from the class
    that shows it, which covers missing or wrong orders.
    """

    families: UsualFamilies
    names: list[str]
    places: np.ndarray  # Each learned family's order, or its frequency where there is no speed.
    claims: np.ndarray  # (classes, indicators): those by which a class is recognised.
    shares: np.ndarray  # (classes, indicators): how often each is shown.
    steepness: float = 8.0  # The likelihood ratio of a family is its strength to this power.
    strongest: tuple[float, float] = (10.0, 1.1)  # What a clear family counts for, and a slight.
    missing_turns: float = 6.0  # The chance that a family is missed falls by e in so many turns.
    # What a class is expected to show, before its recordings say more.
    own_share: float = 0.9
    other_share: float = 0.003
    unknown_share: float = 0.15
    # A family at no known order is often found at a harmonic or a sideband of it instead.
    found_again: float = 0.6

    @classmethod
    def fit(cls, known: Labelled, meanings: list[str], families: UsualFamilies) -> Self:
        shown = families.shown(known.measurements)
        names = [
            name
            for name, fault in FAULT_TABLE.items()
            if fault.signal == "vibration" and any(p.impacts or p.carrier for p in fault.patterns)
        ]
        places = _learned(shown, known.codes)
        indicators = cls(families, names, places, np.zeros(0), np.zeros(0))
        seen = indicators._seen(known.measurements, shown)

        stated = np.array([[bool(meaning)] for meaning in meanings])
        prior = np.where(stated, indicators.other_share, indicators.unknown_share)
        prior = np.tile(prior, seen.strengths.shape[1])
        prior[:, : len(names)][np.equal.outer(meanings, names)] = indicators.own_share
        prior[np.not_equal(meanings, "healthy"), len(names) :] = indicators.unknown_share
        # An expectation counts as one bearing, and a mere guess as a fraction of one.
        worth = np.where(prior == indicators.unknown_share, prior, 1)
        present, looked = prior * worth, worth.copy()
        ratios = indicators._ratios(seen)
        found = ratios / (1 + ratios)
        sizes = pd.Series(known.groups).groupby([known.codes, known.groups]).transform("size")
        weights = 1 / sizes.to_numpy()[:, None]
        np.add.at(present, known.codes, weights * found)
        np.add.at(looked, known.codes, weights * (found + (1 - found) * (1 - seen.missed)))
        most = np.where(indicators.in_bearing, 1 - indicators.other_share, indicators.found_again)
        indicators.shares = (present / looked).clip(indicators.other_share, most)
        # A class that is said to be another fault must show a family clearly to claim it.
        indicators.claims = prior == indicators.own_share
        sure = seen.clear | (seen.strengths > 1) & (prior[known.codes] == indicators.unknown_share)
        np.logical_or.at(indicators.claims[:, :-1], known.codes, sure[:, :-1])
        return indicators

    @property
    def in_bearing(self) -> np.ndarray:
        """Which indicators are a described bearing's fault frequencies."""
        named = [FAULT_TABLE[name].part == "bearing" for name in self.names]
        return np.r_[named, np.zeros(len(self.places) + 1, bool)]

    def seen(self, measurements: Measurements) -> Seen:
        return self._seen(measurements, self.families.shown(measurements))

    def evidence(self, seen: Seen) -> np.ndarray:
        """The log-likelihood of each recording's families in each class."""
        ratios = (self._ratios(seen) + seen.missed)[:, None]
        return np.log(self.shares * ratios + 1 - self.shares).sum(axis=-1)

    def _ratios(self, seen: Seen) -> np.ndarray:
        """A slight family may be incidental to another fault, so it proves little."""
        return np.minimum(seen.strengths, np.where(seen.clear, *self.strongest)) ** self.steepness

    def _seen(self, measurements: Measurements, shown: list[list[Shown]]) -> Seen:
        """The columns are the named families, the learned ones, and any other."""
        strengths = np.zeros((len(shown), len(self.names) + len(self.places) + 1))
        clear, looked_for = np.zeros((2, *strengths.shape), bool)
        looked_for[:, len(self.names) :] = True
        for row, own in enumerate(shown):
            for one in own:
                column = self.column(one.family)
                strengths[row, column] = max(one.strength, strengths[row, column])
                clear[row, column] |= min(one.strength, one.marked) > 1 and not one.guessed
                looked_for[row, column] = True
        turns = measurements["segment_turns"].to_numpy(float)[:, None]
        missed = np.where(looked_for, np.exp(-turns / self.missing_turns), 1)
        return Seen(strengths, clear, missed, shown)

    def column(self, family: FamilyLevel) -> int:
        if family.fault in self.names:
            return self.names.index(family.fault)
        matches = _matches(_place(family), self.places)
        return len(self.names) + (int(matches.argmax()) if matches.any() else len(self.places))


def _learned(shown: list[list[Shown]], codes: np.ndarray) -> np.ndarray:
    """The places of the unnamed families, where each class's clearest comes before any second."""
    found = [
        (-strength, code, _place(family))
        for own, code in zip(shown, codes, strict=True)
        for strength, family, *_ in own
        if family.fault == UNLOCKED and strength > 1
    ]
    table = pd.DataFrame(sorted(found), columns=["strength", "code", "place"]).dropna()
    places: list[float] = []
    for place in table["place"].iloc[table.groupby("code").cumcount().argsort(kind="stable")]:
        if len(places) < MOST_LEARNED and not _matches(place, np.array(places)).any():
            places.append(place)
    return np.array(places, float)


def _place(family: FamilyLevel) -> float:
    return family.order if np.isfinite(family.order) else family.frequency


def _matches(place: float, places: np.ndarray) -> np.ndarray:
    """Where the odd harmonics are weak, a family is found at twice its fundamental."""
    return np.abs(np.log(np.outer(places / place, [0.5, 1, 2]))).min(axis=1) < ALIKE
