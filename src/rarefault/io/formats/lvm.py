"""LabVIEW measurement files."""

import math
from pathlib import Path

import lvm_read
import numpy as np

from rarefault.errors import InputError
from rarefault.io import guards
from rarefault.io.formats.channel import Channel, timed_by
from rarefault.io.text import text_encoding


def read(path: Path) -> list[Channel]:
    guards.check_unpacked(5 * path.stat().st_size)  # The library holds each value as an object.
    # Not lvm_read.read, which loads any pickle that it finds beside the file.
    content = lvm_read.read_str(path.read_text(text_encoding(path)))
    segments = [content[number] for number in range(content["Segments"])]
    first = segments[0]
    if (dimension := first.get("X_Dimension", ["Time"])[0]) != "Time":
        raise InputError(f"it runs over {dimension}, so it is not a time signal.")
    if any(segment["Channel names"] != first["Channel names"] for segment in segments):
        raise InputError("its segments hold different channels. Save each in a file of its own.")
    columns = np.concatenate([segment["data"] for segment in segments]).T
    names = first["Channel names"]
    # The header's lists leave out the first column where that is the time axis.
    skipped = int(names[0] == "X_Value")
    axes = [Channel("time", columns[0], "s")] * skipped
    channels = []
    for position, (name, values) in enumerate(zip(names, columns, strict=False), -skipped):
        if name not in ("X_Value", "Comment"):
            step = first["Delta_X"][position]
            unit = first.get("Y_Unit_Label", [""] * len(names))[position]
            # LabVIEW writes a step of 1 where none was set.
            rate = 1 / step if step not in (0, 1) else math.nan
            channels.append(timed_by(Channel(name, values, unit, rate), axes))
    return channels
