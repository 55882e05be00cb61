"""The recipe that a user spells out: a generator, then a classifier."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from rarefault import classifiers, diagnosis, generators
from rarefault.data import Dataset, encode_labels
from rarefault.data.segments import by_recording, training_windows
from rarefault.generators.transplant.counts import usual_counts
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
    preset: str = "tuned"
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
        if self.augment == "transplant":
            return self._with_transplants(data, X, codes)
        if not kind.tabular and self._generates_rows():
            X = self.extractor_.rows(X)
        if isinstance(self.augment, str):
            generator = generators.make(self.augment, data.kind, self.random_state)
            return self._as_asked(generator).fit_resample(X, codes)
        return diagnosis.own_estimators.resampled(self.augment, X, codes, self.classes_)

    def learn(self, X: Any, codes: np.ndarray) -> Self:
        """Fit the classifier on what `examples` gave."""
        self.on_windows_ = self.classifier in classifiers.ON_WINDOWS and np.ndim(X) == 3
        described = not self.extractor_.kind.tabular and np.ndim(X) == 2
        rows, codes = X if described else self._inputs(X), np.asarray(codes)
        weighted = self.augment == "weights"
        if isinstance(self.classifier, str):
            unfitted = classifiers.make(self.classifier, self.random_state, balanced=weighted)
            self.classifier_ = self._as_asked(unfitted).fit(rows, codes)
        elif isinstance(self.classifier, classifiers.Classifier):
            balanced = weighted or self.classifier.balanced
            self.classifier_ = (
                deepcopy(self.classifier).set_params(balanced=balanced).fit(rows, codes)
            )
        else:
            own = diagnosis.own_estimators.OwnClassifier(self.classifier, self.classes_, weighted)
            self.classifier_ = own.fit(rows, codes)
        return self

    def probabilities(self, data: Dataset) -> np.ndarray:
        X, recordings = self.extractor_.windows(data)
        return by_recording(self.classifier_.predict_proba(self._inputs(X)), recordings)

    def describe(self) -> str:
        steps = {"weights": ["class weights"], "none": []}.get(_name(self.augment))
        grafts = [f"grafted {', '.join(self.unseen)}"] if self.unseen else []
        balancing = [_name(self.augment)] if steps is None else steps
        return " + ".join([*grafts, *balancing, _name(self.classifier)])

    def _with_transplants(self, data: Dataset, X: Any, codes: np.ndarray) -> tuple[Any, np.ndarray]:
        """They are made from the recordings, since windows have lost their speeds."""
        windowing = self.extractor_.windowing
        counts = usual_counts(np.bincount(codes), data.form, int(np.prod(X.shape[1:])))
        wanted = dict(zip(self.classes_, counts, strict=True))
        new = generators.transplanted(data, wanted, windowing.length, self.random_state)
        join = pd.concat if data.form.tabular else np.concatenate
        added = np.repeat(np.arange(len(counts)), counts)
        return join([X, windowing.cut(new)[0]]), np.r_[codes, added]

    def _inputs(self, X: Any) -> np.ndarray:
        if self.on_windows_:
            return X
        rows = self.extractor_.rows(X)
        # The networks take no empty cells, and a table's features flag where those were.
        return np.nan_to_num(rows) if self.classifier in classifiers.ON_WINDOWS else rows

    def _as_asked(self, estimator: Any) -> Any:
        own = {"steps", "preset"} & estimator.get_params().keys()
        return estimator.set_params(**{name: getattr(self, name) for name in own})

    def _generates_rows(self) -> bool:
        """Methods for tables, and other libraries' samplers, work on a signal's features."""
        if isinstance(self.augment, str):
            return generators.on_rows(self.augment)
        return not isinstance(self.augment, generators.Generator)


def _name(step: Any) -> str:
    return step if isinstance(step, str) else type(step).__name__
