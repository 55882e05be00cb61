"""From scores to states, with persistence and hysteresis. A state depends on no later score."""

from dataclasses import dataclass

import numpy as np

LEARNING, NORMAL, ALERT, DANGER = "learning", "normal", "alert", "danger"
ALARMS = (ALERT, DANGER)
# The scale of every score. One that is `JUMP` above a limit needs no persistence.
ALERT_SCORE, DANGER_SCORE, JUMP = 1.0, 3.0, 0.5
RELEASE = 0.8  # An alarm ends below this share of its limit.
# Where a departure has no danger limit of its own, danger is this many times its alert limit.
DANGER_RATIO = 6.0


@dataclass(frozen=True)
class Persistence:
    """An alarm begins when `rising` of the last `rising + 1` scores are over its limit, and it
    ends when `falling` in a row are well under it.
    """

    rising: int
    falling: int

    def states(self, scores: np.ndarray) -> np.ndarray:
        alert, danger = (self._raised(scores, limit) for limit in (ALERT_SCORE, DANGER_SCORE))
        return np.select([danger, alert], [DANGER, ALERT], NORMAL).astype(object)

    def _raised(self, scores: np.ndarray, limit: float) -> np.ndarray:
        over = scores > limit
        begins = over & (recent_count(over, self.rising + 1) >= self.rising)
        ends = recent_count(scores < RELEASE * limit, self.falling) == self.falling
        # A jump is not latched, so that one spike leaves no alarm behind.
        return (last_true(begins) > last_true(ends)) | (scores >= limit + JUMP)


def ratio_score(ratios: np.ndarray) -> np.ndarray:
    """The score of a departure that is so many times its alert limit."""
    return limits_score(np.log(np.maximum(ratios, 1)), 0, np.log(DANGER_RATIO), ratios)


def limits_score(
    values: np.ndarray, alert: np.ndarray | float, danger: np.ndarray | float, below: np.ndarray
) -> np.ndarray:
    """The score of values with both limits. `below` is the score up to the alert limit."""
    above = ALERT_SCORE + (DANGER_SCORE - ALERT_SCORE) * (values - alert) / (danger - alert)
    return np.where(values > alert, above, np.maximum(below, 0))


def saturated(scores: np.ndarray, start: float, top: float) -> np.ndarray:
    """Scores over `start` are bent so that they keep their order and never pass `top`."""
    excess = np.maximum(scores - start, 0)
    return np.minimum(scores, start) + (top - start) * excess / (excess + top - start)


def episodes(states: np.ndarray) -> list[tuple[int, int]]:
    """The first and last position of each unbroken run of alarms."""
    edges = np.flatnonzero(np.diff(np.isin(states, ALARMS), prepend=False, append=False))
    return list(zip(edges[::2].tolist(), (edges[1::2] - 1).tolist(), strict=True))


def last_true(flags: np.ndarray) -> np.ndarray:
    """Down the rows, the position of the latest true flag so far, or -1."""
    positions = np.arange(len(flags)).reshape(-1, *[1] * (flags.ndim - 1))
    return np.maximum.accumulate(np.where(flags, positions, -1))


def recent_count(values: np.ndarray, rows: int) -> np.ndarray:
    """Down the rows, the sum of each row and those just before it."""
    totals = np.cumsum(values, axis=0)
    totals[rows:] -= totals[:-rows].copy()
    return totals
