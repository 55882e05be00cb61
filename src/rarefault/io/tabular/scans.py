"""Readings that each have a time of their own, gathered into rows at a steady step."""

import numpy as np
import pandas as pd

from rarefault import limits
from rarefault.errors import warn
from rarefault.io.tabular import roles

EARLY = 0.1  # The share of a step by which a reading may come before its scan.
LONGEST_SILENCE = 10  # Scans with no reading of any tag, beyond which there is a gap.


def widen(
    facts: pd.DataFrame, tags: pd.Series, values: np.ndarray
) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray]:
    """Facts and values with a row a scan and a column a tag, and the row of each reading."""
    codes, names = pd.factorize(tags)
    origin = facts["start"].min()
    seconds = (facts["start"] - origin).dt.total_seconds().to_numpy()
    machine = roles.machine_numbers(facts)
    readings = pd.DataFrame({"machine": machine, "tag": codes, "time": seconds, "value": values})
    step, usual, regular = _steps(readings)
    readings["scan"] = _scans(readings, step)
    held = usual.index[~(regular & (usual < 1.5 * step))]
    own = pd.MultiIndex.from_frame(readings[["machine", "scan"]])
    scans = own.unique().sort_values()
    if len(held) == len(names):
        scans = _with_silences(scans)
    limits.check(len(scans) * len(names), limits.TABLE_CELLS, "cells", "Export fewer tags.")
    by_cell = readings.groupby(["machine", "scan", "tag"])["value"]
    # A bad reading is held like any other, so infinity stands for it while filling.
    table = by_cell.mean().fillna(np.inf).unstack().reindex(scans)
    table[held] = table[held].groupby("machine").ffill()
    if len(fast := names[usual.index[usual < 0.75 * step]]):
        warn(f"These tags are averaged over the usual step of {step:g} s: {', '.join(fast)}.")
    if len(held) and len(scans) > 1:
        warn(f"These tags skip steps, so each reading holds: {', '.join(names[held])}.")
    positions = scans.get_indexer(own)
    # A scan with no reading takes the facts of the one before.
    rows = facts.groupby(positions).first().reindex(range(len(scans)), method="ffill")
    elapsed = pd.to_timedelta(scans.get_level_values("scan") * step, unit="s")
    rows["start"] = origin + elapsed.round("ms")
    table = table.replace(np.inf, np.nan).set_axis(names[table.columns], axis=1)
    return rows, table.reset_index(drop=True), positions


def are_staggered(values: pd.DataFrame) -> bool:
    """Whether a file has a column a tag, but its tags take turns to fill the rows."""
    filled = values.notna()
    counts = filled.sum()
    alternate = (filled != filled.shift())[1:].sum() > counts
    return bool(
        counts.max() < 0.6 * len(values)
        and alternate[counts > 0].mean() > 0.5
        and filled.any(axis=1).mean() > 0.9
    )


def gather(
    facts: pd.DataFrame, values: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray]:
    """As `widen`, for a file whose tags are staggered."""
    rows, columns = np.nonzero(values.notna().to_numpy())
    tags = pd.Series(values.columns[columns])
    facts, table, scans = widen(facts.iloc[rows], tags, values.to_numpy()[rows, columns])
    positions = scans[np.searchsorted(rows, np.arange(len(values))).clip(max=len(rows) - 1)]
    return facts, table.reindex(columns=values.columns), positions


def _steps(readings: pd.DataFrame) -> tuple[float, pd.Series, pd.Series]:
    """The step of the scans, each tag's own usual step, and whether the tag keeps to that."""
    distinct = readings.drop_duplicates(["machine", "tag", "time"]).sort_values("time")
    intervals = distinct.groupby(["machine", "tag"])["time"].diff()
    by_tag = intervals.groupby(distinct["tag"])
    usual, counts = by_tag.quantile(0.5, "lower"), by_tag.count()
    on_time = (intervals / distinct["tag"].map(usual)).between(0.8, 1.2)
    regular = on_time.groupby(distinct["tag"]).sum() > counts / 2
    # Tags that are logged only when they change say little about the step.
    polled = regular & (counts >= counts.max() / 100) & (counts > 2)
    steps = usual[polled if polled.any() else counts >= counts.median()].dropna()
    step = float(f"{steps.quantile(0.5, 'lower'):.6g}") if len(steps) else 1.0
    if step >= 10 and abs(step / _round_step(step) - 1) < 0.02:
        step = _round_step(step)
    return step, usual, regular


def _round_step(seconds: float) -> float:
    """Historians scan at whole minutes or seconds, which a clock's jitter hides."""
    unit = 60 if seconds > 58 else 1
    return float(round(seconds / unit) * unit)


def _scans(readings: pd.DataFrame, step: float) -> np.ndarray:
    """Each reading's scan. Tags are polled in turn, so each has a delay of its own in the scan."""
    turns = readings["time"] / step
    angles = pd.DataFrame({"sin": np.sin(2 * np.pi * turns), "cos": np.cos(2 * np.pi * turns)})
    mean = angles.groupby([readings["machine"], readings["tag"]]).transform("mean")
    delay = (np.arctan2(mean["sin"], mean["cos"]) / (2 * np.pi) + EARLY) % 1 - EARLY
    polled = np.hypot(mean["sin"], mean["cos"]) > 0.9
    return np.floor(turns + np.where(polled, 0.5 - delay, 1e-6)).to_numpy(int)


def _with_silences(scans: pd.MultiIndex) -> pd.MultiIndex:
    """Add the scans in which nothing was logged because nothing changed."""
    frame = scans.to_frame(index=False)
    spans = -frame.groupby("machine")["scan"].diff(-1)
    frame = frame.loc[frame.index.repeat(spans.where(spans <= LONGEST_SILENCE + 1, 1).astype(int))]
    return pd.MultiIndex.from_frame(
        frame.assign(scan=frame["scan"] + frame.groupby(level=0).cumcount())
    )
