"""The analogue channels of a COMTRADE record: a CFG file beside its DAT file, or one CFF file."""

import math
from pathlib import Path

import comtrade
import numpy as np

from rarefault.errors import InputError
from rarefault.io.formats.channel import Channel


def read(path: Path) -> list[Channel]:
    record = comtrade.load(str(path), use_numpy_arrays=True, ignore_warnings=True)
    rates = {rate for rate, _ in record.cfg.sample_rates}
    if len(rates) > 1:
        raise InputError("its sampling rate changes on the way. Export one rate's stretch.")
    # The library fills what a short DAT file lacks with zeros.
    if (np.diff(record.time) < 0).any():
        raise InputError("it holds fewer samples than its header states. Copy it again.")
    rate = rates.pop() or math.nan
    return [
        Channel(stated.name, values, stated.uu.replace("none", ""), rate)
        for stated, values in zip(record.cfg.analog_channels, record.analog, strict=True)
    ]
