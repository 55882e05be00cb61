"""Telling abnormal from healthy where only healthy data exists."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rarefault.data import Dataset, Fold, folds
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
from rarefault.diagnosis.sensors import SensorCheck
from rarefault.errors import InputError
from rarefault.storage.fields import fitted

FOLDS = 5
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
    describer_: Describer = fitted()
    distance_: Distance = fitted()
    evidence_: Evidence = fitted()
    tested_: int = fitted()
    split_: str = fitted()
    scales_: np.ndarray = fitted()
    threshold_: float = fitted()

    def fit(self, data: Dataset, target: Dataset | None = None) -> Self:
        self.classes_ = np.array(["abnormal", "healthy"], object)
        self._learn(data)
        splits = folds(data, FOLDS, self.random_state)
        held = list(self._held_out(data, splits))
        self.tested_ = sum(map(len, held))
        self.split_ = next(iter(splits[0].how.values())) if held else "not measurable"
        if not held:
            self.scales_, self.threshold_ = np.ones(1), UNTESTED_THRESHOLD
            if self.describer_.heating:
                self.scales_ = _scales(self._departures(data))
            return self
        departures = np.concatenate(held)
        self.scales_ = _scales(departures) if self.describer_.heating else np.ones(1)
        distances = np.linalg.norm(departures / self.scales_, axis=1)
        beyond_all = max(MARGIN * float(distances.max()), 1.0)
        self.threshold_ = alarm_threshold(distances, self.false_alarms) or beyond_all
        return self

    def probabilities(self, data: Dataset) -> np.ndarray:
        distances = np.linalg.norm(self._departures(data) / self.scales_, axis=1)
        odds = (distances / self.threshold_).clip(max=1e30) ** STEEPNESS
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

    def _learn(self, data: Dataset) -> Self:
        rng, codes = np.random.default_rng(self.random_state), np.zeros(len(data), int)
        self.describer_ = describer = Describer.fit(data)
        X, codes = training_windows(describer.windowing, data, codes, MOST_KEPT // 2, rng, 0.5)
        describer.specialise(X, rng)
        rows = describer.levels(X)
        self.distance_ = Distance.fit(rows, whiten=True, tolerances=describer.tolerances(rows))
        self.evidence_ = Evidence.fit(describer.readings(X), codes, np.array([True]), "healthy")
        return self

    def _held_out(self, data: Dataset, splits: list[Fold]) -> Iterator[np.ndarray]:
        rng = np.random.default_rng(self.random_state)
        sensors = SensorCheck.fit(data, rng) if data.kind == "series" else None
        for fold in splits:
            test = held_out_stretches(fold.test, examples_needed(self.false_alarms))[0]
            if sensors:  # A standstill gets no answer, so it has no say in the threshold.
                test = test.take(sensors.problems(test) == "")
            refitted = replace(self)._learn(fold.train)
            if refitted.describe() == self.describe():  # Else it watches other temperatures.
                results = where_possible(refitted._departures, test, np.arange(len(test)))
                yield from (found for _, found in results if not isinstance(found, InputError))

    def _departures(self, data: Dataset) -> np.ndarray:
        """For each example, a column for each watched temperature, or else one distance."""
        X, owners = sample_windows(self.describer_.windowing, data)
        rows = self.describer_.levels(X)
        if self.describer_.heating:
            return by_recording(np.abs(rows), owners)
        # Operations come in kinds, such as two directions of a stroke, and some vary much more.
        measure = self.distance_.relative if data.kind == "transient" else self.distance_.measure
        return by_recording(measure(rows), owners)[:, None]


def _scales(departures: np.ndarray) -> np.ndarray:
    """A scale that heeds the tail, so that one temperature's rare spikes blunt no others."""
    return np.maximum((departures**4).mean(0) ** 0.25, 1e-12)
