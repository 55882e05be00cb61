"""Intervals and tests that treat related examples as one piece of evidence.

Examples are dealt into blocks that keep groups, recordings and duplicates whole. A figure's
variance is the jackknife's: it comes from computing the figure again without each block in turn.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from rarefault.data import Dataset, folds

BLOCKS = 20
LEVEL = 0.95
# Folds share their training data, so their errors are related. The jackknife cannot see that, and
# for a difference between two methods it finds as little as half of the true variance.
SHARED_TRAINING = 2


def independent_blocks(data: Dataset, recordings: np.ndarray, fewest: int = 2) -> np.ndarray:
    """A block number for each window or segment, where `recordings` are their rows in `data`.

    A class with under `fewest` groups or recordings is cut into consecutive parts instead.
    """
    splits = folds(data, BLOCKS)
    by_row = np.zeros(len(data), int)
    for number, fold in enumerate(splits):
        by_row[fold.test_rows] = number
    blocks, used = by_row[recordings], 0
    labels = np.zeros(len(data)) if data.labels is None else data.labels
    for label, members in pd.Series(recordings).groupby(labels[recordings]).indices.items():
        numbers = pd.factorize(blocks[members])[0]
        if numbers.max() + 1 < fewest:
            numbers = np.arange(len(members)) * min(2 * fewest, len(members)) // len(members)
        elif splits[0].how.get(label) == "group":
            continue  # A group may hold other classes too, which must stay in its block.
        blocks[members] = (used + numbers) % BLOCKS
        used += numbers.max() + 1
    return blocks


@dataclass(frozen=True)
class Estimate:
    """A figure, and its values without each block. Each class in a block is one of the `trials`."""

    value: float
    without_block: np.ndarray
    trials: int

    def __sub__(self, other: "Estimate") -> "Estimate":
        differences = self.without_block - other.without_block
        return Estimate(self.value - other.value, differences, self.trials)

    @property
    def variance(self) -> float:
        return float((len(self.without_block) - 1) * self.without_block.var())

    @property
    def freedom(self) -> int:
        return len(self.without_block) - 1

    def share_interval(self) -> tuple[float, float]:
        """For a figure from 0 to 1: Wilson's interval at the sample size that the variance implies.

        A perfect score has no variance, and then each block counts as one example.
        """
        share = self.value
        informative = self.variance > 1e-12 and 0 < share < 1
        size = share * (1 - share) / self.variance if informative else self.freedom + 1
        pull = _quantile(self.freedom) ** 2 / size
        reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
        low, high = (share + pull / 2 + np.array([-reach, reach])) / (1 + pull)
        return max(float(low), 0), min(float(high), 1)

    def gain_interval(self, comparisons: int = 1) -> tuple[float, float]:
        """For a difference between methods, widened so that all `comparisons` hold at once.

        A few trials can agree by luck, so no gain counts as more standard errors than the square
        root of their number.
        """
        variance = max(SHARED_TRAINING * self.variance, self.value**2 / self.trials)
        reach = _quantile(self.freedom, comparisons) * variance**0.5
        return self.value - reach, self.value + reach

    def beats(self, chance: float, comparisons: int = 1) -> bool:
        """Whether a balanced accuracy is shown to be above `chance`.

        Few blocks say little of the variance, but guessing cannot vary more than whole trials do.
        """
        lead = self - Estimate(chance, np.zeros(1), self.trials)
        most_luck = _quantile(self.trials - 1, comparisons) * np.sqrt(
            chance * (1 - chance) / self.trials
        )
        return bool(lead.value > most_luck or lead.gain_interval(comparisons)[0] > 0)


def _quantile(freedom: int, comparisons: int = 1) -> float:
    return float(stdtrit(freedom, 1 - (1 - LEVEL) / 2 / comparisons))
