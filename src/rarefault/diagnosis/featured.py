"""The default recipes for tables, currents, transients and series."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rarefault.classifiers import CautiousKernel, KernelRidge, Trees
from rarefault.data import Dataset, encode_labels
from rarefault.diagnosis.describer import Describer
from rarefault.diagnosis.recipe import Recipe
from rarefault.diagnosis.sampling import (
    by_recording,
    class_weights,
    sample_windows,
    training_windows,
)
from rarefault.features import AMPLITUDE, SEVERITY, UNBALANCE
from rarefault.storage.fields import fitted

KERNEL_ROWS, FOREST_ROWS = 2000, 20_000


@dataclass
class FeatureRecipe(Recipe):
    """One view of the data under one class-weighted learner. It predicts with NumPy alone.

    The views are "features" (all of the kind's), "levels" (a table without ratios), "patterns" (of
    a transient), "heating" (of a series), and "unbalance" and "severity" (a current's negative
    sequence, as a phasor ratio and as a size).
    """

    view: str
    learner: KernelRidge | Trees
    random_state: int | None = None
    describer_: Describer = fitted()

    def fit(self, data: Dataset, target: Dataset | None = None) -> Self:
        rng = np.random.default_rng(self.random_state)
        self.classes_, codes = encode_labels(data.labels, len(data))
        self.describer_ = Describer.fit(data)
        budget = FOREST_ROWS if isinstance(self.learner, Trees) and data.kind == "table" else None
        most = _class_limit(np.bincount(codes), budget or KERNEL_ROWS, data.kind)
        X, codes = training_windows(self.describer_.windowing, data, codes, most, rng, overlap=0.5)
        if self.view in ("patterns", "heating"):
            self.describer_.specialise(X[codes == np.bincount(codes).argmax()], rng)
        self.learner.fit(self._rows(X), codes, class_weights(codes), int(rng.integers(2**31)))
        return self

    def probabilities(self, data: Dataset) -> np.ndarray:
        X, owners = sample_windows(self.describer_.windowing, data)
        return by_recording(self.learner.probabilities(self._rows(X)), owners)

    def describe(self) -> str:
        return f"{self.learner.describe()} on {self.view}"

    def _rows(self, X: Any) -> np.ndarray:
        if self.view == "levels":
            return self.describer_.levels(X)
        if self.view in ("unbalance", "severity") and X.shape[1] > 1:
            readings = self.describer_.readings(X)
            if self.view == "severity":
                return np.sqrt(readings[SEVERITY])[:, None]
            return np.column_stack(
                [np.log(readings[AMPLITUDE]), *map(readings.__getitem__, UNBALANCE)]
            )
        return self.describer_.rows(X)


def default_recipes(kind: str, random_state: int | None) -> list[Recipe]:
    """A few recipes that fail in different ways, for held-out data to weigh."""
    smooth, sharp = KernelRidge(2, 0.3), KernelRidge(6, 0.001, whiten=True)
    line_up: dict[str, list[tuple[str, KernelRidge | Trees]]] = {
        "table": [("features", smooth), ("levels", sharp), ("features", Trees())],
        "current": [
            ("unbalance", KernelRidge(4, 0.1)),
            ("severity", KernelRidge(4, 0.3)),
            ("features", Trees()),
        ],
        "transient": [("patterns", CautiousKernel(4.5, 0.005)), ("features", Trees())],
        "series": [
            ("heating", smooth),
            ("features", KernelRidge(3, 0.05, whiten=True)),
            ("features", Trees()),
        ],
    }
    return [FeatureRecipe(view, learner, random_state) for view, learner in line_up[kind]]


def _class_limit(counts: np.ndarray, budget: int, kind: str) -> int:
    """The most that a class may give within `budget`. What small classes leave, large ones take."""
    if kind != "table":
        return budget // len(counts)
    limits = np.arange(1, budget + 1)
    return int(limits[np.minimum(counts, limits[:, None]).sum(1) <= budget][-1])
