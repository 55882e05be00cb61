"""Telling abnormal from healthy where only healthy data exists."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rarefault.data import Dataset, folds
from rarefault.diagnosis.describer import Describer
from rarefault.diagnosis.distance import MOST_KEPT, Distance
from rarefault.diagnosis.evidence import Evidence
from rarefault.diagnosis.held_out import (
    alarm_threshold,
    examples_needed,
    held_out_stretches,
    where_possible,
)
from rarefault.diagnosis.recipe import Recipe
from rarefault.diagnosis.sampling import by_recording, sample_windows, training_windows
from rarefault.errors import InputError

STEEPNESS = 6  # The odds of "abnormal" are the score to this power.
# Where the healthy data cannot set the threshold, it is this far beyond the farthest of them.
MARGIN = 1.2
UNTESTED_THRESHOLD = 3.0  # Standard deviations, where nothing can be held out.


@dataclass
class Detector(Recipe):
    """Answers "abnormal" beyond the distance that `false_alarms` of held-out healthy data exceed.

    `tested_` counts those examples, and `split_` says how they were held out.
    """

    false_alarms: float = 0.01
    random_state: int | None = None

    def fit(self, data: Dataset, target: Dataset | None = None) -> Self:
        self.classes_ = np.array(["abnormal", "healthy"], object)
        splits = folds(data, 5, self.random_state)
        held: list[float] = []
        for fold in splits:
            test = held_out_stretches(fold.test, examples_needed(self.false_alarms))[0]
            self._learn(fold.train)
            for _, found in where_possible(self._distances, test, np.arange(len(test))):
                held.extend([] if isinstance(found, InputError) else found)
        self._learn(data)
        self.tested_ = len(held)
        self.split_ = next(iter(splits[0].how.values())) if held else "not measurable"
        beyond_all = max(MARGIN * max(held), 1.0) if held else UNTESTED_THRESHOLD
        threshold = alarm_threshold(np.array(held), self.false_alarms)
        self.threshold_ = float(threshold or beyond_all)
        return self

    def probabilities(self, data: Dataset) -> np.ndarray:
        odds = (self._distances(data) / self.threshold_).clip(max=1e30) ** STEEPNESS
        return np.c_[odds, np.ones(len(odds))] / (1 + odds[:, None])

    @staticmethod
    def scores_from(probabilities: np.ndarray) -> np.ndarray:
        """The distance from healthy data as a multiple of the threshold."""
        return (probabilities[:, 0] / probabilities[:, 1]) ** (1 / STEEPNESS)

    def reasons(self, data: Dataset, picks: np.ndarray) -> list[str]:
        quoted = self.evidence_.reasons(self.describer_.mean_readings(data), None)
        openings = ("unlike the healthy data", "like the healthy data")
        return [
            f"{openings[pick]}; {text}".strip("; ")
            for pick, text in zip(picks, quoted, strict=True)
        ]

    def describe(self) -> str:
        heating, names = self.describer_.heating, np.array(self.describer_.channels)
        if heating is None:
            return "detector: distance from the healthy examples"
        followers, drivers = (", ".join(names[at]) for at in (heating.followers, heating.drivers))
        return f"detector: residuals of {followers}, predicted from {drivers}"

    def _learn(self, data: Dataset) -> None:
        rng, codes = np.random.default_rng(self.random_state), np.zeros(len(data), int)
        self.describer_ = describer = Describer.fit(data)
        X, codes = training_windows(describer.windowing, data, codes, MOST_KEPT // 2, rng, 0.5)
        describer.specialise(X, rng)
        rows = describer.levels(X)
        self.distance_ = Distance.fit(rows, whiten=True, tolerances=describer.tolerances(rows))
        self.evidence_ = Evidence.fit(describer.readings(X), codes, np.array([True]), "healthy")

    def _distances(self, data: Dataset) -> np.ndarray:
        X, owners = sample_windows(self.describer_.windowing, data)
        # Operations come in kinds, such as two directions of a stroke, and some vary much more.
        measure = self.distance_.relative if data.kind == "transient" else self.distance_.measure
        return by_recording(measure(self.describer_.levels(X)), owners)
