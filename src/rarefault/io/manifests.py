"""Lists of recordings: from a manifest, a folder or a single file."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

import numpy as np
import pandas as pd

from rarefault.errors import InputError
from rarefault.io.request import Request
from rarefault.io.tabular import roles
from rarefault.io.tabular.cells import holds_numbers, numbers, parse_numbers, texts
from rarefault.io.tabular.sheets import Sheet
from rarefault.machine.kinematics import bearing_orders

MANIFEST = "recordings.csv"
GEOMETRY = ("balls", "ball_diameter", "pitch_diameter", "contact_angle")
NUMBERS = ("rate", "rpm", "supply", "bpfo", "bpfi", "bsf", "ftf", *GEOMETRY)
TEXTS = ("file", "channel", "channel_names", "unit", "kind", "asset")
# What operating systems, office programs and recorders leave among recordings.
NOT_RECORDINGS = re.compile(
    r"\..*|~\$.*|__MACOSX|thumbs\.db|desktop\.ini|(readme|licen[cs]e)\b.*"
    r"|.*\.(md|pdf|docx?|html|json|png|jpe?g|py|m|zip|rarefault|tdms_index|hdr|inf)",
    re.I,
)


@dataclass(frozen=True)
class Listing:
    """Recordings that are yet to be read, with a row of facts for each."""

    info: pd.DataFrame
    paths: list[Path]
    headers: dict[str, str] = field(default_factory=dict)

    def part(self, start: int, stop: int) -> "Listing":
        return Listing(self.info[start:stop], self.paths[start:stop], self.headers)


def read_manifest(sheet: Sheet, folder: Path, request: Request) -> Listing:
    cells = sheet.cells
    named = roles.find_roles(cells, request)
    known = {name: name.lower() for name in cells if name.lower() in NUMBERS + TEXTS}
    if len(set(known.values())) < len(known):
        raise InputError("two columns differ only in letter case. Rename or delete one.")
    needed = [name for name in cells if known.get(name) == "file" or named.get(name) == "label"]
    cells = cells[[name for name in cells if name in needed or texts(cells[name]).any()]]
    info, headers = roles.describe(cells, known | named)
    for name, ours in headers.items():
        if name in named and name in known:  # As in --group rpm: the column has both roles.
            ours = known[name]
            info[ours] = texts(cells[name]).replace("", None).array
        if ours.lower() in NUMBERS:
            info[ours] = _positive(cells[name], sheet.decimal)
        elif name not in known | named and holds_numbers(cells[name]):
            values, wrong = parse_numbers(cells[name], sheet.decimal)
            info[ours] = info[ours] if wrong.any() else values
    files = cells[roles.require(cells, ["file"])[0]].astype(str)
    if (files == "").any():
        raise InputError(f"row {(files == '').idxmax()} names no file. Fill or delete it.")
    _add_orders(info)
    return Listing(info, [_locate(folder, file) for file in files], headers)


def list_folder(folder: Path) -> Listing:
    """The recordings in a folder. Those in a subfolder have its name for their label."""
    found = [path.relative_to(folder) for path in _walk(folder)]
    if not found:
        raise InputError("the folder holds no recordings.")
    info = pd.DataFrame({"file": [path.as_posix() for path in found]})
    if any(labels := [path.parts[0] if len(path.parts) > 1 else "" for path in found]):
        info["label"] = texts(pd.Series(labels)).replace("", None)
    return Listing(info, [folder / path for path in found])


def _walk(folder: Path, above: tuple[Path, ...] = ()) -> list[Path]:
    if folder.resolve() in above:  # A link that leads back up.
        return []
    entries = [path for path in folder.iterdir() if not NOT_RECORDINGS.fullmatch(path.name)]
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


def _locate(folder: Path, written: str) -> Path:
    """Find a listed file, also by the end of a path that another Windows machine wrote."""
    path = folder / written.replace("\\", "/")
    windows = PureWindowsPath(written) if "\\" in written or ":" in written else None
    if windows and windows.drive:
        tails = (folder.joinpath(*windows.parts[n:]) for n in range(1, len(windows.parts)))
        return next(filter(os.path.isfile, [path, *tails]), path)
    return path


def _positive(column: pd.Series, decimal: str) -> np.ndarray:
    values = numbers(column, decimal)
    may_be_zero = column.name.lower() in ("rpm", "contact_angle")
    wrong = values < 0 if may_be_zero else values <= 0
    if wrong.any():
        row = column.index[wrong.argmax()]
        raise InputError(f"row {row} has {column[row]} for `{column.name}`. Make it positive.")
    return values


def _add_orders(info: pd.DataFrame) -> None:
    """Work out from a bearing's geometry the orders that the manifest leaves out."""
    geometry = info.reindex(columns=GEOMETRY).dropna(how="all").fillna({"contact_angle": 0})
    orders = [bearing_orders(*row) for row in geometry.to_numpy()]
    for name, values in pd.DataFrame(orders, index=geometry.index).items():
        info[name] = info[name].fillna(values) if name in info else values
