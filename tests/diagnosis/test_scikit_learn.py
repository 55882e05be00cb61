"""The Diagnoser among scikit-learn's tools, and with users' own estimators inside it."""

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import RandomOverSampler
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from rarefault import Diagnoser, InputError, simulate
from rarefault.data import Dataset
from rarefault.diagnosis import make_recipe
from rarefault.machine import Machine


def rare(seed, counts=(570, 30), labels=("sound", "worn")):
    rng, codes = np.random.default_rng(seed), np.repeat([0, 1], counts)
    return rng.normal(size=(len(codes), 2)) + codes[:, None], np.array(labels)[codes]


def fault_recall(augment, classifier, labels=("sound", "worn")):
    recipe = make_recipe("table", augment, classifier)
    recipe.fit(Dataset.from_arrays(*rare(0, labels=labels)))
    said = recipe.probabilities(Dataset.from_arrays(rare(1, (0, 400))[0])).argmax(1)
    return np.mean(recipe.classes_[said] == labels[1])


@pytest.mark.slow
def test_scikit_learn_s_checks():
    results = check_estimator(Diagnoser(), on_skip=None, on_fail=None)
    assert len(results) > 40
    assert not {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}


@pytest.mark.parametrize(
    "classifier",
    [
        make_pipeline(StandardScaler(), LogisticRegression()),
        GridSearchCV(LogisticRegression(), {"C": [1, 10]}, cv=2),
        KNeighborsClassifier(30),
        make_pipeline(StandardScaler(), KNeighborsClassifier(30)),
    ],
)
def test_class_weights_reach_any_classifier(classifier):
    assert fault_recall("none", classifier) < 0.3
    assert fault_recall("weights", classifier) > 0.6


def test_own_estimators_get_the_user_s_labels():
    weighted = LogisticRegression(class_weight={1: 19})
    assert 0.6 < fault_recall("auto", weighted, labels=(2, 1)) < 0.9  # And are not weighted twice.
    sampler = RandomOverSampler(sampling_strategy={"worn": 570}, random_state=0)
    assert fault_recall(sampler, LogisticRegression()) > 0.6


@pytest.mark.parametrize(
    ("X", "cause"),
    [
        (np.ones((4, 2)) * 1j, "Complex"),
        (pd.DataFrame({"z": [1j, 2j, 3j, 4j]}), "Complex"),
        (np.array([["a", "b"]] * 4), "text"),
        (sparse.csr_array(np.eye(4)), "sparse"),
        (np.arange(4.0), "1D array"),
    ],
)
def test_unusable_arrays_are_refused_by_name(X, cause):
    with pytest.raises(InputError, match=cause):
        Diagnoser().fit(X, [0, 0, 1, 1])


@pytest.mark.slow
def test_cross_validation_can_use_the_physics():
    data = simulate.bearing({"healthy": 4, "outer": 4}, seconds=0.7)
    X, orders = np.array(data.signals), data.info.iloc[0][["bpfo", "bpfi", "bsf", "ftf"]]
    model = Diagnoser(rate=12_000, rpm=1800, machine=Machine.from_facts(orders))
    assert cross_val_score(model, X, data.labels, cv=2).mean() > 0.85
    assert model.fit(X, data.labels).diagnose(X[-1:])["finding"].tolist() == ["outer"]


@pytest.mark.slow
def test_arrays_of_waveforms_are_not_taken_for_tables():
    data = simulate.bearing({"healthy": 12, "outer": 12}, seconds=0.2)
    X = np.array(data.signals)[:, 0]
    model = Diagnoser().fit(X, data.labels)
    assert model.facts()["kind"] == "vibration"
    assert model.predict(X[-1]).tolist() == ["outer"]
