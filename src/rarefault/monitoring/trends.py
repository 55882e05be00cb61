"""Whether a score is rising, and how long it may take to reach danger."""

from dataclasses import dataclass

import numpy as np

from rarefault.monitoring.alarms import DANGER_SCORE

RISING, FALLING, STEADY = "rising", "falling", "steady"
FEWEST, USUAL, MOST = 6, 12, 48  # points of a trend. More scores are merged into their medians.
CLEAR = 2.58  # Mann-Kendall's statistic, at 1 %
LEAST_CHANGE = 0.2  # of the alert limit
FARTHEST = 5  # times as long as the trend has been seen
# Wear speeds up more often than it slows down, so the interval reaches further towards now.
SOONER, LATER = 5.0, 2.0


@dataclass(frozen=True)
class Trend:
    direction: str = ""  # Empty where there are too few scores.
    until_danger: tuple[float, float] | None = None  # From the last time, in the times' unit.


def trend(times: np.ndarray, scores: np.ndarray, alarmed: int) -> Trend:
    """The trend of the last `alarmed` scores, or else of the last quarter.

    The time until danger is given only if the whole of that run and its later half both rise.
    """
    rows = max(USUAL, alarmed or len(scores) // 4)
    if len(scores) < FEWEST:
        return Trend()
    t, y = _merged(times[-rows:] - times[-1]), _merged(scores[-rows:])
    slope, level, statistic = sen_line(t, y)
    if abs(statistic) < CLEAR or abs(slope * t[0]) < LEAST_CHANGE:
        return Trend(STEADY)
    if slope < 0:
        return Trend(FALLING)
    late_slope, late_level, late_statistic = sen_line(t[len(t) // 2 :], y[len(y) // 2 :])
    if not alarmed or late_statistic < CLEAR / 2 or max(level, late_level) >= DANGER_SCORE:
        return Trend(RISING)
    waits = (DANGER_SCORE - level) / slope, (DANGER_SCORE - late_level) / late_slope
    if not 0 < min(waits) <= max(waits) <= -FARTHEST * t[0]:
        return Trend(RISING)
    confirming = 2 * float(np.median(np.diff(times[-rows:])))  # Danger must persist to be called.
    return Trend(RISING, (min(waits) / SOONER, max(waits) * LATER + confirming))


def sen_line(t: np.ndarray, y: np.ndarray) -> tuple[float, float, float]:
    """The Theil-Sen slope, the line's value at t = 0, and Mann-Kendall's standardised statistic."""
    first, second = np.triu_indices(len(t), 1)
    apart = t[second] > t[first]
    if not apart.any():
        return 0.0, float(np.median(y)), 0.0
    slopes = (y[second] - y[first])[apart] / (t[second] - t[first])[apart]
    slope, n = float(np.median(slopes)), len(t)
    statistic = np.sign(slopes).sum() / np.sqrt(n * (n - 1) * (2 * n + 5) / 18)
    return slope, float(np.median(y - slope * t)), float(statistic)


def _merged(values: np.ndarray) -> np.ndarray:
    width = -(-len(values) // MOST)
    return np.median(values[len(values) % width :].reshape(-1, width), axis=1)
