"""Files with one waveform a row, under numbered columns or none."""

import re
from itertools import groupby

import numpy as np
import pandas as pd

from rarefault import limits
from rarefault.data.waveforms import are_waveforms
from rarefault.errors import InputError
from rarefault.io.request import Request
from rarefault.io.tabular.cells import not_a_number, parse_numbers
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
    return are_waveforms(_parsed(sheet, samples)[0])


def split_waveform_rows(sheet: Sheet) -> tuple[np.ndarray, pd.DataFrame]:
    """The samples (examples, samples), and the other columns."""
    positions = _sample_columns(sheet.cells)
    samples, wrong = _parsed(sheet, positions)
    if wrong.any():
        row, place = np.argwhere(wrong)[0]
        raise InputError(not_a_number(sheet.cells.iloc[:, positions[place]], row))
    return samples, sheet.cells.drop(columns=sheet.cells.columns[positions])


def _parsed(sheet: Sheet, positions: list[int]) -> tuple[np.ndarray, np.ndarray]:
    cells = pd.concat([column for _, column in sheet.cells.iloc[:, positions].items()])
    values, wrong = parse_numbers(cells.reset_index(drop=True), sheet.decimal)
    return values.reshape(len(positions), -1).T, wrong.reshape(len(positions), -1).T


def _sample_columns(cells: pd.DataFrame) -> list[int]:
    """The longest run of columns whose names differ only in a number, such as s1, s2, s3."""
    stems = [re.sub(r"[\d.]+", "0", name) for name in cells]
    runs = (list(run) for _, run in groupby(range(len(stems)), stems.__getitem__))
    run = max(runs, key=len)
    ends = [at for at in (run[0], run[-1]) if not holds_numbers(cells.iloc[:, at])]
    return [at for at in run if at not in ends]
