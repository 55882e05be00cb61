"""The detector of format 1 files. It only answers, since a HealthCheck has taken its place."""

import numpy as np

from rarefault.data import Dataset
from rarefault.data.segments import by_recording
from rarefault.kinds import FeatureExtractor, Recipe
from rarefault.kinds.distance import Distance
from rarefault.kinds.usual_ranges import UsualRanges


class Detector(Recipe):
    """Answers "abnormal" beyond a distance from the nearest healthy examples."""

    steepness: float  # The odds of "abnormal" are the score to this power.
    relative: bool  # Whether distances are taken over the spacing of the examples nearby.
    extractor_: FeatureExtractor
    distance_: Distance
    ranges_: UsualRanges
    scales_: np.ndarray
    threshold_: float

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

    def _departures(self, data: Dataset) -> np.ndarray:
        """For each example, a column for each watched temperature, or else one distance."""
        X, recordings = self.extractor_.windows(data)
        rows = self.extractor_.levels(X)
        if self.extractor_.residuals:
            return by_recording(np.abs(rows), recordings)
        measure = self.distance_.relative if self.relative else self.distance_.measure
        return by_recording(measure(rows), recordings)[:, None]
