"""Measuring each vibration recording once, for the classifier, the baseline and the monitor."""

import json
import math
from collections.abc import Iterator
from dataclasses import fields, replace
from functools import lru_cache, partial
from typing import Any, Final

import numpy as np
import pandas as pd

from rarefault import analysis
from rarefault.analysis import FamilyLevel, Measurement
from rarefault.analysis.measurement import SHORTEST, USUAL_RATE, USUAL_RPM
from rarefault.data import Dataset
from rarefault.kinds.baseline import Measurements
from rarefault.kinds.vibration.spectra import segment_spectra
from rarefault.machine import Machine
from rarefault.machine.facts import NUMBER_COLUMNS, TEXT_COLUMNS

# A segment lasts a second, or longer where that is too few turns to hold several of each impact.
SEGMENT_SECONDS: Final = 1.0
SEGMENT_TURNS: Final = 10
LONGEST_SEGMENT: Final = 2**20
KEPT_SEGMENTS: Final = 8
_PHYSICS: Final = [field.name for field in fields(Measurement)]


def measure(data: Dataset) -> Measurements:
    """A row for each recording: the physics of `analyze`, and the spectra of its segments."""
    units = data.info["unit"].fillna("") if "unit" in data.info else [""] * len(data)
    facts = zip(data.numbers("rate").tolist(), machines(data), units, strict=True)
    rows = [
        data.measured(
            row,
            ("vibration", repr(rate), machine, unit),
            partial(_measure, data.signals[row], rate, machine, str(unit), data.channels),
        )
        for row, (rate, machine, unit) in enumerate(facts)
    ]
    return pd.DataFrame(rows).assign(load=_loads(data))


def machines(data: Dataset) -> list[Machine]:
    """What is known about the machine of each recording."""
    columns = data.info.columns.intersection([*NUMBER_COLUMNS, *TEXT_COLUMNS])
    rows = [tuple(map(str, row)) for row in data.info[columns].to_numpy(object)]
    known = {
        row: Machine.from_facts(dict(zip(columns, row, strict=True)), data.machine)
        for row in set(rows)
    }
    return [known[row] for row in rows]


def physics(measurements: Measurements) -> Iterator[tuple[Measurement, Machine]]:
    """Each row's measurement as `analyze` makes it, with its machine."""
    columns = [measurements[name].tolist() for name in (*_PHYSICS, "machine")]
    for *cells, machine in zip(*columns, strict=True):
        values = dict(zip(_PHYSICS, cells, strict=True))
        values["families"] = _families(values["families"])
        yield Measurement(**values), _machine(machine)


def with_caveats(reasons: list[str], measurements: Measurements) -> list[str]:
    """Without a rate, the frequencies and times that they quote are only those of the stand-in."""
    caveat = f"; the rate is not known, and was taken as {USUAL_RATE:g} Hz"
    rows = zip(reasons, measurements["rate"].isna(), strict=True)
    return [reason + caveat * (unknown and " Hz" in reason) for reason, unknown in rows]


def _measure(
    signal: np.ndarray, rate: float, machine: Machine, unit: str, channels: tuple[str, ...] | None
) -> dict[str, Any]:
    # A clip that is too short for the physics is mirrored, and shows nothing there.
    lacking = max(SHORTEST - signal.shape[1], 0)
    filled = np.pad(signal, ((0, 0), (0, lacking)), "symmetric") if lacking else signal
    if math.isnan(rate):  # A stand-in keeps recordings comparable with each other.
        bare = analysis.measure(filled, USUAL_RATE, replace(machine, rpm=None), channels=channels)
        measured = replace(bare, rate=rate)
    else:
        measured = analysis.measure(filled, rate, machine, unit=unit, channels=channels)
    turn = np.nan_to_num(60 / measured.nominal_rpm) if math.isfinite(rate) else 0
    judged = analysis.judge(measured, machine, channels=channels)
    return {
        **vars(measured),
        **{name: getattr(judged, name) for name in ("zone", "problem", "stopped")},
        "families": json.dumps([list(vars(family).values()) for family in measured.families]),
        "machine": _as_text(machine),
        **_segments(signal, rate if math.isfinite(rate) else USUAL_RATE, turn),
    }


def _segments(signal: np.ndarray, rate: float, turn: float) -> dict[str, Any]:
    """All of the signal is measured. An even spread of segments is kept, and the oddest one."""
    usual = min(max(SEGMENT_SECONDS, SEGMENT_TURNS * turn) * rate, LONGEST_SEGMENT)
    count = max(round(signal.shape[1] / max(usual, SHORTEST)), 1)
    length = signal.shape[1] // count
    starts = np.linspace(0, signal.shape[1] - length, count).astype(int)
    turns = length / rate / (turn or 60 / USUAL_RPM)
    found = [segment_spectra(signal[:, start : start + length], rate, turns) for start in starts]
    power, floor, impulsiveness = (np.array(part, np.float16) for part in zip(*found, strict=True))
    kept = np.arange(count)
    if count > KEPT_SEGMENTS:
        rises = (power - np.median(power, axis=0)).clip(min=0).astype(np.float32)
        oddest = np.square(rises).sum(axis=(1, 2)).argmax()
        kept = np.union1d(np.linspace(0, count - 1, KEPT_SEGMENTS - 1).astype(int), oddest)
    return {
        "grid_rate": rate,
        "segment_seconds": length / rate,
        "segment_turns": turns,
        "starts": starts[kept] / rate,
        "power": power[kept],
        "floor": floor[kept],
        "impulsiveness": impulsiveness[kept],
    }


def _loads(data: Dataset) -> np.ndarray:
    if "load" not in data.info:
        return np.full(len(data), np.nan)
    return pd.to_numeric(data.info["load"], errors="coerce").to_numpy(float, na_value=np.nan)


@lru_cache(maxsize=256)
def _as_text(machine: Machine) -> str:
    return json.dumps(machine.to_dict())


@lru_cache(maxsize=256)
def _machine(text: str) -> Machine:
    return Machine.from_dict(json.loads(text))


def _families(text: str) -> tuple[FamilyLevel, ...]:
    return tuple(FamilyLevel(*values) for values in json.loads(text))
