"""The `series` kind: timestamped rows, cut into segments with no gap."""

from itertools import compress

import numpy as np
import pandas as pd

from rarefault.data import Dataset
from rarefault.data.forms import form_of
from rarefault.errors import InputError, option, warn
from rarefault.io.request import Request
from rarefault.io.tabular import roles, selection
from rarefault.io.tabular.readings import Readings

LONGEST_FILL = 2  # rows
LEAST_OUTAGE = 0.1  # The share of the rows that a channel may always cost the others.
MOST_NAMED = 5  # channels in a message


def cut_into_segments(readings: Readings, request: Request) -> Dataset:
    """Each asset's segments in time order. One in which values are missing has a `problem`."""
    rows, values = _in_time_order(readings.facts, readings.values.to_numpy(float, copy=True))
    steps, breaks = _breaks(rows)
    values = _fill_short_holes(values, breaks)
    names, left_out = list(readings.values), dict(readings.left_out)
    if not (request.channels or request.channel):
        outages = pd.DataFrame(np.isnan(values), rows.index, names)
        dead = _dead_channels(outages, rows.get("label"), selection.matching(names, request.use))
        left_out |= {n: f"It has no reading in {outages[n].mean():.0%} of the rows." for n in dead}
        values = values[:, [name not in dead for name in names]]
        names = [name for name in names if name not in dead]
    missing = np.isnan(values)
    if request.channels and form_of("series").allows_missing:  # A model judges by the others.
        missing[missing.mean(axis=1) < 0.5] = False
    breaks[1:] |= np.diff(missing.any(axis=1))
    starts = np.flatnonzero(breaks)
    info = rows.iloc[starts].reset_index(drop=True).assign(rate=1 / steps[starts])
    written = {ours: name for name, ours in readings.headers.items()}
    info["problem"] = [
        _problem(part, [written[name] for name in names]) for part in np.split(missing, starts[1:])
    ]
    signals = [np.ascontiguousarray(part.T) for part in np.split(values, starts[1:])]
    signals = [x[:, :0] if problem else x for x, problem in zip(signals, info.problem, strict=True)]
    headers = {name: ours for name, ours in readings.headers.items() if name not in left_out}
    return Dataset(
        "series", info, signals, channels=tuple(names), headers=headers, left_out=left_out
    )


def _in_time_order(rows: pd.DataFrame, values: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
    """Sort, and keep one row a time. A value on which two rows of one time disagree is missing."""
    scans = rows.groupby([roles.machine_numbers(rows), rows["start"]])
    if scans.ngroups == len(rows):
        order = np.argsort(scans.ngroup().to_numpy())
        return rows.iloc[order], values[order]
    repeats = pd.DataFrame(values).groupby(scans.ngroup().to_numpy())
    low, high = repeats.min().to_numpy(), repeats.max().to_numpy()
    disputed = low < high
    if (disputed.any(axis=1) * repeats.size()).sum() > len(rows) / 2:
        raise InputError(
            "most times occur more than once, with different values. If it holds several "
            f"machines, name their column `asset`, or give it with {option('group')}. If each row "
            "is one reading of a tag, name those columns `tag` and `value`."
        )
    repeated = len(rows) - scans.ngroups
    warn(f"{repeated} rows repeat a time. Where their values differ, they count as missing.")
    first = np.unique(scans.ngroup(), return_index=True)[1]
    return rows.iloc[first], np.where(disputed, np.nan, low)


def _breaks(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The usual step in seconds of each row's machine, and which rows begin a segment."""
    machine = roles.machine_numbers(rows)
    steps = rows["start"].groupby(machine).diff().dt.total_seconds()
    if steps.isna().all():
        raise InputError("a series needs at least two times.")
    usual = steps.quantile(0.5, "lower")
    own = steps.groupby(machine).transform("quantile", 0.5, "lower")
    differs = ((own - usual).abs() >= usual / 2) & (steps.groupby(machine).transform("count") > 2)
    step = own.where(differs, usual).to_numpy()
    breaks = ~(np.abs(steps.to_numpy() - step) < step / 2)
    if "label" in rows:
        breaks[1:] |= np.diff(pd.factorize(rows["label"])[0]) != 0
    return step, breaks


def _fill_short_holes(values: np.ndarray, breaks: np.ndarray) -> np.ndarray:
    """Bridge a few missing readings within a segment by a straight line."""
    segment, filled = np.cumsum(breaks), 0
    for channel in values.T:
        known, holes = np.flatnonzero(~np.isnan(channel)), np.flatnonzero(np.isnan(channel))
        if len(known) < 2 or not len(holes):
            continue
        following = np.searchsorted(known, holes).clip(1, len(known) - 1)
        before, after = known[following - 1], known[following]
        bridged = (after - before <= LONGEST_FILL + 1) & (segment[before] == segment[after])
        bridged &= (before < holes) & (holes < after)
        holes = holes[bridged]
        # A flag or a setpoint takes no values between its own, so it keeps the last one.
        in_steps = (np.diff(channel[known]) == 0).mean() > 0.9
        line = np.interp(holes, known, channel[known])
        channel[holes] = channel[before[bridged]] if in_steps else line
        filled += len(holes)
    if filled:
        warn(f"{filled} missing readings are interpolated, at most {LONGEST_FILL} in a row.")
    return values


def _dead_channels(outages: pd.DataFrame, labels: pd.Series | None, kept: list[str]) -> list[str]:
    """The channels that would cost the others more readings than they bring, in any one class."""
    outages = outages[~outages.all(axis=1)]
    classes = np.zeros(len(outages)) if labels is None else labels[outages.index].fillna("")
    shares = outages.groupby(classes).mean().max().drop(kept).sort_values(ascending=False)
    lacking = outages.sum(axis=1).to_numpy()
    dead: list[str] = []
    for name, share in shares[shares > 0].items():
        count = outages.shape[1] - len(dead)
        most_rows_are_whole = (lacking == 0).mean() >= 0.5
        if count == 1 or (share <= max(LEAST_OUTAGE, 1 / count) and most_rows_are_whole):
            break
        dead.append(str(name))
        lacking = lacking - outages[name].to_numpy()
    return dead


def _problem(missing: np.ndarray, channels: list[str]) -> str:
    lacking = list(compress(channels, missing.sum(axis=0)))
    more = f" and {len(lacking) - MOST_NAMED} more" if len(lacking) > MOST_NAMED else ""
    named = ", ".join(lacking[:MOST_NAMED])
    return f"{len(missing)} rows have no reading of {named}{more}." if lacking else ""
