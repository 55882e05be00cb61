"""The Diagnoser: fit it on what data there is, and ask it about new data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from rarefault.data import Dataset, shape_error
from rarefault.diagnosis.model import Model, require_usable
from rarefault.diagnosis.training import train
from rarefault.errors import InputError
from rarefault.storage.atomic import PathLike


@dataclass(eq=False, repr=False)
class Diagnoser(ClassifierMixin, BaseEstimator):
    """Learns faults from a Dataset, a DataFrame or arrays. See docs/diagnosing.md.

    With one class or no labels it becomes a detector that answers "healthy" or "abnormal".

    augment: a generator's name, "weights", "none", or an object with `fit_resample`.
    classifier: a classifier's name, or a scikit-learn classifier.
    adapt: how to use `target`: "none", "ddc", "tca" or "maan", on the "raw" or "envelope" `view`.
    unseen: bearing defects to recognise without recordings: inner, outer, ball, cage.
    effort: "thorough" adds the neural methods to the recipes that "auto" weighs.
    false_alarms: the share of healthy examples that may be called faulty.
    steps: the training length of any network, in place of its usual one.
    """

    augment: Any = "auto"
    classifier: Any = "auto"
    adapt: str = "auto"
    unseen: Sequence[str] = ()
    effort: str = "normal"
    false_alarms: float | None = None
    random_state: Any = 0
    view: str = "auto"
    steps: int | None = None

    def fit(self, X: Any, y: Any = None, target: Any = None) -> Self:
        """`target` is unlabelled data from the machine or load that is to be diagnosed."""
        if isinstance(X, Dataset) and y is not None:
            raise InputError("A Dataset holds its labels. Leave out y; a target goes in `target=`.")
        data = X if isinstance(X, Dataset) else Dataset.from_arrays(X, y)
        if target is not None and not isinstance(target, Dataset):
            target = Dataset.from_arrays(target, kind=data.kind)
        self.model_ = train(data, target, self.get_params(deep=False))
        return self

    @property
    def classes_(self) -> np.ndarray:
        return self._model().recipe.classes_

    @property
    def n_features_in_(self) -> int:
        """Columns of a table, or channels of a signal."""
        extractor = self._model().profile.extractor
        return len(extractor.columns or extractor.channels)

    def predict(self, X: Any) -> np.ndarray:
        """A label for each example; None where `diagnose` would state a problem."""
        said = self._answers(X)["prediction"]
        if said.isna().any():
            return said.to_numpy(object, na_value=None)
        return said.to_numpy(self.classes_.dtype)

    def predict_proba(self, X: Any) -> np.ndarray:
        """A column for each of `classes_`; NaN where `diagnose` would state a problem."""
        return self._answers(X)[[f"p_{label}" for label in self.classes_]].to_numpy()

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy, in which an example without an answer counts as wrong."""
        return float(np.average(self.predict(X) == np.asarray(y), weights=sample_weight))

    def diagnose(self, X: Any, every: float | None = None) -> pd.DataFrame:
        """The answers with confidence, reasons and problems; one for `every` seconds if given."""
        return self._model().diagnose(self._dataset(X), every)

    def summary(self) -> str:
        """What the model expects, its recipe, and its held-out figures."""
        return self._model().summary()

    def facts(self) -> dict[str, Any]:
        """The summary as plain data."""
        return self._model().facts()

    def save(self, path: PathLike) -> None:
        self._model().save(path)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        return cls.of(Model.load(path))

    @classmethod
    def of(cls, model: Model) -> Self:
        diagnoser = cls(**model.options)
        diagnoser.model_ = model
        return diagnoser

    def _model(self) -> Model:
        check_is_fitted(self, "model_")
        return self.model_

    def _answers(self, X: Any) -> pd.DataFrame:
        answers, usable = self._model().answer(self._dataset(X))
        require_usable(answers, usable)
        return answers

    def _dataset(self, X: Any) -> Dataset:
        """Bare arrays are taken to have the training data's rate, and its order of columns."""
        if isinstance(X, Dataset):
            return X
        model = self._model()
        if (columns := model.profile.extractor.columns) and not isinstance(X, pd.DataFrame):
            names = list(columns)
            if np.ndim(X) != 2 or np.shape(X)[1] != len(names):
                raise shape_error(self, np.shape(X)[1:], (len(names),))
            X = pd.DataFrame(X, columns=names)
        return Dataset.from_arrays(X, kind=model.schema.kind, rate=model.schema.rate)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = tags.input_tags.allow_nan = True
        return tags
