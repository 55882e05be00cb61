"""Many examples in one file: an array with facts such as `label` beside it, or a row each."""

from pathlib import Path

import numpy as np
import pandas as pd

from rarefault import limits
from rarefault.data import Dataset
from rarefault.data.waveforms import are_waveforms
from rarefault.errors import InputError
from rarefault.io import guards
from rarefault.io.formats.arrays import read_archive, read_array
from rarefault.io.manifests import NUMBERS
from rarefault.io.request import Request
from rarefault.io.tabular import roles
from rarefault.io.tabular.cells import numbers, texts
from rarefault.io.tabular.sheets import Sheet
from rarefault.io.tabular.tables import read_table
from rarefault.io.tabular.waveform_rows import split_waveform_rows
from rarefault.signal.units import quantity

FEWEST_ROWS = 16


def read_stack(path: Path, request: Request) -> Dataset | None:
    """The examples in an NPY or NPZ file, or None where it is a single recording."""
    arrays = _arrays(path, request)
    if "y" in arrays and "X" in arrays and "label" not in arrays:
        arrays["label"] = arrays.pop("y")
    labelled = np.size(arrays.get(request.label or "label", 0)) > 1
    stacks = [
        x for x in arrays.values() if _is_stack(x.shape, request) or (x.ndim == 2 and labelled)
    ]
    X = max((x for x in stacks if x.dtype.kind in "iuf"), key=np.size, default=None)
    if X is None or not X.size:
        return None
    facts = pd.DataFrame(index=range(1, len(X) + 1))
    for name, values in arrays.items():
        if values is not X and values.squeeze().shape in ((), (len(X),)):
            facts[name] = np.broadcast_to(values.squeeze(), len(X)).astype(str)
    sampled = not request.form.tabular if request.form else request.rate or "rate" in facts
    if X.ndim == 2 and not (sampled or (not request.kind and are_waveforms(X))):
        features = pd.DataFrame(X, facts.index).rename(columns=lambda n: f"x{n + 1}")
        return read_table(Sheet(pd.concat([features, facts], axis=1), []), request)
    X = X if X.ndim == 3 else X[:, None]
    return _signals(X, np.full(len(X), X.shape[2]), Sheet(facts, []), request)


def read_waveform_rows(sheet: Sheet, request: Request) -> Dataset:
    """A recording a row. Empty cells at the end of a row make it shorter."""
    X, facts = split_waveform_rows(sheet)
    lengths = X.shape[1] - np.isnan(X)[:, ::-1].argmin(axis=1)
    return _signals(X[:, None], lengths, Sheet(facts, [], sheet.decimal), request)


def _is_stack(shape: tuple[int, ...], request: Request) -> bool:
    """A matrix with a few rows could be one recording's channels, so it is no stack."""
    if len(shape) != 2 or (request.form and request.form.tabular):
        return len(shape) in (2, 3)
    return shape[0] > FEWEST_ROWS and shape[1] > limits.CHANNELS


def _arrays(path: Path, request: Request) -> dict[str, np.ndarray]:
    with guards.parsing(path):
        if path.suffix.lower() == ".npz":
            return read_archive(path)
        stacked = _is_stack(np.lib.format.open_memmap(path, "r").shape, request)
        return {"X": read_array(path)} if stacked else {}


def _signals(X: np.ndarray, lengths: np.ndarray, sheet: Sheet, request: Request) -> Dataset:
    facts = sheet.cells
    if (request.form and request.form.one_file) or X.shape[1] > X.shape[2]:
        raise InputError(
            f"its shape is {X.shape}. Signals are (examples, channels, samples), of the kind "
            "vibration, current or transient."
        )
    named = roles.find_roles(facts, request)
    for name in facts.columns.difference(list(named)):
        if name in NUMBERS or (name == "unit" and quantity(texts(facts[name]).iloc[0])):
            named[name] = name
        elif name == roles.find_asset(facts, request):
            named[name] = "asset"
    info, headers = roles.describe(facts, named)
    for name in info.columns.intersection(NUMBERS):
        info[name] = numbers(facts[name], sheet.decimal)
    for name, value in (("rate", request.rate), ("rpm", request.rpm)):
        if value:
            info[name] = info[name].fillna(value) if name in info else float(value)
    channels = _channel_numbers(request, X.shape[1])
    X = X[:, [int(number) - 1 for number in channels]] if channels else X
    signals = [x[:, :length] for x, length in zip(X.astype("f4"), lengths, strict=True)]
    finite = [np.isfinite(x).all() for x in signals]
    info["problem"] = [
        "" if fine else f"example {number} has empty, NaN or infinite samples. Leave it out."
        for number, fine in enumerate(finite, 1)
    ]
    signals = [x if fine else x[:, :0] for x, fine in zip(signals, finite, strict=True)]
    return Dataset(request.kind or "vibration", info, signals, channels=channels, headers=headers)


def _channel_numbers(request: Request, count: int) -> tuple[str, ...] | None:
    known = [str(number) for number in range(1, count + 1)]
    if not request.channel:
        usual = tuple(request.channels or ())
        return usual if usual and set(usual) <= set(known) else None
    chosen = tuple(part.strip() for part in request.channel.split(","))
    if not set(chosen) <= set(known):
        raise InputError(f"its channels have no names. Choose by number, from 1 to {count}.")
    return chosen
