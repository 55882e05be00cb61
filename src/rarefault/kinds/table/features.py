"""Tables: monotone transforms, ratios, categories and empty cells."""

from dataclasses import dataclass
from itertools import combinations
from typing import Final, Self

import numpy as np
import pandas as pd

from rarefault.data import Columns
from rarefault.storage.stored import Stored

MOST_RATIO_COLUMNS: Final = 12  # Pairs grow with the square of the columns.
MOST_CATEGORIES: Final = 20


@dataclass
class TableFeatures(Stored):
    """Turns a table into floats. An empty cell stays NaN.

    An amount is a column that is never negative, such as a gas content or a current. It is taken
    on a log scale, which turns linear below its `floor`, so zeros and negative values are safe.
    """

    columns: Columns
    floors: np.ndarray  # NaN where a column is not an amount.
    gappy: np.ndarray  # Columns that had empty cells, whose being empty may mean something.

    @classmethod
    def fit(cls, table: pd.DataFrame) -> Self:
        columns = Columns.fit(table)
        values = columns.encode(table)
        floors = np.full(values.shape[1], np.nan)
        for position in np.flatnonzero(columns.never_negative & ~columns.categorical):
            positive = values[values[:, position] > 0, position]
            if len(np.unique(positive)) > 2:
                floors[position] = np.quantile(positive, 0.05) / 2
        return cls(columns, floors, np.isnan(values).any(0))

    def levels(self, table: pd.DataFrame) -> np.ndarray:
        """The numbers with amounts as logs, and a flag for each category and kind of gap."""
        values = self.columns.encode(table)
        numbers = np.where(np.isnan(self.floors), values, self._logs(values))
        flags = [
            values[:, [position]] == np.arange(min(len(known), MOST_CATEGORIES))
            for position, known in enumerate(self.columns.categories)
            if known is not None
        ]
        gaps = np.isnan(values[:, self.gappy])
        return np.column_stack([numbers[:, ~self.columns.categorical], *flags, gaps]).astype(float)

    def transform(self, table: pd.DataFrame) -> np.ndarray:
        """The levels, then the amounts' log ratios, their shares of the total, and that total."""
        related = self._related()
        if len(related) < 2:
            return self.levels(table)
        values = self.columns.encode(table)
        logs = self._logs(values)
        ratios = [logs[:, first] - logs[:, second] for first, second in combinations(related, 2)]
        amounts = (values.clip(min=0) + self.floors)[:, related]
        total = amounts.sum(1, keepdims=True)
        return np.column_stack(
            [self.levels(table), *ratios, np.sqrt(amounts / total), np.log(total)]
        )

    def names(self) -> list[str]:
        """Of the columns that `transform` gives."""
        own, related = titles(self.columns), self._related()
        kinds = list(zip(own, self.columns.categories, self.floors, strict=True))
        names = [
            f"log {name}" if floor > 0 else name for name, known, floor in kinds if known is None
        ]
        names += [
            f"{name} is {c}" for name, known, _ in kinds for c in (known or [])[:MOST_CATEGORIES]
        ]
        names += [f"{own[at]} is empty" for at in np.flatnonzero(self.gappy)]
        if len(related) < 2:
            return names
        ratios = [f"log {own[first]} / {own[second]}" for first, second in combinations(related, 2)]
        return [*names, *ratios, *(f"root share of {own[at]}" for at in related), "log total"]

    def readings(self, table: pd.DataFrame) -> dict[str, np.ndarray]:
        """The numbers and ratios as an engineer would quote them."""
        values = self.columns.encode(table).T
        names = titles(self.columns)
        readings = {names[at]: values[at] for at in np.flatnonzero(~self.columns.categorical)}
        for first, second in combinations(self._related(), 2):
            divisor = np.where(values[second] > 0, values[second], np.nan)
            readings[f"{names[first]} / {names[second]}"] = values[first] / divisor
        return readings

    def _logs(self, values: np.ndarray) -> np.ndarray:
        return np.sign(values) * np.log1p(np.abs(values) / self.floors)

    def _related(self) -> list[int]:
        amounts = np.flatnonzero(~np.isnan(self.floors)).tolist()
        return amounts if len(amounts) <= MOST_RATIO_COLUMNS else []


def titles(columns: Columns) -> list[str]:
    return [name if isinstance(name, str) else f"column {name}" for name in columns.names]
