"""Timestamps from cells, in whichever order they give the day, the month and the year."""

import re

import pandas as pd

from rarefault.errors import InputError, option
from rarefault.io.tabular.cells import CLOCK, DAY_NUMBER, TIMESTAMP, UNIX_TIME, ZONE, texts

SHORT_DATE = r"^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d\d)"
ORDERS = {"dmy": r"\3-\2-\1", "mdy": r"\3-\1-\2", "ymd": r"\1-\2-\3"}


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
