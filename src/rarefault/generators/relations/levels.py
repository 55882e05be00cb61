"""Flags, categories and other columns with a few levels."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Final

import numpy as np
import pandas as pd

from rarefault.generators.relations.rule import Computed, Rule
from rarefault.signal.numerics import batches

MOST_LEVELS = 8  # Of a column of numbers.
ROWS_A_LEVEL = 4
COMPARED_AT_ONCE: Final = 2**22


@dataclass
class Combinations(Rule):
    """Columns that exclude or imply each other's levels, as those of a one-hot set do."""

    columns: np.ndarray
    seen: np.ndarray  # (combinations, columns), the commonest first.
    categorical: np.ndarray

    @property
    def changes(self) -> np.ndarray:
        return self.columns

    def impose(self, rows: np.ndarray, steps: np.ndarray) -> None:
        """Each row takes the nearest combination that was measured."""
        ranges = np.fmax.reduce(self.seen) - np.fmin.reduce(self.seen)
        units = np.where(self.categorical | ~(ranges > 0), 1, ranges)
        cells = np.nan_to_num(rows[:, self.columns], nan=np.inf)
        distinct, places = np.unique(cells, axis=0, return_inverse=True)
        seen, nearest = np.nan_to_num(self.seen, nan=np.inf), []
        for batch in batches(distinct, max(1, COMPARED_AT_ONCE // seen.size)):
            with np.errstate(over="ignore", invalid="ignore"):
                gaps = np.nan_to_num(np.abs(batch[:, None] - seen)) / units
            nearest.append(gaps.clip(max=1).sum(2).argmin(1))
        rows[:, self.columns] = self.seen[np.concatenate(nearest)[places]]


@dataclass
class Bands(Computed):
    """A column that says which band another lies in, as an alarm flag or a zone does."""

    edges: np.ndarray
    levels: np.ndarray

    def values(self, rows: np.ndarray) -> np.ndarray:
        source = rows[:, self.sources[0]]
        return np.where(np.isnan(source), np.nan, self.levels[np.searchsorted(self.edges, source)])


def few_valued(X: np.ndarray, categorical: np.ndarray) -> np.ndarray:
    counts = pd.DataFrame(X).nunique().to_numpy()
    return (counts > 1) & (categorical | (counts <= min(MOST_LEVELS, len(X) // ROWS_A_LEVEL)))


def linked(X: np.ndarray, few: np.ndarray, categorical: np.ndarray) -> Iterator[Combinations]:
    """The few-valued columns that are in a pair of which some two levels never meet."""
    codes = {
        column: pd.factorize(X[:, column], use_na_sentinel=False)[0]
        for column in np.flatnonzero(few)
    }
    tied = np.zeros(X.shape[1], bool)
    for first, second in combinations(codes, 2):
        if not (tied[first] and tied[second]):
            levels = codes[first].max() + 1, codes[second].max() + 1
            met = len(pd.unique(codes[first] * levels[1] + codes[second]))
            tied[[first, second]] |= met < levels[0] * levels[1]
    if tied.any():
        seen = pd.DataFrame(X[:, tied]).value_counts(dropna=False).index.to_frame()
        yield Combinations(np.flatnonzero(tied), seen.to_numpy(float), categorical[tied])


def bands(X: np.ndarray, few: np.ndarray, categorical: np.ndarray) -> Iterator[Bands]:
    sources = np.flatnonzero(~few & ~categorical)
    for column in np.flatnonzero(few):
        groups = pd.DataFrame(X[:, sources]).groupby(X[:, column])
        lows, highs = groups.min(), groups.max().to_numpy()
        order = np.argsort(lows.to_numpy(), axis=0)
        starts = np.take_along_axis(lows.to_numpy(), order, 0)[1:]
        ends = np.take_along_axis(highs, order, 0)[:-1]
        # A level of one or two rows lies at the end of some column by chance.
        for at in np.flatnonzero((ends < starts).all(0) & (groups.size().min() > 2))[:1]:
            edges, levels = (ends[:, at] + starts[:, at]) / 2, lows.index.to_numpy()[order[:, at]]
            yield Bands(int(column), sources[[at]], edges, levels)
