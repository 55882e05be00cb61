"""The recipe that a user spells out: a generator, then a classifier."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rarefault import classifiers, generators
from rarefault.data import Dataset, encode_labels
from rarefault.data.segments import by_recording, training_windows
from rarefault.kinds import kind_of
from rarefault.kinds.extractor import FeatureExtractor
from rarefault.kinds.recipe import Recipe
from rarefault.storage.fields import fitted

MOST_WINDOWS, MOST_ROWS = 400, 5000  # Of a class.
WITHOUT_GENERATOR = ("none", "weights")


@dataclass
class StatedRecipe(Recipe):
    """`augment` is a generator's name, "weights", "none" or any object with `fit_resample`.

    `classifier` is a name or any scikit-learn classifier. Fitting has two public steps, so that
    one generator's examples can serve several classifiers.
    """

    augment: Any
    classifier: Any
    unseen: tuple[str, ...] = ()
    random_state: int | None = None
    steps: int | None = None  # Of each network's training, in place of its usual length.
    extractor_: FeatureExtractor = fitted()
    on_windows_: bool = fitted()
    classifier_: Any = fitted()

    def fit(self, data: Dataset, target: Dataset | None = None) -> Self:
        return self.learn(*self.examples(data))

    def examples(self, data: Dataset) -> tuple[Any, np.ndarray]:
        """Windows or rows, real and generated, and their positions in `classes_`."""
        rng = np.random.default_rng(self.random_state)
        kind = kind_of(data.kind)
        if self.unseen:
            data = Dataset.concat([data, kind.simulated_faults(data, self.unseen, 8, rng)])
        self.classes_, codes = encode_labels(data.labels, len(data))
        self.extractor_ = kind.fit_extractor(data)
        most = MOST_ROWS if kind.tabular else MOST_WINDOWS
        X, codes = training_windows(self.extractor_.windowing, data, codes, most, rng, overlap=0.5)
        if self.augment in WITHOUT_GENERATOR:
            return X, codes
        if not kind.tabular and self._generates_rows():
            X = self.extractor_.rows(X)
        return self._generator(data.kind).fit_resample(X, codes)

    def learn(self, X: Any, codes: np.ndarray) -> Self:
        """Fit the classifier on what `examples` gave."""
        self.on_windows_ = self.classifier in classifiers.ON_WINDOWS and np.ndim(X) == 3
        described = not self.extractor_.kind.tabular and np.ndim(X) == 2
        rows, codes = X if described else self._inputs(X), np.asarray(codes)
        weighted = self.augment == "weights"
        if isinstance(self.classifier, str):
            unfitted = classifiers.make(self.classifier, self.random_state, balanced=weighted)
            self.classifier_ = self._of_length(unfitted).fit(rows, codes)
        else:
            self.classifier_ = _fit_own(self.classifier, rows, codes, weighted)
        return self

    def probabilities(self, data: Dataset) -> np.ndarray:
        X, recordings = self.extractor_.windows(data)
        if hasattr(self.classifier_, "predict_proba"):
            return by_recording(self.classifier_.predict_proba(self._inputs(X)), recordings)
        votes = np.eye(len(self.classes_))[self.classifier_.predict(self._inputs(X))]
        return by_recording(votes, recordings)

    def describe(self) -> str:
        steps = {"weights": ["class weights"], "none": []}.get(_name(self.augment))
        grafts = [f"grafted {', '.join(self.unseen)}"] if self.unseen else []
        balancing = [_name(self.augment)] if steps is None else steps
        return " + ".join([*grafts, *balancing, _name(self.classifier)])

    def _inputs(self, X: Any) -> np.ndarray:
        if self.on_windows_:
            return X
        rows = self.extractor_.rows(X)
        # The networks take no empty cells, and a table's features flag where those were.
        return np.nan_to_num(rows) if self.classifier in classifiers.ON_WINDOWS else rows

    def _generator(self, kind: str) -> Any:
        if isinstance(self.augment, str):
            return self._of_length(generators.make(self.augment, kind, self.random_state))
        return deepcopy(self.augment)

    def _of_length(self, estimator: Any) -> Any:
        trains = "steps" in estimator.get_params()
        return estimator.set_params(steps=self.steps) if trains else estimator

    def _generates_rows(self) -> bool:
        """Methods for tables, and other libraries' samplers, work on a signal's features."""
        if isinstance(self.augment, str):
            return generators.METHODS[self.augment][1] == ("table",)
        return not isinstance(self.augment, generators.Generator)


def _fit_own(classifier: Any, rows: np.ndarray, codes: np.ndarray, weighted: bool) -> Any:
    from sklearn.base import clone
    from sklearn.utils.class_weight import compute_sample_weight
    from sklearn.utils.validation import has_fit_parameter

    if weighted and has_fit_parameter(classifier, "sample_weight"):
        return clone(classifier).fit(
            rows, codes, sample_weight=compute_sample_weight("balanced", codes)
        )
    return clone(classifier).fit(rows, codes)


def _name(step: Any) -> str:
    return step if isinstance(step, str) else type(step).__name__
