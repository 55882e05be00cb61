"""Extremely randomised trees, grown by scikit-learn and walked in NumPy alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rarefault.classifiers.scaling import Standardiser
from rarefault.signal.numerics import batches
from rarefault.storage.fields import fitted
from rarefault.storage.stored import Stored

BATCH, LEVELS_AT_ONCE = 200, 4


@dataclass
class Trees(Stored):
    """Leaves hold at least `smallest_leaf` rows; in leaves of one, class weights have no say."""

    count: int = 100
    smallest_leaf: int = 3
    standardiser_: Standardiser = fitted()
    roots_: np.ndarray = fitted()
    children_: np.ndarray = fitted()
    features_: np.ndarray = fitted()
    thresholds_: np.ndarray = fitted()
    shares_: np.ndarray = fitted()
    depth_: int = fitted()

    def fit(self, rows: np.ndarray, codes: np.ndarray, weights: np.ndarray, seed: int) -> Self:
        from sklearn.ensemble import ExtraTreesClassifier

        self.standardiser_ = Standardiser.fit(rows)
        leaf = min(self.smallest_leaf, np.bincount(codes).min())
        forest = ExtraTreesClassifier(self.count, min_samples_leaf=leaf, random_state=seed)
        forest.fit(self.standardiser_.transform(rows), codes, weights)
        trees = [estimator.tree_ for estimator in forest.estimators_]

        # All trees share one list of nodes, in which a leaf is its own child.
        sizes = [tree.node_count for tree in trees]
        self.roots_ = np.cumsum([0, *sizes[:-1]])
        children = np.concatenate([np.c_[t.children_left, t.children_right] for t in trees])
        nodes, roots = np.arange(sum(sizes))[:, None], np.repeat(self.roots_, sizes)[:, None]
        self.children_ = np.where(children < 0, nodes, children + roots).astype(np.int32)
        self.features_ = np.concatenate([tree.feature for tree in trees]).clip(0).astype(np.int32)
        self.thresholds_ = np.concatenate([tree.threshold for tree in trees])
        self.shares_ = np.concatenate([tree.value[:, 0].astype(np.float32) for tree in trees])
        self.depth_ = max(tree.max_depth for tree in trees)
        return self

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        parts = batches(self.standardiser_.transform(rows), BATCH)
        votes = np.concatenate([self._votes(np.ascontiguousarray(b)) for b in parts])
        return votes / votes.sum(1, keepdims=True)

    def describe(self) -> str:
        return "forest"

    def _votes(self, rows: np.ndarray) -> np.ndarray:
        return self.shares_.take(self._leaves(rows).T, axis=0).sum(0, float)

    def _leaves(self, rows: np.ndarray) -> np.ndarray:
        """The leaf of each row in each tree. Every few levels, those that have arrived drop out."""
        leaves, children = np.tile(self.roots_, len(rows)), self.children_.ravel()
        walking, nodes = np.arange(len(leaves)), leaves
        starts = walking // len(self.roots_) * rows.shape[1]
        for _ in range(0, self.depth_, LEVELS_AT_ONCE):
            for _ in range(LEVELS_AT_ONCE):
                values = rows.take(starts + self.features_.take(nodes))
                nodes = children.take(2 * nodes + (values > self.thresholds_.take(nodes)))
            leaves[walking] = nodes
            inner = np.flatnonzero(children.take(2 * nodes) != nodes)
            walking, nodes, starts = walking.take(inner), nodes.take(inner), starts.take(inner)
        return leaves.reshape(len(rows), -1)
