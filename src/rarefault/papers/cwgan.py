"""The CWGAN paper: half of the bearing classes are scarce. Which remedy helps a CNN most?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rarefault import classifiers, generators, simulate
from rarefault.data import Dataset, Windowing
from rarefault.errors import InputError
from rarefault.evaluation import scores
from rarefault.evaluation.paper_measures import frechet_distance
from rarefault.kinds.vibration.features import vibration_features
from rarefault.papers import segments
from rarefault.papers.protocol import Findings, Settings, history_plot, over_runs, shown
from rarefault.report import Block, plots

TITLE = "CWGAN: a convolutional Wasserstein GAN for bearing vibration"
KIND = "vibration"
RUNS = 1

TRAINING_WINDOWS, TEST_WINDOWS = 1000, 400
# The paper's shares are 1000 : 250 : 400. Nothing is selected here, so the middle one is a gap.
TRAINING_PART, TEST_PART = (0.0, 0.6), (0.75, 1.0)
FRECHET_PAIRS = 16
NETWORKS = ("gan", "cwgan")
FIGURES = ("accuracy", "precision", "recall", "macro_f1", "auc")
REPORTED = {(2, "svm"): 0.77, (2, "cwgan + cnn"): 0.96}


@dataclass(frozen=True)
class Trial:
    """One draw of windows, with the generators that were trained on it."""

    facts: dict[str, Any]
    rate: float
    train: tuple[np.ndarray, np.ndarray]
    test: tuple[np.ndarray, np.ndarray]
    scarce: list[str]
    networks: dict[str, Any]


def simulated(seed: int) -> dict[str, Dataset]:
    """Ten classes, as in the paper: healthy, and three defects in three sizes."""
    parts = [simulate.bearing({"healthy": 1}, seconds=10, seed=4 * seed)]
    for size in (1, 2, 3):
        defects = {"inner": 1, "outer": 1, "ball": 1}
        data = simulate.bearing(defects, seconds=10, severity=size / 2, seed=4 * seed + size)
        parts.append(replace(data, info=data.info.assign(label=data.info["label"] + f"_{size}")))
    return {"data": Dataset.concat(parts)}


def study(data: Dataset, settings: Settings, ratios: Sequence[float] = (2,)) -> Findings:
    if not ratios or not all(1 < ratio <= TRAINING_WINDOWS for ratio in ratios):
        raise InputError(f"Give ratios above 1 and up to {TRAINING_WINDOWS}, such as 2,20,100.")
    data = segments.at_one_rate(data)
    rows, distances, pictures = [], [], {}
    for seed in settings.seeds():
        for ratio in ratios:
            trial = _trial(data, ratio, settings, seed)
            rows += _compare(trial, settings, seed)
            distances += _frechet(trial)
            if seed == settings.seed:
                pictures[f"Losses and signals at 1:{ratio:g}, in the first run"] = _plots(trial)

    each = pd.DataFrame(rows)
    table = over_runs(each, ["ratio", "method"], FIGURES)
    reported = {(f"1:{ratio}", method): value for (ratio, method), value in REPORTED.items()}
    table["paper's accuracy"] = [
        reported.get(key, np.nan) for key in zip(table.ratio, table.method, strict=True)
    ]
    similarity = over_runs(pd.DataFrame(distances), ["ratio", "windows"], ["F", "1/F"])
    summary = shown(table, "Tested on the last quarter of each recording. The SVM sees features.")
    caption = (
        "The discrete Fréchet distance F to held-out windows of the scarce classes, over classes "
        "and runs. Quiet or smooth windows can beat real ones on it, so a smaller F is not better."
    )
    sections: dict[str, list[Block]] = {
        "Classification": [summary],
        "Fréchet similarity": [shown(similarity, caption)],
    }
    results = {"summary": table, "frechet": similarity, "scores": each, "distances": distances}
    return Findings(_conclusion(table), sections | pictures, results)


def _trial(data: Dataset, ratio: float, settings: Settings, seed: int) -> Trial:
    rng = np.random.default_rng(seed)
    classes = sorted(set(data.info["label"]))
    faults = [label for label in classes if data.meanings().get(label) != "healthy"] or classes
    scarce = sorted(rng.permutation(faults)[: len(classes) // 2].tolist())
    windowing, rate = Windowing.fit(data), data.numbers("rate")[0]

    def windows(shares: tuple[float, float], counts: dict[str, int]) -> Any:
        drawn = segments.draw(segments.part(data, *shares), counts, segments.WINDOW, rng)
        return windowing.cut(drawn)[0].astype(np.float32), drawn.labels

    counts = dict.fromkeys(classes, TRAINING_WINDOWS)
    counts |= dict.fromkeys(scarce, round(TRAINING_WINDOWS / ratio))
    test = windows(TEST_PART, dict.fromkeys(classes, TEST_WINDOWS))
    networks = {name: settings.network(name, KIND, seed) for name in NETWORKS}
    facts = {"seed": seed, "ratio": f"1:{ratio:g}"}
    return Trial(facts, rate, windows(TRAINING_PART, counts), test, scarce, networks)


def _compare(trial: Trial, settings: Settings, seed: int) -> list[dict[str, Any]]:
    (X, y), (X_test, y_test) = trial.train, trial.test

    def scored(method: str, model: Any, examples: np.ndarray) -> dict[str, Any]:
        beliefs = model.predict_proba(examples)
        figures = scores(y_test, model.classes_[beliefs.argmax(axis=1)], beliefs, model.classes_)
        return {**trial.facts, "method": method, "scarce": trial.scarce, **figures}

    def cnn(balanced: bool = False) -> Any:
        return classifiers.make("cnn", seed, steps=settings.steps, balanced=balanced)

    svm = classifiers.make("svm", seed, balanced=False).fit(vibration_features(X, trial.rate), y)
    rows = [
        scored("svm", svm, vibration_features(X_test, trial.rate)),
        scored("cnn", cnn().fit(X, y), X_test),
        scored("class weights + cnn", cnn(balanced=True).fit(X, y), X_test),
    ]
    resamplers = {name: generators.make(name, KIND, seed) for name in ("oversample", "undersample")}
    for name, sampler in (resamplers | trial.networks).items():
        rows.append(scored(f"{name} + cnn", cnn().fit(*sampler.fit_resample(X, y)), X_test))
    return rows


def _examples(trial: Trial, label: str, count: int) -> dict[str, np.ndarray]:
    """The first channel of real training windows of a class, and of each network's."""
    X, y = trial.train
    made = {name: network.sample(count, label=label) for name, network in trial.networks.items()}
    real = X[np.resize(np.flatnonzero(y == label), count)]
    return {name: windows[:, 0] for name, windows in {"real": real, **made}.items()}


