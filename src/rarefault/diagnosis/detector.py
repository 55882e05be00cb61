"""Telling abnormal from healthy where only healthy data exists."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rarefault.data import Dataset, Fold, folds
from rarefault.data.held_out import (
    alarm_threshold,
    examples_needed,
    held_out_segments,
    where_possible,
)
from rarefault.data.segments import by_recording, training_windows
from rarefault.errors import InputError
from rarefault.kinds import kind_of
from rarefault.kinds.distance import MOST_KEPT, Distance
from rarefault.kinds.extractor import FeatureExtractor
from rarefault.kinds.recipe import Recipe
from rarefault.kinds.sensors import SensorCheck
from rarefault.kinds.usual_ranges import UsualRanges
from rarefault.storage.fields import fitted

FOLDS = 5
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
    steepness: float = 6  # The odds of "abnormal" are the score to this power.
    relative: bool = False  # Whether distances are taken over the spacing of the examples nearby.
    extractor_: FeatureExtractor = fitted()
    distance_: Distance = fitted()
    ranges_: UsualRanges = fitted()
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
            if self.extractor_.residuals:
                self.scales_ = _scales(self._departures(data))
            return self
        departures = np.concatenate(held)
        self.scales_ = _scales(departures) if self.extractor_.residuals else np.ones(1)
        distances = np.linalg.norm(departures / self.scales_, axis=1)
        beyond_all = max(MARGIN * float(distances.max()), 1.0)
        self.threshold_ = alarm_threshold(distances, self.false_alarms) or beyond_all
        return self

    def probabilities(self, data: Dataset) -> np.ndarray:
        distances = np.linalg.norm(self._departures(data) / self.scales_, axis=1)
        odds = (distances / self.threshold_).clip(max=1e30) ** self.steepness
        return np.c_[odds, np.ones(len(odds))] / (1 + odds[:, None])

    def scores_from(self, probabilities: np.ndarray) -> np.ndarray:
        """The distance from healthy data as a multiple of the threshold."""
        return (probabilities[:, 0] / probabilities[:, 1]) ** (1 / self.steepness)

    def reasons(self, data: Dataset, picks: np.ndarray) -> list[str]:
        quoted = self.ranges_.reasons(self.extractor_.mean_readings(data), None)
        openings = ("unlike the healthy data", "like the healthy data")
        return [
            f"{openings[pick]}; {text}".strip("; ")
            for pick, text in zip(picks, quoted, strict=True)
        ]

    def describe(self) -> str:
        if residuals := self.extractor_.residuals:
            return f"detector: residuals of {residuals}"
        return "detector: distance from the healthy examples"

    def _learn(self, data: Dataset) -> Self:
        rng, codes = np.random.default_rng(self.random_state), np.zeros(len(data), int)
        self.extractor_ = extractor = kind_of(data.kind).fit_extractor(data)
        self.relative = extractor.kind.uneven_density
        X, codes = training_windows(extractor.windowing, data, codes, MOST_KEPT // 2, rng, 0.5)
        extractor.specialise(X, rng)
        rows = extractor.levels(X)
        self.distance_ = Distance.fit(rows, whiten=True, tolerances=extractor.kind.tolerances(rows))
        self.ranges_ = UsualRanges.fit(extractor.readings(X), codes, np.array([True]), "healthy")
        return self

    def _held_out(self, data: Dataset, splits: list[Fold]) -> Iterator[np.ndarray]:
        rng = np.random.default_rng(self.random_state)
        sensors = SensorCheck.fit(data, rng) if data.form.timed else None
        for fold in splits:
            test = held_out_segments(fold.test, examples_needed(self.false_alarms))[0]
            if sensors:  # A standstill gets no answer, so it has no say in the threshold.
                test = test.take(sensors.problems(test) == "")
            refitted = replace(self)._learn(fold.train)
            if refitted.describe() == self.describe():  # Else it watches other temperatures.
                results = where_possible(refitted._departures, test, np.arange(len(test)))
                yield from (found for _, found in results if not isinstance(found, InputError))

    def _departures(self, data: Dataset) -> np.ndarray:
        """For each example, a column for each watched temperature, or else one distance."""
        X, recordings = self.extractor_.windows(data)
        rows = self.extractor_.levels(X)
        if self.extractor_.residuals:
            return by_recording(np.abs(rows), recordings)
        measure = self.distance_.relative if self.relative else self.distance_.measure
        return by_recording(measure(rows), recordings)[:, None]


def _scales(departures: np.ndarray) -> np.ndarray:
    """A scale that heeds the tail, so that one temperature's rare spikes blunt no others."""
    return np.maximum((departures**4).mean(0) ** 0.25, 1e-12)
