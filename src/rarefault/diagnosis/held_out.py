"""Answers on data that a recipe was not fitted on, and the thresholds that they set."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from rarefault.data import Dataset, Fold
from rarefault.data.windows import USUAL_LENGTH
from rarefault.diagnosis.recipe import Recipe
from rarefault.diagnosis.sampling import WHOLE_KINDS, at_most, stretches
from rarefault.errors import InputError
from rarefault.progress import progress_bar

STRETCHES_A_CLASS = 16  # In each fold. Further stretches of the same recordings add little.
WHOLE_EXAMPLES_A_CLASS = 2000
Result = TypeVar("Result")


@dataclass(frozen=True)
class HeldOut:
    """A row for each held-out stretch."""

    codes: np.ndarray
    folds: np.ndarray
    recordings: np.ndarray
    probabilities: np.ndarray  # (stretches, recipes, classes)
    how: dict[Any, str]  # The kind of split for each class.


def hold_out(
    recipes: Sequence[Recipe], splits: list[Fold], classes: np.ndarray, most: int
) -> HeldOut | None:
    """Refit the recipes on each fold. None where nothing could be tested."""
    known, parts = pd.Index(classes, dtype=object), []
    with progress_bar("Testing on held-out data", len(splits)) as advance:
        for number, fold in enumerate(splits):
            test, owners = held_out_stretches(fold.test, most)
            codes = known.get_indexer(pd.Index(test.info["label"], dtype=object))
            for rows, probabilities in _answers(recipes, fold.train, test.without_labels(), known):
                origins = fold.test_rows[owners[rows]]
                parts.append((codes[rows], np.full(len(rows), number), origins, probabilities))
            advance(1)
    if not parts:
        return None
    codes, numbers, origins, probabilities = map(np.concatenate, zip(*parts, strict=True))
    return HeldOut(codes, numbers, origins, probabilities, splits[0].how)


def held_out_stretches(test: Dataset, most: int = STRETCHES_A_CLASS) -> tuple[Dataset, np.ndarray]:
    """Held-out recordings cut to the length that is usually diagnosed, and their rows in `test`.

    That is a second of a signal or a window of a series. Each recording gives at least one, and a
    class no more than about `most` unless it has more recordings.
    """
    codes = np.zeros(len(test), int) if test.labels is None else pd.factorize(test.labels)[0]
    if test.kind in WHOLE_KINDS:
        rows = at_most(codes, max(most, WHOLE_EXAMPLES_A_CLASS), np.random.default_rng(0))
        return test.take(rows), rows
    window = USUAL_LENGTH[test.kind]
    samples = window if test.kind == "series" else np.fmax(test.numbers("rate"), 2 * window)
    shares = np.inf if test.kind == "series" else np.ceil(most / np.bincount(codes)[codes])
    return stretches(test, samples, shares)


def where_possible(
    work: Callable[[Dataset], Result], data: Dataset, rows: np.ndarray
) -> Iterator[tuple[np.ndarray, Result | InputError]]:
    """Do `work` on these rows, halving them until each one that it refuses stands alone."""
    if len(rows) == 0:
        return
    try:
        result = work(data.take(rows))
    except InputError as error:
        if len(rows) == 1:
            yield rows, error
        else:
            for half in np.array_split(rows, 2):
                yield from where_possible(work, data, half)
    else:
        yield rows, result


def alarm_threshold(healthy_scores: np.ndarray, rate: float) -> float | None:
    """The score that a new healthy example exceeds with a chance of `rate` at most.

    None if there are too few scores to tell: it takes `examples_needed(rate)`.
    """
    rank = int(np.ceil((len(healthy_scores) + 1) * (1 - rate) - 1e-9))
    return float(np.sort(healthy_scores)[rank - 1]) if rank <= len(healthy_scores) else None


def examples_needed(rate: float) -> int:
    return int(np.ceil(1 / rate - 1e-9)) - 1


def _answers(
    recipes: Sequence[Recipe], train: Dataset, test: Dataset, classes: pd.Index
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """A fold may leave too little to fit on, or hold out a recording too short for its windows."""
    try:
        fitted = [deepcopy(recipe).fit(train) for recipe in recipes]
    except InputError:
        return

    def answer(part: Dataset) -> np.ndarray:
        found = np.zeros((len(part), len(fitted), len(classes)))
        for number, recipe in enumerate(fitted):
            columns = classes.get_indexer(pd.Index(recipe.classes_, dtype=object))
            found[:, number, columns] = recipe.probabilities(part)
        return found

    for rows, result in where_possible(answer, test, np.arange(len(test))):
        if not isinstance(result, InputError):
            yield rows, result
