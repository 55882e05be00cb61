"""Time responses in Universal File Format (data set 58, text or binary)."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import pyuff

from rarefault.errors import InputError
from rarefault.io.formats.channel import Channel
from rarefault.signal.units import quantity, unit_factors

FUNCTIONS, TIME_RESPONSE, GENERAL = 58, 1, 0


def read(path: Path) -> list[Channel]:
    file = pyuff.UFF(str(path))
    functions = [file.read_sets(n) for n in np.flatnonzero(file.get_set_types() == FUNCTIONS)]
    signals = [function for function in functions if _is_over_time(function)]
    if not signals:
        held = ", ".join(f"'{function['id1']}'" for function in functions) or "no data set 58"
        raise InputError(
            f"it holds {held}, which is a spectrum or other function and not a time signal. "
            "Export the time response."
        )
    return [_channel(function) for function in signals]


def _is_over_time(function: dict[str, Any]) -> bool:
    in_time = quantity(function["abscissa_axis_units_lab"]) == "time"
    kind = function["func_type"]
    return np.isrealobj(function["data"]) and (
        kind == TIME_RESPONSE or (kind == GENERAL and in_time)
    )


def _channel(function: dict[str, Any]) -> Channel:
    step, step_unit = function["abscissa_inc"], function["abscissa_axis_units_lab"]
    if quantity(step_unit) == "time":
        step *= unit_factors(step_unit, "s").item()
    unit = function["ordinate_axis_units_lab"].replace("NONE", "")
    return Channel(function["id1"], function["data"], unit, 1 / step if step else math.nan)
