"""Turning unreadable and oversized files into errors that name them."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rarefault import limits
from rarefault.errors import InputError


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name before any complaint about it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except OSError as error:
        raise InputError(f"{path}: {error}. Check the path and your rights.") from error


@contextmanager
def parsing(path: Path) -> Iterator[None]:
    """Check a file's size, and report whatever a library raises on it as bad input."""
    check_file(path)
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split()).rstrip(".")[:200] or type(error).__name__
        raise InputError(
            f"it cannot be read ({cause}). Check that it is whole, or export it again."
        ) from error


def check_file(path: Path, missing: str = "there is no such file") -> None:
    if not path.is_file():
        raise InputError(f"{missing}. Check the path.")
    limits.check(path.stat().st_size, limits.FILE_BYTES, "bytes", "Split the file.")


def check_unpacked(size: float) -> None:
    limits.check(size, limits.UNPACKED_BYTES, "unpacked bytes", "Split the file.")


def check_archive(path: Path) -> None:
    """Refuse a workbook or NPZ file that would unpack past the limit."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            check_unpacked(sum(member.file_size for member in archive.infolist()))


def check_samples(count: float) -> None:
    limits.check(count, limits.SAMPLES, "samples", "Use fewer or shorter recordings.")
