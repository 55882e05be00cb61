"""A forest of extremely randomised trees."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rarefault.classifiers.rows import RowClassifier
from rarefault.classifiers.trees import Trees
from rarefault.storage.fields import fitted


@dataclass(eq=False, repr=False)
class Forest(RowClassifier):
    """A safe first choice: it needs no tuning and ignores useless features."""

    trees: int = 200
    smallest_leaf: int = 2
    balanced: bool = True
    random_state: Any = None
    trees_: Trees = fitted()

    def _fit_rows(
        self, rows: np.ndarray, codes: np.ndarray, weights: np.ndarray, seed: int
    ) -> None:
        self.trees_ = Trees(self.trees, self.smallest_leaf).fit(rows, codes, weights, seed)

    def _row_probabilities(self, rows: np.ndarray) -> np.ndarray:
        return self.trees_.probabilities(rows)
