"""A table's rows, as they are compared with healthy ones."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rarefault.data import Columns
from rarefault.kinds.baseline import Measurements
from rarefault.kinds.spaces import FeatureSpace, Placed, unseen_spread
from rarefault.kinds.table.features import MOST_CATEGORIES, titles


@dataclass
class TableSpace(FeatureSpace):
    """The numbers in their own units, as logarithms would hide a rise, and flags for categories."""

    columns: Columns
    sources: np.ndarray  # The column of each feature.
    categories: np.ndarray  # The category that each feature flags, or -1 for a number.

    @classmethod
    def fit(cls, healthy: Measurements) -> Self:
        columns = Columns.fit(healthy)
        features = [
            (position, category)
            for position, known in enumerate(columns.categories)
            for category in (range(min(len(known), MOST_CATEGORIES)) if known else [-1])
        ]
        return cls(columns, *np.transpose(features))

    def place(self, measurements: Measurements) -> Placed:
        values, flags = self.columns.encode(measurements)[:, self.sources], self.categories >= 0
        rows = np.where(flags & ~np.isnan(values), values == self.categories, values)
        names = np.array(titles(self.columns), object)[self.sources]
        readings = {names[at]: rows[:, at] for at in np.flatnonzero(~flags).tolist()}
        return Placed([rows], readings, np.arange(len(rows)))

    def name(self, view: int, column: int) -> str:
        return titles(self.columns)[self.sources[column]]

    def tolerances(self, views: list[np.ndarray]) -> list[np.ndarray]:
        """A category is a condition, so a rare one is no fault."""
        return [np.where(self.categories >= 0, 0.5, unseen_spread(views[0]))]
