"""Outputs that appear whole or not at all, and never replace an input or the user's own work."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

from rarefault.errors import InputError
from rarefault.storage.ledger import files_in, write_ledger, written_before

PathLike = str | os.PathLike[str]

SCRATCH = ".rarefault-"
# In a scratch folder: the output being written, what it displaces, and a live writer's lock.
NEW, DISPLACED, LOCK = "new", "displaced", "lock"


def check_output(
    path: PathLike,
    inputs: Iterable[PathLike] = (),
    *,
    folder: bool = False,
    replaces: Callable[[Path], bool] | None = None,
) -> None:
    """Refuse an output that cannot be written. Call it before long work, to fail early.

    `replaces` says whether an existing file is an earlier output of the same sort.
    """
    path = Path(path)
    if not path.exists():
        return
    if not (path.is_dir() if folder else path.is_file()):
        found = "a folder" if path.is_dir() else "a file" if path.is_file() else "a device"
        wanted = "a folder" if folder else "a file"
        raise InputError(f"{path} is {found}, but the output is {wanted}. Choose another name.")
    with _reporting(path):
        replaced = [path, *(path / name for name in written_before(path))] if folder else [path]
    identities = {_identity(file) for file in replaced}
    for source in map(Path, inputs):
        if source.exists() and _identity(source) in identities:
            raise InputError(
                f"Writing {path} would replace the input {source}. Choose another name."
            )
    if replaces and path.stat().st_size and not replaces(path):
        raise InputError(
            f"{path} exists, and is not an earlier output of this command. Choose another name, or "
            "delete it first."
        )


@contextmanager
def atomic_file(path: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Yield a temporary path with the same name; it replaces `path` when the block succeeds."""
    check_output(path, inputs)
    with _scratch(path) as scratch:
        draft, final = scratch / NEW / Path(path).name, Path(path).resolve()
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        _inherit_rights(final, draft)
        draft.replace(final)


@contextmanager
def atomic_folder(path: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Yield an empty folder; its files replace an earlier output in `path` on success."""
    check_output(path, inputs, folder=True)
    with _scratch(path) as scratch:
        draft, folder = scratch / NEW, Path(path).resolve()
        yield draft
        write_ledger(draft)
        moves = _moves(draft, folder, scratch / DISPLACED / folder.name)
        for new in [*draft.rglob("*"), draft]:
            _inherit_rights(folder / new.relative_to(draft), new)
        with ExitStack() as undo:
            for source, goal in moves:
                goal.parent.mkdir(parents=True, exist_ok=True)
                source.rename(goal)
                undo.callback(goal.rename, source)
            undo.pop_all()


def _moves(draft: Path, folder: Path, displaced: Path) -> list[tuple[Path, Path]]:
    """The renames that put a draft in place. None overwrites anything, so each can be undone."""
    new, ours = files_in(draft), written_before(folder)
    foreign = files_in(folder) - ours
    if clashes := sorted(new & foreign):
        raise InputError(
            f"{folder / clashes[0]} exists, and rarefault did not write it. Choose another folder."
        )
    if not folder.exists():
        return [(draft, folder)]
    if ours and not foreign and not Path.cwd().is_relative_to(folder):
        return [(folder, displaced), (draft, folder)]
    # The folder is also the user's, so it stays in place.
    leaving = [(folder / name, displaced / name) for name in sorted(ours, reverse=True)]
    return leaving + [(draft / name, folder / name) for name in sorted(new)]


def _inherit_rights(old: Path, new: Path) -> None:
    if not old.exists():
        return
    with suppress(OSError, AttributeError):  # It takes a member of the group, and not Windows.
        os.chown(new, -1, old.stat().st_gid)
    with suppress(OSError):  # Some file systems have no permissions.
        shutil.copymode(old, new)


@contextmanager
def _scratch(path: PathLike) -> Iterator[Path]:
    """A hidden folder beside `path`, since a rename is atomic only within one file system."""
    from filelock import FileLock  # Commands that write nothing start faster without it.

    parent = Path(path).resolve().parent
    with _reporting(path):
        parent.mkdir(parents=True, exist_ok=True)
        for lock in parent.glob(f"{SCRATCH}*/{LOCK}"):
            if lock.with_name(NEW).exists() or lock.with_name(DISPLACED).exists():
                with suppress(OSError):
                    with FileLock(lock, timeout=0):  # It is free only if its writer was killed.
                        pass
                    _discard(lock.parent)
        scratch = Path(mkdtemp(prefix=SCRATCH, dir=parent))
        try:
            with FileLock(scratch / LOCK):
                (scratch / NEW).mkdir()
                yield scratch
        finally:
            _discard(scratch)


def _discard(scratch: Path) -> None:
    """Delete a scratch folder, but first put back an earlier output that nothing has replaced."""
    for earlier in scratch.glob(f"{DISPLACED}/*"):
        if not (scratch.parent / earlier.name).exists():
            earlier.rename(scratch.parent / earlier.name)
    shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def _reporting(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Check the space and rights, and that "
            "no other program has it open."
        ) from error


def _identity(path: Path) -> tuple[int, int]:
    status = path.lstat() if not path.exists() else path.stat()
    return status.st_dev, status.st_ino
