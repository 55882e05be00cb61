"""Which measured example to carry to which healthy condition, and whether that is safe."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator as Rng

from rarefault.classifiers import squared_distances
from rarefault.generators.transplant.effects import denoised
from rarefault.signal.numerics import TINY

MOST_HOSTS = 400
FEWEST_HOSTS = 6
NEAREST_SOURCES = 5
CARRIED_SHARE = 0.75
# A host is at another condition if it is this many times as far from the reference as the example.
FURTHER = 5.0
# In deviations of the healthy examples: the least distance of any use, and one that is ample.
FAINT, CLEAR = 1.0, 3.0
RIDGE = 0.01  # Of the mean variance.


class Moves(NamedTuple):
    """Rows of measured examples. A new one is the host, plus the source's effect."""

    sources: np.ndarray
    references: np.ndarray
    hosts: np.ndarray  # The reference itself, where the source stays at its own condition.


class Conditions:
    """Examples as rows of `keys`, in which a like condition is a short distance.

    An example's reference is the nearest healthy one, and their difference is the fault's effect.
    Examples of different `types` are never combined.
    """

    def __init__(
        self,
        keys: np.ndarray,
        codes: np.ndarray,
        healthy: np.ndarray,
        rng: Rng,
        types: np.ndarray | None = None,
    ) -> None:
        self.codes, self.healthy, rows = codes, healthy, np.arange(len(keys))
        self.hosts = rng.permutation(np.flatnonzero(healthy))[:MOST_HOSTS]
        keys = keys - keys[self.hosts].mean(0)
        self.distances = np.sqrt(squared_distances(keys, keys[self.hosts]))
        self.distances[self.hosts, np.arange(len(self.hosts))] = np.inf
        self.types = np.zeros_like(codes) if types is None else types
        self.distances[self.types[:, None] != self.types[self.hosts]] = np.inf
        self.nearest = self.distances.argmin(1)
        self.gaps = self.distances[rows, self.nearest]
        matched = np.isfinite(self.gaps)
        self.references = np.where(matched, self.hosts[self.nearest], rows)
        self.portable = set()
        for code in np.unique(codes[matched & ~healthy]):
            own = np.flatnonzero(matched & (codes == code))[:MOST_HOSTS]
            if _stays_apart(keys[own], keys[self.references[own]], keys[self.hosts]):
                self.portable.add(code)

    def effects(self, X: np.ndarray) -> np.ndarray:
        """What its class changes in each of (examples, channels, samples)."""
        effects = X - X[self.references]
        usual = effects[self.healthy]
        for code, kind in np.unique(np.column_stack([self.codes, self.types]), axis=0):
            rows = (self.codes == code) & (self.types == kind)
            peers = self.types[self.healthy] == kind
            effects[rows] = denoised(effects[rows], usual[peers]) if peers.any() else 0
        return effects

    def moves(self, code: int, count: int, rng: Rng, further: float = FURTHER) -> Moves:
        own = np.flatnonzero(self.codes == code)
        sources = np.resize(rng.permutation(own), count)
        if code not in self.portable:
            return Moves(sources, self.references[sources], self.references[sources])
        hosts = rng.integers(len(self.hosts), size=count)
        # The shortest moves assume least, and a class that covers every condition needs none.
        candidates = own[self.distances[own].argsort(0)[:NEAREST_SOURCES]]
        donors = candidates[rng.integers(len(candidates), size=count), hosts]
        way = self.distances[self.hosts[self.nearest[donors]], hosts]
        gaps = np.maximum(self.gaps[donors], np.median(self.gaps[own][np.isfinite(self.gaps[own])]))
        carried = np.isfinite(way) & (way > further * gaps)
        carried &= rng.random(count) < CARRIED_SHARE
        sources = np.where(carried, donors, sources)
        references = self.references[sources]
        return Moves(sources, references, np.where(carried, self.hosts[hosts], references))


def _stays_apart(own: np.ndarray, references: np.ndarray, healthy: np.ndarray) -> bool:
    """Whether a fault can still be told from healthy examples once it is spread over them.

    An effect that a change of condition could also have, such as a higher temperature alone, would
    only turn one healthy example into another.
    """
    if len(healthy) < FEWEST_HOSTS:
        return False
    measured = _separation(own - healthy.mean(0), healthy)
    return bool(_separation(own - references, healthy) > np.clip(measured / 2, FAINT, CLEAR))


def _separation(effects: np.ndarray, healthy: np.ndarray) -> float:
    """The usual size of an effect along Fisher's discriminant, in deviations of healthy examples.

    The discriminant is fitted without the effect and the healthy examples that it is measured on.
    """
    others = effects.sum(0) - effects if len(effects) > 1 else effects
    distances = []
    for fitted, held_out in ((healthy[::2], healthy[1::2]), (healthy[1::2], healthy[::2])):
        _, sizes, axes = np.linalg.svd(fitted - fitted.mean(0), full_matrices=False)
        ridge = RIDGE * np.sum(sizes**2) / fitted.shape[1] + TINY
        directions = others - (others @ axes.T * (sizes**2 / (sizes**2 + ridge))) @ axes
        scores = held_out @ directions.T
        deviations = np.quantile(np.abs(scores - np.median(scores, 0)), 0.68, axis=0)
        distances.append(np.vecdot(directions, effects) / (deviations + TINY))
    return float(np.median(distances))
