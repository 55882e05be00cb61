"""Measuring a vibration recording, block by block."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Final

import numpy as np

from rarefault.analysis.block import Block
from rarefault.analysis.levels import measure_block
from rarefault.analysis.merging import merged
from rarefault.analysis.records import Measurement
from rarefault.errors import InputError
from rarefault.machine import Machine
from rarefault.signal.orders import speed_profile
from rarefault.signal.spectra import checked_signal
from rarefault.signal.speed import MAINS, NAMEPLATE_ERROR
from rarefault.signal.tacho import tacho_speed

# A block resolves a bearing's lines from the shaft's, and twice the mains from twice the speed.
BLOCK_TURNS: Final = 32
BLOCK_SECONDS: Final = 2.0
SLOWEST_SHAFT_TURNS: Final = 16
LARGEST_BLOCK: Final = 1_000_000  # Samples over all channels, which bounds the memory.
RUN_UP_REACH: Final = 5.0  # A long run-up may start this many times below the nominal speed.
SHORTEST: Final = 64
# Where they are not known, these only set the scale of the search for a family.
USUAL_RATE: Final = 12_000.0
USUAL_RPM: Final = 1500.0


def measure(
    signal: np.ndarray,
    rate: float = math.nan,
    machine: Machine | None = None,
    *,
    unit: str = "",
    channels: Sequence[str] | None = None,
    tacho: np.ndarray | None = None,
    pulses_a_turn: float = 1,
) -> Measurement:
    """Measure all of a recording (channels, samples), in blocks of 32 turns and 2 seconds or more.

    `machine.rpm` is the nominal speed. `unit` is one for all channels, or one for each with commas
    between. `tacho` holds pulses at the same rate. What cannot be measured without the rate, the
    speed or the orders is NaN or left out.
    """
    signal, rate, machine = np.atleast_2d(signal), float(rate), machine or Machine()
    if signal.ndim > 2 or signal.shape[1] < SHORTEST:
        raise InputError(
            f"A recording must be (channels, samples), with {SHORTEST} samples or more."
        )
    if unit.count(",") not in (0, len(signal) - 1):
        raise InputError(f"'{unit}' is not one unit for each of {len(signal)} channels.")
    units = np.broadcast_to(unit.split(","), len(signal)).tolist()
    directions = machine.directions(channels or [""] * len(signal))
    parts = []
    for start, part, block in _blocks(signal, rate, machine, tacho, pulses_a_turn):
        measured = measure_block(part, block, machine, units, directions, rate)
        families = tuple(replace(family, start=start / rate) for family in measured.families)
        parts.append(replace(measured, families=families, tones_start=start / rate))
    return replace(merged(parts), seconds=signal.shape[1] / rate)


def _blocks(
    signal: np.ndarray, rate: float, machine: Machine, tacho: np.ndarray | None, pulses: float
) -> Iterator[tuple[int, np.ndarray, Block]]:
    timed = not math.isnan(rate)
    rate, rpm, samples = rate if timed else USUAL_RATE, machine.rpm, signal.shape[1]
    speeds = None
    if tacho is not None and timed:
        speeds = tacho_speed(tacho, rate, pulses_a_turn=pulses, points=min(samples, LARGEST_BLOCK))
    turn = 60 / (float(np.median(speeds)) if speeds is not None else rpm or USUAL_RPM)
    turns = max(BLOCK_TURNS, SLOWEST_SHAFT_TURNS / min(machine.shaft_orders.values()))
    length = min(max(turns * turn, BLOCK_SECONDS) * rate, LARGEST_BLOCK / len(signal))
    count = max(round(samples / max(length, 2 * SHORTEST)), 1)
    # Windows hide a block's ends, so blocks overlap by a quarter.
    size = samples // count
    starts = np.linspace(0, samples - size, math.ceil((count - 1) * 4 / 3) + 1).astype(int)
    reach = RUN_UP_REACH if count > 1 else 1
    for start in starts.tolist():
        part = checked_signal(signal[:, start : start + size], rate)
        if speeds is not None:
            places = np.arange(start, start + size) * ((len(speeds) - 1) / (samples - 1))
            profile = np.interp(places, np.arange(len(speeds)), speeds)
            block = Block.of(part, rate, profile.mean(), machine, profile)
        elif rpm and machine.rpm and timed:
            block = Block.of(part, rate, rpm, machine, reach=reach)
            if not block.measured and abs(rpm / machine.rpm - 1) > NAMEPLATE_ERROR / 2:
                at_nominal = Block.of(part, rate, machine.rpm, machine)
                block = at_nominal if at_nominal.measured else block
            # The next block starts from where a changing speed has got to.
            if block.measured:
                rpm = block.rpm * speed_profile(block.shape, 5)[3]
            reach = 1 if block.measured else RUN_UP_REACH
        else:
            block = Block.without_speed(part, rate, USUAL_RPM, MAINS if timed else ())
        yield start, part, block
