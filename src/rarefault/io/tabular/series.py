"""The `series` kind: timestamped rows, cut into stretches with no gap."""

import numpy as np
import pandas as pd

from rarefault.data import Dataset
from rarefault.errors import InputError, warn
from rarefault.io.request import Request
from rarefault.io.tabular import roles
from rarefault.io.tabular.cells import (
    CLOCK,
    DATE,
    DAY_NUMBER,
    TIMESTAMP,
    UNIX_TIME,
    holds_numbers,
    mostly,
    numbers,
    texts,
    times,
    wildcard,
)
from rarefault.io.tabular.sheets import Sheet

# What loggers write for "no reading". One counts only far outside a channel's other values.
SENTINELS = [-99999, -32768, -9999, -999.9, -999, -273.15, 999, 999.9, 9999, 32767, 65535, 99999]
LONGEST_FILL = 2  # rows
KEYS = ["asset", "group", "synthetic"]


def timestamps(cells: pd.DataFrame) -> pd.Series | None:
    """The rows' times as text, from one column or from a date beside a clock time."""
    columns = [cells[name] for name in cells if roles.is_time(cells[name])]
    dated = next(filter(_is_dated, columns), None)
    if dated is None:
        return None
    clock = next((column for column in columns if mostly(column, CLOCK)), None)
    if clock is not None and mostly(dated, DATE):
        return (texts(dated) + " " + texts(clock)).rename(dated.name)
    return texts(dated)


def _is_dated(column: pd.Series) -> bool:
    days = "date" in str(column.name).lower() and mostly(column, DAY_NUMBER)
    return days or mostly(column, f"{TIMESTAMP}|{UNIX_TIME}")


def read_series(sheet: Sheet, request: Request) -> Dataset:
    """Each asset's stretches in time order. One in which values are missing has a `problem`."""
    cells, spelled = sheet.cells, timestamps(sheet.cells)
    if spelled is None:
        raise InputError("a series needs a column of times, written like 2024-01-31 08:00:00.")
    named = roles.find_roles(cells, request) | {str(spelled.name): "start"}
    if asset := roles.find_asset(cells.drop(columns=list(named))):
        named[asset] = "asset"
    channels = _channels(cells.drop(columns=list(named)), request)
    used = cells[[name for name in cells if name in named or name in channels]]
    rows, headers = roles.describe(used, named, channels)
    rows["start"] = times(spelled).array
    values = np.column_stack([_readings(cells[name], sheet.decimal) for name in channels])
    rows, values = _in_time_order(rows, values)
    step, breaks = _breaks(rows)
    values = _fill_short_holes(values, breaks)
    missing = np.isnan(values)
    breaks[1:] |= np.diff(missing.any(axis=1))
    starts = np.flatnonzero(breaks)
    info = rows.iloc[starts].reset_index(drop=True).assign(rate=1 / step)
    info["problem"] = [_problem(part, channels) for part in np.split(missing, starts[1:])]
    signals = [np.ascontiguousarray(part.T) for part in np.split(values, starts[1:])]
    signals = [x[:, :0] if problem else x for x, problem in zip(signals, info.problem, strict=True)]
    names = tuple(request.channels or channels)
    headers |= dict(zip(channels, names, strict=True))
    return Dataset("series", info, signals, channels=names, headers=headers)


def _channels(cells: pd.DataFrame, request: Request) -> list[str]:
    if request.channels:
        return roles.require(cells, request.channels)
    if request.channel:
        return [name for part in request.channel.split(",") for name in _matching(cells, part)]
    measured = [n for n, c in cells.items() if not (roles.is_time(c) or roles.is_identifier(c))]
    channels = [name for name in measured if holds_numbers(cells[name])]
    channels = [name for name in channels if (texts(cells[name]) != "").mean() > 0.5]
    if left_out := [name for name in measured if name not in channels]:
        warn(f"These columns are text or mostly empty, and not channels: {', '.join(left_out)}.")
    if not channels:
        raise InputError("it has no column of numbers to be a channel.")
    return channels


def _matching(cells: pd.DataFrame, pattern: str) -> list[str]:
    matches = wildcard(pattern.strip()).fullmatch
    return list(filter(matches, cells)) or roles.require(cells, [pattern])


def _readings(column: pd.Series, decimal: str) -> np.ndarray:
    values = numbers(column, decimal).copy()
    suspect = np.isin(values, SENTINELS) | (np.abs(values) > 1e30)
    usual = values[~suspect & ~np.isnan(values)]
    if len(usual):
        margin = np.ptp(usual) / 2
        suspect &= (values < usual.min() - margin) | (values > usual.max() + margin)
    if suspect.any():
        found = f"{values[suspect][0]:g} in column '{column.name}'"
        warn(f"{found} is taken to mean no reading ({suspect.sum()} cells).")
    values[suspect] = np.nan
    return values


def _in_time_order(rows: pd.DataFrame, values: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
    """Sort, and keep one row a time. Where two rows of one time disagree, neither is believed."""
    keys = pd.DataFrame({key: pd.factorize(rows[key])[0] for key in KEYS if key in rows})
    keys = keys.reindex(rows.index).assign(start=rows["start"].array)
    repeated = pd.concat([keys, pd.DataFrame(values)], axis=1).duplicated()
    keys = keys[~repeated].sort_values(list(keys), kind="stable")
    disputed = keys.duplicated(keep=False)
    if disputed.mean() > 0.5:
        raise InputError(
            "most times occur more than once, with different values. If it holds several "
            "machines, name their column `asset`, or give it with --group."
        )
    values[keys.index[disputed]] = np.nan
    order = keys.drop_duplicates().index
    if dropped := len(rows) - len(order):
        warn(f"{dropped} rows repeat a time. Where their values differ, they count as missing.")
    return rows.loc[order], values[order]


def _breaks(rows: pd.DataFrame) -> tuple[float, np.ndarray]:
    """The usual step in seconds, and which rows begin a stretch."""
    steps = rows["start"].diff().dt.total_seconds().to_numpy()
    changes = np.zeros(len(rows), bool)
    for name in rows.columns.intersection([*KEYS, "label"]):
        changes[1:] |= np.diff(pd.factorize(rows[name])[0]) != 0
    if not (steps > 0).any():
        raise InputError("a series needs at least two times.")
    step = float(np.quantile(steps[steps > 0], 0.5, method="lower"))
    return step, changes | ~(np.abs(steps - step) < step / 2)


def _fill_short_holes(values: np.ndarray, breaks: np.ndarray) -> np.ndarray:
    """Bridge a few missing readings within a stretch by a straight line."""
    stretch, filled = np.cumsum(breaks), 0
    for channel in values.T:
        known, holes = np.flatnonzero(~np.isnan(channel)), np.flatnonzero(np.isnan(channel))
        if len(known) < 2:
            continue
        following = np.searchsorted(known, holes).clip(1, len(known) - 1)
        before, after = known[following - 1], known[following]
        bridged = (after - before <= LONGEST_FILL + 1) & (stretch[before] == stretch[after])
        holes = holes[bridged & (before < holes) & (holes < after)]
        channel[holes] = np.interp(holes, known, channel[known])
        filled += len(holes)
    if filled:
        warn(f"{filled} missing readings are interpolated, at most {LONGEST_FILL} in a row.")
    return values


def _problem(missing: np.ndarray, channels: list[str]) -> str:
    lacking = [name for name, gone in zip(channels, missing.T, strict=True) if gone.any()]
    return f"{len(missing)} rows have no reading of {', '.join(lacking)}." if lacking else ""
