"""Text, numbers and times from cells, as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from rarefault.errors import InputError

# What stands for "no value" among numbers and times. Among labels, each of these is just a label.
NO_VALUE = frozenset(
    {"", "-", "--", "?", "na", "n/a", "nan", "null", "none"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#num!"}
)
NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
NUMBER_LIKE = r"[-+−－(]?[.,]?\d[\d.．,' \xa0\u202f]*(?:[eE][-+]?\d+)?[-)]?"
CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm])?"
ZONE = r" ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?)"
DATE = (
    r"(?:\d{4}[-/.年]\d{1,2}[-/.月]\d{1,2}日?|\d{1,2}[-/.]\d{1,2}[-/.](?:\d{4}|\d\d)"
    r"|\d{1,2}[- ][A-Za-z]{3,9}[- ]\d{4}|[A-Za-z]{3,9} \d{1,2}, \d{4})"
)
TIMESTAMP = rf"{DATE}(?:[T ] ?{CLOCK}(?:{ZONE})?)?"
UNIX_TIME = r"1\d{9}|1\d{12}"  # in seconds or milliseconds
DAY_NUMBER = r"[34]\d{4}(?:[.,]\d+)?"  # a spreadsheet's date that has lost its format
VALUE = re.compile(f"{NUMBER_LIKE}|{TIMESTAMP}|{CLOCK}")
# Spreadsheets run a cell that starts so. CSV output puts an apostrophe first; reading takes it off.
FORMULA = r"'*[=+\-@\t\r]"

_SPELLED_WITH = {
    ".": r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?|[-+]?\d*\.\d+(?:[eE][-+]?\d+)?",
    ",": r"[-+]?[1-9]\d{0,2}(?:[. ]\d{3})+(?:,\d*)?|[-+]?\d*,\d+(?:[eE][-+]?\d+)?",
}


def decimal_mark(cells: Iterable[str], separator: str) -> str:
    """The decimal mark that a file's cells show, or "" where they leave it open (1,234)."""
    point, comma = (re.compile(_SPELLED_WITH[mark]).fullmatch for mark in ".,")
    cells = [unicodedata.normalize("NFKC", cell) for cell in cells]
    lead = sum(bool(point(cell)) - bool(comma(cell)) for cell in cells)
    if lead:
        return "." if lead > 0 else ","
    # Spreadsheets turn to semicolons just where the comma is the decimal mark.
    return "," if separator == ";" and not any("." in c and point(c) for c in cells) else ""


def texts(column: pd.Series) -> pd.Series:
    """A column as the user wrote it, with "" for empty cells and accents in one encoding."""
    if column.dtype != "str":
        column = column.astype("str")
    return _normalised(column.fillna(""), "NFC")


def _normalised(column: pd.Series, form: str) -> pd.Series:
    """pandas normalises cell by cell, which ASCII does not need."""
    return column if column.str.isascii().all() else column.str.normalize(form)


