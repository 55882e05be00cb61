"""Times as the history keeps them: whole microseconds since 1970."""

from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from rarefault.errors import InputError, option

SECOND = 1_000_000
HOUR = 3600 * SECOND
DAY = 24 * HOUR


def ticks(times: Any) -> np.ndarray:
    """Times with an offset become UTC, and others stay as they are."""
    return pd.DatetimeIndex(times).as_unit("us").asi8


def dates(times: Any) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(np.asarray(times, "datetime64[us]"))


def spelled(time: int) -> str:
    return str(np.datetime64(int(time) // SECOND, "s"))


def parse_time(given: object, keyword: str) -> int:
    try:
        return int(ticks([datetime.fromisoformat(str(given).strip())])[0])
    except ValueError:
        raise InputError(
            f"'{given}' is not a time. Write it in {option(keyword)} like 2024-01-31 or "
            "2024-01-31T08:00."
        ) from None


def span_text(shortest: float, longest: float) -> str:
    """An interval of durations in words, rounded outwards."""
    units = (("days", DAY), ("hours", HOUR), ("minutes", 60 * SECOND), ("seconds", SECOND))
    name, unit = next((pair for pair in units if longest >= 3 * pair[1]), units[-1])
    return f"{np.floor(shortest / unit):.0f} to {np.ceil(longest / unit):.0f} {name}"


def wall_clock(utc: bool) -> int:
    """This moment, in UTC or as this computer's clock shows it."""
    return int(ticks([pd.Timestamp.now("UTC" if utc else None)])[0])
