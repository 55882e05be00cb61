"""Signals in the columns of delimited text, workbooks and Parquet files."""

from array import array
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from rarefault.io import guards
from rarefault.io.formats.channel import Channel, is_axis, timed_by
from rarefault.io.tabular.cells import CLOCK, DATE, NUMBER_LIKE, ZONE, mostly, numbers, times
from rarefault.io.tabular.sheets import Sheet, read_blocks
from rarefault.signal.units import split_unit


def read(path: Path) -> list[Channel]:
    blocks = read_blocks(path, as_text=False)
    first = next(blocks)
    channels, axes = sort_columns(first)
    # These grow in place, so that a long recording is never held twice.
    samples = {position: array("f") for position in channels}
    for block in chain([first], blocks):
        for position, kept in samples.items():
            values = numbers(block.cells.iloc[:, position], block.decimal)
            kept.frombytes(values.astype(np.float32).tobytes())
        guards.check_samples(sum(map(len, samples.values())))
    return [
        timed_by(replace(channel, values=np.frombuffer(samples[position], np.float32)), axes)
        for position, channel in channels.items()
    ]


def sort_columns(sheet: Sheet) -> tuple[dict[int, Channel], list[Channel]]:
    """The channels by position, and the time axes. Text, labels and side tables are neither."""
    channels, axes = {}, []
    units = dict(enumerate(sheet.units))
    for position, (heading, column) in enumerate(sheet.cells.items()):
        name, unit = split_unit(heading)
        if heading.lower() in ("label", "group", "synthetic"):
            continue
        if column.dtype.kind in "iuf" or mostly(column, NUMBER_LIKE):
            channel = Channel(name, numbers(column, sheet.decimal), units.get(position) or unit)
            if is_axis(channel, leading=position == 0 and sheet.cells.shape[1] > 1):
                axes.append(channel)
            elif not np.isnan(channel.values[len(column) // 10 :]).all():
                channels[position] = channel
        elif mostly(column, f"(?:{DATE}[T ] ?)?{CLOCK}(?:{ZONE})?"):
            axes.append(Channel(name, _seconds(column), "s"))
    return channels, axes


def _seconds(column: pd.Series) -> np.ndarray:
    clock = times("2000-01-01 " + column if mostly(column, CLOCK) else column)
    return (clock - clock.iloc[0]).dt.total_seconds().to_numpy()
