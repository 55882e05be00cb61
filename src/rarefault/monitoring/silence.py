"""Whether a measuring point has stopped sending."""

import numpy as np

from rarefault.monitoring.clock import DAY, HOUR, wall_clock
from rarefault.monitoring.history import History

USUAL_GAPS, LEAST_SILENCE = 3, HOUR
RECENT = 50  # rows that show how often data arrives
LIVE = 2 * DAY  # Data that has once come in so soon is a live feed, and no archive.
DELIVERY = DAY  # How late a feed may be.


def present(history: History) -> int:
    """The time up to which data should have come: the newest of any asset.

    For a live feed the clock counts too, so that a whole fleet cannot fall silent unnoticed.
    """
    newest, clock = max(history.last_times().values()), wall_clock(history.setting("utc"))
    live = history.remember("live", abs(clock - newest) < LIVE or None)
    return max(newest, clock - DELIVERY) if live else newest


def is_silent(times: np.ndarray, now: int) -> bool:
    """Whether it is overdue by its own habit, which may include nights and weekends."""
    if not len(gaps := np.diff(np.unique(times))):
        return False
    # A pause that has come twice is a habit, and one alone is an outage.
    habit = max(USUAL_GAPS * np.median(gaps[-RECENT:]), 1.5 * np.sort(gaps)[-2:][0])
    return bool(now - times[-1] > max(habit, LEAST_SILENCE))
