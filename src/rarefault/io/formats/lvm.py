"""LabVIEW measurement files."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import lvm_read
import numpy as np
import pandas as pd

from rarefault.errors import warn
from rarefault.io import guards
from rarefault.io.formats.axes import rate_from, timed_by
from rarefault.io.formats.channel import Channel, not_a_time_signal
from rarefault.io.request import Request
from rarefault.io.text import text_encoding

STEP_ROUNDING = 0.03  # `Delta_X` has six decimals, which is this far out at 51.2 kHz.


@dataclass(frozen=True)
class Segment:
    channels: list[Channel]
    starts: tuple[float, float]  # in seconds, by the X values and by the header's clock

    def follows(self, earlier: "Segment") -> bool:
        """Whether it carries on the same signals without a pause."""
        layouts = [
            [(one.name, one.unit) for one in segment.channels] for segment in (self, earlier)
        ]
        first, before = self.channels[0], earlier.channels[0]
        if layouts[0] != layouts[1] or abs(first.rate / before.rate - 1) > STEP_ROUNDING:
            return False
        if math.isnan(before.rate):
            return math.isnan(first.rate)
        samples = np.subtract(self.starts, earlier.starts) * before.rate
        return bool(np.isclose(samples, len(before.values), STEP_ROUNDING, 0.5).any())


def read(path: Path, request: Request) -> list[Channel]:
    """Segments that run on are joined. Any others are variables, of which the user chooses one."""
    guards.check_unpacked(5 * path.stat().st_size)  # The library holds each value as an object.
    # Not lvm_read.read, which loads any pickle that it finds beside the file.
    content = lvm_read.read_str(path.read_text(text_encoding(path, request.encoding)))
    stored = [content[number] for number in range(content["Segments"])]
    runs: list[list[Segment]] = []
    for segment in filter(None, map(_segment, stored)):
        if runs and segment.follows(runs[-1][-1]):
            runs[-1].append(segment)
        else:
            runs.append([segment])
    if not runs:
        raise not_a_time_signal(f"a function of {stored[0].get('X_Dimension', ['nothing'])[0]}")
    held, stated = len(stored[-1]["data"]), np.nanmax([0, *stored[-1].get("Samples", [])])
    if held < stated:  # Not an error, since this count is only that of LabVIEW's first write.
        warn(f"{path} is cut short: it ends after {held} of the {stated:.0f} samples it states.")
    return [
        replace(_joined(parts), variable=f"segment {number}" if len(runs) > 1 else "")
        for number, run in enumerate(runs, 1)
        for parts in zip(*(segment.channels for segment in run), strict=True)
    ]


def _segment(stored: dict[str, Any]) -> Segment | None:
    names, channels, axes = stored["Channel names"], [], []
    # The header's lists leave out the first column where that is the time axis.
    skipped = int(names[0] == "X_Value")
    for position, (name, column) in enumerate(zip(names, stored["data"].T, strict=False), -skipped):
        # A channel that is shorter than the others, or empty, ends in empty cells.
        values = column[: np.flatnonzero(~np.isnan(column)).max(initial=-1) + 1]
        in_time = _fact(stored, "X_Dimension", position, "Time") == "Time"
        if name == "X_Value":
            axes = [Channel("time", values, "s")]
        elif name != "Comment" and len(values) and in_time:
            channel = Channel(name, values, _fact(stored, "Y_Unit_Label", position, ""))
            channels.append(_timed(channel, _fact(stored, "Delta_X", position, 1), axes))
    offset = stored["data"][0, 0] if skipped and channels else _fact(stored, "X0", 0, math.nan)
    clock = f"{_fact(stored, 'Date', 0, '')} {_fact(stored, 'Time', 0, '')}".replace(",", ".")
    since = pd.to_datetime(clock[:29], format="%Y/%m/%d %H:%M:%S.%f", errors="coerce")
    seconds = math.nan if pd.isna(since) else since.timestamp()
    return Segment(channels, (offset, seconds)) if channels else None


def _fact(stored: dict[str, Any], key: str, position: int, default: Any) -> Any:
    listed = stored.get(key, [])
    return listed[position] if 0 <= position < len(listed) and listed[position] != "" else default


def _timed(channel: Channel, step: float, axes: list[Channel]) -> Channel:
    """The X values of a long recording give its rate to more digits than the header does."""
    timed = timed_by(channel, axes)
    stated = math.nan if step == 1 else rate_from(step, "s")  # 1 means that none was set.
    agrees = abs(timed.rate / stated - 1) < STEP_ROUNDING
    rounded = round(step, 6) == step and len(channel.values) > 100
    return timed if math.isnan(stated) or (agrees and rounded) else replace(timed, rate=stated)


def _joined(parts: tuple[Channel, ...]) -> Channel:
    starts = np.cumsum([0, *(len(part.values) for part in parts)])
    gaps = (at + part.gap_after for at, part in zip(starts, parts, strict=False) if part.gap_after)
    values = np.concatenate([part.values for part in parts])
    return replace(parts[0], values=values, gap_after=int(next(gaps, 0)))
