"""The CAAE paper: does filling up the scarce classes of a table help four classifiers?"""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from rarefault import classifiers, generators, simulate
from rarefault.data import Columns, Dataset, folds
from rarefault.errors import InputError
from rarefault.evaluation import scores
from rarefault.papers.protocol import Findings, Settings, history_plot, over_runs, shown
from rarefault.papers.stand_ins import Gaussian
from rarefault.report import Block, plots

TITLE = "CAAE: a coupled adversarial auto-encoder for motor faults"
KIND = "table"
RUNS = 5

TRAINING_COUNTS = (1257, 269, 170, 93)
RESAMPLERS, NETWORKS = ("oversample", "smote", "adasyn"), ("vae", "caae")
CONTROLS = ("gaussian", "untrained caae")
BEFORE_AND_AFTER = ("none", "caae", *CONTROLS)
CLASSIFIERS = ("elm", "mlp", "svm", "lightgbm")
ELM_SETTINGS = [
    {"hidden": hidden, "penalty": penalty}
    for hidden, penalty in product((100, 300, 900), (1e-5, 1e-3, 1e-1))
]
FIGURES = ("accuracy", "paper_f1", "macro_f1", "g_mean")
# Accuracy, F1 and G-mean on the authors' own data.
REPORTED = {
    ("elm", "none"): "0.876 / 0.754 / 0.746",
    ("elm", "oversample"): "0.915 / 0.783 / 0.782",
    ("elm", "smote"): "0.925 / 0.793 / 0.805",
    ("elm", "vae"): "0.936 / 0.824 / 0.833",
    ("elm", "caae"): "0.983 / 0.875 / 0.864",
    ("mlp", "none"): "0.789 / 0.722 / 0.739",
    ("mlp", "caae"): "0.873 / 0.791 / 0.773",
    ("svm", "none"): "0.753 / 0.682 / 0.684",
    ("svm", "caae"): "0.856 / 0.776 / 0.757",
    ("lightgbm", "none"): "0.799 / 0.674 / 0.716",
    ("lightgbm", "caae"): "0.863 / 0.790 / 0.768",
}


@dataclass(frozen=True)
class Run:
    scores: list[dict[str, Any]]
    facts: dict[str, Any]
    training_sets: dict[str, tuple[np.ndarray, np.ndarray]]
    history: dict[str, np.ndarray]


def simulated(seed: int) -> dict[str, Dataset]:
    return {"data": simulate.pmsm_table(seed=seed)}


def study(data: Dataset, settings: Settings) -> Findings:
    runs = [_run(data, settings, seed) for seed in settings.seeds()]
    each = pd.DataFrame([row for run in runs for row in run.scores])
    table = over_runs(each, ["classifier", "method"], FIGURES)
    table["the paper"] = [
        REPORTED.get(key) for key in zip(table.classifier, table.method, strict=True)
    ]
    methods = table[table.classifier == "elm"].drop(columns="classifier")
    before_and_after = table[table.method.isin(BEFORE_AND_AFTER)]

    g_means = methods.set_index("method").g_mean.sort_values(ascending=False)
    lift = g_means["caae"] - g_means["none"]
    conclusion = (
        f"CAAE moves the ELM's G-mean by {lift:+.3f}, from {g_means['none']:.3f} to "
        f"{g_means['caae']:.3f} (the paper: +0.118). Training adds "
        f"{g_means['caae'] - g_means['untrained caae']:+.3f} to the untrained model. "
        f"Best first: {', '.join(g_means.index)}."
    )
    splits = ", ".join(sorted({how for run in runs for how in run.facts["split"].values()}))
    caption = (
        f"A quarter is held out, by {splits}. The paper's figures are its accuracy, F1 and G-mean."
    )
    summary = shown(methods, caption)
    sections: dict[str, list[Block]] = {
        "Methods under an extreme learning machine": [summary],
        "Four classifiers before and after CAAE": [shown(before_and_after, caption)],
        "Training, in the first run": _training_plots(runs[0].history),
        "Real and added rows, in the first run": _scatter_plots(runs[0].training_sets),
    }
    results = {"summary": table, "g_mean_lift": lift, "scores": each}
    return Findings(conclusion, sections, results | {"splits": [r.facts for r in runs]})


