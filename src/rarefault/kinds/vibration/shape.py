"""Whether a spectrum has the healthy machine's shape, whichever way it may have changed."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rarefault.kinds.baseline import Measurements
from rarefault.kinds.vibration.centroids import weighted_mean
from rarefault.kinds.vibration.conditions import (
    SAME_SPEED,
    SPEED_SLOPE,
    Conditions,
    Prediction,
    speed_spreads,
)
from rarefault.kinds.vibration.layout import Layout
from rarefault.kinds.vibration.levels import by_segment, recording_index
from rarefault.kinds.vibration.reference import Reference
from rarefault.kinds.vibration.views import Metric, latitude, usual_views
from rarefault.storage.stored import Stored


@dataclass
class Shape(Stored):
    metrics: list[Metric]
    references: list[Reference]
    limit: float = 1.0  # The distance within which other loads and days lie.

    @classmethod
    def fit(cls, healthy: Measurements, layout: Layout, conditions: Conditions) -> Self:
        """Where the healthy recordings differ more, the limit is twice what nine in ten reach."""
        sources = recording_index(healthy)
        views = [view for view in usual_views() if view.name == "floor"]
        shape = cls(
            [Metric.fit(view, layout, healthy) for view in views],
            [
                Reference.fit(v.levels(layout, healthy), sources, conditions, SPEED_SLOPE)
                for v in views
            ],
        )
        at = conditions.left_out() if len(healthy) > 1 else conditions.predict(healthy)
        usual = np.quantile(shape.distances(healthy, layout, at.take(sources)), 0.9)
        shape.limit = max(shape.limit, 2 * float(usual))
        return shape

    def scores(self, measurements: Measurements, layout: Layout, at: Prediction) -> np.ndarray:
        return np.sqrt(self.distances(measurements, layout, at) / self.limit)

    def distances(self, measurements: Measurements, layout: Layout, at: Prediction) -> np.ndarray:
        """For each segment, as it would be at a healthy condition and in many turns.

        A recording whose speed varies has no one shape, and is not judged.
        """
        found = []
        for metric, reference in zip(self.metrics, self.references, strict=True):
            levels = metric.view.levels(layout, measurements)
            distances = metric.between(levels.values, reference.expected(at))
            found.append(distances - metric.of_noise(levels.noise))
        weights = np.array([metric.view.weight for metric in self.metrics])
        distances = weighted_mean(np.transpose(found), weights).clip(min=0)
        distances[(speed_spreads(measurements) > SAME_SPEED)[recording_index(measurements)]] = 0
        return distances / latitude(at.gap, by_segment(measurements, "segment_turns"))
