"""Columns that never exceed others, and those that are the largest or smallest of several."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rarefault.generators.relations.resolution import rounded
from rarefault.generators.relations.rule import Computed, Rule

SCREENED_ROWS = 32  # Most pairs of columns cross within these.


@dataclass
class Ordering(Rule):
    """A column that never exceeds any of those `above` it, and never equals the `strict` ones."""

    column: int
    above: np.ndarray
    strict: np.ndarray

    @property
    def changes(self) -> np.ndarray:
        return np.r_[self.column, self.above]

    def impose(self, rows: np.ndarray, steps: np.ndarray) -> None:
        """Cells in the wrong order trade places, which keeps both within their columns' ranges."""
        low = self.column
        touched = (rows[:, [low]] >= rows[:, self.above]).any(0)
        for high, strict in zip(self.above[touched], self.strict[touched], strict=True):
            wrong = np.ix_(np.flatnonzero(rows[:, low] > rows[:, high]), np.array([low, high]))
            rows[wrong] = rounded(rows[wrong][:, ::-1], steps[[low, high]])
            tied = (rows[:, low] == rows[:, high]) & strict
            rows[tied, high] = rounded(rows[tied, high] + steps[high], steps[high])


@dataclass
class Extreme(Computed):
    """A column that is the largest of its sources, or the smallest."""

    largest: bool

    def values(self, rows: np.ndarray) -> np.ndarray:
        terms = rows[:, self.sources]
        return terms.max(1) if self.largest else terms.min(1)


def orderings(X: np.ndarray) -> Iterator[Ordering]:
    """Only among columns whose ranges overlap, since the ranges keep the others apart."""
    lowest, highest = np.fmin.reduce(X), np.fmax.reduce(X)
    screened = X[:: -(-len(X) // SCREENED_ROWS)]
    for column in range(X.shape[1]):
        possible = (lowest < highest[column]) & ~(screened[:, [column]] > screened).any(0)
        possible[column] = False
        gaps = X[:, possible] - X[:, [column]]
        holds = ~(gaps < 0).any(0) & (gaps > 0).any(0)
        if holds.any():
            yield Ordering(column, np.flatnonzero(possible)[holds], ~(gaps[:, holds] == 0).any(0))


def extremes(X: np.ndarray, found: list[Ordering]) -> Iterator[Extreme]:
    """An extreme is ordered against each of its sources, and sometimes equals it."""
    touching = np.zeros((X.shape[1], X.shape[1]), bool)
    for ordering in found:
        touching[ordering.column, ordering.above] = ~ordering.strict
    for largest, sources in ((True, touching.T), (False, touching)):
        for column in np.flatnonzero(sources.sum(1) > 1):
            extreme = Extreme(int(column), np.flatnonzero(sources[column]), largest)
            if not (np.abs(extreme.values(X) - X[:, column]) > 0).any():
                yield extreme
