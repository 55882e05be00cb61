"""A channel as a file holds it."""

import math
from dataclasses import dataclass

import numpy as np

from rarefault import limits
from rarefault.errors import InputError


@dataclass(frozen=True)
class Channel:
    name: str  # "" where the file gives none
    values: np.ndarray
    unit: str = ""
    rate: float = math.nan
    rpm: float = math.nan
    variable: str = ""  # Channels of one variable are read together by default.
    rate_hint: str = ""  # what the file suggests, where it does not state its rate
    rate_is_guess: bool = False  # The rate comes from a variable's name, not from a header.
    gap_after: int = 0  # the number of samples before the first gap, if there is one
    alias: str = ""  # another name by which the user can choose it


def columns_of(array: np.ndarray, variable: str = "") -> list[Channel]:
    """The channels of an array in which time runs down the rows."""
    if array.ndim == 1:
        return [Channel(variable, array, variable=variable)]
    limits.check(array.shape[1], limits.CHANNELS, "channels", "Time must run down the rows.")
    return [
        Channel(variable and f"{variable}.{number}", values, variable=variable)
        for number, values in enumerate(array.T, 1)
    ]


def not_a_time_signal(held: str) -> InputError:
    return InputError(f"it holds {held}, which is not a time signal. Export the time waveform.")


def cut_short(evidence: str) -> InputError:
    return InputError(f"it is cut short: {evidence}. Copy or export it again.")
