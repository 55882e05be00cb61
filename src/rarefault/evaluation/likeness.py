"""The audit's four checks of one class, each beside what real data scores."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.ensemble import RandomForestClassifier

from rarefault.evaluation.copying import NATURAL_SHARE, PROBES, copied_share
from rarefault.evaluation.metrics import auc, scores
from rarefault.evaluation.samples import Sample, ranked

FEWEST_EXAMPLES = 8
FOLDS = 3
TREES = 40
DEVIATIONS = 2.5  # How many standard errors a figure may stray by luck.
COMPONENTS = 4
COVERING_NEIGHBOUR = 3
MOST_COVERED = 100


@dataclass(frozen=True)
class Finding:
    """`shortfall` is how much worse `synthetic` is than it should be, and `luck` how much of that
    so few examples could explain. The default is a check that could not be made.
    """

    synthetic: float = np.nan
    real: float = np.nan
    shortfall: float = np.nan
    luck: float = np.nan


def detection(real: Sample, synthetic: Sample, rng: np.random.Generator) -> Finding:
    """The AUC of a forest that tells synthetic from real, and one real half from the other."""
    if min(len(real.features), len(synthetic.features)) < FEWEST_EXAMPLES:
        return Finding()
    area = _separability(real, synthetic, rng)
    error = np.sqrt((1 / real.block_count + 1 / synthetic.block_count) / 12)
    natural = _separability(real.half(0), real.half(1), rng)
    return Finding(area, natural, area - 0.5, DEVIATIONS * error)


def coverage(real: Sample, synthetic: Sample, rng: np.random.Generator) -> Finding:
    """The share of a real half with a synthetic example nearby, and with one of the other half.

    Nearness is judged along a few principal components, because in many dimensions the class mean
    is near to everything.
    """
    halves = real.parts(2)
    count = min(*np.bincount(halves, minlength=2), len(synthetic.features), MOST_COVERED)
    if count < FEWEST_EXAMPLES // 2:
        return Finding()
    known, made = principal_components(real.features, synthetic.features, COMPONENTS)
    shares = []
    for number in [0, 1] * 5:
        sides = (known[halves == number], made, known[halves != number])
        wanted, *offers = (rng.permutation(side)[:count] for side in sides)
        reach = np.sort(cdist(wanted, wanted))[:, COVERING_NEIGHBOUR]
        shares.append([np.mean(cdist(wanted, offer).min(axis=1) <= reach) for offer in offers])
    share, natural = np.mean(shares, axis=0)
    return Finding(share, natural, natural - share, _luck_of_share(real))


def copying(real: Sample, synthetic: Sample, rng: np.random.Generator) -> Finding:
    """The share of synthetic examples that lie unnaturally near one real example."""
    known, made = real.examples, synthetic.examples
    if known.ndim == 2:
        _, known, made = ranked(np.vstack([known, made]), known, made)
    digests = [hash(example.tobytes()) for example in known]
    _, firsts, repeats = np.unique(digests, return_index=True, return_counts=True)
    share = copied_share(known[np.sort(firsts)], made, rng)
    # Where real examples repeat each other, as rows of categories do, new ones will too.
    natural = min(NATURAL_SHARE + repeats[repeats > 1].sum() / len(known), 1)
    most = PROBES if known.ndim == 3 else np.inf
    compared, asked = min(len(firsts), most), min(len(made), most)
    # The threshold is itself an estimate, from neighbours that come in pairs, and errs upwards.
    luck = 1.5 * DEVIATIONS * np.sqrt(NATURAL_SHARE * (2 / compared + 1 / asked))
    return Finding(share, natural, share - natural, min(luck, 0.75))


def usefulness(
    real: Mapping[Any, Sample], synthetic: Mapping[Any, Sample], rng: np.random.Generator
) -> dict[Any, Finding]:
    """Each class's recall on real examples after training on synthetic ones, and on real ones.

    Classes that have no synthetic examples are trained on their real ones.
    """
    if len(real) < 2:
        return {label: Finding() for label in synthetic}
    made, natural = (
        scores_on_real(real, substitutes, rng)["recall_per_class"]
        for substitutes in (synthetic, {})
    )
    findings = {label: Finding(made[label]) for label in synthetic}
    for label in synthetic:
        if real[label].block_count > 1:
            luck = np.sqrt(2) * _luck_of_share(real[label])  # Either recall may stray.
            findings[label] = Finding(
                made[label], natural[label], natural[label] - made[label], luck
            )
    return findings


def scores_on_real(
    real: Mapping[Any, Sample], substitutes: Mapping[Any, Sample], rng: np.random.Generator
) -> dict[str, Any]:
    """Cross-validate a forest on the real classes, trained on any `substitutes` for them."""
    labels = np.array(list(real), dtype=object)
    truth, predicted = [], []
    for number in range(FOLDS):
        held = {label: sample.parts(FOLDS) == number for label, sample in real.items()}
        lessons = [
            substitutes[label].features
            if label in substitutes
            else sample.features[~held[label] | (sample.block_count == 1)]
            for label, sample in real.items()
        ]
        questions, answers = _stacked([real[label].features[held[label]] for label in real])
        if len(questions):
            truth.append(labels[answers])
            predicted.append(labels[_forest(rng).fit(*_stacked(lessons)).predict(questions)])
    return scores(np.concatenate(truth), np.concatenate(predicted))


def principal_components(real: np.ndarray, synthetic: np.ndarray, count: int) -> list[np.ndarray]:
    """Both sets of features along the directions in which the real ones vary most."""
    sides = ranked(real, synthetic)
    centre = sides[0].mean(axis=0)
    directions = np.linalg.svd(sides[0] - centre, full_matrices=False)[2][:count]
    return [(side - centre) @ directions.T for side in sides]


def _separability(first: Sample, second: Sample, rng: np.random.Generator) -> float:
    X, sides = _stacked([first.features, second.features])
    count = min(FOLDS, first.block_count, second.block_count)
    parts = np.r_[first.parts(count), second.parts(count)]
    areas = []
    for number in range(count):
        held = parts == number
        forest = _forest(rng).fit(X[~held], sides[~held])
        areas.append(auc(sides[held] == 1, forest.predict_proba(X[held])[:, 1]))
    return float(np.mean(areas))


def _stacked(classes: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    return np.vstack(classes), np.repeat(np.arange(len(classes)), [len(rows) for rows in classes])


def _forest(rng: np.random.Generator) -> RandomForestClassifier:
    return RandomForestClassifier(TREES, class_weight="balanced", random_state=rng.integers(2**31))


def _luck_of_share(real: Sample) -> float:
    return DEVIATIONS * 0.5 / np.sqrt(real.block_count)
