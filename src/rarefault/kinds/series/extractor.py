"""The features of a series' windows."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rarefault.data import Dataset
from rarefault.kinds.extractor import FeatureExtractor
from rarefault.kinds.sensors import are_dead
from rarefault.kinds.series.channels import as_rates, find_counters
from rarefault.kinds.series.features import series_features
from rarefault.kinds.series.heating import Heating


@dataclass
class SeriesExtractor(FeatureExtractor):
    """Once specialised, its features are the heat that the load and the weather do not explain."""

    heating: Heating | None = None
    cold_weight: float = 0.3  # Running cold mostly follows a standstill, and is seldom a fault.
    counters: tuple[int, ...] = ()  # The channels that are read as their increments.
    usual: np.ndarray | None = None  # Each channel's median, which stands in for a dead tag.

    @classmethod
    def fit(cls, data: Dataset) -> Self:
        extractor = super().fit(data)
        extractor.counters = tuple(np.flatnonzero(find_counters(data.signals)).tolist())
        extractor.usual = np.median([np.median(signal, axis=1) for signal in data.signals], axis=0)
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
        followers = names[self.heating.followers]
        drivers = names[np.setdiff1d(self.heating.drivers, self.counters)]
        return f"{', '.join(followers)}, predicted from {', '.join(drivers)}"

    def specialise(self, X: Any, rng: np.random.Generator) -> None:
        self.heating = Heating.fit(self.without_counters(X), rng)

    def rows(self, X: Any) -> np.ndarray:
        rows = np.column_stack(list(self.readings(X).values()))
        return self.with_cold_discounted(rows) if self.heating else rows

    def readings(self, X: Any) -> dict[str, np.ndarray]:
        X, names = self.filled(X), self.names
        if self.heating is None:
            return series_features(as_rates(X, self.counters), names)
        watched = (f"unexplained heat in {names[at]}" for at in self.heating.followers)
        return dict(zip(watched, self.heating.mean_excess(self.without_counters(X)).T, strict=True))

    def filled(self, X: np.ndarray) -> np.ndarray:
        """The windows with short gaps bridged by straight lines, and dead tags at their median."""
        empty = np.isnan(X)
        if self.usual is None or not empty.any():
            return X
        X, rows = np.where(are_dead(X)[..., None], self.usual[:, None], X), np.arange(X.shape[-1])
        for at in zip(*np.isnan(X).any(-1).nonzero(), strict=True):
            X[at] = np.interp(rows, rows[~empty[at]], X[at][~empty[at]])
        return X

    def unexpected_gaps(self, data: Dataset) -> list[str]:
        return [", ".join(np.array(self.channels)[are_dead(signal)]) for signal in data.signals]

    def without_counters(self, X: np.ndarray) -> np.ndarray:
        """A counter adds up another channel, which would then seem to follow it."""
        return X * ~np.isin(np.arange(X.shape[1]), self.counters)[:, None] if self.counters else X

    def with_cold_discounted(self, excess: np.ndarray) -> np.ndarray:
        return np.where(excess > 0, excess, self.cold_weight * excess)
