"""The baseline that any kind can use: the departure from the nearest healthy examples."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from rarefault.kinds.alarm_limits import dealt, limits_of
from rarefault.kinds.baseline import Baseline, Calibration, Departures, Measurements
from rarefault.kinds.neighbourhood import TOLERATED, Neighbourhood
from rarefault.kinds.spaces import FeatureSpace, Placed
from rarefault.kinds.usual_ranges import UsualRanges

MOST_ROWS, MOST_WIDE_ROWS, WIDE = 1000, 300, 200
FEWEST_FOR_SPACINGS = 20
# The views of all rows, with whatever the space learns having been learned from the marked ones.
Relearn = Callable[[np.ndarray], list[np.ndarray]]


@dataclass
class NeighbourBaseline(Baseline):
    """The score is the highest of the views' statistics, each over its limit."""

    space: FeatureSpace
    neighbourhoods: list[Neighbourhood]
    limits: np.ndarray  # (views, statistics)
    lengths: np.ndarray  # In each view, that of a usual healthy departure and of one at the limit.
    ranges: UsualRanges
    tested: int
    split: str
    strays: int

    @classmethod
    def fit(
        cls,
        space: FeatureSpace,
        healthy: Placed,
        info: pd.DataFrame,
        false_alarms: float,
        unit: str = "recording",
        relearn: Relearn | None = None,
    ) -> Self:
        """`unit` is what is held out where there are no groups: "row", "recording" or "time"."""
        rows = _kept_rows(healthy.views)
        folds, split = dealt(healthy.examples[rows], info, unit)

        def fitted(views: list[np.ndarray], chosen: np.ndarray) -> list[Neighbourhood]:
            own = [view[chosen] for view in views]
            return [
                Neighbourhood.fit(view, tolerances, local=len(rows) >= FEWEST_FOR_SPACINGS)
                for view, tolerances in zip(own, space.tolerances(own), strict=True)
            ]

        neighbourhoods, statistics, lengths = fitted(healthy.views, rows), [], []
        for fold in np.unique(folds) if np.ptp(folds) else ():
            train, test = rows[folds != fold], rows[folds == fold]
            views = relearn(train) if relearn else healthy.views
            vectors, found = _departures(fitted(views, train), [view[test] for view in views])
            statistics.append(found.reshape(len(test), -1))
            lengths.append(np.transpose([np.linalg.norm(v, axis=1) for v in vectors]))
        least = np.concatenate([own.least_limits for own in neighbourhoods])
        if statistics:
            limits, strays = limits_of(np.concatenate(statistics), least, false_alarms)
            usual = np.median(np.concatenate(lengths), axis=0)
        else:
            limits, strays, usual = least.clip(min=TOLERATED), 0, np.zeros(len(neighbourhoods))
        codes = np.zeros(len(healthy.examples), int)
        ranges = UsualRanges.fit(healthy.readings, codes, np.array([True]), "healthy")
        tested, split = (len(rows), split) if statistics else (0, "not measurable")
        limits = limits.reshape(len(neighbourhoods), -1)
        spacings = [np.median(own.spacings) * np.sqrt(len(own.centre)) for own in neighbourhoods]
        return cls(
            space,
            neighbourhoods,
            limits,
            np.c_[usual, limits[:, 0] * spacings],
            ranges,
            tested,
            split,
            strays,
        )

    def examine(self, measurements: Measurements) -> Departures:
        placed = self.space.place(measurements)
        vectors, scores, rows = self.departures(placed)
        readings = np.reshape(list(placed.readings.values()), (-1, len(placed.examples))).T[rows]
        alarmed, views = scores.max(1) > 1, scores.argmax(1)
        quoted = self.ranges.supporting(readings, alarmed)
        for row in np.flatnonzero(alarmed):
            name = self.space.name(views[row], int(np.abs(vectors[views[row]][row]).argmax()))
            if not quoted[row]:
                quoted[row] = f"{name} does not fit the other readings"
            elif name not in quoted[row]:
                quoted[row] = f"{name} departs most; {quoted[row]}"
        openings = np.where(alarmed, "unlike the healthy data", "like the healthy data").tolist()
        reasons = [f"{a}; {b}" if b else a for a, b in zip(openings, quoted, strict=True)]
        return Departures(scores.max(1), reasons, [""] * len(reasons))

    def departures(self, placed: Placed) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
        """Of each example's worst part: the departure and score in each view, and its row."""
        vectors, statistics = _departures(self.neighbourhoods, placed.views)
        scores = (statistics / self.limits).max(2)
        rows = placed.worst(scores.max(1))
        return [vector[rows] for vector in vectors], scores[rows], rows

    def calibration(self) -> Calibration:
        warning = (
            f"Healthy examples that are far from all the others: {self.strays}. They do not set "
            "the alarm limit, but what is like them passes as healthy. Check their labels."
        )
        return Calibration(self.tested, self.split, (warning,) if self.strays else ())

    def expected(self, signal: np.ndarray) -> dict[int, np.ndarray]:
        return self.space.expected(signal)

    def describe(self) -> str:
        return self.space.describe()


def _departures(
    neighbourhoods: list[Neighbourhood], views: list[np.ndarray]
) -> tuple[list[np.ndarray], np.ndarray]:
    """The departures in each view, and their statistics as (rows, views, statistics)."""
    found = [own.departures(view) for own, view in zip(neighbourhoods, views, strict=True)]
    return [vectors for vectors, _ in found], np.stack([numbers for _, numbers in found], axis=1)


def _kept_rows(views: list[np.ndarray]) -> np.ndarray:
    """An even spread of the rows. Copies go, as they would pass for independent evidence."""
    rows = np.hstack(views)
    first = np.flatnonzero(~pd.Index([row.tobytes() for row in rows]).duplicated())
    most = MOST_WIDE_ROWS if rows.shape[1] > WIDE else MOST_ROWS
    return first[np.linspace(0, len(first) - 1, min(len(first), most), dtype=int)]
