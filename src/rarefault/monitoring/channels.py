"""What sort of channel each column of a series is, as far as its baseline shows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rarefault.kinds.series.channels import find_counters
from rarefault.monitoring.smoothing import changes, held, rows_since

FEWEST_READINGS = 5
SHORTEST_REST = 3  # rows
RARELY = 0.05  # A flag or a setpoint changes in a smaller share of rows.
RESTING_STEP = 0.01  # of its value: the least change that counts in a channel that never moved
PATIENCE = 3  # times as long as the baseline ever did, before a sensor is taken to have failed
LEAST_PATIENCE = 20  # rows


@dataclass(frozen=True)
class Channels:
    """Each field has a value for each channel."""

    mean: np.ndarray
    scale: np.ndarray
    low: np.ndarray
    high: np.ndarray
    step: np.ndarray  # The smallest change between readings, which is the resolution.
    usual_change: np.ndarray
    counter: np.ndarray
    setting: np.ndarray  # A flag or a setpoint. Channels that never moved are among them.
    usual_gap: np.ndarray  # rows without a reading
    longest_gap: np.ndarray
    longest_rest: np.ndarray  # rows without a change

    @classmethod
    def fit(cls, baseline: np.ndarray) -> Self:
        """Each column must have `FEWEST_READINGS`."""
        known = ~np.isnan(baseline)
        mean, low, high = (
            figure(baseline, axis=0) for figure in (np.nanmean, np.nanmin, np.nanmax)
        )
        first = baseline[known.argmax(axis=0), np.arange(baseline.shape[1])]
        moves = changes(filled := held(baseline - first, known))
        resting = low == high
        smallest = np.where(moves != 0, np.abs(moves), np.inf).min(axis=0)
        step = np.where(resting, RESTING_STEP * np.where(low == 0, 1e-6, np.abs(low)), smallest)
        counter = find_counters([filled.T])
        gaps = rows_since(known)
        return cls(
            np.where(resting, low, mean),
            np.where(resting, step, np.nanstd(baseline, axis=0)),
            low,
            high,
            step,
            np.abs(moves).mean(axis=0),
            counter,
            ~counter & ((moves != 0).sum(axis=0) < RARELY * known.sum(axis=0)),
            2 * np.median(gaps, axis=0),
            gaps.max(axis=0),
            rows_since(moves != 0).max(axis=0),
        )

    @property
    def resting(self) -> np.ndarray:
        return self.low == self.high

    def standardised(self, values: np.ndarray) -> np.ndarray:
        """With the last reading in each empty cell."""
        return held((values - self.mean) / self.scale, ~np.isnan(values))

    def doubts(self, values: np.ndarray) -> np.ndarray:
        """How far each standardised channel may have moved since it should have been read."""
        overdue = (rows_since(~np.isnan(values)) - self.usual_gap).clip(min=0)
        return np.minimum(PATIENCE * overdue * self.usual_change, self.high - self.low) / self.scale

    def lost(self, values: np.ndarray) -> np.ndarray:
        """Where a channel has been empty for far longer than it ever was."""
        return rows_since(~np.isnan(values)) > _patience(self.longest_gap)

    def stuck(self, values: np.ndarray) -> np.ndarray:
        """Where a lively channel has kept one value for far longer than it ever did.

        At an end of its range it may be at rest or saturated, as the speed of a parked turbine is.
        """
        rests = rows_since(changes(self.standardised(values)) != 0)
        at_an_end = (values <= self.low) | (values >= self.high)
        rested_there = at_an_end & (self.longest_rest >= SHORTEST_REST)
        lively = ~self.setting & ~self.counter & ~np.isnan(values)
        return lively & ~rested_there & (rests > _patience(self.longest_rest))


def _patience(longest: np.ndarray) -> np.ndarray:
    return PATIENCE * longest + LEAST_PATIENCE
