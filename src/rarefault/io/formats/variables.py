"""Signals among the named variables of a MAT or NPZ file."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from rarefault.errors import InputError
from rarefault.io.formats.axes import without_axes
from rarefault.io.formats.channel import Channel, columns_of

SHORTEST_SIGNAL = 16
# Not plain `rate`, which in MAT files is as often the shaft's.
RATE = r"fs|sr|fsamp|sampl(e|ing)_?(rate|freq|frequency)"
# `fs` also stands for the frequency of a shaft or a supply, and is sometimes in kilohertz.
SHORT_NAME, LOWEST_CREDIBLE_RATE = r"fs|sr", 200


def channels_among(variables: dict[str, Any], rate_name: str = RATE) -> list[Channel]:
    arrays = {name: value.squeeze() for name, value in _numeric(variables)}
    channels = [
        channel
        for name, value in arrays.items()
        if value.ndim in (1, 2) and max(value.shape) >= SHORTEST_SIGNAL
        for channel in columns_of(value if len(value) == max(value.shape) else value.T, name)
    ]
    if not channels:
        shapes = ", ".join(f"{name} {value.shape}" for name, value in arrays.items() if value.ndim)
        raise InputError(
            f"no variable is a signal: a vector or matrix of {SHORTEST_SIGNAL} or more real "
            f"samples. Its arrays are: {shapes[:300] or 'none'}."
        )
    rate, rpm = _scalar(arrays, rate_name), _scalar(arrays, r".*rpm")
    facts: dict[str, Any] = {"rpm": rpm}
    if rate < LOWEST_CREDIBLE_RATE and rate == _scalar(arrays, SHORT_NAME):
        facts["rate_hint"] = f"its `fs` or `sr` is {rate:g}, which looks more like a shaft's speed"
    elif not math.isnan(rate):
        facts |= {"rate": rate, "rate_is_guess": True}
    return [replace(channel, **facts) for channel in without_axes(channels)]


def _numeric(value: Any, name: str = "") -> Iterator[tuple[str, np.ndarray]]:
    """Real numbers at any depth of structs and cells, under names such as bearing.gs."""
    if isinstance(value, dict | list):
        items = sorted(value.items()) if isinstance(value, dict) else enumerate(value, 1)
        for key, item in items:
            if not str(key).startswith(("__", "#")):  # MATLAB's own bookkeeping
                yield from _numeric(item, f"{name}.{key}" if name else str(key))
    elif np.asarray(value).dtype.kind in "iuf":
        yield name, np.asarray(value)


def _scalar(arrays: dict[str, np.ndarray], pattern: str) -> float:
    """The one positive number that the file gives under such a name."""
    found = {
        float(value)
        for name, value in arrays.items()
        if value.ndim == 0 and value > 0 and re.fullmatch(pattern, name.rpartition(".")[2], re.I)
    }
    return found.pop() if len(found) == 1 else math.nan
