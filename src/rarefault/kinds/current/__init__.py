"""Motor currents."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rarefault.classifiers import KernelRidge, Trees
from rarefault.data import Dataset, Windowing
from rarefault.kinds.base import Kind
from rarefault.kinds.current.features import AMPLITUDE, SEVERITY, UNBALANCE, current_features
from rarefault.kinds.extractor import FeatureExtractor
from rarefault.kinds.feature_recipe import FeatureRecipe
from rarefault.kinds.recipe import Recipe

# A window must hold several cycles of the supply, whatever the sampling rate.
WINDOW_SECONDS, WINDOW_SAMPLES = 0.5, (64, 8192)
SUPPLY_UNBALANCE, LOAD_SWING = 0.01, 0.1


class Current(Kind):
    name = "current"
    generator = "caae"
    plotted_samples = 400

    def readings(
        self, X: np.ndarray, rate: float | None, channels: Sequence[str]
    ) -> dict[str, np.ndarray]:
        return current_features(X, channels)

    def windowing(self, data: Dataset) -> Windowing:
        usual = Windowing.fit(data)
        if not usual.rate:
            return usual
        return Windowing.fit(data, int(np.clip(WINDOW_SECONDS * usual.rate, *WINDOW_SAMPLES)))

    def view(self, name: str, extractor: FeatureExtractor, X: Any) -> np.ndarray:
        """The negative sequence is "unbalance" as a phasor ratio, and "severity" as a size."""
        if name not in ("unbalance", "severity") or X.shape[1] == 1:
            return super().view(name, extractor, X)
        readings = extractor.readings(X)
        if name == "severity":
            return np.sqrt(readings[SEVERITY])[:, None]
        return np.column_stack([np.log(readings[AMPLITUDE]), *map(readings.__getitem__, UNBALANCE)])

    def tolerances(self, rows: np.ndarray) -> np.ndarray:
        return np.maximum(SUPPLY_UNBALANCE, LOAD_SWING * np.abs(rows).mean(0))

    def recipes(self, unseen: Sequence[str], random_state: int | None) -> list[Recipe]:
        return [
            FeatureRecipe("unbalance", KernelRidge(4, 0.1), random_state),
            FeatureRecipe("severity", KernelRidge(4, 0.3), random_state),
            FeatureRecipe("features", Trees(), random_state),
        ]
