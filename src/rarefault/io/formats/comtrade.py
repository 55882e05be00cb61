"""The analogue channels of a COMTRADE record, as primary values (IEEE C37.111)."""

import math
import re
from pathlib import Path

import comtrade
import numpy as np

from rarefault.errors import InputError
from rarefault.io import guards
from rarefault.io.formats.axes import timed_by
from rarefault.io.formats.channel import Channel, cut_short
from rarefault.io.request import Request
from rarefault.io.text import text_encoding

SECTION = rb"(?i)--- file type: %b[^\n]*\n"
EMPTY_VALUE = re.compile(rb",(?=,|\r|\n|$)")


def read(path: Path, request: Request) -> list[Channel]:
    """`path` is a CFG file beside its DAT file, or one CFF file."""
    header, data = _combined(path) if path.suffix.lower() == ".cff" else _separate(path, request)
    config = comtrade.Cfg(ignore_warnings=True)
    config.read(header)
    if len({rate for rate, _ in config.sample_rates}) > 1:
        raise InputError("its sampling rate changes on the way. Export the part at one rate.")
    rate, count = config.sample_rates[-1]
    guards.check_samples(count * config.channels_count)
    record = comtrade.Comtrade(
        use_numpy_arrays=True, use_double_precision=True, ignore_warnings=True
    )
    record.read(header, _tidied(data) if config.ft.upper() == "ASCII" else data)
    if count > 1 and record.time[-1] == 0:  # The library fills what the file lacks with zeros.
        raise cut_short(f"it holds fewer than the {count} samples that its header states")
    axis = Channel("time", record.time, "s")
    return [
        timed_by(_channel(stated, values, rate or math.nan), [axis])
        for stated, values in zip(config.analog_channels, record.analog, strict=True)
    ]


def _channel(stated: comtrade.AnalogChannel, values: np.ndarray, rate: float) -> Channel:
    if stated.pors.upper() == "S" and stated.primary > 0 and stated.secondary > 0:
        values = values * (stated.primary / stated.secondary)
    return Channel(stated.name, values, stated.uu.replace("none", ""), rate)


def _separate(path: Path, request: Request) -> tuple[str, bytes]:
    content = path.read_bytes()
    # The first line names the station, which is not used, so its encoding need not be known.
    plain = content.partition(b"\n")[2].isascii() and b"\0" not in content
    encoding = "latin-1" if plain else text_encoding(path, request.encoding)
    data = path.with_suffix(".DAT" if path.suffix == ".CFG" else ".dat")
    guards.check_file(data, f"its samples belong in {data.name}, but there is no such file")
    return content.decode(encoding), data.read_bytes()


def _combined(path: Path) -> tuple[str, bytes]:
    """The standard's text in a CFF file is UTF-8."""
    text, data = re.split(SECTION % b"DAT", path.read_bytes(), maxsplit=1)
    header = re.split(SECTION % rb"\w+", re.split(SECTION % b"CFG", text)[1])[0]
    return header.decode(errors="replace").strip(), data


def _tidied(data: bytes) -> str:
    """The library knows a missing value only as 99999 with no padding, or by year as empty."""
    rows = data.translate(None, b" \t\x1a").strip()
    if rows.rpartition(b"\n")[2].count(b",") < rows.partition(b"\n")[0].count(b","):
        raise cut_short("its last row is incomplete")
    # An empty time stamp, in the second field, is another matter.
    return re.sub(rb"(?m)^(\d+),nan,", rb"\1,,", EMPTY_VALUE.sub(b",nan", rows)).decode("latin-1")
