"""What the paper for each kind of data would report about synthetic data, beside real data."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from rarefault.evaluation import paper_measures
from rarefault.evaluation.likeness import scores_on_real
from rarefault.evaluation.samples import Samples

FRECHET_PAIRS = 10
MOST_COMPARED = 200
LAGS = 48


def paper_table(samples: Samples, rng: np.random.Generator) -> pd.DataFrame:
    """A row for each class and measure, with its value for `synthetic` and for `real` data.

    Either is compared with one half of the real examples; `real` is the other half.
    """
    if samples.windowing.form.tabular:
        return _classifier_table(samples, rng)
    rows = []
    for label, (reference, real, synthetic) in _thirds(samples, rng).items():
        made, natural = (_measures(reference, X, samples) for X in (synthetic, real))
        rows += [(label, name, made[name], natural[name]) for name in made]
    return pd.DataFrame(rows, columns=["class", "measure", "synthetic", "real"])


def paper_matrices(samples: Samples, rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    """For transients, the LSCGAN paper's likeness of each real class (rows) to each other class."""
    thirds = _thirds(samples, rng)
    if not samples.windowing.form.whole or samples.windowing.form.tabular or not thirds:
        return {}
    reference, real, synthetic = (
        _labelled({label: sides[side] for label, sides in thirds.items()}) for side in range(3)
    )
    made = paper_measures.similarity_matrices(*reference, *synthetic)
    natural = paper_measures.similarity_matrices(*reference, *real)
    return {
        f"{name}, real against {side}": matrices[name]
        for name in made
        for side, matrices in (("synthetic", made), ("real", natural))
    }


def _thirds(samples: Samples, rng: np.random.Generator) -> dict[Any, list[np.ndarray]]:
    """For each class, equally many examples from two real halves and from the synthetic data."""
    thirds = {}
    for label, synthetic in samples.synthetic.items():
        real = samples.real[label].examples
        if count := min(len(real) // 2, len(synthetic.examples), MOST_COMPARED):
            sides = (*np.array_split(real, 2), synthetic.examples)
            thirds[label] = [side[rng.permutation(len(side))[:count]] for side in sides]
    return thirds


def _measures(reference: np.ndarray, X: np.ndarray, samples: Samples) -> dict[str, float]:
    spread = {"spread": paper_measures.spread(X)}
    if samples.windowing.form.whole:
        return spread
    if samples.windowing.form.timed:
        return spread | _series_measures(reference, X, samples.names)
    distances = paper_measures.frechet_distance(reference[:FRECHET_PAIRS], X[:FRECHET_PAIRS])
    distance = distances.mean()
    return spread | {"Fréchet distance F": distance, "similarity 1/F": 1 / (distance or np.nan)}


def _series_measures(reference: np.ndarray, X: np.ndarray, names: list[str]) -> dict[str, float]:
    """Free samples have no partner, so each real window is paired with the closest one."""
    scale = np.maximum(reference.std(axis=(0, 2), keepdims=True), np.finfo(np.float32).tiny)
    closest = cdist(*((side / scale).reshape(len(side), -1) for side in (reference, X))).argmin(1)
    errors = paper_measures.reconstruction_scores(reference, X[closest])
    in_time = [paper_measures.autocorrelation(side, LAGS) for side in (reference, X)]
    across = [paper_measures.cross_correlation(side) for side in (reference, X)]
    return {
        "autocorrelation error": np.abs(in_time[0] - in_time[1]).mean(),
        "cross-correlation error": np.abs(across[0] - across[1]).mean(),
    } | {
        f"{channel}: {str(measure).upper()}": value
        for channel, (_, row) in zip(names, errors.iterrows(), strict=True)
        for measure, value in row.items()
    }


def _classifier_table(samples: Samples, rng: np.random.Generator) -> pd.DataFrame:
    """The CAAE paper judges generated rows by the classifier that is trained on them."""
    rows = []
    if len(samples.real) > 1:
        made, natural = (scores_on_real(samples.real, own, rng) for own in (samples.synthetic, {}))
        names = {"accuracy": "accuracy", "paper_f1": "F1 (the paper's)", "g_mean": "G-mean"}
        rows = [(None, name, made[key], natural[key]) for key, name in names.items()]
    return pd.DataFrame(rows, columns=["class", "measure", "synthetic", "real"])


def _labelled(classes: Mapping[Any, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    counts = [len(X) for X in classes.values()]
    return np.concatenate(list(classes.values())), np.repeat(list(map(str, classes)), counts)
