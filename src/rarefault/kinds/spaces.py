"""From measurements to the features in which examples are compared with healthy ones."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rarefault.kinds.baseline import Measurements
from rarefault.storage.stored import Stored


@dataclass(frozen=True)
class Placed:
    """A row for each part of an example. A long recording has several, and the worst counts."""

    views: list[np.ndarray]  # Sets of features, each of which is judged on its own.
    readings: dict[str, np.ndarray]  # What reasons quote.
    examples: np.ndarray  # The example that each row belongs to, in order.

    def worst(self, values: np.ndarray) -> np.ndarray:
        """For each example, its row with the highest value."""
        order = np.lexsort((-values, self.examples))
        return order[np.flatnonzero(np.diff(self.examples, prepend=-1))]


class FeatureSpace(Stored):
    """What a `NeighbourBaseline` needs from a kind."""

    def place(self, measurements: Measurements) -> Placed:
        raise NotImplementedError

    def name(self, view: int, column: int) -> str:
        """What to call a feature in a reason."""
        raise NotImplementedError

    def tolerances(self, views: list[np.ndarray]) -> list[np.ndarray]:
        """How much the features vary from day to day, beyond what these healthy rows show."""
        return [unseen_spread(rows) for rows in views]

    def expected(self, signal: np.ndarray) -> dict[int, np.ndarray]:
        return {}

    def describe(self) -> str:
        return "distance from the nearest healthy examples"


@dataclass
class ReadingSpace(FeatureSpace):
    """The kind's own readings, as `Kind.measure` gives them by default."""

    names: list[str]

    @classmethod
    def fit(cls, healthy: Measurements) -> Self:
        return cls(healthy["names"].iloc[0].split("\n"))

    def place(self, measurements: Measurements) -> Placed:
        parts = measurements["readings"].tolist()
        rows = np.concatenate(parts, dtype=float)
        examples = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        return Placed([rows], dict(zip(self.names, rows.T, strict=True)), examples)

    def name(self, view: int, column: int) -> str:
        return self.names[column]


def unseen_spread(rows: np.ndarray, sizes: np.ndarray | None = None) -> np.ndarray:
    """A tenth of each feature's size, halved for each row, since a few rows can agree by chance.

    A feature that never varied keeps the whole tenth, unless `sizes` are given.
    """
    share = 0.1 * 0.5 ** min(len(rows), 60)
    if sizes is not None:
        return sizes * share
    highest, lowest = np.fmax.reduce(rows), np.fmin.reduce(rows)
    sizes = np.nan_to_num(np.fmax(np.abs(highest), np.abs(lowest)))
    return np.where(sizes == 0, 0.3, np.where(highest > lowest, share, 0.1) * sizes)
