"""Letting several classifiers learn from one fit of a generator."""

from copy import copy, deepcopy
from typing import Any, Self

import numpy as np

from rarefault.data import Dataset
from rarefault.diagnosis.stated import StatedRecipe


class SharedExamples:
    """What a method makes of each training set. With `as_rows`, windows become features once."""

    def __init__(self, method: Any, seed: int, as_rows: bool, training: dict[str, Any]) -> None:
        self.method, self.seed, self.as_rows, self.training = method, seed, as_rows, training
        # Holding a training set stops its id from being used for another.
        self._made: dict[int, tuple[Dataset, StatedRecipe, Any, np.ndarray]] = {}

    def of(self, data: Dataset) -> tuple[StatedRecipe, Any, np.ndarray]:
        """A recipe that lacks only its classifier, and the examples with their class codes."""
        if id(data) not in self._made:
            recipe = StatedRecipe(deepcopy(self.method), None, (), self.seed, **self.training)
            X, codes = recipe.examples(data)
            if self.as_rows and np.ndim(X) == 3:
                X = recipe.extractor_.rows(X)
            self._made[id(data)] = data, recipe, X, codes
        _, recipe, X, codes = self._made[id(data)]
        return copy(recipe), deepcopy(X), deepcopy(codes)

    def __deepcopy__(self, _: Any) -> Self:
        return self  # An ensemble copies its recipe for each fit.


class SharingRecipe(StatedRecipe):
    def __init__(self, shared: SharedExamples, classifier: Any) -> None:
        super().__init__(shared.method, classifier, random_state=shared.seed)
        self._shared = shared

    def fit(self, data: Dataset, target: Dataset | None = None) -> Any:
        recipe, X, codes = self._shared.of(data)
        recipe.classifier = deepcopy(self.classifier)
        return recipe.learn(X, codes)
