"""The plots of one measuring point: its trends, a waterfall, and now beside the baseline."""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rarefault.monitoring.alarms import (
    ALERT,
    ALERT_SCORE,
    DANGER,
    DANGER_SCORE,
    LEARNING,
    NORMAL,
    episodes,
)
from rarefault.monitoring.cells import unpack
from rarefault.monitoring.clock import dates, spelled
from rarefault.monitoring.events import CONFIRMED, FALSE, REPAIR
from rarefault.monitoring.history import History
from rarefault.monitoring.tracks import Track
from rarefault.report import plots
from rarefault.report.blocks import Block, Table
from rarefault.report.figure import TONES as COLOURS
from rarefault.report.figure import Plot, Tone

TONES: dict[str, Tone] = {DANGER: "bad", ALERT: "warning", NORMAL: "good", LEARNING: "plain"}
EVENTS = {REPAIR: "repair", FALSE: "false alarm", CONFIRMED: "confirmed"}
MOST_ALARMS = 20  # that are shaded
BASELINE_SKETCHES = 5


@dataclass(frozen=True)
class Detail:
    points: int  # of a trend
    spectra: int  # of a waterfall
    lines: int  # of a spectrum


def when(time: int) -> str:
    return spelled(time).replace("T", " ")[:-3]


def point_blocks(history: History, track: Track, name: str, detail: Detail) -> list[Block]:
    """`name` goes before each title."""
    figures = [_score(track, detail)] if track.rows["score"].notna().any() else []
    times = dates(track.life["time"]) if track.latest.curves else None
    for title, curve in track.latest.curves.items():
        lines = {column: values.to_numpy() for column, values in curve.items()}
        figures.append(
            plots.lines(lines, title, x=times, points=detail.points, log="danger" in lines)
        )
        for trace in figures[-1].traces:
            if tone := TONES.get(trace["name"]):
                trace["line"] = {"color": COLOURS[tone], "width": 1.2, "dash": "dash"}
    for figure in figures:
        _add_events(figure, track)
    if "id" in track.rows:
        figures += _sketches(history, track, detail)
    for figure in figures:
        figure.title = name + figure.title
    tables = [] if "id" in track.rows or not track.latest.curves else [_beside_baseline(track)]
    return [*figures, *tables]


def _score(track: Track, detail: Detail) -> Plot:
    rows = track.rows
    times, dots = dates(rows["time"]), len(rows) <= 100
    plot = plots.lines(
        {"score": rows["score"].to_numpy()}, "Score", x=times, dots=dots, points=detail.points
    )
    plot.limit(ALERT, ALERT_SCORE).limit(DANGER, DANGER_SCORE, "bad").reach(0)
    states = rows["state"].to_numpy()
    for first, last in episodes(states)[-MOST_ALARMS:]:
        tone = TONES[DANGER if DANGER in states[first : last + 1] else ALERT]
        plot.band("", times[first], times[last], tone)
    return plot


def _add_events(plot: Plot, track: Track) -> None:
    if len(taught := track.latest.teachers):
        plot.band("baseline", *dates(track.life["time"].to_numpy()[taught[[0, -1]]]))
    for event, time in zip(track.events["event"], track.events["until"], strict=True):
        plot.event(EVENTS[event], dates([time])[0])


def _beside_baseline(track: Track) -> Table:
    rows = []
    for channel, curve in track.latest.curves.items():
        healthy, now = curve["value"].iloc[track.latest.teachers], curve.dropna().iloc[-1]
        figures = {
            "now": now["value"],
            "expected now": now["expected"],
            "baseline mean": healthy.mean(),
        }
        rows.append(
            {"channel": channel, **figures, "lowest": healthy.min(), "highest": healthy.max()}
        )
    return Table(pd.DataFrame(rows), "The channels that depart most, beside their baseline.")


def _sketches(history: History, track: Track, detail: Detail) -> list[Plot]:
    """Of the channel that has changed most, in recordings that are like the last in form."""
    life = track.life[track.life["problem"] == ""]
    if not len(life):
        return []
    taught = _evenly(life[life["taught"]], BASELINE_SKETCHES)
    shown = _evenly(life, detail.spectra)
    query = "SELECT levels, sketch FROM recordings WHERE id = ?"
    stored = {one: history.run(query, (one,)).fetchone() for one in {*taught["id"], *shown["id"]}}
    levels, now = json.loads(stored[last := shown["id"].iloc[-1]][0]), _sketch(stored[last][1])
    sketches = {one: _sketch(sketch) for one, (_, sketch) in stored.items()}
    alike = [
        one
        for one, (text, _) in stored.items()
        if sketches[one].shape == now.shape and json.loads(text)["rate"] == levels["rate"]
    ]
    before = [sketches[one] for one in taught["id"] if one in alike]
    usual = np.median(before, axis=0) if before else now
    channel = int((np.abs(now - usual).mean(axis=1) / (usual.std(axis=1) + 1e-30)).argmax())
    named = levels["channels"][channel] or f"channel {channel + 1}"
    suffix = f", {named}" if len(now) > 1 else ""
    shown = shown[shown["id"].isin(alike)]
    stack = np.array([usual[channel], *(sketches[one][channel] for one in shown["id"])])
    unit = np.broadcast_to(levels["unit"].split(","), len(now))[channel]
    if "overall" in levels:
        width = max(stack.shape[1] // detail.lines, 1)
        stack = 10 * np.log10((10 ** (stack / 10)).reshape(len(stack), -1, width).sum(axis=-1))
        x = (np.arange(stack.shape[1]) + 0.5) * levels["rate"] / 2 / stack.shape[1]
        titles, labels = (
            ("Spectrum", "Waterfall of spectra"),
            ("frequency (Hz)", f"dB over 1 {unit}".strip()),
        )
    else:
        x = np.linspace(0, levels["samples"] - 1, stack.shape[1])
        titles, labels = ("Curve", "Curves over time"), ("sample", unit)
    curves = {"baseline": stack[0], "now": stack[-1]} if before else {"now": stack[-1]}
    beside = " now and in the baseline" if before else ""
    return [
        plots.lines(curves, titles[0] + beside + suffix, *labels, x=x, height=320),
        plots.heatmap(
            stack[1:], titles[1] + suffix, labels[0], "", labels[1], x=x, y=dates(shown["time"])
        ),
    ]


def _sketch(packed: bytes) -> np.ndarray:
    return unpack("{}", packed)["sketch"].astype(float)


def _evenly(rows: pd.DataFrame, most: int) -> pd.DataFrame:
    return rows.iloc[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)]
