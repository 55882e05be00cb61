"""Telling what a path holds: a list of recordings, or a table, a series or stacked examples."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from rarefault.data import Dataset
from rarefault.errors import InputError, warn
from rarefault.io import guards
from rarefault.io.formats import format_of
from rarefault.io.formats.columns import sort_columns
from rarefault.io.manifests import MANIFEST, Listing, list_folder, read_manifest
from rarefault.io.request import Request
from rarefault.io.signals import SIGNAL_KINDS
from rarefault.io.stacks import read_stack
from rarefault.io.tabular import roles
from rarefault.io.tabular.cells import parse_numbers, times
from rarefault.io.tabular.series import read_series, timestamps
from rarefault.io.tabular.sheets import Sheet, read_blocks, read_sheet
from rarefault.io.tabular.tables import read_table

SHORTEST_STRETCH = 10  # rows of one label, on average, below which dated rows are a table


def main_file(path: Path) -> Path:
    """The manifest that a folder stands for, or else the path itself."""
    with guards.naming(path):
        inside = list(path.iterdir()) if path.is_dir() else []
    return next((file for file in inside if file.name.lower() == MANIFEST), path)


def open_source(path: Path, request: Request) -> Listing | Dataset:
    """A Dataset where one file holds all examples; otherwise the recordings still to be read."""
    if not path.exists():
        raise InputError("there is no such file or folder. Check the path.")
    if path.is_dir():
        return _of_signals(list_folder(path), request)
    suffix = path.suffix.lower()
    if suffix in (".npy", ".npz") and (stack := read_stack(path, request)):
        return stack
    form = _form(path, request) if format_of(path)[0] == "columns" else "recording"
    if form == "manifest":
        return read_manifest(read_sheet(path, request.encoding), path.parent, request)
    if form == "recording":
        return _of_signals(Listing(pd.DataFrame({"file": [path.name]}), [path]), request)
    return (read_table if form == "table" else read_series)(
        read_sheet(path, request.encoding), request
    )


def _of_signals(listing: Listing, request: Request) -> Listing:
    if request.kind in ("table", "series"):
        raise InputError(f"a {request.kind} is one CSV, XLSX or Parquet file. Give that file.")
    if request.label or request.group:
        raise InputError(
            "recordings have no column for --label or --group. List them in a manifest, which "
            "`rarefault inspect FOLDER --manifest recordings.csv` drafts."
        )
    return listing


def _form(path: Path, request: Request) -> str:
    """Whether a file of columns is a manifest, a recording, a table or a series."""
    if request.kind in ("table", "series"):
        return request.kind
    sheet = next(read_blocks(path, as_text=True, encoding=request.encoding))
    names = [name.lower() for name in sheet.cells]
    if "file" in names:
        return "manifest"
    if not any(names):
        return "recording"
    sheet = replace(sheet, cells=sheet.cells.loc[:, ~sheet.cells.columns.duplicated()])
    labels = _labels(sheet, request)
    if request.kind in SIGNAL_KINDS or request.rate:
        if labels is not None and labels.nunique() > 1:
            raise InputError(
                "it has several labels, so it is not one recording. For a table or a series, say "
                "so with --kind. A manifest lists its recordings in a column named `file`."
            )
        return "recording"
    if _is_series(sheet, labels):
        return "series"
    if labels is not None or request.group or "group" in names:
        return "table"
    if len(names) == 1 or request.channel or _has_time_axis(sheet):
        return "recording"
    warn(
        f"{path} is read as a table with no labels. Name its label column with --label, or give "
        "--rate if it is a recording."
    )
    return "table"


def _labels(sheet: Sheet, request: Request) -> pd.Series | None:
    named = roles.find_roles(sheet.cells, request)
    return next((sheet.cells[name] for name, role in named.items() if role == "label"), None)


def _is_series(sheet: Sheet, labels: pd.Series | None) -> bool:
    """Dated rows at a steady step of a second or more."""
    spelled = timestamps(sheet.cells)
    if spelled is None or (labels is not None and not _rows_run_on(sheet, labels)):
        return False
    clock = times(spelled[spelled.str.strip() != ""])
    steps = clock.drop_duplicates().sort_values().diff().dt.total_seconds().dropna()
    steady = (steps / steps.median()).between(0.9, 1.1).mean() > 0.5
    return steady and steps.median() >= 1 and len(steps) * 100 > len(clock)


def _rows_run_on(sheet: Sheet, labels: pd.Series) -> bool:
    """Whether each row carries on from the last, in its label and values. A table's do not."""
    asset = roles.find_asset(sheet.cells)
    machines = sheet.cells[asset] if asset else labels.isna()
    if (labels != labels.groupby(machines).shift()).mean() > 1 / SHORTEST_STRETCH:
        return False
    parsed = {name: parse_numbers(cells, sheet.decimal)[0] for name, cells in sheet.cells.items()}
    # Ranks, so that sentinels do not count.
    ranks = pd.DataFrame(parsed, labels.index).groupby([machines, labels]).rank(pct=True)
    return bool((ranks.groupby([machines, labels]).diff().var() / ranks.var()).median() < 1)


def _has_time_axis(sheet: Sheet) -> bool:
    """A column of elapsed time, as against one that dates or numbers a table's rows."""
    for axis in sort_columns(sheet)[1]:
        step = pd.Series(axis.values).diff().mean()
        timed = axis.unit or roles.TIME.fullmatch(axis.name)
        if 0 < step < 1 or (timed and step > 0 and timestamps(sheet.cells) is None):
            return True
    return False
