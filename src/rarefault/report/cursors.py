"""Cursors on the spectra of vibration: at findings, at a machine's tones and where faults show."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rarefault.analysis import Analysis, Finding
from rarefault.report.excerpts import Excerpt
from rarefault.report.figure import Plot, Tone

SHAFT_HARMONICS, PART_HARMONICS = 10, 3


@dataclass(frozen=True)
class Cursors:
    """Marks plots whose x axis is in Hz, or in orders where the speed varies."""

    analysis: Analysis
    shaft: float  # Where the first shaft's speed lies on the axis; NaN where it is not known.
    in_orders: bool

    @classmethod
    def of(cls, excerpt: Excerpt, analysis: Analysis) -> "Cursors":
        varies = excerpt.speeds is not None
        return cls(analysis, 1.0 if varies else excerpt.rpm / 60, varies)

    def places(self, finding: Finding) -> tuple[np.ndarray, np.ndarray]:
        """Where a finding's harmonics and its sidebands lie."""
        scale = finding.order / finding.frequency if self.in_orders else 1.0
        lines = np.array(finding.lines or [finding.frequency]) * scale
        return lines[np.isfinite(lines)], np.array(finding.sidebands) * scale

    def farthest(self, findings: Iterable[Finding]) -> float:
        return max((place for one in findings for place in np.r_[self.places(one)]), default=0)

    def findings(self, plot: Plot, findings: Iterable[Finding]) -> None:
        for number, finding in enumerate(findings):
            lines, sidebands = self.places(finding)
            faint = finding not in self.analysis.findings
            tone: Tone = "warning" if number or faint or finding.severity == "slight" else "bad"
            plot.cursors("possible early " * faint + finding.title, lines, tone=tone)
            if len(sidebands):
                plot.cursors("its sidebands", sidebands, tone=tone, minor=True)

    def tones(self, plot: Plot, *, shown: bool, shafts: bool = True) -> None:
        """The tones that the machine has when it is sound. Other shafts' start switched off."""
        machine = self.analysis.machine
        for name, order in machine.known_tones().items():
            is_shaft = name in machine.shaft_orders
            if shafts or not is_shaft:
                harmonics = range(1, 1 + (SHAFT_HARMONICS if is_shaft else PART_HARMONICS))
                self._family(plot, name, order, harmonics, shown and (order == 1 or not is_shaft))

    def mains(self, plot: Plot) -> None:
        if (motor := self.analysis.machine.motor) and motor.supply and not self.in_orders:
            plot.cursors("twice the supply", 2 * motor.supply, minor=True)

    def impacts(self, plot: Plot, *, shown: bool) -> None:
        """Where each defect that was not found would show in an envelope spectrum."""
        found = {(finding.fault, finding.component) for finding in self.analysis.findings}
        expected = [
            signature
            for signature in self.analysis.machine.fault_signatures()
            if signature.impacts and signature.order != signature.shaft
        ]
        several = len({signature.component for signature in expected}) > 1
        for one in expected:
            if (one.fault, one.component) not in found:
                name = f"{one.fault} ({one.component})" if several else one.fault
                self._family(plot, name, one.order, one.harmonics, shown and not several)

    def _family(
        self, plot: Plot, name: str, order: float, harmonics: Iterable[float], shown: bool
    ) -> None:
        if math.isfinite(self.shaft):
            multiples = np.array(list(harmonics))
            labels = [f"{multiple:g} × {name}" for multiple in multiples]
            tone: Tone | None = "muted" if order == 1 else None
            places = multiples * order * self.shaft
            plot.cursors(name, places, labels, tone=tone, shown=shown, minor=True)
