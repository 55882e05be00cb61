"""Files with one waveform a row, under numbered columns or none."""

import re
from itertools import groupby

import numpy as np
import pandas as pd

from rarefault import limits
from rarefault.data.waveforms import are_waveforms
from rarefault.io.request import Request
from rarefault.io.tabular.cells import numbers, parse_numbers
from rarefault.io.tabular.quantities import holds_numbers
from rarefault.io.tabular.sheets import Sheet

FEWEST_SAMPLES = 16


def holds_waveform_rows(sheet: Sheet, request: Request, *, labelled: bool) -> bool:
    """By their values; or, where the user says that it holds signals, by its shape."""
    samples = _sample_columns(sheet.cells)
    if len(samples) < FEWEST_SAMPLES:
        return False
    if request.kind or request.rate or not any(sheet.cells.columns):
        return labelled or len(samples) > min(len(sheet.cells), limits.CHANNELS)
    parsed = [parse_numbers(sheet.cells.iloc[:, at], sheet.decimal)[0] for at in samples]
    return are_waveforms(np.column_stack(parsed))


def split_waveform_rows(sheet: Sheet) -> tuple[np.ndarray, pd.DataFrame]:
    """The samples (examples, samples), and the other columns."""
    names = sheet.cells.columns[_sample_columns(sheet.cells)]
    samples = np.column_stack([numbers(sheet.cells[name], sheet.decimal) for name in names])
    return samples, sheet.cells.drop(columns=names)


def _sample_columns(cells: pd.DataFrame) -> list[int]:
    """The longest run of columns whose names differ only in a number, such as s1, s2, s3."""
    stems = [re.sub(r"[\d.]+", "0", name) for name in cells]
    runs = (list(run) for _, run in groupby(range(len(stems)), stems.__getitem__))
    run = max(runs, key=len)
    ends = [at for at in (run[0], run[-1]) if not holds_numbers(cells.iloc[:, at])]
    return [at for at in run if at not in ends]
