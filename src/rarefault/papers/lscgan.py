"""The LSCGAN paper: how alike are generated and real one-shot waveforms, class by class?"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rarefault import simulate
from rarefault.data import Dataset, Windowing
from rarefault.errors import InputError
from rarefault.evaluation.paper_measures import similarity_matrices, spread
from rarefault.papers.protocol import Findings, Settings, history_plot, over_runs, shown
from rarefault.report import Block, Matrix, plots
from rarefault.signal.numerics import channel_moments

TITLE = "LSCGAN: a least-squares conditional GAN for coil currents"
KIND = "transient"
RUNS = 1

TRAINING_SHARE = 0.7
GENERATED_A_CLASS, DRAWN_A_CLASS = 100, 5
MEASURES = {
    "pearson": "Pearson correlation",
    "euclidean": "Euclidean distance",
    "cosine": "Cosine similarity",
}
FIGURES = ("pearson", "real_pearson", "spread_ratio")


@dataclass(frozen=True)
class Run:
    scores: list[dict[str, Any]]
    matrices: dict[str, dict[str, pd.DataFrame]]  # by what is compared with the test set
    examples: dict[str, dict[str, np.ndarray]]  # by class
    history: dict[str, np.ndarray]


def simulated(seed: int) -> dict[str, Dataset]:
    return {"data": simulate.breaker(seed=seed)}


def study(data: Dataset, settings: Settings) -> Findings:
    sizes = data.info["label"].value_counts()
    if sizes.min() < 2:
        raise InputError(f"Class '{sizes.idxmin()}' has one example, so none can be held out.")
    X, y = Windowing.fit(data).cut(data)[0], data.info["label"].to_numpy()
    runs = [_run(X, y, settings, seed) for seed in settings.seeds()]
    each = pd.DataFrame([row for run in runs for row in run.scores])
    table = over_runs(each, ["class"], FIGURES).assign(**{"paper's pearson": 0.999})

    conclusion = (
        f"Within a class, generated waveforms correlate with held-out ones at "
        f"{table.pearson.min():.4f} or more, and real ones at {table.real_pearson.min():.4f}. "
        f"Their spread is {table.spread_ratio.min():.2f} to {table.spread_ratio.max():.2f} of the "
        "real one."
    )
    summary = shown(
        table,
        "Three in ten operations of each class are held out, at random. The class mean would score "
        "the best correlation, with a spread ratio of 0; real variety has a ratio of 1.",
    )
    first = runs[0]
    sections: dict[str, list[Block]] = {
        "Similarity and spread": [summary],
        "Class by class, in the first run": [
            Matrix(matrices[measure], f"{title}: {source}", "held-out classes", f"{source} classes")
            for measure, title in MEASURES.items()
            for source, matrices in first.matrices.items()
        ],
        "Waveforms, in the first run": [
            *_waveform_plots(first.examples, data.channels),
            history_plot(first.history, "LSCGAN's losses"),
        ],
    }
    matrices = {
        source: {measure: frame.to_dict("index") for measure, frame in frames.items()}
        for source, frames in first.matrices.items()
    }
    results = {"summary": table, "scores": each, "first_run_matrices": matrices}
    return Findings(conclusion, sections, results)


def _run(X: np.ndarray, y: np.ndarray, settings: Settings, seed: int) -> Run:
    rng, classes = np.random.default_rng(seed), np.unique(y)
    trained = np.zeros(len(y), bool)
    for label in classes:
        own = rng.permutation(np.flatnonzero(y == label))
        trained[own[: int(TRAINING_SHARE * len(own))]] = True

    network = settings.network("lscgan", KIND, seed).fit(X[trained], y[trained])
    made = np.concatenate([network.sample(GENERATED_A_CLASS, label=label) for label in classes])
    made_labels = np.repeat(classes, GENERATED_A_CLASS)
    examples = {
        label: {
            "held out": X[~trained & (y == label)][:DRAWN_A_CLASS],
            "generated": made[made_labels == label][:DRAWN_A_CLASS],
        }
        for label in classes
    }

    if X.shape[1] > 1:  # or the channel with the largest unit would decide every measure
        level, scale = channel_moments(X[trained])
        X, made = ((values - level) / np.where(scale > 0, scale, 1) for values in (X, made))
    held_out = X[~trained], y[~trained]
    matrices = {
        "generated": similarity_matrices(*held_out, made, made_labels),
        "training": similarity_matrices(*held_out, X[trained], y[trained]),
    }
    rows = [
        {
            "seed": seed,
            "class": label,
            "pearson": matrices["generated"]["pearson"].loc[label, label],
            "real_pearson": matrices["training"]["pearson"].loc[label, label],
            "spread_ratio": spread(made[made_labels == label]) / (spread(X[y == label]) or np.nan),
        }
        for label in classes
    ]
    return Run(rows, matrices, examples, network.history_)


def _waveform_plots(
    examples: dict[str, dict[str, np.ndarray]], channels: tuple[str, ...] | None
) -> list[Block]:
    figures: list[Block] = []
    for label, sources in examples.items():
        for channel in range(min(sources["generated"].shape[1], 3)):
            name = channels[channel] if channels else f"channel {channel + 1}"
            curves = {source: X[:, channel] for source, X in sources.items()}
            figures.append(plots.lines(curves, label, "sample", name))
    return figures
