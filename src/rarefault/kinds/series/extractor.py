"""The features of a series' windows."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rarefault.data import Dataset
from rarefault.kinds.extractor import FeatureExtractor
from rarefault.kinds.series.channels import as_rates, find_counters
from rarefault.kinds.series.features import series_features
from rarefault.kinds.series.heating import Heating


@dataclass
class SeriesExtractor(FeatureExtractor):
    """Once specialised, its features are the heat that the load and the weather do not explain."""

    heating: Heating | None = None
    cold_weight: float = 0.3  # Running cold mostly follows a standstill, and is seldom a fault.
    counters: tuple[int, ...] = ()  # The channels that are read as their increments.

    @classmethod
    def fit(cls, data: Dataset) -> Self:
        extractor = super().fit(data)
        extractor.counters = tuple(np.flatnonzero(find_counters(data.signals)).tolist())
        return extractor

    @property
    def names(self) -> list[str]:
        return [
            f"step of {name}" if at in self.counters else name
            for at, name in enumerate(self.channels)
        ]

    @property
    def residuals(self) -> str:
        if self.heating is None:
            return ""
        names = np.array(self.names)
        followers, drivers = names[self.heating.followers], names[self.heating.drivers]
        return f"{', '.join(followers)}, predicted from {', '.join(drivers)}"

    def specialise(self, X: Any, rng: np.random.Generator) -> None:
        self.heating = Heating.fit(as_rates(X, self.counters), rng)

    def rows(self, X: Any) -> np.ndarray:
        rows = np.column_stack(list(self.readings(X).values()))
        return self.with_cold_discounted(rows) if self.heating else rows

    def readings(self, X: Any) -> dict[str, np.ndarray]:
        X, names = as_rates(X, self.counters), self.names
        if self.heating is None:
            return series_features(X, names)
        watched = (f"unexplained heat in {names[at]}" for at in self.heating.followers)
        return dict(zip(watched, self.heating.mean_excess(X).T, strict=True))

    def with_cold_discounted(self, excess: np.ndarray) -> np.ndarray:
        return np.where(excess > 0, excess, self.cold_weight * excess)
