"""A point's last recording beside its baseline, and a waterfall of those between."""

import json
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rarefault.monitoring.alarms import ALARMS
from rarefault.monitoring.cells import unpack
from rarefault.monitoring.clock import dates
from rarefault.monitoring.history import History
from rarefault.monitoring.levels import LINES, ORDERS
from rarefault.monitoring.tracks import Track
from rarefault.report import plots
from rarefault.report.figure import Plot

BASELINE_SKETCHES = 5
SKETCH = (
    "SELECT time, levels, sketch FROM recordings JOIN measurements ON recording = id AND id = ?"
)
HARMONICS = np.arange(1, 5)


class Sketch(NamedTuple):
    time: int
    levels: dict[str, Any]
    main: np.ndarray  # A spectrum or a curve for each channel.
    envelope: np.ndarray


def sketch_plots(history: History, track: Track, spectra: int, lines: int) -> list[Plot]:
    """Of the channel that has changed most, in recordings that have the form of the last."""
    life = track.life[track.life["problem"] == ""]
    if not len(life):
        return []
    shown = _load(history, life, spectra)
    now, taught = shown[-1], _load(history, life[life["taught"]], BASELINE_SKETCHES)
    shown, taught = (
        [
            one
            for one in some
            if one.main.shape == now.main.shape and one.levels["rate"] == now.levels["rate"]
        ]
        for some in (shown, taught)
    )
    usual = np.median([one.main for one in taught or [now]], axis=0)
    channel = int((np.abs(now.main - usual).mean(axis=1) / (usual.std(axis=1) + 1e-30)).argmax())
    named = now.levels["channels"][channel] or f"channel {channel + 1}"
    suffix = f", {named}" if len(usual) > 1 else ""
    unit = np.broadcast_to(now.levels["unit"].split(","), len(usual))[channel]
    stack = np.array([usual[channel], *(one.main[channel] for one in shown)])
    if "overall" in now.levels:
        width = max(stack.shape[1] // lines, 1)
        stack = 10 * np.log10((10 ** (stack / 10)).reshape(len(stack), -1, width).sum(axis=-1))
        x = (np.arange(stack.shape[1]) + 0.5) * now.levels["rate"] / 2 / stack.shape[1]
        one, many = "Spectrum", "Waterfall of spectra"
        across, up = "frequency (Hz)", f"dB over 1 {unit}".strip()
    else:
        x = np.linspace(0, now.levels["samples"] - 1, stack.shape[1])
        one, many, across, up = "Curve", "Curves over time", "sample", unit
    curves = {"baseline": stack[0], "now": stack[-1]} if taught else {"now": stack[-1]}
    beside = " now and in the baseline" * bool(taught)
    times = dates([sketch.time for sketch in shown])
    figures = [
        plots.lines(curves, one + beside + suffix, across, up, x=x, height=320),
        plots.heatmap(stack[1:], many + suffix, across, "", up, x=x, y=times),
    ]
    if len(now.envelope) and (lines == LINES or life["state"].iloc[-1] in ALARMS):
        figures.append(_envelope(now, taught, life["finding"].iloc[-1]))
    return figures


def _envelope(now: Sketch, taught: list[Sketch], finding: str) -> Plot:
    before = [one.envelope for one in taught if len(one.envelope)]
    curves = {"baseline": np.median(before, axis=0)} if before else {}
    title = "Envelope spectrum" + " now and in the baseline" * bool(before)
    labels = "multiples of the shaft speed", "height over the noise"
    plot = plots.spectrum(curves | {"now": now.envelope}, title, *labels, x=ORDERS, wide=True)
    for fault, order in now.levels["orders"]:
        places = order * HARMONICS
        shown = fault in (finding, now.levels.get("finding"))
        plot.cursors(f"{fault} {order:.2f}×", places[places < ORDERS[-1]], shown=shown)
    return plot


def _load(history: History, rows: pd.DataFrame, most: int) -> list[Sketch]:
    """An even spread of these rows, with the first and the last."""
    sketches = []
    for one in rows["id"].to_numpy()[
        np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)
    ]:
        time, levels, packed = history.run(SKETCH, (int(one),)).fetchone()
        arrays = {name: array.astype(float) for name, array in unpack("{}", packed).items()}
        main = arrays["spectrum" if "spectrum" in arrays else "curve"]
        sketches.append(Sketch(time, json.loads(levels), main, arrays.get("envelope", np.zeros(0))))
    return sketches
