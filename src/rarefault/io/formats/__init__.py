"""One reader a format. Each has `read(path) -> list[Channel]`, and loads only when needed."""

from importlib import import_module
from pathlib import Path

from rarefault.io import guards
from rarefault.io.formats.channel import Channel

# Anything else is taken for columns: loggers give their text files all sorts of names.
READERS = {
    ".cff": "comtrade",
    ".cfg": "comtrade",
    ".flac": "audio",
    ".lvm": "lvm",
    ".mat": "mat",
    ".npy": "arrays",
    ".npz": "arrays",
    ".tdms": "tdms",
    ".uff": "uff",
    ".unv": "uff",
    ".wav": "audio",
}


def read_channels(path: Path) -> list[Channel]:
    """Everything in a file that could be a signal."""
    reader = import_module(f"{__name__}.{READERS.get(path.suffix.lower(), 'columns')}")
    with guards.parsing(path):
        return reader.read(path)
