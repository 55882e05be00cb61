"""Table rows: a mixture of small neighbourhoods over a copula."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator as Rng
from scipy.spatial.distance import cdist
from scipy.special import ndtri
from scipy.stats import rankdata

from rarefault.generators.scaling import NormalScores
from rarefault.generators.synthesizer.neighbourhoods import Neighbourhoods
from rarefault.stored import Stored

# Group size and the share of spread that is drawn column by column, from sharpest to loosest.
SHARPNESS = ((3, 0.0), (4, 0.0), (6, 0.0), (12, 0.0), (24, 0.1), (48, 0.3), (48, 0.6))
CLOSE_QUANTILE, MOST_CLOSE = 0.05, 0.12
TRIAL_ROWS = 1000
FEWEST_ROWS = 6
COMMONEST_CATEGORIES = 8


@dataclass
class TableModel(Stored):
    """One class of rows. Columns keep their own distributions, zeros and empty cells included."""

    scores: np.ndarray  # (rows, columns) normal scores of the ranks.
    fixed: np.ndarray  # Categories and empty cells; infinite where a cell is a plain number.
    neighbourhoods: Neighbourhoods
    looseness: float
    margins: NormalScores
    drawn_margins: NormalScores

    @classmethod
    def fit(cls, X: np.ndarray, categorical: np.ndarray, rng: Rng) -> "TableModel":
        filled = _filled(X, rng)
        scores = ndtri((rankdata(filled, axis=0) - 0.5) / len(X)) * ~categorical
        fixed = np.where(categorical | np.isnan(X), X, np.inf)
        keys = np.hstack([_rounder(scores), _indicators(X, categorical)])
        size, looseness = _sharpest_without_copies(scores, keys, rng)
        margins = NormalScores.fit(filled)
        model = cls(scores, fixed, Neighbourhoods.fit(keys, size, rng), looseness, margins, margins)
        # Blending rounds off each column's distribution; a trial draw shows how to undo that.
        trial, _ = model._draw(max(len(X), 4 * TRIAL_ROWS), rng)
        return replace(model, drawn_margins=NormalScores.fit(trial))

    def sample(self, count: int, rng: Rng) -> np.ndarray:
        scores, fixed = self._draw(count, rng)
        values = self.margins.inverse(self.drawn_margins.forward(scores, rng))
        return np.where(np.isinf(fixed), values, fixed)

    def _draw(self, count: int, rng: Rng) -> tuple[np.ndarray, np.ndarray]:
        """Scores, and the cells that cannot be blended, which follow the heaviest member."""

        def blend(members: np.ndarray, weights: np.ndarray) -> np.ndarray:
            scores = _blend(self.scores[members], weights, self.looseness, rng)
            return np.stack([scores, self.fixed[members[weights.argmax(1)]]], axis=1)

        drawn = self.neighbourhoods.draw(count, blend, rng)
        return drawn[:, 0].round(9), drawn[:, 1]  # Rounded so that ties stay ties.


def with_siblings(X: np.ndarray, table: np.ndarray, plain: np.ndarray, rng: Rng) -> np.ndarray:
    """Fill a tiny class with variations on its rows, as it shows too little variety itself.

    The `plain` numeric columns vary by a tenth of their size, or less if all of `table` does.
    """
    if len(X) >= FEWEST_ROWS:
        return X
    siblings = np.resize(X, (4 * FEWEST_ROWS, X.shape[1]))
    spread = 0.1 * np.abs(siblings)
    if len(table) > 1:
        spread = np.minimum(spread, _filled(table, rng).std(0) / 2)
    return siblings + plain * spread * rng.normal(size=siblings.shape)


def _blend(group: np.ndarray, weights: np.ndarray, looseness: float, rng: Rng) -> np.ndarray:
    centre = group.mean(0)
    together = weights @ (group - centre)
    apart = group.std(0) * rng.normal(size=together.shape)
    return centre + np.sqrt(1 - looseness) * together + np.sqrt(looseness) * apart


def _sharpest_without_copies(scores: np.ndarray, keys: np.ndarray, rng: Rng) -> tuple[int, float]:
    """The tightest setting whose rows lie about as far from the real ones as those lie apart."""
    rows = np.argsort(cdist(keys[:1], keys)[0])[:TRIAL_ROWS]
    scores, keys = scores[rows], keys[rows]
    apart = cdist(scores, scores)
    # Duplicate rows would make any distance look natural.
    close = np.quantile(np.where(apart > 0, apart, apart.max()).min(1), CLOSE_QUANTILE)
    for size, looseness in SHARPNESS:
        trial = Neighbourhoods.fit(keys, size, rng, groupings=1).draw(
            TRIAL_ROWS,
            lambda members, weights, share=looseness: _blend(scores[members], weights, share, rng),  # type: ignore[misc]
            rng,
        )
        if (cdist(trial, scores).min(1) < close).mean() <= MOST_CLOSE:
            break
    return size, looseness


def _filled(X: np.ndarray, rng: Rng) -> np.ndarray:
    """Empty cells take values from elsewhere in their column, which keeps its distribution."""
    filled = X.copy()
    for column in filled.T:
        empty = np.isnan(column)
        column[empty] = 0 if empty.all() else rng.choice(column[~empty], empty.sum())
    return filled


def _rounder(scores: np.ndarray) -> np.ndarray:
    """Partly whitened, so that what many columns share does not drown the rest."""
    directions, spreads, _ = np.linalg.svd(scores - scores.mean(0), full_matrices=False)
    spreads /= np.sqrt(len(scores))
    return directions * np.sqrt(len(scores) * spreads**2 / (spreads + 0.15))


def _indicators(X: np.ndarray, categorical: np.ndarray) -> np.ndarray:
    """Columns that set rows of different categories apart. Codes run from the commonest."""
    return (X[:, categorical, None] == np.arange(COMMONEST_CATEGORIES)).reshape(len(X), -1)
