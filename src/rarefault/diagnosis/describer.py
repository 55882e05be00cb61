"""From a Dataset of any kind to windows, and from windows to features."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rarefault.data import Dataset, Windowing
from rarefault.diagnosis.sampling import by_recording, sample_windows
from rarefault.features import Heating, Patterns, TableFeatures, channel_names, readings, summarise
from rarefault.storage.stored import Stored

# A window of current must hold several cycles of the supply, whatever the sampling rate.
CURRENT_SECONDS, CURRENT_SAMPLES = 0.5, (64, 8192)
SUPPLY_UNBALANCE, LOAD_SWING = 0.01, 0.1
COLD_WEIGHT = 0.3  # Running cold mostly follows a standstill, and seldom means a fault.


@dataclass
class Describer(Stored):
    """It gives the kind's fixed features, until `specialise` fits closer ones."""

    windowing: Windowing
    channels: tuple[str, ...] = ()
    table: TableFeatures | None = None
    heating: Heating | None = None
    patterns: Patterns | None = None

    @classmethod
    def fit(cls, data: Dataset) -> Self:
        windowing = Windowing.fit(data)
        if data.kind == "table":
            return cls(windowing, table=TableFeatures.fit(data.table))
        if data.kind == "current" and windowing.rate:
            length = int(np.clip(CURRENT_SECONDS * windowing.rate, *CURRENT_SAMPLES))
            windowing = Windowing.fit(data, length)
        return cls(windowing, tuple(channel_names(windowing.channels, data.channels)))

    def specialise(self, X: Any, rng: np.random.Generator) -> None:
        """From healthy windows, learn a transient's patterns, or how a series heats up."""
        if self.windowing.kind == "transient":
            self.patterns = Patterns.fit(X, rng)
        elif self.windowing.kind == "series":
            self.heating = Heating.fit(X, rng)

    def rows(self, X: Any) -> np.ndarray:
        """All features of windows, for a classifier."""
        if self.table:
            return self.table.transform(X)
        if self.heating:
            excess = self.heating.mean_excess(X)
            return np.where(excess > 0, excess, COLD_WEIGHT * excess)
        if self.patterns:
            return self.patterns.transform(X)
        return summarise(self.windowing.kind, X, self.windowing.rate)

    def levels(self, X: Any) -> np.ndarray:
        """The same without a table's ratios, which add nothing to a whitened distance."""
        return self.table.levels(X) if self.table else self.rows(X)

    def tolerances(self, rows: np.ndarray) -> np.ndarray | float:
        """How much features change from day to day, which a few recordings do not show."""
        if self.windowing.kind != "current":
            return 0.0
        return np.maximum(SUPPLY_UNBALANCE, LOAD_SWING * np.abs(rows).mean(0))

    def readings(self, X: Any) -> dict[str, np.ndarray]:
        """The features that reasons quote, by name."""
        if self.table:
            return self.table.readings(X)
        if self.heating:
            names = (f"unexplained heat in {self.channels[at]}" for at in self.heating.followers)
            return dict(zip(names, self.heating.mean_excess(X).T, strict=True))
        return readings(self.windowing.kind, X, self.windowing.rate, self.channels)

    def mean_readings(self, data: Dataset) -> np.ndarray:
        """A row of readings for each example."""
        X, owners = sample_windows(self.windowing, data)
        values = np.reshape(list(self.readings(X).values()), (-1, len(owners))).T
        return by_recording(values, owners)
