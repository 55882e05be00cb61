"""Faults that show as tones. Every machine has a 1x line, so a tone needs a unit or a reference."""

import math
from collections.abc import Iterator

import numpy as np

from rarefault.analysis.findings import SEVERITIES, Finding
from rarefault.analysis.records import Measurement
from rarefault.analysis.thresholds import Thresholds, confidence
from rarefault.analysis.tone_patterns import Orders, PatternFit, nearest
from rarefault.analysis.zones import boundaries
from rarefault.machine import Machine, Signature


def tone_findings(
    measured: Measurement,
    machine: Machine,
    settings: Thresholds,
    usable: np.ndarray,
    reference: Measurement | None,
) -> list[Finding]:
    """For each fault of each shaft, the finding on the channel that shows it best."""
    signatures = [
        signature
        for signature in machine.fault_signatures()
        if signature.entry.signal == "vibration" and not (signature.impacts or signature.carrier)
    ]
    found: list[Finding] = []
    for channel in np.flatnonzero(usable).tolist():
        seen = [s for s in signatures if s.entry.direction == "any" or not measured.axial[channel]]
        if measured.calibrated[channel]:
            found += _on_channel(measured, machine, settings, channel, seen, None)
        if reference is not None:
            found += _on_channel(measured, machine, settings, channel, seen, reference)
    found.sort(key=lambda finding: finding.urgency)
    return list({(finding.fault, finding.component): finding for finding in found}.values())


def _on_channel(
    measured: Measurement,
    machine: Machine,
    settings: Thresholds,
    channel: int,
    signatures: list[Signature],
    reference: Measurement | None,
) -> Iterator[Finding]:
    """Patterns take their share of the lines in turn."""
    tones, floors = np.nan_to_num([measured.tones[channel], measured.tone_floors[channel]])
    left = tones * (tones > settings.line_margin * floors)
    usual = None
    if reference is not None:
        same = nearest(reference.orders, measured.orders)
        usual = np.nan_to_num(np.maximum(reference.tones, reference.tone_floors)[channel, same])
        left = np.where(left > settings.rise * usual, left - usual, 0)
    if np.linalg.norm(left) <= (boundaries(machine)[0] if usual is None else 0):
        return
    orders, hertz = Orders(measured, machine), measured.shaft_rpm / 60
    while fits := [fit for s in signatures if (fit := orders.fit(left, s)).velocity]:
        fit = max(fits, key=lambda fit: fit.precedence)
        signatures = [other.signature for other in fits if other is not fit]
        at, shaft = fit.at[fit.own], orders.positions([fit.signature.shaft])[0]
        if usual is None:
            limit, *steps = _zone_limits(fit, machine, measured.velocity_rms[channel])
        else:
            # A rise in a faint line is no fault, however many times over.
            base = max(np.linalg.norm(usual[at]), settings.pattern_share * usual[shaft])
            limit, *steps = (settings.rise - 1) * base * np.array([1, 3, 10])
        # A large 1x has harmonics of its own.
        apart = fit.expected_1x >= settings.pattern_share * left[shaft] or fit.velocity > steps[0]
        if not (fit.velocity > limit > 0 and apart):
            continue
        left[fit.at] -= fit.shares
        # What is left of a line after its pattern's share is scatter, unless it is the larger part.
        left[fit.at] *= left[fit.at] > fit.shares
        top = at[tones[at].argmax()]
        level = fit.velocity / limit if usual is None else tones[top] / max(usual[top], floors[top])
        yield Finding(
            fit.signature.fault,
            fit.signature.component,
            SEVERITIES[int(np.searchsorted(steps, fit.velocity))],
            confidence(float(fit.velocity / limit)),
            "velocity",
            float(measured.orders[top] * hertz),
            float(measured.orders[top]),
            20 * math.log10(level),
            f"the limit of {limit:g} mm/s" if usual is None else "its healthy level",
            lines=tuple((measured.orders[fit.at[fit.shares > 0]] * hertz).tolist()),
            channel=channel,
            start=measured.tones_start,
            remark=f"It is {tones[top]:.2g} mm/s RMS." if measured.calibrated[channel] else "",
        )


def _zone_limits(fit: PatternFit, machine: Machine, overall: float) -> tuple[float, float, float]:
    """The velocities from which a pattern is slight, moderate and severe.

    1x alone counts only from zone C: by itself, or as most of an overall level that is there.
    """
    zone_b, zone_c, zone_d = boundaries(machine)
    only_1x = fit.signature.orders == (fit.signature.shaft,)
    leads = zone_c < overall < math.sqrt(2) * fit.velocity
    return zone_c if only_1x and not leads else zone_b, zone_c, zone_d
