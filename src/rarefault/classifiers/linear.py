"""Logistic regression."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from rarefault.classifiers.rows import RowClassifier, logit_probabilities
from rarefault.classifiers.scaling import Standardiser
from rarefault.storage.fields import fitted


@dataclass(eq=False, repr=False)
class Linear(RowClassifier):
    """Hard to beat with many features and few examples. A smaller `C` regularises more.

    `common_scale` is for features in one unit, whose relative sizes should be kept.
    """

    C: float = 1.0
    balanced: bool = True
    random_state: Any = None
    common_scale: bool = False
    weights_: np.ndarray = fitted()
    biases_: np.ndarray = fitted()

    def _standardiser(self, rows: np.ndarray) -> Standardiser:
        each = Standardiser.fit(rows)
        if not self.common_scale:
            return each
        return Standardiser(each.centre, np.full_like(each.spread, np.linalg.norm(each.spread)))

    def _fit_rows(
        self, rows: np.ndarray, codes: np.ndarray, weights: np.ndarray, seed: int
    ) -> None:
        # Heavier examples act as a greater C, which scikit-learn 1.10 replaces with `alpha`.
        fitted = LogisticRegression(max_iter=1000).fit(rows, codes, self.C * weights)
        self.weights_, self.biases_ = fitted.coef_.T, fitted.intercept_

    def _row_probabilities(self, rows: np.ndarray) -> np.ndarray:
        return logit_probabilities(rows @ self.weights_ + self.biases_)
