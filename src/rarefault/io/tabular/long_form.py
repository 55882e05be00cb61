"""Historians' long form: a row for each reading, with the name of its tag."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rarefault import limits
from rarefault.errors import warn
from rarefault.io.request import Request
from rarefault.io.tabular import roles, selection
from rarefault.io.tabular.cells import texts
from rarefault.io.tabular.quantities import holds_numbers

TAG = re.compile(
    r"(tag|signal|sensor|variable|parameter|point|channel|metric|measurement|item)[_ ]?(name|id)?"
    r"|name|_field|测点.*",
    re.I,
)
VALUE = re.compile(r"_?v?value|val|reading|wert|数?值", re.I)
QUALITY = re.compile(r".*quality.*|status([_ ]?code)?|questionable", re.I)
EARLY = 0.1  # The share of a step by which a reading may come before its scan.


@dataclass(frozen=True)
class LongForm:
    tag: str
    value: str


def find_long_form(cells: pd.DataFrame, request: Request) -> LongForm | None:
    """The columns of tags and of values, where one column of numbers holds every channel."""
    taken = [*roles.find_roles(cells, request), *selection.ignored(cells, request)]
    others = [n for n in cells if n not in taken and not QUALITY.fullmatch(n)]
    tag, value = (next(filter(name.fullmatch, others), None) for name in (TAG, VALUE))
    if tag and value and selection.is_code(cells[tag]):
        return LongForm(tag, value)
    others = [n for n in others if n != tag and not selection.is_time(cells[n])]
    numeric = [
        n for n in others if holds_numbers(cells[n]) and not selection.is_identifier(cells[n])
    ]
    if len(numeric) != 1:
        return None
    words = [n for n in others if not (holds_numbers(cells[n]) or roles.ASSET.fullmatch(n))]
    tag = next((n for n in [tag, *words] if n and _takes_turns(cells[n], n == tag)), None)
    return LongForm(tag, numeric[0]) if tag else None


def _takes_turns(column: pd.Series, named_as_tag: bool) -> bool:
    """Tags repeat, and each is followed by the same other one. A state such as `run` stays."""
    codes, names = pd.factorize(column)
    if not 1 < len(names) <= len(codes) / 2 or not selection.is_code(column):
        return False
    return named_as_tag or (
        bool((codes[len(names) :] == codes[: -len(names)]).mean() > 0.9)
        and ((np.diff(codes) != 0).mean() > 0.9)
    )


def marked_bad(cells: pd.DataFrame) -> np.ndarray:
    """The rows whose quality column says that the reading is bad, in OPC's words."""
    bad = np.zeros(len(cells), bool)
    for name in filter(QUALITY.fullmatch, cells):
        bad |= texts(cells[name]).str.match("bad", case=False).to_numpy()
    if bad.any():
        warn(f"{bad.sum()} readings are marked as bad, and count as missing.")
    return bad


def widen(
    facts: pd.DataFrame, tags: pd.Series, values: np.ndarray
) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray]:
    """Facts and values with a row a scan and a column a tag, and the scan of each reading."""
    codes, names = pd.factorize(tags)
    origin = facts["start"].min()
    seconds = (facts["start"] - origin).dt.total_seconds().to_numpy()
    machine = roles.machine_numbers(facts)
    readings = pd.DataFrame({"machine": machine, "tag": codes, "time": seconds, "value": values})
    distinct = readings.drop_duplicates(["machine", "tag", "time"]).sort_values("time")
    intervals = distinct.groupby(["machine", "tag"])["time"].diff().groupby(distinct["tag"])
    usual = intervals.median()
    step = _scan_step(usual, intervals.count())
    readings["scan"] = _scans(readings, step)
    scans = readings.groupby(["machine", "scan"])
    limits.check(scans.ngroups * len(names), limits.TABLE_CELLS, "cells", "Export fewer tags.")
    by_cell = readings.groupby(["machine", "scan", "tag"])["value"]
    table = by_cell.mean().unstack()
    if fast := list(names[usual.index[usual < 0.75 * step]]):
        warn(f"These tags are averaged over the usual step of {step:g} s: {', '.join(fast)}.")
    if slow := list(usual.index[~(usual < 1.5 * step)] if len(table) > 1 else []):
        # A bad reading is held like any other, so infinity stands for it while filling.
        logged = by_cell.size().unstack()[slow].notna()
        held = table[slow].mask(logged & table[slow].isna(), np.inf).groupby("machine").ffill()
        table[slow] = held.replace(np.inf, np.nan)
        warn(f"These tags are logged seldom, so each reading holds: {', '.join(names[slow])}.")
    positions = scans.ngroup().to_numpy()
    rows = facts.groupby(positions).first()
    starts = table.index.get_level_values("scan").to_numpy() * step
    rows["start"] = origin + pd.to_timedelta(starts, unit="s").round("ms")
    return rows, table.set_axis(names[table.columns], axis=1).reset_index(drop=True), positions


def _scan_step(usual: pd.Series, counts: pd.Series) -> float:
    """The middle of the tags' own steps, leaving aside those that are logged only on a change."""
    regular = usual[counts >= counts.max() / 100].dropna()
    regular = regular[counts >= counts[regular.index].quantile(0.75) / 2]
    return float(f"{regular.quantile(0.5, 'lower'):.6g}") if len(regular) else 1.0


def _scans(readings: pd.DataFrame, step: float) -> np.ndarray:
    """Each reading's scan. Tags are polled in turn, so each has a delay of its own in the scan."""
    turns = readings["time"] / step
    angles = pd.DataFrame({"sin": np.sin(2 * np.pi * turns), "cos": np.cos(2 * np.pi * turns)})
    mean = angles.groupby([readings["machine"], readings["tag"]]).transform("mean")
    delay = (np.arctan2(mean["sin"], mean["cos"]) / (2 * np.pi) + EARLY) % 1 - EARLY
    polled = np.hypot(mean["sin"], mean["cos"]) > 0.9
    return np.floor(turns + np.where(polled, 0.5 - delay, 1e-6)).to_numpy(int)
