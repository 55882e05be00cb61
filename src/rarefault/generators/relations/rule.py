"""What every relation between columns offers."""

from dataclasses import dataclass

import numpy as np

from rarefault.generators.relations.resolution import rounded
from rarefault.storage.stored import Stored


class Rule(Stored):
    @property
    def changes(self) -> np.ndarray:
        """The columns that `impose` may change."""
        raise NotImplementedError

    def impose(self, rows: np.ndarray, steps: np.ndarray) -> None:
        """Mend, in place, the rows that break the rule. `steps` are the columns' resolutions."""
        raise NotImplementedError


@dataclass
class Computed(Rule):
    """A column whose values follow from those of its `sources`."""

    column: int
    sources: np.ndarray

    @property
    def changes(self) -> np.ndarray:
        return np.array([self.column])

    def values(self, rows: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def impose(self, rows: np.ndarray, steps: np.ndarray) -> None:
        values = rounded(self.values(rows), steps[self.column])
        known = np.isfinite(values) & ~np.isnan(rows[:, self.column])
        rows[known, self.column] = values[known]
