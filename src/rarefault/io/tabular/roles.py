"""Columns that describe an example, as against those that measure it."""

import re
import unicodedata
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from rarefault.data import Dataset
from rarefault.errors import InputError, warn
from rarefault.io.request import Request
from rarefault.io.tabular.cells import CLOCK, TIMESTAMP, mostly, some_values, texts
from rarefault.io.units import split_unit
from rarefault.machine.faults import FAULTS

ASSET = re.compile(
    r"(.*[_ ])?(asset|turbine|machine|device|equipment|unit)[_ ]?(id|name|no)?", re.I
)
IDENTIFIER = re.compile(
    r"(?i:(.*[_ ])?(id|no\.?|nr\.?|number|serial|uuid)|index|row|sample|name|run|file(name)?)"
    r"|Unnamed: \d+|.*[a-z]I[dD]|#|.*序号|.*编号"
)
TIME = re.compile(r"time|timestamp|date|date[_ ]?time|时间|日期", re.I)
FRACTION = re.compile(r"[-+]?\d*[.,]\d*[1-9]\d*(?:[eE]-\d+)?")
# Names that mean something in `Dataset.info`, which a column with no such role must not take.
RESERVED = {"label", "group", "fault", "synthetic", "problem", "start", "rate", "rpm", "unit"}


def find(cells: pd.DataFrame, name: str) -> str | None:
    """The column of this name, in whatever letter case."""
    if name in cells:
        return name
    return next((found for found in cells if found.lower() == str(name).strip().lower()), None)


def require(cells: pd.DataFrame, names: Iterable[str]) -> list[str]:
    found = {name: find(cells, name) for name in names}
    if missing := [str(name) for name, column in found.items() if column is None]:
        raise InputError(
            f"it lacks the column{'s' * (len(missing) > 1)} {', '.join(missing)}. "
            f"Its columns are: {', '.join(cells.columns[:40])}."
        )
    return [column for column in found.values() if column]


def find_roles(cells: pd.DataFrame, request: Request) -> dict[str, str]:
    """Which columns hold the label, group, fault and synthetic mark, by the user's names."""
    roles: dict[str, str] = {}
    asked = {"label": request.label, "group": request.group, "fault": None, "synthetic": None}
    for role, name in asked.items():
        column = require(cells, [name])[0] if name else find(cells, role)
        if role == "label" and column is None:
            column = find(cells, "fault")
        if name and column in roles:
            raise InputError(f"column '{column}' cannot be both the label and the group.")
        if column and column not in roles:
            roles[column] = role
    return roles


def find_asset(cells: pd.DataFrame) -> str | None:
    """The column that names the machine."""
    return next((n for n, column in cells.items() if ASSET.fullmatch(n) and _is_code(column)), None)


def is_time(column: pd.Series) -> bool:
    name = split_unit(str(column.name))[0]
    return bool(TIME.fullmatch(name)) or mostly(column, f"{TIMESTAMP}|{CLOCK}")


def is_identifier(column: pd.Series) -> bool:
    """By its name, or by counting rows. A column `id` of fractions is a d-axis current."""
    if IDENTIFIER.fullmatch(str(column.name)) and _is_code(column):
        return True
    if not mostly(column, r"\d+(?:\.0)?"):
        return False
    counts = pd.to_numeric(column, errors="coerce").dropna()
    return len(counts) >= 10 and bool((np.diff(counts) == 1).all())


def _is_code(column: pd.Series) -> bool:
    return not any(map(FRACTION.fullmatch, some_values(column)))


def describe(
    cells: pd.DataFrame, roles: dict[str, str], measured: Collection[str] = ()
) -> tuple[pd.DataFrame, dict[str, str]]:
    """A Dataset's `info` and `headers`: each column that is not `measured`, named by its role."""
    facts, headers = {}, {}
    for name in cells:
        headers[name] = name
        if name in measured:
            continue
        column = texts(cells[name])
        values = _role_values(column, roles[name]) if name in roles else None
        if values is not None:
            headers[name] = roles[name]
        elif name in RESERVED or name in roles.values():
            headers[name] = f"{name} (unused)"
        facts[headers[name]] = column.where(column != "") if values is None else values
    info = pd.DataFrame(facts, index=cells.index).reset_index(drop=True)
    if "asset" in info and "group" not in info:
        info["group"] = info["asset"]
    return info, headers


def _role_values(column: pd.Series, role: str) -> pd.Series | None:
    """A column's values for its role, or None where it cannot play it."""
    if role == "synthetic":
        marks = column.str.lower()
        true = marks.isin(["true", "1", "1.0", "yes", "wahr", "vrai"])
        known = true | marks.isin(["false", "0", "0.0", "no", "falsch", "faux", ""])
        if not known.all():
            raise InputError(f"row {known.idxmin()} of `synthetic` is neither true nor false.")
        return true
    if role == "fault":
        column = column.str.lower()
        if unknown := sorted(set(column) - {*FAULTS, ""}):
            warn(f"`fault` is not used, since '{unknown[0]}' is none of {', '.join(FAULTS)}.")
            return None
    if not column.any():
        if role == "label":
            warn(f"Column '{column.name}' is empty, so the data has no labels.")
        return None
    if role in ("label", "group"):
        warn_of_lookalikes(column)
    return column.where(column != "")


def warn_of_lookalikes(column: pd.Series) -> None:
    """Values stay as they are written, so a slip of the hand makes a class of its own."""
    spellings: dict[str, str] = {}
    for value in column.unique():
        first = spellings.setdefault(
            unicodedata.normalize("NFKC", value).lower().rstrip("."), value
        )
        if first != value:
            warn(f"Column '{column.name}' has both '{first}' and '{value}', which count as two.")
            return


def identity(data: Dataset) -> pd.DataFrame:
    """The input's own file, asset, time and identifier columns, to stand beside answers."""
    headers = data.headers or {name: name for name in data.info}
    columns = {
        name: data.info[ours]
        for name, ours in headers.items()
        if ours in data.info and _identifies(data.info[ours].rename(name), ours)
    }
    return pd.DataFrame(columns, index=data.info.index)


def _identifies(column: pd.Series, role: str) -> bool:
    if role in ("label", "unit"):
        return False
    named = role in ("file", "asset", "start") or ASSET.fullmatch(str(column.name))
    return bool(named) or is_time(column) or is_identifier(column)
