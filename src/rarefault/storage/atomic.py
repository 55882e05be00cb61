"""Outputs that appear whole or not at all, and never replace an input or a stranger's file."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from rarefault.errors import InputError

PathLike = str | os.PathLike[str]

# Lists the files that rarefault wrote in a folder: the only ones it may later replace there.
LEDGER = ".rarefault-files.json"


def check_output(path: PathLike, inputs: Iterable[PathLike] = (), *, folder: bool = False) -> None:
    """Refuse an output that cannot be written. Call it before long work, to fail early."""
    path = Path(path)
    if not path.exists():
        return
    if path.is_dir() != folder:
        found, wanted = ("a file", "a folder") if folder else ("a folder", "a file")
        raise InputError(f"{path} is {found}, but the output is {wanted}. Choose another name.")
    replaced = [path, *(path / name for name in _written_before(path))] if folder else [path]
    identities = {_identity(file) for file in replaced}
    for source in map(Path, inputs):
        if source.exists() and _identity(source) in identities:
            raise InputError(
                f"Writing {path} would replace the input {source}. Choose another name."
            )


@contextmanager
def atomic_file(path: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Yield a temporary path with the same name; it replaces `path` when the block succeeds."""
    check_output(path, inputs)
    with _scratch(path) as scratch:
        draft = scratch / Path(path).name
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(Path(path).resolve())


@contextmanager
def atomic_folder(path: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Yield an empty folder; its files replace an earlier output in `path` on success."""
    check_output(path, inputs, folder=True)
    with _scratch(path) as scratch:
        draft = scratch / "new"
        draft.mkdir()
        yield draft
        (draft / LEDGER).write_text(json.dumps(sorted(_files(draft))), encoding="utf-8")
        _publish(draft, Path(path).resolve())


@contextmanager
def _scratch(path: PathLike) -> Iterator[Path]:
    """A hidden folder beside `path`, since a rename is atomic only within one file system."""
    parent = Path(path).resolve().parent
    try:
        parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".rarefault-", dir=parent) as scratch:
            yield Path(scratch)
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"Cannot write {path}: {cause}. Check the space and rights.") from error


def _publish(draft: Path, folder: Path) -> None:
    new, ours = _files(draft), _written_before(folder)
    foreign = _files(folder) - ours
    if clashes := sorted(new & foreign):
        raise InputError(
            f"{folder / clashes[0]} exists, and rarefault did not write it. Choose another folder."
        )
    if not folder.exists():
        draft.rename(folder)
    elif ours and not foreign and not Path.cwd().is_relative_to(folder):
        folder.rename(draft.with_name("old"))
        draft.rename(folder)
    else:  # The folder is also the user's, so it stays in place.
        for name in sorted(new):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).replace(folder / name)
        for name in ours - new:
            (folder / name).unlink()


def _files(folder: Path) -> set[str]:
    found = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return {path.relative_to(folder).as_posix() for path in found}


def _written_before(folder: Path) -> set[str]:
    if not (folder / LEDGER).is_file():
        return set()
    return {LEDGER, *json.loads((folder / LEDGER).read_bytes())} & _files(folder)


def _identity(path: Path) -> tuple[int, int]:
    status = path.lstat() if not path.exists() else path.stat()
    return status.st_dev, status.st_ino
