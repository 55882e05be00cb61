import json

import numpy as np
import pytest
from imblearn.metrics import geometric_mean_score
from sklearn import metrics

from rarefault.evaluation import scores

CLASSES = np.array(["ball", "healthy", "inner", "正常"])


@pytest.mark.parametrize("seed", range(5))
def test_scores_equal_those_of_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    truth = rng.choice(CLASSES, 300, p=[0.05, 0.7, 0.15, 0.1])
    votes = rng.integers(1, 5, (300, 4)) + 2 * (truth[:, None] == CLASSES)  # with many ties
    probabilities = votes / votes.sum(axis=1, keepdims=True)
    predicted = CLASSES[probabilities.argmax(axis=1)]

    got = scores(truth, predicted, probabilities, CLASSES, healthy="healthy")

    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        truth, predicted, average="macro"
    )
    expected = {
        "accuracy": metrics.accuracy_score(truth, predicted),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, predicted),
        "precision": precision,
        "recall": recall,
        "macro_f1": f1,
        "paper_f1": 2 / (1 / precision + 1 / recall),
        "g_mean": geometric_mean_score(truth, predicted),
        "auc": metrics.roc_auc_score(truth, probabilities, multi_class="ovr"),
        "false_alarms": np.mean(predicted[truth == "healthy"] != "healthy"),
    }
    assert {name: got[name] for name in expected} == pytest.approx(expected)
    assert got["confusion"] == metrics.confusion_matrix(truth, predicted).tolist()
    recalls = metrics.recall_score(truth, predicted, average=None)
    assert got["recall_per_class"] == pytest.approx(dict(zip(CLASSES, recalls, strict=True)))


def test_a_class_that_was_never_learnt_counts_as_missed():
    got = scores(["a", "b", "c"], ["a", "b", "b"], [[1, 0], [0, 1], [0, 1]], classes=["a", "b"])
    assert got["recall_per_class"] == {"a": 1, "b": 1, "c": 0}
    assert got["g_mean"] == 0


def test_a_class_absent_from_the_truth_does_not_lower_the_means():
    got = scores(["a", "b"], ["a", "b"], classes=["c", "b", "a"], healthy="c")
    assert got["balanced_accuracy"] == got["macro_f1"] == 1
    assert got["confusion"] == [[0, 0, 0], [0, 1, 0], [0, 0, 1]]
    assert got["auc"] is None
    assert got["false_alarms"] is None


def test_scores_of_integer_labels_go_into_json():
    got = scores(np.array([0, 1, 1]), np.array([0, 1, 0]), healthy=0)
    assert json.loads(json.dumps(got))["recall_per_class"] == {"0": 1, "1": 0.5}
