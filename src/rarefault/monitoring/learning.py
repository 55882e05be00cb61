"""Which of a measuring point's first recordings or rows are its baseline."""

from dataclasses import dataclass
from numbers import Integral
from typing import Self

import numpy as np

from rarefault.errors import InputError, option
from rarefault.monitoring.clock import DAY, parse_time

FEWEST_RECORDINGS, USUAL_RECORDINGS = 3, 10
FEWEST_ROWS, USUAL_ROWS, USUAL_DAYS = 10, 30, 30
FAST_ROWS = 1000  # A series that has so many in its first day does not wait a month.


@dataclass(frozen=True)
class BaselineRule:
    """The first `count`, or those `before` a time, or with neither the default."""

    count: int | None = None
    before: int | None = None

    @classmethod
    def parse(cls, given: object) -> Self:
        if not (isinstance(given, Integral) or str(given).strip().lstrip("-").isdecimal()):
            return cls(before=parse_time(given, "baseline"))
        if not FEWEST_RECORDINGS <= (count := int(str(given))) < 10**7:
            raise InputError(
                f"{option('baseline', count)} is not a count from {FEWEST_RECORDINGS} up, nor a "
                "date like 2024-01-31."
            )
        return cls(count=count)

    def vouches_for(self, start: int) -> bool:
        """Whether the user has said that a life which begins then is healthy at first."""
        return bool(self.count) or (self.before is not None and start < self.before)

    def length(self, times: np.ndarray, usable: np.ndarray, timed: bool) -> int | None:
        """How many of these rows the baseline takes, or None while it is not complete.

        It grows until it has the fewest usable rows that will do. A life that begins after the
        date, through a repair or as a new asset, has the default.
        """
        fewest = FEWEST_ROWS if timed else FEWEST_RECORDINGS
        if self.count:
            length = self.count
        elif self.before is not None and times[0] < self.before:
            length = _rows_before(times, self.before)
        elif timed:
            fast = np.searchsorted(times, times[0] + DAY) >= FAST_ROWS
            length = FAST_ROWS if fast else _rows_before(times, times[0] + USUAL_DAYS * DAY)
            fewest = USUAL_ROWS
        else:
            length = fewest = USUAL_RECORDINGS
        length = max(length, int(np.searchsorted(np.cumsum(usable), fewest)) + 1)
        return length if length <= len(times) else None


def _rows_before(times: np.ndarray, end: int) -> int:
    """More than there are, until a later row shows that the baseline is over."""
    return int(np.searchsorted(times, end)) if times[-1] >= end else len(times) + 1
