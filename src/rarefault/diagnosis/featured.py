"""The default recipes for tables, currents, transients and series."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rarefault.classifiers import KernelRidge, Trees
from rarefault.data import Dataset, encode_labels
from rarefault.diagnosis.describer import Describer
from rarefault.diagnosis.recipe import Recipe
from rarefault.diagnosis.sampling import (
    by_recording,
    class_weights,
    sample_windows,
    training_windows,
)
from rarefault.features import UNBALANCE, Heating, Patterns

KERNEL_ROWS, FOREST_ROWS = 2000, 20_000


@dataclass
class FeatureRecipe(Recipe):
    """One view of the data under one class-weighted learner. It predicts with NumPy alone.

    The views are "features" (all of the kind's), "levels" (a table without ratios), "unbalance"
    (a current's negative sequence), "patterns" (of a transient) and "heating" (of a series).
    """

    view: str
    learner: KernelRidge | Trees
    random_state: int | None = None

    def fit(self, data: Dataset, target: Dataset | None = None) -> Self:
        rng = np.random.default_rng(self.random_state)
        self.classes_, codes = encode_labels(data.labels, len(data))
        self.describer_ = Describer.fit(data)
        budget = FOREST_ROWS if isinstance(self.learner, Trees) and data.kind == "table" else None
        most = _class_limit(np.bincount(codes), budget or KERNEL_ROWS, data.kind)
        X, codes = training_windows(self.describer_.windowing, data, codes, most, rng, overlap=0.5)
        if self.view == "patterns":
            self.patterns_ = Patterns.fit(X, rng)
        elif self.view == "heating":
            self.describer_.heating = Heating.fit(X[codes == np.bincount(codes).argmax()])
        self.learner.fit(self._rows(X), codes, class_weights(codes), int(rng.integers(2**31)))
        return self

    def probabilities(self, data: Dataset) -> np.ndarray:
        X, owners = sample_windows(self.describer_.windowing, data)
        return by_recording(self.learner.probabilities(self._rows(X)), owners)

    def describe(self) -> str:
        return f"{self.learner.describe()} on {self.view}"

    def _rows(self, X: Any) -> np.ndarray:
        if self.view == "patterns":
            return self.patterns_.transform(X)
        if self.view == "levels":
            return self.describer_.levels(X)
        if self.view == "unbalance" and X.shape[1] > 1:
            readings = self.describer_.readings(X)
            return np.column_stack([readings[name] for name in UNBALANCE])
        return self.describer_.rows(X)


def default_recipes(kind: str, random_state: int | None) -> list[Recipe]:
    """A few recipes that fail in different ways, for held-out data to weigh."""
    smooth, sharp = KernelRidge(2, 0.3), KernelRidge(5, 0.01, whiten=True)
    # A few examples show what a fault looks like, but not how widely healthy units differ.
    cautious = KernelRidge(4.5, 0.005, default_to_commonest=True)
    line_up: dict[str, list[tuple[str, KernelRidge | Trees]]] = {
        "table": [("features", smooth), ("levels", sharp), ("features", Trees())],
        "current": [("unbalance", KernelRidge(4, 0.1)), ("features", Trees())],
        "transient": [("patterns", cautious), ("features", smooth), ("features", Trees())],
        "series": [("heating", smooth), ("features", sharp), ("features", Trees())],
    }
    return [FeatureRecipe(view, learner, random_state) for view, learner in line_up[kind]]


def _class_limit(counts: np.ndarray, budget: int, kind: str) -> int:
    """The most that a class may give within `budget`. What small classes leave, large ones take."""
    if kind != "table":
        return budget // len(counts)
    limits = np.arange(1, budget + 1)
    return int(limits[np.minimum(counts, limits[:, None]).sum(1) <= budget][-1])
