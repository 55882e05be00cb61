"""National Instruments' TDMS files, scaled to their stated units."""

import math
from pathlib import Path
from typing import Any

from rarefault.errors import need_extra
from rarefault.io import guards
from rarefault.io.formats.axes import NOT_TIME, rate_from, without_axes
from rarefault.io.formats.channel import Channel, cut_short, not_a_time_signal
from rarefault.io.request import Request

# A segment's lead-in: a tag, flags, the version, the length of the rest, and that of its metadata.
LEAD_IN_BYTES = 28
BIG_ENDIAN = 1 << 6
UNCLOSED = 2**64 - 1  # the length of a segment whose writer stopped without warning


def read(path: Path, request: Request) -> list[Channel]:
    nptdms = need_extra("nptdms", "tdms")
    _check_whole(path)
    with nptdms.TdmsFile.open(path) as file:
        stored = [channel for group in file.groups() for channel in group.channels()]
        guards.check_unpacked(8 * sum(map(len, stored)))
        numeric = [one for one in stored if len(one) and one.dtype.kind in "iuf"]
        # SignalExpress stores thinned copies beside each signal, to draw it quickly.
        originals = [one for one in numeric if not one.properties.get("DecimationLevel")]
        channels = [_channel(one) for one in originals if not _other_axis(one)]
    if originals and not channels:
        raise not_a_time_signal(f"a function of {_other_axis(originals[0])}")
    return without_axes(channels)


def _check_whole(path: Path) -> None:
    """npTDMS reads what there is of a file, and cannot tell a cut one from an unclosed one."""
    position, size = 0, path.stat().st_size
    with path.open("rb") as file:
        while (lead_in := file.read(LEAD_IN_BYTES)).startswith(b"TDSm"):
            length = int.from_bytes(lead_in[12:20], "big" if lead_in[4] & BIG_ENDIAN else "little")
            if length == UNCLOSED:
                return
            position += LEAD_IN_BYTES + length
            if position > size:
                raise cut_short(f"its last segment lacks {position - size:,} bytes")
            file.seek(position)


def _other_axis(stored: Any) -> str:
    """What a channel runs over, where that is not time."""
    facts = ("wf_xname", "wf_xunit_string", "NI_ExpXDimension")
    stated = (str(stored.properties.get(fact, "")).strip() for fact in facts)
    return next(filter(NOT_TIME.fullmatch, stated), "")


def _channel(stored: Any) -> Channel:
    facts = stored.properties
    step, step_unit = facts.get("wf_increment", math.nan), facts.get("wf_xunit_string", "")
    unset = step == 1 and step_unit in ("", "s")  # LabVIEW's default
    rate = math.nan if unset else rate_from(step, step_unit)
    unit = facts.get("unit_string") or facts.get("NI_UnitDescription", "")
    return Channel(stored.name, stored[:], unit, rate, variable=stored.group_name)
