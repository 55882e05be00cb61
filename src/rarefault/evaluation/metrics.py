"""The figures that judge a set of answers."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


def scores(
    truth: ArrayLike,
    predicted: ArrayLike,
    probabilities: ArrayLike | None = None,
    classes: ArrayLike | None = None,
    healthy: object = None,
) -> dict[str, Any]:
    """Score answers against the truth, in plain numbers and lists that JSON can hold.

    `classes` names the columns of `probabilities` and orders the confusion matrix, whose rows are
    the truth. Means run over the classes that occur in `truth`, each counting equally.
    `paper_f1` is the CAAE paper's F1: the harmonic mean of `precision` and `recall`.
    `auc` needs `probabilities`, and `false_alarms` needs the `healthy` label; else they are None.
    """
    truth, predicted = np.asarray(truth, dtype=object), np.asarray(predicted, dtype=object)
    occurring = sorted({*truth, *predicted}, key=str)
    columns = occurring if classes is None else np.asarray(classes, dtype=object).tolist()
    labels = pd.Index(list(dict.fromkeys([*columns, *occurring])), dtype=object)
    confusion = np.zeros((len(labels), len(labels)), dtype=int)
    np.add.at(
        confusion, (labels.get_indexer(pd.Index(truth)), labels.get_indexer(pd.Index(predicted))), 1
    )

    present = confusion.sum(axis=1) > 0
    hits = confusion.diagonal()[present]
    recalls = hits / confusion.sum(axis=1)[present]
    precisions = hits / np.maximum(confusion.sum(axis=0)[present], 1)
    recall_per_class = dict(zip(labels[present], recalls.tolist(), strict=True))
    return {
        "accuracy": float(hits.sum() / len(truth)),
        "balanced_accuracy": float(recalls.mean()),
        "precision": float(precisions.mean()),
        "recall": float(recalls.mean()),
        "macro_f1": float(_harmonic_mean(precisions, recalls).mean()),
        "paper_f1": float(_harmonic_mean(precisions.mean(), recalls.mean())),
        "g_mean": float(np.prod(recalls ** (1 / len(recalls)))),
        "auc": None if probabilities is None else _macro_auc(truth, probabilities, columns),
        "false_alarms": 1 - recall_per_class[healthy] if healthy in recall_per_class else None,
        "recall_per_class": recall_per_class,
        "classes": labels.tolist(),
        "confusion": confusion.tolist(),
    }


def auc(positive: np.ndarray, belief: np.ndarray) -> float:
    """The chance that a positive example outranks a negative one; a tie counts half."""
    negatives = np.sort(belief[~positive])
    below = np.searchsorted(negatives, belief[positive], side="left")
    not_above = np.searchsorted(negatives, belief[positive], side="right")
    return float((below + not_above).mean() / 2 / len(negatives))


def _macro_auc(truth: np.ndarray, probabilities: ArrayLike, classes: list[Any]) -> float | None:
    """Each class against the rest, over the classes for which both sides occur."""
    areas = []
    for label, belief in zip(classes, np.asarray(probabilities).T, strict=True):
        positive = truth == label
        if positive.any() and not positive.all():
            areas.append(auc(positive, belief))
    return float(np.mean(areas)) if areas else None


def _harmonic_mean(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return 2 * first * second / np.maximum(first + second, np.finfo(float).tiny)
