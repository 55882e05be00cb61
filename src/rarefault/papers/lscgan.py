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
from rarefault.papers.stand_ins import ClassMean, Gaussian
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
FIGURES = ("pearson", "real_pearson", "distance_ratio", "spread_ratio")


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
    everything = over_runs(each, ["method", "class"], FIGURES)
    table = everything[everything.method == "lscgan"].drop(columns="method")
    table = table.assign(**{"paper's pearson": 0.999})
    controls = everything[everything.method != "lscgan"]
    lowest = everything.groupby("method").pearson.min()

    conclusion = (
        f"Within a class, generated waveforms correlate with held-out ones at "
        f"{table.pearson.min():.4f} or more, and real ones at {table.real_pearson.min():.4f}. "
        f"Their spread is {table.spread_ratio.min():.2f} to {table.spread_ratio.max():.2f} of the "
        f"real one. The untrained model correlates at {lowest['untrained lscgan']:.4f} or more, "
        f"and the class mean at {lowest['class mean']:.4f}."
    )
    summary = shown(
        table,
        "Three in ten operations of each class are held out, at random. The class mean would score "
        "the best correlation, with a spread ratio of 0; real variety has a ratio of 1. The "
        "distance ratio is the Euclidean distance to held-out waveforms, over that of real ones.",
    )
    first = runs[0]
    sections: dict[str, list[Block]] = {
        "Similarity and spread": [summary],
        "Controls": [shown(controls, "The Gaussian has each class's mean and covariance.")],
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
    results = {"summary": table, "controls": controls, "scores": each}
    return Findings(conclusion, sections, results | {"first_run_matrices": matrices})


def _run(X: np.ndarray, y: np.ndarray, settings: Settings, seed: int) -> Run:
    rng, classes = np.random.default_rng(seed), np.unique(y)
    trained = np.zeros(len(y), bool)
    for label in classes:
        own = rng.permutation(np.flatnonzero(y == label))
        trained[own[: int(TRAINING_SHARE * len(own))]] = True

    methods = {
        "lscgan": settings.network("lscgan", KIND, seed),
        "untrained lscgan": settings.untrained.network("lscgan", KIND, seed),
        "gaussian": Gaussian(seed),
        "class mean": ClassMean(seed),
    }
    # Several channels are standardised, or the largest unit would decide every measure.
    level, scale = channel_moments(X[trained]) if X.shape[1] > 1 else (0, 1)

    def scaled(waveforms: np.ndarray) -> np.ndarray:
        return (waveforms - level) / np.where(scale > 0, scale, 1)

    held_out, labels = (scaled(X[~trained]), y[~trained]), np.repeat(classes, GENERATED_A_CLASS)
    real = similarity_matrices(*held_out, scaled(X[trained]), y[trained])
    rows, matrices, examples = [], {}, {}
    for name, method in methods.items():
        method.fit(X[trained], y[trained])
        made = np.concatenate([method.sample(GENERATED_A_CLASS, label=label) for label in classes])
        matrices[name] = similar = similarity_matrices(*held_out, scaled(made), labels)
        for label in classes:
            cell, generated, measured = (label, label), made[labels == label], X[y == label]
            figures = (
                similar["pearson"].loc[cell],
                real["pearson"].loc[cell],
                similar["euclidean"].loc[cell] / (real["euclidean"].loc[cell] or np.nan),
                spread(scaled(generated)) / (spread(scaled(measured)) or np.nan),
            )
            facts = {"seed": seed, "method": name, "class": label}
            rows.append(facts | dict(zip(FIGURES, figures, strict=True)))
            if name == "lscgan":
                drawn = X[~trained & (y == label)][:DRAWN_A_CLASS], generated[:DRAWN_A_CLASS]
                examples[label] = {"held out": drawn[0], "generated": drawn[1]}
    compared = {"generated": matrices["lscgan"], "training": real}
    return Run(rows, compared, examples, methods["lscgan"].history_)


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
