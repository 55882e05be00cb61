"""Everything that is measured in one block."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Final

import numpy as np

from rarefault.analysis import sensors
from rarefault.analysis.block import Block
from rarefault.analysis.impacts import impact_families
from rarefault.analysis.records import ENVELOPE_ORDERS, HALF_ORDERS, SPECTRUM_BANDS, Measurement
from rarefault.analysis.tones import sideband_family, tones_at
from rarefault.machine import FAULT_TABLE, Machine, Signature
from rarefault.signal.integration import ISO_BAND, MOTIONS, velocity_gain
from rarefault.signal.lines import PADDING
from rarefault.signal.orders import speed_profile
from rarefault.signal.spectra import HANN_BANDWIDTH
from rarefault.signal.units import quantity

SLOW_RPM: Final = 600  # Below it, ISO 20816-3 measures from 2 Hz.
SLOW_BAND_START: Final = 2.0


def measure_block(
    part: np.ndarray,
    block: Block,
    machine: Machine,
    units: list[str],
    directions: list[str],
    rate: float,
) -> Measurement:
    view, turning = block.view, math.isfinite(block.error)
    signatures = _signatures(machine) if turning else []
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
        velocity_rms=velocity * (1 if rate > 0 and inside.stop - inside.start > 4 else math.nan),
        velocity_band=np.array([low, min(ISO_BAND[1], rate / 2)]),
        families=tuple(families),
        orders=orders,
        tones=tones,
        tone_floors=floors,
        spectrum=np.sqrt(np.diff(sums[:, edges])).astype(np.float32),
        envelope=_compact_envelope(block),
        kurtosis=sensors.kurtosis(view.signal),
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


def _signatures(machine: Machine) -> list[Signature]:
    """Those that are measured: the machine's own, and what a gear would show on its shaft."""
    every = machine.fault_signatures(assume=FAULT_TABLE)
    return [signature for signature in every if signature.entry.signal == "vibration"]
