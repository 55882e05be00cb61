"""The CWGAN paper: half of the bearing classes are scarce. Which remedy helps a CNN most?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rarefault import classifiers, generators, simulate
from rarefault.data import Dataset, Windowing
from rarefault.errors import InputError, check_choice
from rarefault.evaluation import scores
from rarefault.evaluation.paper_measures import frechet_distance
from rarefault.kinds.vibration.features import vibration_features
from rarefault.papers import segments
from rarefault.papers.protocol import Findings, Settings, history_plot, over_runs, shown
from rarefault.papers.stand_ins import ShapedNoise
from rarefault.report import Block, plots

TITLE = "CWGAN: a convolutional Wasserstein GAN for bearing vibration"
KIND = "vibration"
RUNS = 1

TRAINING_WINDOWS, TEST_WINDOWS = 1000, 400
# The paper's shares are 1000 : 250 : 400. Nothing is selected here, so the middle one is a gap.
TRAINING_PART, TEST_PART = (0.0, 0.6), (0.75, 1.0)
FRECHET_PAIRS = 16
NETWORKS = ("gan", "cwgan")
# Each row's name in `methods`, and in the report.
METHODS = {
    "svm": "svm",
    "none": "cnn",
    "weights": "class weights + cnn",
    "oversample": "oversample + cnn",
    "undersample": "undersample + cnn",
    "gan": "gan + cnn",
    "cwgan": "cwgan + cnn",
    "untrained": "untrained cwgan + cnn",
    "noise": "shaped noise + cnn",
    "bands": "cnn with band energies",
}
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
    generators: dict[str, Any]


def simulated(seed: int) -> dict[str, Dataset]:
    """Ten classes, as in the paper: healthy, and three defects in three sizes."""
    parts = [simulate.bearing({"healthy": 1}, seconds=10, seed=4 * seed)]
    for size in (1, 2, 3):
        defects = {"inner": 1, "outer": 1, "ball": 1}
        data = simulate.bearing(defects, seconds=10, severity=size / 2, seed=4 * seed + size)
        parts.append(replace(data, info=data.info.assign(label=data.info["label"] + f"_{size}")))
    return {"data": Dataset.concat(parts)}


def study(
    data: Dataset,
    settings: Settings,
    ratios: Sequence[float] = (2,),
    methods: Sequence[str] = tuple(METHODS),
    target: Dataset | None = None,
) -> Findings:
    if not ratios or not all(1 < ratio <= TRAINING_WINDOWS for ratio in ratios):
        raise InputError(f"Give ratios above 1 and up to {TRAINING_WINDOWS}, such as 2,20,100.")
    for method in methods:
        check_choice("method", method, METHODS)
    parts = _parts(data, target)
    rows, distances, pictures = [], [], {}
    for seed in settings.seeds():
        for ratio in ratios:
            trial = _trial(*parts, ratio, methods, settings, seed)
            rows += (scored := _compare(trial, methods, settings, seed))
            distances += _frechet(trial)
            if seed == settings.seed:
                heading = f"Classes, losses and signals at 1:{ratio:g}, in the first run"
                pictures[heading] = _accuracy_by_class(scored) + _plots(trial)

    each = pd.DataFrame(rows)
    table = over_runs(each, ["ratio", "method"], FIGURES)
    reported = {(f"1:{ratio}", method): value for (ratio, method), value in REPORTED.items()}
    table["paper's accuracy"] = [
        reported.get(key, np.nan) for key in zip(table.ratio, table.method, strict=True)
    ]
    similarity = over_runs(pd.DataFrame(distances), ["ratio", "windows"], ["F", "1/F"])
    tested = "the last quarter of each recording" if target is None else "the target"
    summary = shown(table, f"Tested on {tested}. The CNN is a plain one; the SVM sees features.")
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


def _parts(data: Dataset, target: Dataset | None) -> tuple[Dataset, Dataset]:
    """What to train and to test on, at one rate. A target's further classes are left out."""
    if target is None:
        data = segments.at_one_rate(data)
        return segments.part(data, *TRAINING_PART), segments.part(data, *TEST_PART)
    target = target.take(target.info["label"].isin(data.info["label"]))
    if target.info["label"].nunique() < 2:
        raise InputError("The target shares fewer than two classes. Use the same labels in both.")
    both = segments.at_one_rate(Dataset.concat([data, target]))
    known = np.arange(len(both)) < len(data)
    return segments.part(both.take(known), *TRAINING_PART), both.take(~known)


