"""The recordings in a folder, with the classes that its subfolders give them."""

import re
from pathlib import Path

import pandas as pd

from rarefault.data.dataset import HEALTHY_WORDS
from rarefault.errors import InputError
from rarefault.io.manifests import MANIFEST, Listing
from rarefault.io.tabular.cells import texts
from rarefault.io.tabular.roles import one_spelling
from rarefault.machine.faults import fault_names

# What operating systems, office programs and recorders leave among recordings.
NOT_RECORDINGS = re.compile(
    r"\..*|~\$.*|__MACOSX|thumbs\.db|desktop\.ini|(readme|licen[cs]e)\b.*"
    r"|.*\.(md|pdf|docx?|html|json|toml|png|jpe?g|py|m|zip|rarefault|tdms_index|hdr|inf)",
    re.I,
)


def find_manifest(folder: Path) -> Path | None:
    """The manifest in a folder, or in the only folder that it holds."""
    entries = _entries(folder)
    if len(entries) == 1 and entries[0].is_dir() and not entries[0].is_symlink():
        return find_manifest(entries[0])
    return next((path for path in entries if path.name.lower() == MANIFEST), None)


def list_folder(folder: Path, healthy: str | None = None) -> Listing:
    """Each recording has a subfolder's name for its label, and those above that for its group."""
    found = [path.relative_to(folder) for path in _walk(folder)]
    if not found:
        raise InputError("the folder holds no recordings.")
    info = pd.DataFrame({"file": [path.as_posix() for path in found]})
    levels = pd.DataFrame([dict(enumerate(path.parts[:-1])) for path in found], dtype="str")
    if levels.shape[1]:
        level = _class_level(levels, healthy)
        info["label"] = one_spelling(texts(levels[level]).rename("label")).replace("", None)
        groups = pd.Series(["/".join(path.parts[:-1][:level]) for path in found])
        if groups[info["label"].notna()].nunique() > 1:
            info["group"] = groups
    return Listing(info, [folder / path for path in found])


def _class_level(levels: pd.DataFrame, healthy: str | None) -> int:
    """The first level with a folder named as a class; or else the first that is no mere wrapper."""
    names = [healthy] if healthy else [*fault_names(), *HEALTHY_WORDS]
    known = [name.lower() for name in map(str, names)]
    named = [n for n in range(levels.shape[1]) if levels[n].str.lower().isin(known).any()]
    named = [n for n in named if levels[n].count() * 10 >= levels[0].count() * 9]
    varied = [n for n in range(levels.shape[1]) if levels[n].nunique() > 1]
    return (named or varied or [levels.shape[1] - 1])[0]


def _entries(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if not NOT_RECORDINGS.fullmatch(path.name)]


def _walk(folder: Path, above: tuple[Path, ...] = ()) -> list[Path]:
    if folder.resolve() in above:  # A link that leads back up.
        return []
    entries = _entries(folder)
    comtrade = {path.stem for path in entries if path.suffix.lower() == ".cfg"}
    found = []
    for path in sorted(entries, key=_natural_order):
        if path.is_dir():
            found += _walk(path, (*above, folder.resolve()))
        elif not (path.suffix.lower() == ".dat" and path.stem in comtrade):
            found.append(path)
    return found


def _natural_order(path: Path) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name.lower()), path.name
