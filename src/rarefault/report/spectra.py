"""The spectra of an excerpt of vibration, with their cursors."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rarefault import signal
from rarefault.analysis import Analysis, Finding
from rarefault.report import plots
from rarefault.report.cursors import Cursors
from rarefault.report.excerpts import Excerpt
from rarefault.report.figure import Plot
from rarefault.signal.integration import ISO_BAND, MOTIONS, velocity_gain
from rarefault.signal.numerics import TINY
from rarefault.signal.spectra import Band, Spectrum
from rarefault.signal.units import quantity

MOST_CHANNELS, LINES = 3, 6000
LOW_ORDERS, ENVELOPE_ORDERS = 12.5, 24.0  # A plot opens on these, unless a finding lies beyond.


def low_spectrum(excerpt: Excerpt, analysis: Analysis, first: int, findings: list[Finding]) -> Plot:
    """Velocity, or the signal as it is where its unit does not give velocity."""
    cursors, unit = Cursors.of(excerpt, analysis), excerpt.units[first]
    alike = [channel for channel, other in enumerate(excerpt.units) if other == unit]
    channels = list(dict.fromkeys([first, *alike]))[:MOST_CHANNELS]
    if excerpt.speeds is None:
        spectrum, hertz = signal.amplitude_spectrum(excerpt.signal[channels], excerpt.rate), 1.0
    else:
        spectrum = signal.order_spectrum(excerpt.signal[channels], excerpt.rate, excerpt.speeds)
        hertz = excerpt.rpm / 60
    levels = spectrum.amplitudes / math.sqrt(2)
    title, label = "Low-frequency spectrum", f"{unit} RMS".strip()
    if quantity(unit) in MOTIONS:
        levels = levels * np.abs(velocity_gain(spectrum.frequencies * hertz, unit))
        title, label = "Velocity spectrum", "mm/s RMS"
    needed = 1.1 * cursors.farthest(findings)
    # Integration blows up what lies below the lowest frequency of interest.
    lowest = max(np.fmin(ISO_BAND[0] / hertz, 0.3 * cursors.shaft), 3 * spectrum.resolution)
    highest = max(2 * ISO_BAND[1] / hertz, needed)
    curves = dict(zip((excerpt.channels[channel] for channel in channels), levels, strict=True))
    plot = _plot(curves, spectrum, (lowest, highest), excerpt.titled(title, channels), label)
    cursors.findings(plot, findings)
    cursors.tones(plot, shown=True)
    cursors.mains(plot)
    plot.caption = excerpt.caption
    opening = LOW_ORDERS * cursors.shaft if math.isfinite(cursors.shaft) else ISO_BAND[1]
    return plot.zoom(0, min(max(opening, needed), highest, spectrum.frequencies[-1]))


def envelope_spectrum(
    excerpt: Excerpt, analysis: Analysis, channel: int, band: Band, findings: list[Finding]
) -> Plot:
    cursors = Cursors.of(excerpt, analysis)
    spectrum = signal.envelope_spectrum(
        excerpt.signal[channel], excerpt.rate, band=band, prewhiten=True, speed=excerpt.speeds
    )
    usual = ENVELOPE_ORDERS * cursors.shaft if math.isfinite(cursors.shaft) else 500.0
    opening = min(max(usual, 1.1 * cursors.farthest(findings)), spectrum.frequencies[-1])
    floor = np.median(spectrum.amplitudes[spectrum.frequencies <= opening]) + TINY
    limits = min(2 * spectrum.resolution, opening / 2), 3 * opening
    title = excerpt.titled("Envelope spectrum", [channel])
    plot = _plot(
        {"envelope": spectrum.amplitudes / floor}, spectrum, limits, title, "× noise floor"
    )
    plot.caption = f"Demodulated from {band[0]:,.0f} to {band[1]:,.0f} Hz, after prewhitening."
    plot.caption += f" {excerpt.caption}"
    cursors.findings(plot, findings)
    cursors.impacts(plot, shown=not findings)
    cursors.tones(plot, shown=False)
    return plot.zoom(0, opening)


def whole_spectrum(excerpt: Excerpt, analysis: Analysis, channel: int, bands: list[Band]) -> Plot:
    spectrum = signal.amplitude_spectrum(excerpt.signal[channel], excerpt.rate, padding=1)
    # The deepest nulls of noise would take up half of a logarithmic axis.
    levels = spectrum.amplitudes.clip(np.quantile(spectrum.amplitudes, 0.02)) / math.sqrt(2)
    plot = plots.lines(
        {excerpt.channels[channel]: levels[2:]},
        excerpt.titled("Whole spectrum", [channel]),
        "frequency (Hz)",
        f"{excerpt.units[channel]} RMS".strip(),
        x=spectrum.frequencies[2:],
        log=True,
        points=2 * LINES,
        caption="The envelope comes from the shaded band.",
    )
    for band in bands:
        plot.band("", *band, tone="warning")
    if excerpt.speeds is None:
        Cursors.of(excerpt, analysis).tones(plot, shown=True, shafts=False)
    return plot.zoom(0, excerpt.rate / 2)


def spectrogram(excerpt: Excerpt, channel: int) -> Plot:
    """Of the low orders, in frames of eight turns, which part them before the speed moves far."""
    x, rate, shaft = excerpt.signal[channel], excerpt.rate, excerpt.rpm / 60
    frame = min(max(int(8 * rate / shaft), 16), len(x) // 4)
    starts = np.linspace(0, len(x) - frame, 100).astype(int)
    spectrum = signal.amplitude_spectrum(sliding_window_view(x, frame)[starts], rate)
    low = spectrum.frequencies <= max(ENVELOPE_ORDERS * shaft, 2 * spectrum.step)
    levels = 20 * np.log10(spectrum.amplitudes[:, low].T + TINY)
    return plots.heatmap(
        np.maximum(levels - levels.max(), -50),
        excerpt.titled("Spectrogram", [channel]),
        "time (s)",
        "frequency (Hz)",
        "dB",
        x=(starts + frame / 2) / rate,
        y=spectrum.frequencies[low],
        caption=excerpt.caption,
    )


def _plot(
    curves: dict[str, np.ndarray], spectrum: Spectrum, limits: Band, title: str, label: str
) -> Plot:
    inside = (spectrum.frequencies >= limits[0]) & (spectrum.frequencies <= limits[1])
    return plots.spectrum(
        {name: levels[inside] for name, levels in curves.items()},
        title,
        "frequency (Hz)" if spectrum.axis == "Hz" else "multiples of shaft speed",
        label,
        x=spectrum.frequencies[inside],
        points=LINES,
        wide=True,
    )
