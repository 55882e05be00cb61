"""Tables: one row of readings an example."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from rarefault.classifiers import KernelRidge, Trees
from rarefault.data import Dataset, Windowing
from rarefault.kinds.base import Kind
from rarefault.kinds.extractor import FeatureExtractor
from rarefault.kinds.feature_recipe import FeatureRecipe
from rarefault.kinds.recipe import Recipe
from rarefault.kinds.table.features import TableFeatures


class Table(Kind):
    name = "table"
    noun = "row"
    tabular = whole = True
    generator = "caae"

    def features(self, X: np.ndarray, rate: float | None) -> np.ndarray:
        return np.asarray(X, float)

    def fit_extractor(self, data: Dataset) -> FeatureExtractor:
        return TableExtractor.fit(data)

    def recipes(self, unseen: Sequence[str], random_state: int | None) -> list[Recipe]:
        return [
            FeatureRecipe("features", KernelRidge(2, 0.3), random_state),
            FeatureRecipe("levels", KernelRidge(6, 0.001, whiten=True), random_state),
            FeatureRecipe("features", Trees(), random_state),
        ]


@dataclass
class TableExtractor(FeatureExtractor):
    table: TableFeatures = field(kw_only=True)

    @classmethod
    def fit(cls, data: Dataset) -> Self:
        return cls(Windowing.fit(data), table=TableFeatures.fit(data.table))

    @property
    def columns(self) -> dict[Any, bool]:
        return dict(zip(self.table.columns.names, ~self.table.columns.categorical, strict=True))

    def rows(self, X: Any) -> np.ndarray:
        return self.table.transform(X)

    def levels(self, X: Any) -> np.ndarray:
        return self.table.levels(X)

    def readings(self, X: Any) -> dict[str, np.ndarray]:
        return self.table.readings(X)

    def unexpected_gaps(self, data: Dataset) -> list[str]:
        return self.table.unexpected_gaps(data.table)
