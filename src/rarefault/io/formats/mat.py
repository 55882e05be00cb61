"""MATLAB files of every version."""

import struct
import warnings
import zlib
from pathlib import Path

import h5py
from pymatreader import read_mat

from rarefault.io import guards
from rarefault.io.formats.channel import Channel
from rarefault.io.formats.variables import channels_among
from rarefault.io.request import Request

COMPRESSED = 15  # the type of a compressed element in a version 5 file


def read(path: Path, request: Request) -> list[Channel]:
    guards.check_unpacked(_hdf5_bytes(path) if h5py.is_hdf5(path) else _unpacked_bytes(path))
    with warnings.catch_warnings(action="ignore"):  # about objects, which are not signals
        return channels_among(read_mat(path))


def _hdf5_bytes(path: Path) -> int:
    sizes: list[int] = []
    with h5py.File(path) as file:
        file.visititems(lambda _, item: sizes.append(getattr(item, "nbytes", 0)))
    return sum(sizes)


def _unpacked_bytes(path: Path) -> int:
    """Add up the sizes that the variables declare. SciPy's own listing skips those in structs."""
    total = 0
    with path.open("rb") as file:
        order = {b"IM": "<", b"MI": ">"}.get(file.read(128)[126:])
        while order and len(tag := file.read(8)) == 8:
            kind, size = struct.unpack(f"{order}II", tag)
            end = file.tell() + size
            if kind == COMPRESSED:
                tag = zlib.decompressobj().decompress(file.read(1024), 8)
            total += struct.unpack(f"{order}II", tag)[1]
            file.seek(end)
    return total or path.stat().st_size
