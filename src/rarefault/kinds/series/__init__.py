"""Series: timestamped channels, such as SCADA or historian exports."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rarefault.classifiers import KernelRidge
from rarefault.data import Dataset, channel_names
from rarefault.kinds.base import Kind
from rarefault.kinds.baseline import Baseline, Measurements
from rarefault.kinds.extractor import FeatureExtractor
from rarefault.kinds.feature_recipe import FeatureRecipe
from rarefault.kinds.measuring import frame
from rarefault.kinds.neighbour_baseline import NeighbourBaseline
from rarefault.kinds.recipe import Recipe
from rarefault.kinds.sensors import resting_shares
from rarefault.kinds.series.channels import find_counters
from rarefault.kinds.series.extractor import SeriesExtractor
from rarefault.kinds.series.features import series_features
from rarefault.kinds.series.space import SeriesSpace

OFTEN_AT_REST = 0.02


class Series(Kind):
    name = "series"
    noun = "segment"
    timed = allows_missing = True
    usual_window, shortest_window = 72, 1
    generator = "ldcgan"
    stuck_margin, clipped_share = 0.99, np.inf

    def readings(
        self, X: np.ndarray, rate: float | None, channels: Sequence[str]
    ) -> dict[str, np.ndarray]:
        return series_features(X, channels)

    def fit_extractor(self, data: Dataset) -> FeatureExtractor:
        return SeriesExtractor.fit(data)

    def recipes(self, random_state: int | None) -> list[Recipe]:
        heating = FeatureRecipe("heating", KernelRidge(2, 0.3), random_state, specialised=True)
        return [heating, *super().recipes(random_state)]

    def resting_channels(self, data: Dataset) -> list[int]:
        """Counters, flags, setpoints and whatever else was often at rest in training."""
        shares = np.average([resting_shares(x) for x in data.signals], 0, data.lengths)
        return np.flatnonzero((shares >= OFTEN_AT_REST) | find_counters(data.signals)).tolist()

    def measure(self, data: Dataset) -> Measurements:
        """The rows themselves, since what they mean is learned from the healthy ones."""
        names = ["\n".join(channel_names(len(x), data.channels)) for x in data.signals]
        return frame(rows=list(data.signals), rate=data.numbers("rate"), channels=names)

    def fit_baseline(
        self,
        healthy: Measurements,
        info: pd.DataFrame,
        false_alarms: float,
        rng: np.random.Generator,
    ) -> Baseline:
        space, X, examples = SeriesSpace.fit(healthy, rng)

        def relearn(chosen: np.ndarray) -> list[np.ndarray]:
            return space.relearned(X[chosen], rng).placed(X, examples).views

        placed = space.placed(X, examples)
        return NeighbourBaseline.fit(space, placed, info, false_alarms, "time", relearn)
