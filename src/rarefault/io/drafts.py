"""A first manifest for a folder of recordings."""

import os
from pathlib import Path

import pandas as pd

from rarefault.errors import InputError
from rarefault.io import guards
from rarefault.io.folders import list_folder
from rarefault.io.loading import list_problems
from rarefault.io.request import Request
from rarefault.io.signals import read_batches
from rarefault.io.writers import write_table

COLUMNS = ["file", "label", "fault", "group", "channel", "rate", "rpm", "unit"]


def draft_manifest(folder: Path, manifest: Path, request: Request) -> tuple[int, list[str]]:
    """Write what the files tell of themselves. Returns their count, and why any is unreadable."""
    if manifest.exists():
        raise InputError(f"{manifest} exists, and may hold your work. Choose another name.")
    with guards.naming(folder):
        listing = list_folder(folder)
    parts, problems = [], []
    for batch in read_batches(listing, request):
        parts.append(batch.info)
        problems += list_problems(batch)
    draft = pd.concat(parts).reindex(columns=COLUMNS)
    draft["file"] = [_seen_from(manifest.parent, path) for path in listing.paths]
    write_table(draft.assign(channel=request.channel), manifest)
    return len(draft), problems


def _seen_from(folder: Path, path: Path) -> str:
    folder, path = folder.resolve(), path.parent.resolve() / path.name
    # No relative path leads from one Windows drive to another.
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()
