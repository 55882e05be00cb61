"""What the papers' protocols share."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rarefault import generators
from rarefault.errors import InputError, check_choice
from rarefault.nn.presets import PRESETS
from rarefault.progress import progress_bar
from rarefault.report import Block, Plot, Table, plots

HEADINGS = {
    "balanced_accuracy": "balanced accuracy",
    "false_alarms": "false alarms",
    "paper_f1": "F1 as in the paper",
    "macro_f1": "macro F1",
    "g_mean": "G-mean",
    "auc": "AUC",
    "r2": "R²",
    **{name: name.upper() for name in ("rmse", "mae", "ssim", "psnr")},
}


@dataclass(frozen=True)
class Settings:
    runs: int
    seed: int = 0
    steps: int | None = None
    preset: str = "tuned"

    def __post_init__(self) -> None:
        check_choice("preset", self.preset, PRESETS)
        if self.runs < 1:
            raise InputError(f"There cannot be {self.runs} runs. Ask for 1 or more.")

    def seeds(self) -> Iterator[int]:
        """One for each run, under a progress bar."""
        with progress_bar("Runs", self.runs) as advance:
            for run in range(self.runs):
                yield (self.seed + run) % 2**32
                advance(1)

    def network(self, name: str, kind: str, seed: int) -> Any:
        """An unfitted neural generator."""
        return generators.make(name, kind, seed, steps=self.steps, preset=self.preset)

    @property
    def untrained(self) -> "Settings":
        """For a control, which has all of a method's transforms and stops after its first step."""
        return replace(self, steps=1)


@dataclass(frozen=True)
class Findings:
    """A sentence or two, the sections of the page, and the figures for `results.json`."""

    conclusion: str
    sections: Mapping[str, list[Block]]
    results: Mapping[str, Any]


def over_runs(runs: pd.DataFrame, keys: list[str], figures: Iterable[str]) -> pd.DataFrame:
    """A row for each value of `keys`, with each figure's mean and its deviation (`_sd`)."""
    grouped = runs.astype(dict.fromkeys(figures, float)).groupby(keys, sort=False)[list(figures)]
    return grouped.mean().join(grouped.std().add_suffix("_sd")).reset_index()


def shown(summary: pd.DataFrame, caption: str = "") -> Table:
    """A table of `over_runs`, with each deviation beside its mean."""
    frame = summary.loc[:, ~summary.columns.str.endswith("_sd")].copy()
    for name in frame:
        if f"{name}_sd" in summary and summary[f"{name}_sd"].notna().any():
            pairs = zip(summary[name], summary[f"{name}_sd"], strict=True)
            frame[name] = [
                None if np.isnan(mean) else f"{mean:.3f} ± {sd:.3f}" for mean, sd in pairs
            ]
    frame = frame.rename(columns=lambda name: HEADINGS.get(name, name.replace("_", " ")))
    return Table(frame, caption)


def history_plot(history: Mapping[str, np.ndarray], title: str, ylabel: str = "loss") -> Plot:
    """Curves over training, each averaged into at most 200 points."""
    points = min(200, *map(len, history.values()))
    curves = {
        name: [part.mean() for part in np.array_split(np.asarray(values), points)]
        for name, values in history.items()
    }
    return plots.lines(curves, title, "training (%)", ylabel, x=np.linspace(0, 100, points))
