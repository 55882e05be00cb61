"""The list of files that rarefault wrote in a folder: the only ones it may later replace there."""

import hashlib
import json
from pathlib import Path

from rarefault.errors import InputError

LEDGER = ".rarefault-files.json"


def files_in(folder: Path) -> set[str]:
    found = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return {path.relative_to(folder).as_posix() for path in found}


def write_ledger(folder: Path) -> None:
    digests = {name: _digest(folder / name) for name in sorted(files_in(folder))}
    (folder / LEDGER).write_text(json.dumps(digests), encoding="utf-8")


def written_before(folder: Path) -> set[str]:
    """The files of an earlier output. One that the user has edited since is refused."""
    ledger = folder / LEDGER
    if not ledger.is_file():
        return set()
    try:
        listed = json.loads(ledger.read_bytes())
        ours = {*listed} & files_in(folder)
    except (ValueError, TypeError) as error:
        raise InputError(
            f"{ledger} is damaged, so rarefault cannot tell which files there it wrote. Delete the "
            "folder, or choose another."
        ) from error
    for name in sorted(ours):
        if isinstance(listed, dict):
            edited = _digest(folder / name) != listed[name]
        else:  # The first release listed only the names, and wrote the list last.
            edited = (folder / name).stat().st_mtime > ledger.stat().st_mtime
        if edited:
            raise InputError(
                f"{folder / name} has been edited since rarefault wrote it. Choose another folder, "
                "or move that file away."
            )
    return ours | {LEDGER}


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