def _frechet(trial: Trial) -> list[dict[str, Any]]:
    X_test, y_test = trial.test
    rows = []
    for label in trial.scarce:
        held_out = X_test[y_test == label][:FRECHET_PAIRS, 0]
        for name, windows in _examples(trial, label, len(held_out)).items():
            distance = frechet_distance(windows, held_out).mean()
            row = {"class": label, "windows": name, "F": distance, "1/F": 1 / distance}
            rows.append(trial.facts | row)
    return rows


def _plots(trial: Trial) -> list[Block]:
    figures: list[Block] = [
        history_plot(network.history_, f"{name.upper()}'s losses")
        for name, network in trial.networks.items()
    ]
    times = 1000 * np.arange(segments.WINDOW) / trial.rate
    for label in trial.scarce[:2]:
        examples = _examples(trial, label, 64)
        for name, windows in examples.items():
            figures.append(plots.lines({name: windows[0]}, f"{label}: {name}", "ms", x=times))
        figures.append(plots.spectra(examples, f"{label}: mean spectra", trial.rate))
    return figures


def _conclusion(table: pd.DataFrame) -> str:
    accuracy = table.pivot_table("accuracy", "ratio", "method", sort=False)
    return " ".join(
        f"At {ratio}, the CNN's accuracy is {row['cwgan + cnn']:.3f} with CWGAN and "
        f"{row['cnn']:.3f} without; the best is {row.max():.3f} ({row.idxmax()})."
        for ratio, row in accuracy.iterrows()
    )
