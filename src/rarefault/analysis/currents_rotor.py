"""Broken rotor bars, which put sidebands at twice the slip frequency beside the supply line."""

import math
from typing import Final, NamedTuple

import numpy as np

from rarefault.analysis.currents_spectrum import CurrentSpectrum
from rarefault.analysis.findings import SEVERITIES, Finding
from rarefault.machine import Machine, Motor

# The lower sideband from which the damage is slight, moderate and severe, in dB over the supply.
SIDEBAND_LIMITS: Final = (-50.0, -42.0, -36.0)
CLEARED_BELOW: Final = -47.0  # A spectrum that stays below this has no sideband of -45 dB in it.
ANY_SLIP: Final = (0.005, 0.08)  # of a loaded induction motor about which nothing is stated
# The running slip over the stated one. Under less load, damage barely shows.
LOADS: Final = (0.3, 1.4)
TOO_SHORT = "the recording is too short to part its sidebands from the supply line"


class RotorCheck(NamedTuple):
    finding: Finding | None
    rpm: float  # Of the machine's first shaft, as measured; NaN where it does not show.
    unchecked: str  # Why damage could have gone unseen, if it could.


def check_rotor(spectrum: CurrentSpectrum, machine: Machine) -> RotorCheck:
    supply, motor = spectrum.supply, machine.motor or Motor()
    ratio = machine.shaft_orders.get(motor.shaft or "", 1.0)
    rated = (machine.rpm or 0) * ratio / 60  # in Hz
    pairs = (motor.poles or 0) // 2 or (int((motor.supply or supply) / rated) if rated else 0)
    # A motor's slip in Hz follows its load, at whatever frequency a drive feeds it.
    stated = ((motor.supply or supply) - pairs * rated) / supply if rated and pairs else 0.0
    plausible = 0.001 < stated < 0.2
    lowest, highest = np.multiply(LOADS, stated) if plausible else ANY_SLIP

    slip = _measured_slip(spectrum, pairs, highest)
    speed = (1 - slip) * supply / pairs / ratio if pairs else math.nan
    nearest, farthest = 2 * supply * np.array([lowest, highest])
    if measured := not math.isnan(slip):
        nearest, farthest = 2 * supply * slip + np.array([-1, 1]) * spectrum.resolution / 3
    unchecked = _blind_spot(spectrum, nearest, farthest)
    if slip < lowest / 2:
        unchecked = "the motor runs almost without load"
    if not measured:
        nearest /= 2  # A line under lighter load still counts, though its absence proves nothing.

    # What the motor drives makes its load oscillate, which gives sidebands too.
    driven = np.array(list(machine.known_tones().values())) * rated / ratio
    for place, level in spectrum.lines(
        supply - farthest, supply - max(nearest, spectrum.resolution)
    ):
        spacing = supply - place
        if level < SIDEBAND_LIMITS[0]:
            break
        # Over so few of its periods, one dip of the load looks like a weak sideband.
        if not measured and spacing < 2 * spectrum.resolution and level < SIDEBAND_LIMITS[1]:
            unchecked = TOO_SHORT
            continue
        if not measured and np.any(np.abs(driven - spacing) < 0.04 * spacing):
            unchecked = "a driven part turns at a frequency where its sidebands could lie"
            continue
        finding = _finding(spectrum, spacing, level, measured=measured)
        return RotorCheck(finding, 60 * speed, "")
    return RotorCheck(None, 60 * speed, unchecked or _stray_sideband(spectrum))


def _stray_sideband(spectrum: CurrentSpectrum) -> str:
    """The slip that ruled it out may be wrong, so the rotor is not cleared."""
    beside = spectrum.supply * (1 - 2 * np.array(ANY_SLIP))
    for place, level in spectrum.lines(beside[1], beside[0])[:1]:
        if level > CLEARED_BELOW:
            return (
                f"a sideband of {level:.0f} dB at {place:.1f} Hz does not fit the motor's speed, "
                "and may come from an oscillating load"
            )
    return ""


def _measured_slip(spectrum: CurrentSpectrum, pairs: int, highest: float) -> float:
    """From the line at the supply plus the rotor's speed, which any uneven air gap gives."""
    if not pairs:
        return math.nan
    field = spectrum.supply / pairs
    # With two poles the line would otherwise be mistaken for the supply's second harmonic.
    fastest = field - spectrum.resolution / 3
    lines = spectrum.lines(spectrum.supply + (1 - highest) * field, spectrum.supply + fastest)
    return 1 - (lines[0][0] - spectrum.supply) / field if lines else math.nan


def _blind_spot(spectrum: CurrentSpectrum, nearest: float, farthest: float) -> str:
    if nearest < spectrum.resolution:
        return TOO_SHORT
    beside = spectrum.levels[
        spectrum.between(spectrum.supply - farthest, spectrum.supply - nearest)
    ]
    if np.any(beside > CLEARED_BELOW):
        return "noise or a changing load could hide its sidebands"
    return ""


def _finding(spectrum: CurrentSpectrum, spacing: float, level: float, *, measured: bool) -> Finding:
    supply, reach = spectrum.supply, spectrum.resolution / 3
    places = [supply + side * spacing for side in (-2, -1, 1, 2)]
    sidebands = [line for at in places for line, _ in spectrum.lines(at - reach, at + reach)[:1]]
    remark = f"The spacing of {spacing:.2f} Hz means a slip of {50 * spacing / supply:.1f} %"
    remark += (
        ", which the measured speed confirms."
        if measured
        else ". The speed does not show, and an oscillating load can give such sidebands too."
    )
    return Finding(
        "rotor_bar",
        "motor",
        SEVERITIES[int(np.searchsorted(SIDEBAND_LIMITS[1:], level))],
        confidence=0.95 if measured else 0.7 if len(sidebands) > 1 else 0.55,
        spectrum="current",
        frequency=supply,
        order=math.nan,
        level=level,
        against="the supply line",
        sidebands=tuple(sidebands),
        remark=remark,
    )