def _trial(
    data: Dataset,
    later: Dataset,
    ratio: float,
    methods: Sequence[str],
    settings: Settings,
    seed: int,
) -> Trial:
    rng = np.random.default_rng(seed)
    classes = sorted(set(data.info["label"]))
    faults = [label for label in classes if data.meanings().get(label) != "healthy"] or classes
    scarce = sorted(rng.permutation(faults)[: len(classes) // 2].tolist())
    windowing, rate = Windowing.fit(data), data.numbers("rate")[0]

    def windows(part: Dataset, counts: dict[str, int]) -> Any:
        drawn = segments.draw(part, counts, segments.WINDOW, rng)
        return windowing.cut(drawn)[0].astype(np.float32), drawn.labels

    counts = dict.fromkeys(classes, TRAINING_WINDOWS)
    counts |= dict.fromkeys(scarce, round(TRAINING_WINDOWS / ratio))
    test = windows(later, dict.fromkeys(sorted(set(later.info["label"])), TEST_WINDOWS))
    makers = {name: settings.network(name, KIND, seed) for name in NETWORKS}
    makers["untrained"] = settings.untrained.network("cwgan", KIND, seed)
    makers["noise"] = ShapedNoise(seed)
    chosen = {name: maker for name, maker in makers.items() if name in methods}
    facts = {"seed": seed, "ratio": f"1:{ratio:g}"}
    return Trial(facts, rate, windows(data, counts), test, scarce, chosen)


def _compare(
    trial: Trial, methods: Sequence[str], settings: Settings, seed: int
) -> list[dict[str, Any]]:
    (X, y), (X_test, y_test) = trial.train, trial.test
    samplers = {name: generators.make(name, KIND, seed) for name in ("oversample", "undersample")}
    samplers |= trial.generators
    rows = []
    for method in methods:
        if method == "svm":
            model, examples = classifiers.make("svm", seed, balanced=False), (X, X_test)
            known, asked = (vibration_features(windows, trial.rate) for windows in examples)
            model.fit(known, y)
        else:
            preset, balanced = "tuned" if method == "bands" else "paper", method == "weights"
            model = classifiers.make(
                "cnn", seed, steps=settings.steps, balanced=balanced, preset=preset
            )
            model.fit(*(samplers[method].fit_resample(X, y) if method in samplers else (X, y)))
            asked = X_test
        beliefs = model.predict_proba(asked)
        figures = scores(y_test, model.classes_[beliefs.argmax(axis=1)], beliefs, model.classes_)
        rows.append({**trial.facts, "method": METHODS[method], "scarce": trial.scarce, **figures})
    return rows


def _examples(trial: Trial, label: str, count: int) -> dict[str, np.ndarray]:
    """The first channel of real training windows of a class, and of each generator's."""
    X, y = trial.train
    made = {name: maker.sample(count, label=label) for name, maker in trial.generators.items()}
    real = X[np.resize(np.flatnonzero(y == label), count)]
    return {name: windows[:, 0] for name, windows in {"real": real, **made}.items()}


def _frechet(trial: Trial) -> list[dict[str, Any]]:
    X_test, y_test = trial.test
    rows = []
    for label in np.intersect1d(trial.scarce, y_test).tolist():
        held_out = X_test[y_test == label][:FRECHET_PAIRS, 0]
        for name, windows in _examples(trial, label, len(held_out)).items():
            distance = frechet_distance(windows, held_out).mean()
            row = {"class": label, "windows": name, "F": distance, "1/F": 1 / distance}
            rows.append(trial.facts | row)
    return rows


def _plots(trial: Trial) -> list[Block]:
    figures: list[Block] = [
        history_plot(network.history_, f"{name.upper()}'s losses")
        for name, network in trial.generators.items()
        if name in NETWORKS
    ]
    times = 1000 * np.arange(segments.WINDOW) / trial.rate
    for label in trial.scarce[:2]:
        examples = _examples(trial, label, 64)
        for name, windows in examples.items():
            figures.append(plots.lines({name: windows[0]}, f"{label}: {name}", "ms", x=times))
        figures.append(plots.spectra(examples, f"{label}: mean spectra", trial.rate))
    return figures


def _accuracy_by_class(rows: list[dict[str, Any]]) -> list[Block]:
    """The paper's figure 5 sets the CNN's accuracy after the two GANs side by side."""
    figures: list[Block] = []
    for row in rows:
        if row["method"] in (METHODS[name] for name in NETWORKS):
            confusion = np.array(row["confusion"])
            names = [f"{name}{' (scarce)' * (name in row['scarce'])}" for name in row["classes"]]
            shares = dict(zip(names, confusion.diagonal() / confusion.sum(1).clip(1), strict=True))
            figures.append(plots.bars(shares, f"{row['method']}, by class", "accuracy"))
    return figures


def _conclusion(table: pd.DataFrame) -> str:
    sentences = []
    for ratio, rows in table.groupby("ratio", sort=False):
        ranked = rows.sort_values("accuracy", ascending=False, kind="stable")
        listed = ", ".join(f"{row.method} {row.accuracy:.3f}" for row in ranked.itertuples())
        sentences.append(f"Accuracy at {ratio}: {listed}.")
    return " ".join(sentences)