def _run(data: Dataset, settings: Settings, seed: int) -> Run:
    train, test, how = _split(data, seed)
    X, X_test = _scaled(train, test)
    y = train.info["label"].to_numpy()
    elm = _tuned_elm(train, seed)

    samplers = {name: generators.make(name, KIND, seed) for name in RESAMPLERS}
    samplers |= {name: settings.network(name, KIND, seed) for name in NETWORKS}
    controls = Gaussian(seed), settings.untrained.network("caae", KIND, seed)
    samplers |= zip(CONTROLS, controls, strict=True)
    training_sets = {"none": (X, y), "class weights": (X, y)}
    training_sets |= {name: sampler.fit_resample(X, y) for name, sampler in samplers.items()}

    rows = []
    for name in CLASSIFIERS:
        for method in training_sets if name == "elm" else BEFORE_AND_AFTER:
            options = {"balanced": method == "class weights", **(elm if name == "elm" else {})}
            model = classifiers.make(name, seed, **options).fit(*training_sets[method])
            scored = scores(test.info["label"], model.predict(X_test))
            rows.append({"seed": seed, "classifier": name, "method": method, **scored})
    facts = {"split": how, "training_rows": train.info["label"].value_counts(), "elm": elm}
    return Run(rows, facts, training_sets, samplers["caae"].history_)


def _split(data: Dataset, seed: int) -> tuple[Dataset, Dataset, dict[str, str]]:
    """Hold a quarter out, then thin the rest to the paper's counts, commonest class first."""
    splits = folds(data, 4, seed)
    if not splits:
        raise InputError("The table has too few different rows to hold any out. Give more.")
    fold, rng = splits[0], np.random.default_rng(seed)
    sizes = data.info["label"].value_counts()
    # Among equally common classes, short_3 comes before short_12.
    ranked = sorted(sizes.index, key=lambda label: (-sizes[label], len(label), label))
    kept = []
    for rank, label in enumerate(ranked):
        count = TRAINING_COUNTS[min(rank, len(TRAINING_COUNTS) - 1)]
        kept.append(rng.permutation(np.flatnonzero(fold.train.labels == label))[:count])
    return fold.train.take(np.concatenate(kept)), fold.test, fold.how


def _scaled(train: Dataset, test: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """Both tables as numbers, with the training rows between 0 and 1."""
    columns, scaler = Columns.fit(train.table), make_pipeline(SimpleImputer(), MinMaxScaler())
    X = scaler.fit_transform(columns.encode(train.table))
    return X, scaler.transform(columns.encode(test.table))


def _tuned_elm(train: Dataset, seed: int) -> dict[str, Any]:
    """The best settings without augmentation, so that no method is credited with mending them."""
    g_means = np.zeros(len(ELM_SETTINGS))
    for fold in folds(train, 3, seed):
        X, X_test = _scaled(fold.train, fold.test)
        for position, options in enumerate(ELM_SETTINGS):
            elm = classifiers.make("elm", seed, balanced=False, **options).fit(X, fold.train.labels)
            g_means[position] += scores(fold.test.info["label"], elm.predict(X_test))["g_mean"]
    return ELM_SETTINGS[g_means.argmax()]


def _training_plots(history: dict[str, np.ndarray]) -> list[Block]:
    losses = dict(history)
    accuracy = {"accuracy": losses.pop("class accuracy")}
    title = "Discriminator's class accuracy (the paper: 0.98)"
    return [history_plot(losses, "CAAE's losses"), history_plot(accuracy, title, "accuracy")]


def _scatter_plots(training_sets: dict[str, tuple[np.ndarray, np.ndarray]]) -> list[Block]:
    """As in the paper, the second rarest class on its own principal components."""
    X, y = training_sets["none"]
    label = pd.Series(y).value_counts().index[1:][-2:][0]
    real = X[y == label]
    if min(real.shape) < 2:
        return ["A scatter plot takes two columns, and two rows of the class."]
    pca = PCA(2, svd_solver="full").fit(real)
    figures: list[Block] = []
    for method in (*RESAMPLERS, *NETWORKS):
        filled, labels = training_sets[method]
        added = filled[len(X) :][labels[len(X) :] == label][:400]
        points = pca.transform(np.concatenate([real, added]))
        clouds = {"added": points[len(real) :], "real": points[: len(real)]}
        figures.append(plots.scatter(clouds, f"{label}: {method}", "component 1", "component 2"))
    return figures
