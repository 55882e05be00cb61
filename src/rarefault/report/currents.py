"""The plots of a recording of motor currents."""

from collections.abc import Iterator

import numpy as np

from rarefault.analysis import Analysis
from rarefault.analysis.currents import BLOCK_SECONDS
from rarefault.analysis.currents_rotor import SIDEBAND_LIMITS
from rarefault.analysis.currents_spectrum import CurrentSpectrum
from rarefault.data import Dataset
from rarefault.report import plots
from rarefault.report.excerpts import Excerpt
from rarefault.report.figure import Plot

CYCLES, HIGHEST_HARMONIC = 8, 13
BESIDE = 0.2  # of the supply frequency, which holds the sidebands of any usual slip
LEVEL = "dB over the supply line"


def current_plots(recording: Dataset, analysis: Analysis) -> Iterator[Plot]:
    start = analysis.findings[0].start if analysis.findings else 0
    excerpt = Excerpt.of(recording, analysis, start, BLOCK_SECONDS)
    phases = list(range(min(len(excerpt.signal), 3)))
    if analysis.stopped or (analysis.problem and not analysis.unchecked):  # It has no supply line.
        yield excerpt.waveform(phases)
        return
    spectrum = CurrentSpectrum.of(excerpt.signal[phases], excerpt.rate)
    supply = spectrum.supply

    def levels(title: str, low: float, high: float) -> Plot:
        part = spectrum.between(low, high)
        curve, x = {"current": spectrum.levels[part]}, spectrum.frequencies[part]
        return plots.lines(curve, title, "frequency (Hz)", LEVEL, x=x, points=6000).reach(12)

    near = levels("Spectrum around the supply", (1 - BESIDE) * supply, (1 + BESIDE) * supply)
    near.limit("limit for rotor bars", SIDEBAND_LIMITS[0])
    for finding in analysis.findings:
        if finding.sidebands:
            near.cursors(finding.title, finding.sidebands, tone="bad")
    yield near
    yield excerpt.waveform(phases, CYCLES / supply)

    orders = np.arange(1, min(HIGHEST_HARMONIC, excerpt.rate / 2 / supply), 2)
    whole = levels("Spectrum", 0, HIGHEST_HARMONIC * supply)
    names = [f"{order:.0f} × supply" for order in orders]
    yield whole.cursors("odd harmonics of the supply", orders * supply, names, tone="muted")
    if len(phases) > 1:
        rms = {excerpt.channels[phase]: excerpt.signal[phase].std() for phase in phases}
        yield plots.bars(rms, "RMS of each phase", excerpt.units[0])
