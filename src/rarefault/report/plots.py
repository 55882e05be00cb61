"""The plots of all reports, as SVG whose text stays text.

The browser draws that text with its own fonts, so labels in any script show without a font being
installed for Matplotlib. Titles and legends are left to the page, where they can wrap.
"""

import io
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from rarefault.report.blocks import Plot

Named = Mapping[Any, ArrayLike]

COLOURS = (
    *("#2563a8", "#e07b22", "#1f9470", "#c43d4f", "#8462b8"),
    *("#8a6240", "#d276b4", "#5f6b7a", "#a3a31f", "#2cb0cc"),
)
INK, FAINT = "#4b5563", "#e5e7eb"
SIZE = (4.8, 2.6)  # inches
MOST_POINTS = 800
STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "rarefault",
    "text.parse_math": False,
    "font.size": 9,
    "lines.linewidth": 1.1,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.xmargin": 0.01,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.edgecolor": "#9ca3af",
    "grid.color": FAINT,
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], INK),
}


def lines(
    curves: Named,
    title: str,
    xlabel: str = "",
    ylabel: str = "",
    *,
    x: ArrayLike | None = None,
    marks: Mapping[str, ArrayLike] | None = None,
) -> Plot:
    """Named curves over a common `x`. A 2-D array is overlaid row by row in one colour.

    `marks` are named positions along x, one or several each, drawn as dashed uprights.
    """
    marks = marks or {}
    legend = _colours([*curves, *marks])
    with _drawing(xlabel, ylabel) as axes:
        for name, values in curves.items():
            rows = np.atleast_2d(np.asarray(values, float))
            positions = np.arange(rows.shape[1]) if x is None else np.asarray(x)
            opacity = 0.9 if len(rows) == 1 else 0.5
            for row in rows:
                kept = _outline(row)
                axes.plot(positions[kept], row[kept], color=legend[str(name)], alpha=opacity)
        for name, places in marks.items():
            for place in np.atleast_1d(places):
                axes.axvline(place, color=legend[name], linestyle="--", linewidth=0.8, zorder=1)
        return Plot(title, _svg(axes), legend)


def spectra(windows: Named, title: str, rate: float | None = None) -> Plot:
    """The mean power spectrum of each named set of equally long windows, in decibels."""
    levels = {}
    for name, values in windows.items():
        rows = np.atleast_2d(np.asarray(values, float))
        taper = np.hanning(rows.shape[1])
        spectrum = np.fft.rfft((rows - rows.mean(axis=1, keepdims=True)) * taper) / taper.sum()
        power = np.mean(2 * np.abs(spectrum) ** 2, axis=0)
        levels[name] = 10 * np.log10(np.maximum(power, power.max() * 1e-12 or 1e-30))
    frequencies = np.fft.rfftfreq(len(taper), 1 / (rate or 1))
    xlabel = "frequency (Hz)" if rate else "cycles a sample"
    return lines(levels, title, xlabel, "power (dB)", x=frequencies)


def scatter(clouds: Named, title: str, xlabel: str = "", ylabel: str = "") -> Plot:
    """Named clouds of points, each of shape (points, 2). Later clouds lie on top."""
    legend = _colours(clouds)
    with _drawing(xlabel, ylabel, height=3.2) as axes:
        for name, cloud in clouds.items():
            across, up = np.asarray(cloud, float).reshape(-1, 2).T
            # As one embedded image, any number of points makes a small file.
            axes.scatter(across, up, 12, legend[str(name)], alpha=0.6, lw=0, rasterized=True)
        axes.margins(0.04)
        return Plot(title, _svg(axes), legend)


def bars(
    values: Mapping[Any, float],
    title: str,
    xlabel: str = "",
    *,
    intervals: Mapping[Any, tuple[float, float]] | None = None,
) -> Plot:
    """A horizontal bar for each name, from the top down, with its (low, high) where given."""
    with _drawing(xlabel, "", height=0.6 + 0.36 * len(values)) as axes:
        for row, (name, value) in enumerate(values.items()):
            axes.barh(row, value, height=0.36, color=COLOURS[0])
            # Above its bar a name may be of any width.
            axes.text(0, row - 0.26, f"\N{NO-BREAK SPACE}{name}: {value:.3g}", in_layout=False)
            if intervals and name in intervals:
                axes.plot(intervals[name], [row, row], color="#111827", marker="|")
        axes.set(yticks=[], ylim=(len(values) - 0.6, -0.75))
        axes.margins(x=0.04)
        return Plot(title, _svg(axes))


def _colours(names: Iterable[Any]) -> dict[str, str]:
    return dict(zip(map(str, names), cycle(COLOURS)))


def _outline(curve: np.ndarray) -> np.ndarray:
    """The positions worth drawing: the extremes of each short stretch, so that no peak is lost."""
    if len(curve) <= MOST_POINTS:
        return np.arange(len(curve))
    width = -(-2 * len(curve) // MOST_POINTS)
    stretches = np.pad(curve, (0, -len(curve) % width), mode="edge").reshape(-1, width)
    starts = np.arange(0, len(curve), width)
    return np.union1d(starts + stretches.argmin(axis=1), starts + stretches.argmax(axis=1))


@contextmanager
def _drawing(xlabel: str, ylabel: str, height: float = SIZE[1]) -> Iterator[Axes]:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        # Matplotlib only measures the text, so a glyph that its font lacks does no harm.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure((SIZE[0], height), layout="constrained")
        yield figure.add_subplot(xlabel=xlabel, ylabel=ylabel)


def _svg(axes: Axes) -> str:
    text = io.StringIO()
    figure: Any = axes.figure
    no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
    figure.savefig(text, format="svg", dpi=150, metadata=no_metadata)
    svg = text.getvalue()
    return re.sub(r'<path d="[^"]*"', _shorten, svg[svg.index("<svg") :])


def _shorten(path: re.Match[str]) -> str:
    """A tenth of a point is finer than a screen shows, and halves the file."""
    return " ".join(re.sub(r"(\.\d)\d+", r"\1", path[0]).split())
