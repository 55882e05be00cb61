"""The part of a recording that is plotted. A long one is never copied whole."""

import math
from dataclasses import dataclass

import numpy as np

from rarefault.analysis import Analysis
from rarefault.data import Dataset, channel_names
from rarefault.report import plots
from rarefault.report.figure import Plot

MOST_SAMPLES = 2**20
WAVEFORM_POINTS = 2**15


@dataclass(frozen=True)
class Excerpt:
    signal: np.ndarray  # (channels, samples)
    rate: float
    channels: list[str]
    units: list[str]  # One for each channel; empty where it is not stated.
    caption: str  # Which part it is, unless it is the whole.
    rpm: float  # As measured, or else as stated. NaN where neither is known.
    speeds: np.ndarray | None  # In rpm from its start to its end, where the speed varies.

    @classmethod
    def of(cls, recording: Dataset, analysis: Analysis, start: float, seconds: float) -> "Excerpt":
        """Of a recording's only example, from about `start` seconds on."""
        whole, rate = recording.signals[0], float(recording.numbers("rate")[0])
        total = whole.shape[1]
        length = max(int(min(total, seconds * rate, MOST_SAMPLES)), 1)
        first = min(max(round(start * rate), 0), total - length)
        part = f"Seconds {first / rate:.1f} to {(first + length) / rate:.1f} of {total / rate:.1f}."
        rpm, speeds = usual_rpm(analysis), None
        if len(analysis.speeds) > 1:
            steps = np.linspace(0, total, len(analysis.speeds))
            speeds = np.interp(np.linspace(first, first + length, 256), steps, analysis.speeds)
            rpm = float(speeds.mean())
        stated = recording.info["unit"].iloc[0] if "unit" in recording.info else ""
        stated = stated if isinstance(stated, str) else ""
        return cls(
            np.asarray(whole[:, first : first + length], float),
            rate,
            list(recording.channels or channel_names(len(whole))),
            np.resize([unit.strip() for unit in stated.split(",")], len(whole)).tolist(),
            part if length < total else "",
            rpm,
            speeds,
        )

    def waveform(self, channels: list[int], seconds: float = math.inf) -> Plot:
        """These channels over their first `seconds`."""
        shown = self.signal[:, : int(min(seconds * self.rate, self.signal.shape[1]))]
        return plots.lines(
            {self.channels[channel]: shown[channel] for channel in channels},
            self.titled("Waveform", channels),
            "time (s)",
            self.units[channels[0]],
            x=np.arange(shown.shape[1]) / self.rate,
            points=WAVEFORM_POINTS,
            caption=self.caption,
        )

    def titled(self, title: str, channels: list[int]) -> str:
        """A plot of one channel among several names it."""
        if len(channels) == 1 < len(self.channels):
            return f"{title} of {self.channels[channels[0]]}"
        return title


def usual_rpm(analysis: Analysis) -> float:
    return analysis.rpm if analysis.rpm > 0 else analysis.machine.rpm or math.nan
