"""Table rows, and the levels of any other signal: moved to a host, then scattered."""

from typing import Any

import numpy as np
from numpy.random import Generator as Rng

from rarefault.data import Columns, Dataset
from rarefault.data.segments import class_weights
from rarefault.generators.relations.table import Relations
from rarefault.generators.synthesizer.scale import Scale
from rarefault.generators.transplant.conditions import Conditions, Moves
from rarefault.generators.transplant.model import Made, Model

# A class of this many examples owes half of its new variance to that of all classes.
PRIOR_EXAMPLES = 4
SKEWED = 1.0  # A column of greater skewness varies by factors.


class Points:
    """Draws new points near a class's own, with the scatter that all classes show together."""

    def __init__(
        self, points: np.ndarray, codes: np.ndarray, healthy: np.ndarray, rng: Rng, units: Any = 0
    ) -> None:
        """A change of less than `units` in a column is not another condition."""
        self.points, self.counts = points, np.bincount(codes)
        self.means = np.array([points[codes == code].mean(0) for code in range(len(self.counts))])
        residuals = (points - self.means[codes]) * np.sqrt(class_weights(codes))[:, None]
        self.scatter = np.linalg.qr(residuals, mode="r")
        spread = points[healthy].std(0) + 0.1 * points.std(0) + units + 1e-30
        self.conditions = Conditions(points / spread, codes, healthy, rng)
        self.effects = self.conditions.effects(points[..., None])[..., 0]

    def draw(self, code: int, count: int, rng: Rng) -> tuple[np.ndarray, Moves]:
        """New points, and the rows that they come from."""
        sources, references, hosts = moves = self.conditions.moves(code, count, rng)
        share = PRIOR_EXAMPLES / (PRIOR_EXAMPLES + self.counts[code])
        mean, own = self.means[code], self.points[sources]
        noise = rng.normal(size=(count, len(self.scatter))) @ self.scatter
        scattered = mean + np.sqrt(1 - share) * (own - mean) + np.sqrt(share) * noise
        moved = self.points[hosts] + self.effects[sources]
        return np.where((hosts != references)[:, None], moved, scattered), moves


class TableModel(Model):
    """Empty cells stay. A category that the reference shares becomes the host's."""

    most_examples = 5000

    def learn(self, data: Dataset, codes: np.ndarray, healthy: np.ndarray, rng: Rng) -> None:
        self.columns = Columns.fit(data.table)
        self.values = self.columns.encode(data.table)
        self.relations = Relations.find(self.values, self.columns.categorical)
        self.fixed = self.columns.categorical | np.isnan(self.values)
        known = [column[~empty] for column, empty in zip(self.values.T, self.fixed.T, strict=True)]
        known = [column if len(column) else np.zeros(1) for column in known]
        self.scales = [Scale.fit(column) for column in known]
        self.knees = np.array([_knee(column) for column in known])
        filled = np.where(self.fixed, [np.median(column) for column in known], self.values)
        self.points = Points(np.arcsinh(filled / self.knees), codes, healthy, rng)

    def make(self, code: int, count: int, rng: Rng) -> Made:
        points, (sources, references, hosts) = self.points.draw(code, count, rng)
        columns = zip(self.scales, (np.sinh(points) * self.knees).T, strict=True)
        rows = np.column_stack([scale.read(column) for scale, column in columns])
        own = self.values[sources]
        kept_cells = np.where(own == self.values[references], self.values[hosts], own)
        rows = np.where(self.fixed[sources], kept_cells, rows)
        if self.relations is not None:
            rows, kept = self.relations.imposed(rows)
            rows[~kept] = self.values[sources[~kept]]
        return Made(self.columns.decode(rows), sources)


def _knee(column: np.ndarray) -> float:
    """The size above which a column varies by factors, as gas contents do, and not by amounts."""
    deviations = column - column.mean()
    if column.min() >= 0 and np.mean(deviations**3) > SKEWED * column.std() ** 3 > 0:
        return float(np.quantile(column[column > 0], 0.05))
    return 1e3 * float(np.abs(column).max()) or 1.0


class LevelModel(Model):
    """Segments of a series, or of a kind with no physics of its own, at new levels and sizes."""

    def learn(self, data: Dataset, codes: np.ndarray, healthy: np.ndarray, rng: Rng) -> None:
        self.X = np.array(data.signals, float)
        self.scales = [Scale.fit(channel) for channel in self.X.swapaxes(0, 1)]
        floor = 0.01 * self.X.std((0, 2)) + 1e-30
        sizes = [np.log(part.std(-1) + floor) for part in (self.X, np.diff(self.X))]
        self.summary = np.hstack([self.X.mean(-1), *sizes])
        self.points = Points(
            self.summary, codes, healthy, rng, np.repeat([0, 0.5, 0.5], len(floor))
        )

    def make(self, code: int, count: int, rng: Rng) -> Made:
        points, (sources, _, _) = self.points.draw(code, count, rng)
        shifts, growths, _ = np.split((points - self.summary[sources])[..., None], 3, axis=1)
        levels = self.X[sources].mean(-1, keepdims=True)
        made = levels + shifts + (self.X[sources] - levels) * np.exp(growths)
        return Made(as_measured(made, self.scales), sources)


def as_measured(X: np.ndarray, scales: list[Scale]) -> np.ndarray:
    """Each channel with its instrument's resolution and limits."""
    return np.stack([scale.read(X[:, at]) for at, scale in enumerate(scales)], axis=1)
