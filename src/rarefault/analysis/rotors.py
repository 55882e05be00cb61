"""Faults that show as tones. Every machine has a 1x line, so a tone needs a unit or a reference."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rarefault.analysis.findings import SEVERITIES, Finding
from rarefault.analysis.records import Measurement
from rarefault.analysis.thresholds import Thresholds, confidence
from rarefault.analysis.zones import boundaries
from rarefault.machine import Machine, Signature


class _Fit(NamedTuple):
    signature: Signature
    at: np.ndarray  # The positions of its lines in `Measurement.orders`.
    shares: np.ndarray  # The velocity that it explains of each.
    own: np.ndarray  # Which lines are evidence: all but 1x, unless that is the only one.
    expected_1x: float

    @property
    def velocity(self) -> float:
        return float(np.linalg.norm(self.shares[self.own]))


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
    found = []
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
    """Patterns take their share of the lines in turn, the one that explains most first."""
    tones, floors = np.nan_to_num([measured.tones[channel], measured.tone_floors[channel]])
    left = tones * (tones > settings.line_margin * floors) * ~_of_other_parts(measured, machine)
    usual = np.zeros(len(tones))
    if reference is not None:
        nearest = _positions(reference.orders, measured.orders)
        usual = np.nan_to_num(np.maximum(reference.tones, reference.tone_floors)[channel, nearest])
        left = np.where(left > settings.rise * usual, left - usual, 0)
    zone_b, zone_c, zone_d = boundaries(machine)
    if reference is None and np.linalg.norm(left) <= zone_b:
        return
    fits = [_fit(measured.orders, left, signature) for signature in signatures]
    while fits := [_fit(measured.orders, left, f.signature) for f in fits if f.velocity]:
        fit = max(fits, key=lambda fit: fit.shares @ fit.shares)
        fits = [other for other in fits if other is not fit]
        at, shaft = fit.at[fit.own], _positions(measured.orders, [fit.signature.shaft])[0]
        if reference is None:
            limit, steps = zone_b, (zone_c, zone_d)
            if len(fit.at) == 1:
                # Every machine has a 1x line. It must lead a level that is past zone B.
                leads = fit.velocity > measured.velocity_rms[channel] / math.sqrt(2)
                if leads and measured.velocity_rms[channel] > zone_c:
                    limit = zone_b
                else:
                    limit = zone_c
        else:
            # A rise in a faint line is no fault, however many times over.
            base = max(np.linalg.norm(usual[at]), settings.pattern_share * usual[shaft])
            limit = float((settings.rise - 1) * base)
            steps = (3 * limit, 10 * limit)
        # A large 1x has harmonics of its own.
        apart = fit.expected_1x >= settings.pattern_share * left[shaft] or fit.velocity > steps[0]
        if not (fit.velocity > limit > 0 and apart):
            continue
        left[fit.at] -= fit.shares
        # What is left of a line after its pattern's share is scatter, unless it is the larger part.
        left[fit.at] *= left[fit.at] > fit.shares
        hertz, top = measured.shaft_rpm / 60, at[tones[at].argmax()]
        base = limit if reference is None else max(usual[top], floors[top])
        yield Finding(
            fit.signature.fault,
            fit.signature.component,
            SEVERITIES[int(np.searchsorted(steps, fit.velocity))],
            confidence(fit.velocity / limit),
            "velocity",
            measured.orders[top] * hertz,
            measured.orders[top],
            20 * math.log10((fit.velocity if reference is None else tones[top]) / base),
            f"the limit of {limit:g} mm/s" if reference is None else "its healthy level",
            lines=tuple((measured.orders[fit.at[fit.shares > 0]] * hertz).tolist()),
            channel=channel,
            start=measured.tones_start,
            remark=f"It is {tones[top]:.2g} mm/s RMS." if measured.calibrated[channel] else "",
        )


def _fit(orders: np.ndarray, left: np.ndarray, signature: Signature) -> _Fit:
    """Scale the pattern by a weighted median, which a stray line or two cannot move."""
    at, typical = _positions(orders, signature.orders), np.array(signature.amplitudes)
    is_1x = np.isclose(signature.orders, signature.shaft)
    own = ~is_1x if len(at) > 1 else np.ones(1, bool)
    ratios = left[at[own]] / typical[own]
    ranked = np.argsort(ratios)
    weights = np.cumsum(typical[own][ranked] ** 2)
    scale = ratios[ranked[np.searchsorted(weights, weights[-1] / 2)]]
    expected = scale * typical[is_1x].max() if is_1x.any() else math.inf
    return _Fit(signature, at, np.minimum(left[at], scale * typical), own, expected)


def _of_other_parts(measured: Measurement, machine: Machine) -> np.ndarray:
    """Which orders, other than a shaft's 1x, cannot be told from another part's tone."""
    shafts = np.array([*machine.shaft_orders.values()])
    others = [o for name, o in machine.known_tones().items() if name not in machine.shaft_orders]
    tones = np.outer(others, [1, 2, 3]).ravel()
    near = (np.abs(measured.orders[:, None] - tones) * measured.turns < 1).any(1)
    return near & ~np.isclose(measured.orders[:, None], shafts).any(1)


def _positions(
    orders: np.ndarray, wanted: np.ndarray | tuple[float, ...] | list[float]
) -> np.ndarray:
    return np.abs(orders - np.asarray(wanted)[:, None]).argmin(1)
