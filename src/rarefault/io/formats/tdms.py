"""National Instruments' TDMS files, scaled to their stated units."""

import math
from pathlib import Path
from typing import Any

from rarefault.errors import need_extra
from rarefault.io import guards
from rarefault.io.formats.channel import Channel, without_axes


def read(path: Path) -> list[Channel]:
    with need_extra("nptdms", "tdms").TdmsFile.open(path) as file:
        stored = [channel for group in file.groups() for channel in group.channels()]
        guards.check_unpacked(8 * sum(map(len, stored)))
        channels = [_channel(one) for one in stored if len(one) and one.dtype.kind in "iuf"]
    return without_axes(channels)


def _channel(stored: Any) -> Channel:
    facts = stored.properties
    in_seconds = facts.get("wf_xunit_string", "s") == "s"
    # LabVIEW writes an increment of 1 where none was set.
    timed = in_seconds and facts.get("wf_increment", 1) not in (0, 1)
    rate = 1 / facts["wf_increment"] if timed else math.nan
    unit = facts.get("unit_string", "")
    return Channel(stored.name, stored[:], unit, rate, variable=stored.group_name)
