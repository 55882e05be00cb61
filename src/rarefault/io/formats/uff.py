"""Time responses in Universal File Format (data set 58, text or binary)."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyuff

from rarefault.io.formats.axes import NOT_TIME, rate_from, timed_by
from rarefault.io.formats.channel import Channel, cut_short, not_a_time_signal
from rarefault.io.request import Request
from rarefault.signal.units import quantity

FUNCTIONS, TIME_RESPONSE, GENERAL = 58, 1, 0
OTHER_AXES = {18: "frequency", 19: "speed", 20: "order"}  # by the abscissa's data type
DIRECTIONS = ("", "X", "Y", "Z", "RX", "RY", "RZ")
DELIMITER = re.compile(rb"    -1 *(?=[\r\n]|\Z)")  # It opens and closes each data set.

Function = dict[str, Any]


def read(path: Path, request: Request) -> list[Channel]:
    if len(DELIMITER.findall(path.read_bytes())) % 2:  # pyuff passes over an unclosed data set.
        raise cut_short("its last data set has no end")
    file = pyuff.UFF(str(path))
    functions = [file.read_sets(n) for n in np.flatnonzero(file.get_set_types() == FUNCTIONS)]
    signals = [function for function in functions if not _other_content(function)]
    if not signals:
        raise not_a_time_signal(_other_content(functions[0]) if functions else "no data set 58")
    channels = [_channel(function) for function in signals]
    places = list(map(_place, signals))
    # Titles such as NONE, or Record 1 and Record 2, do not say which sensor is which.
    titles = {re.sub(r"\d+", "", channel.name) for channel in channels} - {""}
    if len(titles) < len(channels) and all(places) and len(set(places)) == len(places):
        return [
            replace(channel, name=place, alias=channel.name)
            for channel, place in zip(channels, places, strict=True)
        ]
    return channels


def _other_content(function: Function) -> str:
    """What a function is, where it is not a signal over time."""
    kind, unit = function["func_type"], _label(function, "abscissa_axis_units_lab")
    in_time = quantity(unit) == "time"
    if np.iscomplexobj(function["data"]) or kind not in (TIME_RESPONSE, GENERAL):
        return "a spectrum or the like"
    if not in_time and (NOT_TIME.fullmatch(unit) or quantity(unit)):
        return f"a function of {unit}"
    if not in_time and (axis := OTHER_AXES.get(function["abscissa_spec_data_type"])):
        return f"a function of {axis}"
    return "a general function" if kind == GENERAL and not in_time else ""


def _channel(function: Function) -> Channel:
    values, count = function["data"], function["num_pts"]
    if len(values) < count:
        raise cut_short(f"a data set holds {len(values)} of the {count} samples that it states")
    # Some programs fill up the last line. A sensor that points backwards has a negative direction.
    values = values[: count or None] * (-1 if function["rsp_dir"] < 0 else 1)
    # pyuff reads UTF-8, and so loses the ² of an older file.
    unit = _label(function, "ordinate_axis_units_lab").replace("/s\ufffd", "/s2")
    channel = Channel(_label(function, "id1"), values, unit)
    step_unit = _label(function, "abscissa_axis_units_lab") or "s"
    if not function["abscissa_spacing"]:
        return timed_by(channel, [Channel("time", function["x"][: len(values)], step_unit)])
    step = function["abscissa_inc"]
    hint = "" if quantity(step_unit) else f"its step is {step:g} {step_unit}"
    return replace(channel, rate=rate_from(step, step_unit), rate_hint=hint)


def _place(function: Function) -> str:
    """The response's entity, node and direction, as in "DE 1 X"."""
    direction = dict(enumerate(DIRECTIONS)).get(abs(function["rsp_dir"]), "")
    parts = (_label(function, "rsp_ent_name"), function["rsp_node"], direction)
    return " ".join(str(part) for part in parts if part)


def _label(function: Function, field: str) -> str:
    text = function.get(field, "").strip()
    return "" if text.upper() == "NONE" else text
