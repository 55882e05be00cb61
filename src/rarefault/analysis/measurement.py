"""Measuring a vibration recording, block by block."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Final

import numpy as np

from rarefault.analysis import sensors
from rarefault.analysis.block import Block
from rarefault.analysis.impacts import impact_families
from rarefault.analysis.merging import merged
from rarefault.analysis.records import ENVELOPE_ORDERS, HALF_ORDERS, SPECTRUM_BANDS, Measurement
from rarefault.analysis.tones import sideband_family, tones_at
from rarefault.errors import InputError
from rarefault.machine import FAULT_TABLE, Machine, Signature
from rarefault.signal.integration import ISO_BAND, MOTIONS, velocity_gain
from rarefault.signal.lines import PADDING
from rarefault.signal.orders import speed_profile
from rarefault.signal.spectra import HANN_BANDWIDTH, checked_signal
from rarefault.signal.speed import MAINS
from rarefault.signal.tacho import tacho_speed
from rarefault.signal.units import quantity

# A block resolves a bearing's lines from the shaft's, and twice the mains from twice the speed.
BLOCK_TURNS: Final = 32
BLOCK_SECONDS: Final = 2.0
SLOWEST_SHAFT_TURNS: Final = 16
LARGEST_BLOCK: Final = 1_000_000  # Samples over all channels, which bounds the memory.
SHORTEST: Final = 64
# Where they are not known, these only set the scale of the search for a family.
USUAL_RATE: Final = 12_000.0
USUAL_RPM: Final = 1500.0
SLOW_RPM: Final = 600  # Below it, ISO 20816-3 measures from 2 Hz.
SLOW_BAND_START: Final = 2.0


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
    units = np.broadcast_to(unit.split(","), len(signal)).tolist()
    directions = machine.directions(channels or [""] * len(signal))
    parts = []
    for start, part, block in _blocks(signal, rate, machine, tacho, pulses_a_turn):
        measured = _measure_block(part, block, machine, units, directions, rate)
        families = tuple(replace(family, start=start / rate) for family in measured.families)
        parts.append(replace(measured, families=families, tones_start=start / rate))
    return replace(merged(parts), seconds=signal.shape[1] / rate)


def vibration_signatures(machine: Machine) -> list[Signature]:
    """Those that are measured: the machine's own, and what a gear would show on its shaft."""
    every = machine.fault_signatures(assume=FAULT_TABLE)
    return [signature for signature in every if signature.entry.signal == "vibration"]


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
    for start in starts.tolist():
        part = checked_signal(signal[:, start : start + size], rate)
        if speeds is not None:
            places = np.arange(start, start + size) * ((len(speeds) - 1) / (samples - 1))
            profile = np.interp(places, np.arange(len(speeds)), speeds)
            block = Block.of(part, rate, profile.mean(), machine, profile)
        elif rpm and timed:
            block = Block.of(part, rate, rpm, machine)
            # The next block starts from where a changing speed has got to.
            moved = block.measured and len(block.shape) > 1
            rpm = block.rpm * speed_profile(block.shape, 5)[3] if moved else rpm
        else:
            block = Block.without_speed(part, rate, USUAL_RPM, MAINS if timed else ())
        yield start, part, block


def _measure_block(
    part: np.ndarray,
    block: Block,
    machine: Machine,
    units: list[str],
    directions: list[str],
    rate: float,
) -> Measurement:
    view, turning = block.view, math.isfinite(block.error)
    signatures = vibration_signatures(machine) if turning else []
    families = impact_families(block, machine, [s for s in signatures if s.impacts])
    families += filter(None, (sideband_family(block, machine, s) for s in signatures if s.carrier))
    if not turning:
        families = [replace(family, order=math.nan) for family in families]
    if math.isnan(rate):
        families = [replace(f, frequency=math.nan, band=None) for f in families]

    others = {order for s in signatures if not (s.impacts or s.carrier) for order in s.orders}
    orders = np.array([*HALF_ORDERS, *sorted(others - set(HALF_ORDERS))])
    tones = floors = np.full((len(part), len(orders)), np.nan)
    if turning:
        gains = _gains(orders * block.rpm / 60, units)
        tones, floors = (gains * level for level in tones_at(block, orders))

    frequencies = np.arange(view.spectrum.power.shape[1]) * (view.resolution / PADDING)
    power = view.spectrum.power * view.scale**2 / (2 * PADDING * HANN_BANDWIDTH)
    low = SLOW_BAND_START if turning and block.rpm < SLOW_RPM else ISO_BAND[0]
    # A line on the band's edge spreads over two bins, and all of it counts.
    inside = slice(
        *np.searchsorted(frequencies, [max(low - 2 * view.resolution, low * 0.8), ISO_BAND[1]])
    )
    velocity = np.sqrt((power[:, inside] * _gains(frequencies[inside], units) ** 2).sum(1))
    top = (view.rate if math.isnan(rate) else rate) / 2
    edges = np.searchsorted(frequencies, np.linspace(0, top, SPECTRUM_BANDS + 1))
    sums = np.pad(np.cumsum(power, axis=1), [(0, 0), (1, 0)])
    return Measurement(
        rate=rate,
        nominal_rpm=machine.rpm or math.nan,
        rpm=block.rpm if block.measured else math.nan,
        speeds=block.rpm * speed_profile(block.shape, 9) if len(block.shape) > 1 else np.zeros(0),
        seconds=part.shape[1] / rate,
        turns=block.turns if turning else math.nan,
        rms=part.std(1, dtype=float),
        stuck=sensors.stuck_share(part),
        clipped=sensors.clipped_share(part),
        featureless=sensors.is_featureless(view.spectrum, view.envelope_spectra),
        axial=np.array(directions) == "axial",
        calibrated=np.array([_is_motion(unit) for unit in units]),
        velocity_rms=velocity * (math.nan if math.isnan(rate) else 1),
        velocity_band=np.array([low, min(ISO_BAND[1], rate / 2)]),
        families=tuple(families),
        orders=orders,
        tones=tones,
        tone_floors=floors,
        spectrum=np.sqrt(np.diff(sums[:, edges])).astype(np.float32),
        envelope=_compact_envelope(block),
    )


@lru_cache(maxsize=32)
def _is_motion(unit: str) -> bool:
    return quantity(unit) in MOTIONS


def _gains(frequencies: np.ndarray, units: list[str]) -> np.ndarray:
    gains = {u: np.abs(velocity_gain(frequencies, u if _is_motion(u) else "g")) for u in set(units)}
    return np.array([gains[unit] for unit in units])


def _compact_envelope(block: Block) -> np.ndarray:
    heights = np.append(block.view.envelope_spectra.heights.max(0), np.float32(0))
    starts = block.lines_at(ENVELOPE_ORDERS - ENVELOPE_ORDERS[1] / 2).clip(0, len(heights) - 1)
    return np.maximum.reduceat(
        heights, np.append(starts, min(2 * starts[-1] - starts[-2], len(heights) - 1))
    )[:-1]
