"""What each candidate learns from and is asked about."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rarefault.data import Dataset, Windowing, folds
from rarefault.data.held_out import held_out_segments, where_possible
from rarefault.data.splits import NOT_MEASURABLE
from rarefault.diagnosis.decision import Decision
from rarefault.errors import InputError, warn

MOST_SEGMENTS = 300  # Of a class, which bounds the work on long recordings.


@dataclass(frozen=True)
class Split:
    """`test` holds table rows or short segments, and `rows` says where each came from.

    `target` is unlabelled. `how` names the kind of split for each class.
    """

    seed: int
    fold: int
    train: Dataset
    test: Dataset
    rows: np.ndarray
    how: dict[Any, str]
    target: Dataset | None = None

    @property
    def classes(self) -> list[Any]:
        """The answers that a candidate can give: the labels and, with a healthy one, `abnormal`."""
        return Decision.among(self.train, ()).classes.tolist()

    def listing(self) -> pd.DataFrame:
        """A line for each held-out example."""
        facts = self.test.info.filter(["file", "group", "label", "start", "first_sample"])
        if not self.test.form.tabular:
            facts["samples"] = self.test.lengths
        place = pd.DataFrame({"seed": self.seed, "fold": self.fold, "row": self.rows})
        return pd.concat([place, facts], axis="columns")


def strict_splits(data: Dataset, count: int, seed: int) -> Iterator[Split]:
    """Hold out groups, recordings or spans of time: the strictest that each class allows."""
    splits = folds(data, count, seed)
    if not splits or sum(how != NOT_MEASURABLE for how in splits[0].how.values()) < 2:
        raise InputError(
            "Nothing can be compared: fewer than two classes have examples to hold out. Add "
            "recordings or rows of the rare classes."
        )
    for number, fold in enumerate(splits):
        segments, recordings = held_out_segments(fold.test, MOST_SEGMENTS)
        if (kept := _answerable(segments, fold.train)).any():
            rows = fold.test_rows[recordings[kept]]
            yield Split(seed, number, fold.train, segments.take(kept), rows, fold.how)


def random_splits(data: Dataset, count: int, seed: int) -> Iterator[Split]:
    """The usual mistake: cut first, then deal the pieces out at random within each class."""
    segments, recordings = held_out_segments(data, MOST_SEGMENTS)
    shuffled = segments.info["label"].sample(frac=1, random_state=seed)
    classes = shuffled.groupby(shuffled)
    parts = (classes.cumcount() % count).where(classes.transform("size") > 1).sort_index()
    for number in range(count):
        if (held := parts.eq(number).to_numpy()).any():
            yield Split(
                seed, number, segments.take(~held), segments.take(held), recordings[held], {}
            )


def target_splits(data: Dataset, target: Dataset, count: int, seed: int) -> Iterator[Split]:
    """Train on all of `data`, adapt to part of the target, and ask about the rest of it.

    Each target recording is divided in time, or goes whole to a random part where it is short.
    """
    segments, recordings = held_out_segments(target.without_labels(), MOST_SEGMENTS)
    if len(segments) < 2:
        raise InputError("The target is too short to adapt on one part and test on another.")
    position = pd.Series(recordings).groupby(recordings).cumcount().to_numpy()
    first_part = np.random.default_rng(seed).permutation(len(target))
    parts = (
        first_part[recordings] + position * count // np.bincount(recordings)[recordings]
    ) % count
    for number in np.unique(parts).tolist():
        held = parts == number
        test, unlabelled = segments.take(held), segments.take(~held)
        if target.labels is not None:
            test = replace(test, info=test.info.assign(label=target.labels[recordings[held]]))
        yield Split(seed, number, data, test, recordings[held], {}, unlabelled)


def _answerable(test: Dataset, train: Dataset) -> np.ndarray:
    """The shortest or slowest recording, once held out, may not fill the others' windows."""
    kept = np.ones(len(test), bool)
    for rows, result in where_possible(Windowing.fit(train).cut, test, np.arange(len(test))):
        if isinstance(result, InputError):
            warn(f"Left out of the test: {result}")
            kept[rows] = False
    return kept
