"""A channel as a file holds it, and telling channels from time axes."""

import math
import re
from dataclasses import dataclass, replace

import numpy as np

from rarefault import limits
from rarefault.signal.units import quantity, unit_factors

AXIS_NAME = re.compile(r"time|timestamp|date|datetime|时间|zeit|index|counter|sample", re.I)
AXIS_WORD = re.compile(r"time|时间|zeit|count|^t$|^sec", re.I)


@dataclass(frozen=True)
class Channel:
    name: str  # "" where the file gives none
    values: np.ndarray
    unit: str = ""
    rate: float = math.nan
    rpm: float = math.nan
    variable: str = ""  # Channels of one variable are read together by default.
    rate_hint: str = ""  # what the file suggests, where it does not state its rate


def columns_of(array: np.ndarray, variable: str = "") -> list[Channel]:
    """The channels of an array in which time runs down the rows."""
    if array.ndim == 1:
        return [Channel(variable, array, variable=variable)]
    limits.check(array.shape[1], limits.CHANNELS, "channels", "Time must run down the rows.")
    return [
        Channel(variable and f"{variable}.{number}", values, variable=variable)
        for number, values in enumerate(array.T, 1)
    ]


def is_axis(channel: Channel, *, leading: bool) -> bool:
    """Whether this is time or a counter: by its name, or by rising evenly in the first column."""
    name, values = channel.name.rpartition(".")[2], channel.values
    if AXIS_NAME.fullmatch(name) or (leading and quantity(channel.unit) == "time"):
        return True
    if len(values) < 3 or not values[-1] > values[0] or (values[1:] < values[:-1]).any():
        return False
    if AXIS_WORD.search(name) or (np.diff(values) == 1).all():
        return True
    line = np.linspace(float(values[0]), float(values[-1]), len(values))
    return leading and np.abs(values - line).max() < np.ptp(line) / 100


def timed_by(channel: Channel, axes: list[Channel]) -> Channel:
    """Give a channel the rate that an axis shows. An axis with no unit gives only a hint."""
    if not math.isnan(channel.rate):
        return channel
    for axis in sorted(axes, key=lambda axis: quantity(axis.unit) != "time"):
        steps = np.diff(axis.values.astype(float))
        if not steps.sum() > 0:
            continue
        # Rounded times move in jumps, so only a step well beyond the smallest is a gap.
        if steps.min() < 0 or steps.max() > max(3 * steps.mean(), 1.5 * steps[steps > 0].min()):
            sample = np.abs(steps - steps.mean()).argmax() + 2
            return replace(channel, rate_hint=f"its time axis jumps at sample {sample}")
        if quantity(axis.unit) == "time":
            return replace(channel, rate=1 / steps.mean() / unit_factors(axis.unit, "s").item())
        if steps.mean() < 1:
            hint = f"its time axis has no unit; in seconds it would mean {1 / steps.mean():.5g}"
            return replace(channel, rate_hint=hint)
    return channel


def without_axes(channels: list[Channel]) -> list[Channel]:
    """Set time axes aside, and let them time the channels of their length."""
    axial = [
        is_axis(channel, leading=position == 0 and len(channels) > 1)
        for position, channel in enumerate(channels)
    ]
    axes = [channel for channel, axis in zip(channels, axial, strict=True) if axis]
    return [
        timed_by(channel, [axis for axis in axes if len(axis.values) == len(channel.values)])
        for channel, axis in zip(channels, axial, strict=True)
        if not axis
    ]
