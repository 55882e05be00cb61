"""A forest that finds past moments which led to similar futures."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator as Rng

from rarefault.classifiers.trees import Nodes
from rarefault.storage.stored import Stored

TREES = 10
LEAF_SIZE = 3
MOST_TARGETS = 24
MOST_FEATURES_TRIED = 16


@dataclass
class Forest(Stored):
    """Regression trees as plain arrays, with the training rows that fell in each leaf."""

    splits: list[np.ndarray]  # For each tree and node: feature, left child, right child.
    thresholds: list[np.ndarray]
    rows: np.ndarray  # (trees, rows), in the order of their leaves.
    leaves: np.ndarray  # (trees, rows), sorted.
    leaf_size: int

    @classmethod
    def fit(cls, features: np.ndarray, targets: np.ndarray, rng: Rng) -> "Forest":
        from sklearn.ensemble import RandomForestRegressor
        from sklearn.utils.extmath import randomized_svd

        seed = int(rng.integers(2**31))
        targets = (targets - targets.mean(0)) / (targets.std(0) + 1e-9)
        directions, strengths, _ = randomized_svd(targets, MOST_TARGETS, random_state=seed)
        forest = RandomForestRegressor(
            TREES,
            min_samples_leaf=LEAF_SIZE,
            max_features=min(features.shape[1] // 3, MOST_FEATURES_TRIED),
            bootstrap=False,
            random_state=seed,
            n_jobs=-1,
        ).fit(features, directions * strengths)
        trees = [estimator.tree_ for estimator in forest.estimators_]
        leaves = forest.apply(features).T
        return cls(
            [np.column_stack([t.feature, t.children_left, t.children_right]) for t in trees],
            [np.array(tree.threshold) for tree in trees],
            np.argsort(leaves, kind="stable"),
            np.sort(leaves),
            LEAF_SIZE,
        )

    def companions(self, features: np.ndarray, rng: Rng) -> np.ndarray:
        """For each row of `features`, `leaf_size` training rows from its leaf in a random tree."""
        tree = int(rng.integers(len(self.splits)))
        leaves = self._trees[tree].leaves(features.astype(np.float32))[:, 0]
        first = np.searchsorted(self.leaves[tree], leaves)[:, None]
        sizes = np.searchsorted(self.leaves[tree], leaves, "right")[:, None] - first
        places = (rng.integers(sizes) + np.arange(self.leaf_size)) % sizes
        return self.rows[tree, first + places]

    @cached_property
    def _trees(self) -> list[Nodes]:
        pairs = zip(self.splits, self.thresholds, strict=True)
        return [Nodes.of(splits[:, 1:], splits[:, 0], thresholds) for splits, thresholds in pairs]
