"""NumPy's NPY and NPZ files. Pickled objects in them are never loaded."""

from pathlib import Path
from typing import IO
from zipfile import ZipFile

import numpy as np

from rarefault.errors import InputError
from rarefault.io import guards
from rarefault.io.formats.axes import without_axes
from rarefault.io.formats.channel import Channel, columns_of
from rarefault.io.formats.variables import RATE, channels_among
from rarefault.io.request import Request

BLOCK_BYTES = 2**26
HEADER_BYTES = 10_000  # NumPy's own limit


def read(path: Path, request: Request) -> list[Channel]:
    if path.suffix.lower() == ".npz":
        return channels_among(read_archive(path), f"rate|{RATE}")
    array = read_array(path).squeeze()
    if array.ndim not in (1, 2):
        raise InputError(f"its shape is {array.shape}, but a recording is (samples, channels).")
    return without_axes(columns_of(array))


def read_archive(path: Path) -> dict[str, np.ndarray]:
    guards.check_archive(path)
    with ZipFile(path) as members:
        for name in members.namelist():
            with members.open(name) as stream:
                _refuse_objects(stream)
    with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
        return dict(archive)


def read_array(path: Path) -> np.ndarray:
    """An NPY file's numbers. A large one comes as float32, without ever being held twice."""
    large = path.stat().st_size > BLOCK_BYTES
    with path.open("rb") as file:
        _refuse_objects(file)
        file.seek(0)
        array = np.lib.format.open_memmap(path, "r") if large else np.lib.format.read_array(file)
    if array.dtype.kind not in "iuf":
        raise InputError(f"it holds {array.dtype} values, not real numbers, so it is no signal.")
    if not isinstance(array, np.memmap):
        return array
    guards.check_samples(array.size)
    values = np.empty_like(array, np.float32, subok=False)
    flat, step = values.ravel("K"), BLOCK_BYTES // array.itemsize
    for start in range(0, flat.size, step):
        offset = array.offset + start * array.itemsize
        flat[start : start + step] = np.fromfile(path, array.dtype, step, offset=offset)
    return values


def _refuse_objects(stream: IO[bytes]) -> None:
    """NumPy refuses them too, but with advice to allow pickles."""
    if b"'|O'" in stream.readline(HEADER_BYTES):
        raise InputError("it holds pickled objects. Save only arrays of numbers or text.")
