"""The MAAN paper: can a diagnoser move to a machine or a load that has no labels?"""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.manifold import TSNE

from rarefault import diagnosis, simulate
from rarefault.data import Dataset
from rarefault.errors import InputError, check_choice, option
from rarefault.evaluation import scores
from rarefault.papers.protocol import Findings, Settings, over_runs, shown
from rarefault.papers.stand_ins import LinearRecipe
from rarefault.papers.transfer import Transfer
from rarefault.report import Block, Matrix, plots

TITLE = "MAAN: adversarial adaptation to a machine without labels"
KIND = "vibration"
RUNS = 3

# name: (adaptation, the only input if not both, the paper's accuracy to another machine and back)
METHODS = {
    "none": ("none", None, "0.61 / 0.42"),
    "tca": ("tca", None, "0.35 / 0.34"),
    "ddc": ("ddc", None, "0.82 / 0.69"),
    "maan": ("maan", None, "0.95 / 0.82"),
    "untrained": ("maan", None, None),
    "linear": ("none", None, None),
    "maan-time": ("maan", "time", "0.85"),
    "maan-spectrum": ("maan", "spectrum", "0.87"),
}
VIEWS = ("raw", "envelope")
FIGURES = ("balanced_accuracy", "macro_f1", "false_alarms")
MAPPED_EXAMPLES = 200  # of each machine


def simulated(seed: int) -> dict[str, Dataset]:
    """The target is slower and noisier, with other bearings in another housing."""
    orders = {"bpfo": 3.05, "bpfi": 4.95, "bsf": 1.99, "ftf": 0.381}
    rig: dict[str, Any] = {"rpm": 1500, "orders": orders, "resonance": 2200, "noise": 1.3}
    return {
        "data": simulate.bearing(3, seconds=5, seed=2 * seed),
        "target": simulate.bearing(3, seconds=5, seed=2 * seed + 1, **rig),
    }


def study(
    data: Dataset,
    settings: Settings,
    target: Dataset,
    snr: float = 30,
    healthy_share: float | None = None,
    methods: Sequence[str] = tuple(METHODS),
    views: Sequence[str] | None = None,
) -> Findings:
    if not snr > -100 or not 0 <= (healthy_share or 0) <= 1:
        raise InputError(
            f"Give {option('snr')} in decibels above -100, "
            f"and {option('healthy_share')} from 0 to 1."
        )
    plan = _plan(methods, views or _views_allowed(data, target))
    rows, pictures = [], []
    for seed in settings.seeds():
        task = Transfer.prepare(data, target, snr, healthy_share, np.random.default_rng(seed))
        for view, name in plan:
            method, inputs, _ = METHODS[name]
            steps = (settings.untrained if name == "untrained" else settings).steps
            unfitted = LinearRecipe if name == "linear" else diagnosis.AdaptedRecipe
            recipe = unfitted(method, view, inputs, steps, settings.preset, seed)
            recipe.fit(task.source, task.target)
            known, test = task.examples(view, seed)
            scored = _scored(recipe, test, task.healthy)
            rows.append({"seed": seed, "view": view, "method": name, **scored})
            if seed == settings.seed and name in ("none", "maan"):
                pictures.append(_plots(recipe, known, test, scored, f"{name}, {view} view"))

    each = pd.DataFrame(rows)
    table = over_runs(each, ["view", "method"], FIGURES)
    table["the paper"] = [METHODS[name][2] if view == "raw" else None for view, name in plan]
    summary = shown(table, _caption(snr, healthy_share))
    sections: dict[str, list[Block]] = {"Methods, controls, and half of the input": [summary]}
    if pictures:
        side_by_side = [plot for row in zip(*pictures, strict=True) for plot in row]
        sections["Before and after, in the first run"] = side_by_side
    results = {"summary": table, "scores": each, "snr": snr, "healthy_share": healthy_share}
    return Findings(_conclusion(table), sections, results)


def _views_allowed(*machines: Dataset) -> Sequence[str]:
    facts = [data.numbers(name) for data in machines for name in ("rpm", "bpfo", "bpfi", "bsf")]
    return VIEWS[:1] if np.isnan(np.concatenate(facts)).any() else VIEWS


def _plan(methods: Sequence[str], views: Sequence[str]) -> list[tuple[str, str]]:
    """Each view with the methods to train on it. The ablation is run on the first view alone."""
    for method in methods:
        check_choice("method", method, METHODS)
    for view in views:
        check_choice("view", view, VIEWS)
    pairs = dict.fromkeys(product(views, methods))
    return [(view, name) for view, name in pairs if view == views[0] or METHODS[name][1] is None]


def _scored(recipe: Any, test: Dataset, healthy: str | None) -> dict[str, Any]:
    beliefs = recipe.probabilities(test.without_labels())
    answers = recipe.classes_[beliefs.argmax(axis=1)]
    figures = scores(test.info["label"], answers, beliefs, recipe.classes_, healthy)
    return figures | {"verdict": str(recipe.verdict or "")}


def feature_map(features: np.ndarray) -> np.ndarray:
    """A t-SNE point in the plane for each row."""
    tsne = TSNE(perplexity=min(30, len(features) / 4), max_iter=500, init="random", random_state=0)
    return tsne.fit_transform(features)


def _plots(
    recipe: Any, source: Dataset, target: Dataset, scored: dict[str, Any], title: str
) -> list[Block]:
    """One t-SNE map of the learned features, by machine and by class, and the target's errors."""
    source, target = (
        data.take(np.arange(0, len(data), -(-len(data) // MAPPED_EXAMPLES)))
        for data in (source, target)
    )
    features = np.concatenate([recipe.embed(data.without_labels()) for data in (source, target)])
    points = feature_map(features)
    labels = np.concatenate([source.info["label"], target.info["label"]])
    machines = {"source": points[: len(source)], "target": points[len(source) :]}
    classes = {label: points[labels == label] for label in np.unique(labels)}
    confusion = pd.DataFrame(scored["confusion"], scored["classes"], scored["classes"])
    return [
        plots.scatter(machines, f"t-SNE by machine: {title}"),
        plots.scatter(classes, f"t-SNE by class: {title}"),
        Matrix(confusion, f"Answers on the target: {title}", "true class", "answer"),
    ]


def _conclusion(table: pd.DataFrame) -> str:
    sentences = []
    for view, rows in table.groupby("view", sort=False):
        ranked = rows.sort_values("balanced_accuracy", ascending=False, kind="stable")
        listed = ", ".join(
            f"{row.method} {row.balanced_accuracy:.3f}" for row in ranked.itertuples()
        )
        sentences.append(f"Balanced accuracy with the {view} view: {listed}.")
    return " ".join(sentences)


def _caption(snr: float, healthy_share: float | None) -> str:
    share = "" if healthy_share is None else f", {healthy_share:.0%} healthy while adapting"
    return (
        "Tested on the last fifth of the target's recordings, at "
        f"{snr:g} dB{share}. A raw example is one window, an envelope one about a second. The "
        "paper goes to another machine and back; from load to load its MAAN has 0.77 to 0.80."
    )
