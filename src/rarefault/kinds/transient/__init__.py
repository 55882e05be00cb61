"""Transients: one whole operation an example, such as a coil current or a stroke."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rarefault.classifiers import CautiousKernel, Trees
from rarefault.data import Dataset
from rarefault.kinds.base import Kind
from rarefault.kinds.extractor import FeatureExtractor
from rarefault.kinds.feature_recipe import FeatureRecipe
from rarefault.kinds.recipe import Recipe
from rarefault.kinds.transient.features import transient_features
from rarefault.kinds.transient.patterns import Patterns


class Transient(Kind):
    name = "transient"
    whole = uneven_density = True
    shortest_window = 2
    generator = "lscgan"
    stuck_margin = 0.6

    def readings(
        self, X: np.ndarray, rate: float | None, channels: Sequence[str]
    ) -> dict[str, np.ndarray]:
        return transient_features(X, channels, rate)

    def fit_extractor(self, data: Dataset) -> FeatureExtractor:
        return TransientExtractor.fit(data)

    def recipes(self, unseen: Sequence[str], random_state: int | None) -> list[Recipe]:
        return [
            FeatureRecipe("patterns", CautiousKernel(4.5, 0.005), random_state, specialised=True),
            FeatureRecipe("features", Trees(), random_state),
        ]


@dataclass
class TransientExtractor(FeatureExtractor):
    patterns: Patterns | None = None

    def specialise(self, X: Any, rng: np.random.Generator) -> None:
        self.patterns = Patterns.fit(X, rng)

    def rows(self, X: Any) -> np.ndarray:
        return self.patterns.transform(X) if self.patterns else super().rows(X)
