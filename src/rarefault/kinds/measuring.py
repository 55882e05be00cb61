"""The default measurement of a recording: the kind's readings, in a few parts."""

from functools import partial
from typing import TYPE_CHECKING, Final

import numpy as np
import pandas as pd

from rarefault.data import Dataset, channel_names
from rarefault.errors import InputError
from rarefault.kinds.baseline import Measurements

if TYPE_CHECKING:
    from rarefault.kinds.base import Kind

MOST_PARTS: Final = 8
MOST_WINDOWS: Final = 32


def measure_readings(kind: "Kind", data: Dataset) -> Measurements:
    """`readings` has a row for each part, so that a fault late in a recording is not diluted."""
    found = [
        data.measured(row, ("readings", repr(rate)), partial(_readings, kind, data, row, rate))
        for row, rate in enumerate(data.numbers("rate").tolist())
    ]
    return frame(
        readings=[values for _, values in found],
        names=[names for names, _ in found],
        rate=data.numbers("rate"),
    )


def frame(**columns: list | np.ndarray) -> Measurements:
    """Measurements from columns. The items of a list stay as they are, even if they are arrays."""
    return pd.DataFrame(
        {
            name: np.fromiter(cells, object, len(cells)) if isinstance(cells, list) else cells
            for name, cells in columns.items()
        }
    )


def _readings(kind: "Kind", data: Dataset, row: int, rate: float) -> tuple[str, np.ndarray]:
    signal, known_rate = data.signals[row], rate if rate > 0 else None
    samples = signal.shape[1]
    if samples < kind.shortest_window:
        raise InputError(f"{data.name(row)} is too short: {samples} samples. Record for longer.")
    length = samples if kind.whole else min(samples, kind.window_length(known_rate))
    count = min(samples // length, MOST_WINDOWS)
    starts = np.linspace(0, samples - length, count, dtype=int)
    windows = np.array([signal[:, start : start + length] for start in starts], float)
    named = kind.readings(windows, known_rate, channel_names(len(signal), data.channels))
    parts = np.array_split(
        np.column_stack(list(named.values())), np.clip(count // 2, 1, MOST_PARTS)
    )
    return "\n".join(named), np.array([part.mean(0) for part in parts])
