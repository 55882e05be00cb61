"""What a motor's phase currents show: broken rotor bars and stator asymmetry."""

import math
from dataclasses import replace
from itertools import pairwise
from typing import Final

import numpy as np

from rarefault.analysis.currents_rotor import check_rotor
from rarefault.analysis.currents_spectrum import CurrentSpectrum
from rarefault.analysis.findings import SEVERITIES, Analysis, Finding
from rarefault.machine import Machine

# These define what a current's measurement holds, so a change needs a new `measure_version`.
BLOCK_SECONDS: Final = 30.0  # Over longer, the load moves the sidebands by more than a bin.
FEWEST_CYCLES: Final = 4
STEADY: Final = 0.6  # The supply line's least share of the power.
# dB by which the strongest line must exceed the median, as it does not in noise.
RUNNING: Final = 20.0
# The negative sequence, over the positive one, from which the asymmetry is slight, moderate and
# severe. A motor turns 0.5 % of voltage unbalance, as a good supply has, into about 3 %.
ASYMMETRY_LIMITS: Final = (0.05, 0.10, 0.20)
# Sensors of unequal gain add as much zero sequence as negative sequence. A winding adds none.
SENSOR_MARGIN: Final = 1.15
MOST_ZERO_SEQUENCE: Final = 0.3


def analyze_currents(signal: np.ndarray, rate: float, machine: Machine | None = None) -> Analysis:
    """The findings in currents of shape (channels, samples), whose first three are the phases.

    The supply frequency is measured. The machine's `rpm` and its motor's `poles` narrow the search
    for sidebands, but neither is needed. Of a long recording, each fault's worst block counts.
    """
    machine = machine or Machine()
    samples = signal.shape[1]
    if samples < 8 * FEWEST_CYCLES or not np.isfinite(signal[:3]).all():
        return Analysis(problem="The recording is too short, or has gaps.", machine=machine)
    edges = np.linspace(0, samples, math.ceil(samples / rate / BLOCK_SECONDS) + 1).astype(int)
    blocks = []
    worst: dict[str, Finding] = {}
    for first, last in pairwise(edges):
        blocks.append(_analyze_block(np.asarray(signal[:3, first:last], float), rate, machine))
        for finding in blocks[-1].findings:
            earlier = worst.get(finding.fault)
            if not earlier or finding.level > earlier.level:
                worst[finding.fault] = replace(finding, start=float(first / rate))
    # A bad sensor is told wherever it shows. Otherwise the most thorough block speaks for all.
    best = min(blocks, key=lambda one: (one.stopped, not one.problem, len(one.unchecked)))
    return replace(
        best,
        findings=tuple(sorted(worst.values(), key=lambda one: one.urgency, reverse=True)),
        unchecked={what: why for what, why in best.unchecked.items() if what not in worst},
        machine=machine,
    )


def _analyze_block(phases: np.ndarray, rate: float, machine: Machine) -> Analysis:
    spectrum = CurrentSpectrum.of(phases, rate)
    if not np.ptp(phases, axis=1).any() or np.median(spectrum.levels) > -RUNNING:
        return Analysis(problem="No current flows: the motor is stopped.", stopped=True)
    if spectrum.supply * phases.shape[1] / rate < FEWEST_CYCLES or spectrum.purity < STEADY:
        return Analysis(problem=f"There are not {FEWEST_CYCLES} cycles at one steady frequency.")

    rotor = check_rotor(spectrum, machine)
    findings = [rotor.finding] if rotor.finding else []
    unchecked = {"rotor_bar": rotor.unchecked} if rotor.unchecked else {}
    problem = ""
    negative, zero = spectrum.sequences() if len(phases) > 1 else (0.0, 0.0)
    if len(phases) == 1:
        unchecked["stator"] = "it needs the currents of two or three phases"
    elif zero > MOST_ZERO_SEQUENCE or ASYMMETRY_LIMITS[0] <= negative < SENSOR_MARGIN * zero:
        unchecked["stator"] = "the phase currents do not sum to zero"
        problem = (
            "The phase currents do not sum to zero. Look for a reversed, dead or wrongly scaled "
            "current sensor, and then for an earth fault."
        )
    elif negative >= ASYMMETRY_LIMITS[0]:
        findings.append(_asymmetry(spectrum, negative))
    return Analysis(tuple(findings), rotor.rpm, unchecked=unchecked, problem=problem)


def _asymmetry(spectrum: CurrentSpectrum, negative: float) -> Finding:
    grade = int(np.searchsorted(ASYMMETRY_LIMITS[1:], negative))
    remark = (
        f"The negative-sequence current is {100 * negative:.1f} %. A supply whose voltages are "
        f"{100 * negative / 6:.1f} % unbalanced would give about the same."
    )
    if len(spectrum.phasors) == 2:
        remark += " So could a wrong sensor, which two phases cannot reveal."
    return Finding(
        "stator",
        "motor",
        SEVERITIES[grade],
        confidence=(0.55, 0.75, 0.9)[grade],
        spectrum="current",
        frequency=spectrum.supply,
        order=math.nan,
        level=20 * math.log10(negative),
        against="the positive sequence",
        remark=remark,
    )