def some_values(column: pd.Series) -> list[str]:
    """A few hundred of the cells that hold a value, spread over the column."""
    filled = column if column.dtype.kind in "iuf" else column[column != ""]
    cells = map(str, filled.array[:: len(filled) // 200 + 1].tolist())
    return [cell for cell in cells if cell.lower() not in NO_VALUE]


def mostly(column: pd.Series, pattern: str) -> bool:
    """Whether most of the cells that hold a value have this form."""
    cells, matches = some_values(column), re.compile(pattern).fullmatch
    return sum(bool(matches(cell)) for cell in cells) * 2 > len(cells)


def holds_numbers(column: pd.Series) -> bool:
    """Whether a column is meant as numbers. Codes such as 007 are text."""
    if column.dtype.kind in "iuf":
        return True
    return mostly(column, NUMBER_LIKE) and not column.str.fullmatch(r"0\d+").any()


def parse_numbers(column: pd.Series, decimal: str) -> tuple[np.ndarray, np.ndarray]:
    """A column's numbers, NaN where there is none, and a mask of the cells that are no number."""
    if column.dtype.kind in "iuf":
        values = column.to_numpy(float, na_value=np.nan)
        return values, np.isinf(values)
    if decimal != "," and column.str.fullmatch(NUMBER).all():
        values = column.astype("float64[pyarrow]").to_numpy(float)
        return values, np.isinf(values)
    cells = _normalised(column, "NFKC").str.replace("−", "-")
    empty = cells.str.lower().isin(NO_VALUE)
    if decimal:
        grouping = "," if decimal == "." else "[. ]"
        plain = cells.str.replace(grouping, "", regex=True).str.replace(",", ".")
        cells = plain.where(cells.str.fullmatch(rf"{_SPELLED_WITH[decimal]}|[-+]?\d+"), cells)
    values = cells.where(cells.str.fullmatch(NUMBER)).astype("float64[pyarrow]")
    numbers = values.to_numpy(float, na_value=np.nan)
    return numbers, ~np.isfinite(numbers) & ~empty.to_numpy()


def not_a_number(column: pd.Series, position: int) -> str:
    """Why a cell that `parse_numbers` marked was not taken."""
    return (
        f"row {column.index[position]} has '{column.iloc[position]}' in column '{column.name}', "
        "which is not clearly a finite number. Write it like 1234.5, or leave the cell empty."
    )


def numbers(column: pd.Series, decimal: str) -> np.ndarray:
    """A column's numbers, NaN where there is none. Anything else in it is refused."""
    values, wrong = parse_numbers(column, decimal)
    if wrong.any():
        raise InputError(not_a_number(column, int(wrong.argmax())))
    return values


def are_whole(values: np.ndarray) -> bool:
    return bool(((values == values.round()) & (np.abs(values) < 2**53)).all())


def times(column: pd.Series, date_format: str | None = None) -> pd.Series:
    """A column's timestamps: in UTC where they have offsets, and otherwise as they stand."""
    if date_format:
        return pd.to_datetime(texts(column), format=date_format)
    cells = _year_first(
        texts(column).str.replace(r"(\d+)年(\d+)月(\d+)日?", r"\1-\2-\3", regex=True)
    )
    if cells.str.fullmatch(UNIX_TIME).all():
        return pd.to_datetime(cells.str.ljust(13, "0").astype("int64"), unit="ms", utc=True)
    if cells.str.fullmatch(DAY_NUMBER).all():
        days = cells.str.replace(",", ".").astype(float)
        return pd.to_datetime(days, unit="D", origin="1899-12-30").dt.round("s")
    spelled = cells.where(cells.str.fullmatch(TIMESTAMP))
    parsed = pd.to_datetime(spelled, format="mixed", utc=True, errors="coerce")
    zoned = cells.str.contains(f"{CLOCK}{ZONE}$")
    wrong = ~parsed.dt.year.between(1899, 2150) | (zoned != zoned.iloc[0])
    if wrong.any():
        row = wrong.idxmax()
        raise InputError(
            f"row {row} has '{column[row]}' in column '{column.name}'. Write every time like "
            "2024-01-31 08:00:00, either all with an offset such as +01:00 or all without."
        )
    return parsed if zoned.iloc[0] else parsed.dt.tz_localize(None)


def _year_first(cells: pd.Series) -> pd.Series:
    """Respell dates such as 31/01/2024, where the column shows which number is the day."""
    year_last = r"^(\d{1,2})[-/.](\d{1,2})[-/.](?:20)?(\d\d|\d{4})\b"
    if not cells.str.match(year_last).any():
        return cells
    parts = cells.str.extract(year_last).dropna()
    day_first = (parts[0].astype(int) > 12).any() or cells.str.match(r"\d+\.").any()
    if not day_first and (parts[1].astype(int) <= 12).all():
        raise InputError(
            f"'{cells[parts.index[0]]}' in column '{cells.name}' could have the day or the month "
            "first. Write dates like 2024-01-31."
        )
    cells = cells.str.replace(year_last, r"\3-\2-\1" if day_first else r"\3-\1-\2", regex=True)
    return cells.str.replace(r"^(\d\d-)", r"20\1", regex=True)


def wildcard(pattern: str) -> re.Pattern[str]:
    """Names in any letter case, with * for anything. Brackets are common in names, so are plain."""
    return re.compile(".*".join(map(re.escape, re.split(r"\*+", pattern))), re.I)
