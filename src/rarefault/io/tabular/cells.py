"""Text, numbers and times from cells, as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from rarefault.errors import InputError, option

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
    r"|\d{1,2}[- ][A-Za-z]{3,9}[- ](?:\d{4}|\d\d)|[A-Za-z]{3,9} \d{1,2}, \d{4})"
)
TIMESTAMP = rf"{DATE}(?:[T ] ?{CLOCK}(?:{ZONE})?)?"
SHORT_DATE = r"^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d\d)"
ORDERS = {"dmy": r"\3-\2-\1", "mdy": r"\3-\1-\2", "ymd": r"\1-\2-\3"}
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
    cells = texts(column).drop_duplicates()
    clock = _parse_times(cells, date_format).set_axis(cells)
    return clock.reindex(texts(column)).set_axis(column.index)


def _parse_times(written: pd.Series, date_format: str | None) -> pd.Series:
    zoned = written.str.contains(f"{CLOCK}{ZONE}$")
    parsed = _as_stated(written, date_format) if date_format else None
    if parsed is None or parsed.isna().any():
        if not date_format and written.str.fullmatch(UNIX_TIME).all():
            return pd.to_datetime(written.str.ljust(13, "0").astype("int64"), unit="ms", utc=True)
        if not date_format and written.str.fullmatch(DAY_NUMBER).all():
            days = written.str.replace(",", ".").astype(float)
            return pd.to_datetime(days, unit="D", origin="1899-12-30").dt.round("s")
        found = _likeliest_reading(written, date_format)
        parsed = found if parsed is None else parsed.fillna(found)
    wrong = ~parsed.dt.year.between(1899, 2150) | (zoned != zoned.iloc[0])
    if wrong.any():
        row = wrong.idxmax()
        raise InputError(
            f"row {row} has '{written[row]}' in column '{written.name}'. Write every time like "
            "2024-01-31 08:00:00, either all with an offset such as +01:00 or all without, or say "
            f"how they are written with {option('date_format')}."
        )
    return parsed if zoned.iloc[0] or "%z" in (date_format or "") else parsed.dt.tz_localize(None)


def _as_stated(cells: pd.Series, date_format: str) -> pd.Series:
    try:
        return pd.to_datetime(cells, format=date_format, utc=True, errors="coerce")
    except (ValueError, re.error) as error:
        raise InputError(f"{option('date_format')} is not valid: {error}.") from error


def _likeliest_reading(cells: pd.Series, date_format: str | None) -> pd.Series:
    """Of the orders of day, month and year that fit every cell, the one with a steady step."""
    cells = cells.str.replace(r"(\d+)年(\d+)月(\d+)日?", r"\1-\2-\3", regex=True)
    cells = cells.where(cells.str.fullmatch(TIMESTAMP))
    doubtful = cells[cells.str.match(SHORT_DATE)]
    if doubtful.empty:
        return _in_order(cells, "ymd")
    orders = ["dmy"] if doubtful.str.match(r"\d+\.").any() else ["dmy", "mdy"]
    orders += [] if doubtful.str.match(r"\d+.\d+.\d{4}").any() else ["ymd"]
    if date_format:
        stated = "".join(re.findall(r"%([dmyY])", date_format)).lower()
        if stated not in ORDERS:
            return _in_order(cells.drop(doubtful.index), "ymd").reindex(cells.index)
        orders = [stated]
    readings = [_in_order(cells, order) for order in orders]
    best, *rivals = sorted(readings, key=lambda one: (one.isna().sum(), _unsteady_steps(one)))
    steady = _unsteady_steps(best) <= len(best) / 10
    for rival in rivals:
        beaten = steady and _unsteady_steps(best) < _unsteady_steps(rival)
        if not (rival.isna().any() or rival.equals(best) or beaten):
            row = (rival != best).idxmax()
            raise InputError(
                f"'{cells[row]}' in column '{cells.name}' could be {best[row]:%d %B %Y} or "
                f"{rival[row]:%d %B %Y}. Say whether the year, the day or the month comes first, "
                f"as in {option('date_format', '%d/%m/%Y')}."
            )
    return best


def _in_order(cells: pd.Series, order: str) -> pd.Series:
    cells = cells.str.replace(SHORT_DATE, ORDERS[order], regex=True)
    cells = cells.str.replace(r"^(\d\d-\d)", r"20\1", regex=True)
    # The parser would swap a month above 12 with the day.
    cells = cells.mask(cells.str.match(r"\d{4}[-/.](?:1[3-9]|[2-9]\d)"))
    return pd.to_datetime(cells, format="mixed", utc=True, errors="coerce")


def _unsteady_steps(clock: pd.Series) -> int:
    steps = clock.dropna().drop_duplicates().sort_values().diff().dt.total_seconds().dropna()
    return int(((steps - steps.median()).abs() > 0.15 * steps.median()).sum()) if len(steps) else 0


def wildcard(pattern: str) -> re.Pattern[str]:
    """Names in any letter case, with * for anything. Brackets are common in names, so are plain."""
    return re.compile(".*".join(map(re.escape, re.split(r"\*+", pattern))), re.I)
