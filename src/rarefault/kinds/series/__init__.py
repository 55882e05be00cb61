"""Series: timestamped channels, such as SCADA or historian exports."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rarefault.classifiers import KernelRidge
from rarefault.data import Dataset
from rarefault.kinds.base import Kind
from rarefault.kinds.extractor import FeatureExtractor
from rarefault.kinds.feature_recipe import FeatureRecipe
from rarefault.kinds.recipe import Recipe
from rarefault.kinds.series.features import series_features
from rarefault.kinds.series.heating import Heating


class Series(Kind):
    name = "series"
    noun = "segment"
    timed = True
    usual_window, shortest_window = 72, 1
    generator = "ldcgan"
    stuck_margin, clipped_share = 0.99, np.inf

    def readings(
        self, X: np.ndarray, rate: float | None, channels: Sequence[str]
    ) -> dict[str, np.ndarray]:
        return series_features(X, channels)

    def fit_extractor(self, data: Dataset) -> FeatureExtractor:
        return SeriesExtractor.fit(data)

    def recipes(self, unseen: Sequence[str], random_state: int | None) -> list[Recipe]:
        heating = FeatureRecipe("heating", KernelRidge(2, 0.3), random_state, specialised=True)
        return [heating, *super().recipes(unseen, random_state)]


@dataclass
class SeriesExtractor(FeatureExtractor):
    """Once specialised, its features are the heat that the load and the weather do not explain."""

    heating: Heating | None = None
    cold_weight: float = 0.3  # Running cold mostly follows a standstill, and is seldom a fault.

    @property
    def residuals(self) -> str:
        if self.heating is None:
            return ""
        names = np.array(self.channels)
        followers, drivers = names[self.heating.followers], names[self.heating.drivers]
        return f"{', '.join(followers)}, predicted from {', '.join(drivers)}"

    def specialise(self, X: Any, rng: np.random.Generator) -> None:
        self.heating = Heating.fit(X, rng)

    def rows(self, X: Any) -> np.ndarray:
        if self.heating is None:
            return super().rows(X)
        excess = self.heating.mean_excess(X)
        return np.where(excess > 0, excess, self.cold_weight * excess)

    def readings(self, X: Any) -> dict[str, np.ndarray]:
        if self.heating is None:
            return super().readings(X)
        names = (f"unexplained heat in {self.channels[at]}" for at in self.heating.followers)
        return dict(zip(names, self.heating.mean_excess(X).T, strict=True))
