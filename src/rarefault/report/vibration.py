"""The plots of a vibration recording, as an analyst would draw them."""

from collections.abc import Iterator, Sequence

import numpy as np

from rarefault import signal
from rarefault.analysis import Analysis, Finding
from rarefault.analysis.measurement import BLOCK_SECONDS, BLOCK_TURNS
from rarefault.data import Dataset
from rarefault.report import plots
from rarefault.report.excerpts import Excerpt, usual_rpm
from rarefault.report.figure import Plot
from rarefault.report.spectra import envelope_spectrum, low_spectrum, spectrogram, whole_spectrum
from rarefault.signal.spectra import Band

FEWEST_SAMPLES = 256  # for a spectrum
MOST_WAVEFORMS, MOST_BANDS = 6, 2
WIDE_SECONDS = 30.0  # of a spectrogram, or of a waveform that shows a sensor's problem
WAVEFORM_TURNS = 8
HINT = "Drag to zoom. Click a line for its harmonics, and shift-click another for sidebands."


def vibration_plots(recording: Dataset, analysis: Analysis) -> Iterator[Plot]:
    """The spectrum that holds the most serious finding comes first."""
    block = float(np.fmax(BLOCK_SECONDS, BLOCK_TURNS * 60 / usual_rpm(analysis)))

    def around(findings: Sequence[Finding], seconds: float = 2 * block) -> Excerpt:
        """A window hides its ends, so the block that shows the finding goes in the middle."""
        middle = (findings[0].start if findings else 0) + block / 2
        return Excerpt.of(recording, analysis, middle - seconds / 2, seconds)

    findings = analysis.findings or analysis.faint[:1]
    near, wide = around(findings), around(findings, max(WIDE_SECONDS, 2 * block))
    channel = findings[0].channel if findings else int(near.signal.std(axis=1).argmax())
    if analysis.problem and not analysis.findings:
        yield wide.waveform(list(range(len(wide.signal)))[:MOST_WAVEFORMS])
        return
    if near.signal.shape[1] < FEWEST_SAMPLES or not np.isfinite(wide.signal).all():
        yield wide.waveform([channel])
        return

    by_band: dict[tuple[int, Band], list[Finding]] = {}
    for finding in findings:
        if finding.spectrum == "envelope" and finding.band:
            by_band.setdefault((finding.channel, finding.band), []).append(finding)
    if not by_band:
        by_band[
            channel, signal.kurtogram(near.signal[channel], near.rate, prewhiten=True).best
        ] = []
    bands = list(by_band)[:MOST_BANDS]
    envelopes = [
        envelope_spectrum(around(by_band[key]), analysis, *key, by_band[key]) for key in bands
    ]
    tones = [finding for finding in findings if finding.spectrum != "envelope"]
    low = low_spectrum(around(tones), analysis, tones[0].channel if tones else channel, tones)
    spectra = [*envelopes, low] if findings and findings[0] not in tones else [low, *envelopes]
    spectra[0].caption = f"{spectra[0].caption} {HINT}".strip()
    yield from spectra
    yield _waveform(near, channel)
    yield whole_spectrum(near, analysis, channel, [band for _, band in bands])
    if wide.speeds is not None:
        yield spectrogram(wide, channel)
        times = np.linspace(0, recording.seconds[0], len(analysis.speeds))
        yield plots.lines(
            {"speed": analysis.speeds}, "Speed", "time (s)", "rpm", x=times, height=320
        )


def _waveform(excerpt: Excerpt, channel: int) -> Plot:
    """It opens on a few turns around the highest peak, where single impacts can be told apart."""
    plot, x = excerpt.waveform([channel]), excerpt.signal[channel]
    seconds, opening = len(x) / excerpt.rate, WAVEFORM_TURNS * 60 / excerpt.rpm
    if opening < seconds:
        peak = np.abs(x - x.mean()).argmax() / excerpt.rate
        start = np.clip(peak - opening / 2, 0, seconds - opening)
        plot.zoom(start, start + opening)
        plot.caption += f" {WAVEFORM_TURNS} turns around the highest peak. Double-click for more."
    return plot
