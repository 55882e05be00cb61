"""Tables: one row of readings an example."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from rarefault.classifiers import KernelRidge, Trees
from rarefault.data import Dataset, Windowing
from rarefault.kinds.base import Kind
from rarefault.kinds.baseline import Measurements
from rarefault.kinds.discriminants import RidgeDiscriminant
from rarefault.kinds.extractor import FeatureExtractor
from rarefault.kinds.feature_recipe import FeatureRecipe
from rarefault.kinds.recipe import Recipe
from rarefault.kinds.spaces import FeatureSpace
from rarefault.kinds.table.donors import Donors
from rarefault.kinds.table.features import TableFeatures
from rarefault.kinds.table.space import TableSpace


class Table(Kind):
    name = "table"
    noun = "row"
    tabular = whole = True
    generator = "caae"

    def features(self, X: np.ndarray, rate: float | None) -> np.ndarray:
        return np.asarray(X, float)

    def fit_extractor(self, data: Dataset) -> FeatureExtractor:
        return TableExtractor.fit(data)

    def recipes(self, random_state: int | None) -> list[Recipe]:
        return [
            FeatureRecipe("features", KernelRidge(2, 0.3), random_state),
            FeatureRecipe("levels", KernelRidge(6, 0.001, whiten=True), random_state),
            FeatureRecipe("features", Trees(64), random_state),
            FeatureRecipe("levels", RidgeDiscriminant(), random_state),
        ]

    def measure(self, data: Dataset) -> Measurements:
        return data.table

    def fit_space(self, healthy: Measurements) -> FeatureSpace:
        return TableSpace.fit(healthy)


@dataclass
class TableExtractor(FeatureExtractor):
    table: TableFeatures = field(kw_only=True)
    donors: Donors | None = None

    @classmethod
    def fit(cls, data: Dataset) -> Self:
        table = TableFeatures.fit(data.table)
        cautious = data.labels is None or "healthy" in data.meanings().values()
        donors = Donors.fit(table.columns.encode(data.table), data.labels, cautious)
        return cls(Windowing.fit(data), table=table, donors=donors)

    @property
    def columns(self) -> dict[Any, bool]:
        return dict(zip(self.table.columns.names, ~self.table.columns.categorical, strict=True))

    def rows(self, X: Any) -> np.ndarray:
        return self.table.transform(X)

    def levels(self, X: Any) -> np.ndarray:
        return self.table.levels(X)

    def readings(self, X: Any) -> dict[str, np.ndarray]:
        return self.table.readings(X)

    def completions(self, data: Dataset) -> tuple[Dataset, np.ndarray]:
        if self.donors is None:
            return super().completions(data)
        columns = self.table.columns
        values, rows = self.donors.completed(columns.encode(data.table), ~columns.categorical)
        # As plain floats, since a column of whole numbers may still have empty cells.
        types = ["object" if known is not None else "float64" for known in columns.categories]
        unbound = np.zeros(len(types), bool)
        plain = replace(columns, types=types, whole=unbound, never_negative=unbound)
        return replace(data.take(rows), table=plain.decode(values)), rows

    def unexpected_gaps(self, data: Dataset) -> list[str]:
        expected = ~self.table.gappy if self.donors is None else self.donors.expected
        gaps = np.isnan(self.table.columns.encode(data.table)) & expected
        names = np.array(self.table.columns.names, str)
        return [
            ", ".join(names[row]) if any_gap else ""
            for row, any_gap in zip(gaps, gaps.any(1), strict=True)
        ]
