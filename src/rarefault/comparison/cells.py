"""The unit of work: one method on one split, for all of its classifiers."""

import copy
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd

from rarefault.classifiers import ON_WINDOWS
from rarefault.comparison.candidates import Candidate
from rarefault.comparison.splits import Split
from rarefault.data import encode_labels
from rarefault.diagnosis import make_recipe


@dataclass(frozen=True)
class Outcome:
    """Answers to a split's test examples, with a column for each class that it trains on."""

    probabilities: np.ndarray
    seconds: float


@dataclass(frozen=True)
class Failure:
    cause: str

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        return cls(f"{type(error).__name__}: {error}")


def run_cell(candidates: list[Candidate], split: Split) -> list[Outcome | Failure]:
    """The candidates share a method, so its generator is fitted once for them all."""
    started = perf_counter()
    try:
        recipe = _recipe(candidates[0], split)
        examples = None if candidates[0].uses_target else _examples(recipe, candidates, split)
    except Exception as error:  # Users' own methods may raise anything.
        return [Failure.of(error)] * len(candidates)
    shared_seconds = perf_counter() - started
    results: list[Outcome | Failure] = []
    for candidate in candidates:
        started = perf_counter()
        try:
            probabilities = _answers(_trained(recipe, candidate, examples, split), split)
            results.append(Outcome(probabilities, shared_seconds + perf_counter() - started))
        except Exception as error:
            results.append(Failure.of(error))
    return results


def _recipe(candidate: Candidate, split: Split) -> Any:
    options = copy.deepcopy(candidate.options)
    return make_recipe(split.train.kind, random_state=split.seed, **options)


def _examples(recipe: Any, candidates: list[Candidate], split: Split) -> tuple[Any, np.ndarray]:
    X, codes = recipe.examples(split.train)
    if np.ndim(X) == 3 and not any(each.options["classifier"] in ON_WINDOWS for each in candidates):
        X = recipe.extractor_.rows(X)  # Once, not once a classifier.
    return X, codes


def _trained(recipe: Any, candidate: Candidate, examples: Any, split: Split) -> Any:
    if examples is None:
        return recipe.fit(split.train, split.target)
    recipe = copy.copy(recipe)
    recipe.classifier = copy.deepcopy(candidate.options["classifier"])
    return recipe.learn(*copy.deepcopy(examples))


def _answers(recipe: Any, split: Split) -> np.ndarray:
    probabilities = recipe.probabilities(split.test.without_labels())
    if not np.isfinite(probabilities).all():
        raise ValueError("its probabilities are not all finite")
    classes = encode_labels(split.train.labels, len(split.train))[0]
    answers = pd.DataFrame(probabilities, columns=recipe.classes_)
    return answers.reindex(columns=classes, fill_value=0).to_numpy(float)
