import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from rarefault import Diagnoser, simulate
from rarefault.kinds import Features


def gases():
    """The acetylene or the relay decides, and the temperature says nothing."""
    rng, labels = np.random.default_rng(0), np.repeat(["healthy", "arc", "trip"], [100, 12, 12])
    table = pd.DataFrame(
        {
            "temp": rng.normal(60, 2, 124),
            "c2h2": rng.uniform(0, 1, 124) + 30 * (labels == "arc"),
            "relay": np.where(labels == "trip", "open", "closed"),
        }
    )
    table.loc[3, "c2h2"] = np.nan  # One gap in training teaches nothing about gaps.
    return table, labels


@pytest.mark.slow
def test_a_missing_value_is_a_problem_only_where_it_could_change_the_answer():
    model = Diagnoser().fit(*gases())
    new = {"temp": [60, np.nan, 60], "c2h2": [np.nan, 30.5, 0.5], "relay": ["closed"] * 2 + ["?"]}
    answers = model.diagnose(pd.DataFrame(new))
    assert answers["prediction"].fillna("").tolist() == ["", "arc", ""]
    assert "c2h2" in answers["problem"][0]
    assert "relay" in answers["problem"][2]
    assert "no known value for temp" in answers["reason"][1]


def test_a_detector_calls_no_row_healthy_that_lacks_a_reading():
    model = Diagnoser().fit(gases()[0][["temp", "c2h2"]][:100])
    answers = model.diagnose(pd.DataFrame({"temp": [60, 60, 200], "c2h2": [0.5, np.nan, np.nan]}))
    assert answers["prediction"].fillna("").tolist() == ["healthy", "", "abnormal"]


def test_a_table_s_features_have_names_and_follow_its_columns():
    table = gases()[0]
    features = Features().set_output(transform="pandas").fit(table)
    found = features.transform(table[["relay", "c2h2", "temp"]])
    assert found["relay is open"].sum() == 12
    assert found["c2h2 is empty"].idxmax() == 3
    ratios = found["log temp"] - found["log c2h2"]
    np.testing.assert_allclose(found["log temp / c2h2"], ratios)


def test_a_signal_s_features_work_in_a_pipeline():
    train, test = (simulate.breaker(6, samples=200, seed=seed) for seed in (0, 1))
    features = Features("transient", rate=1000, channels=["coil"])
    pipeline = make_pipeline(features, DecisionTreeClassifier(random_state=0))
    pipeline.fit(np.array(train.signals), train.labels)
    assert pipeline.score(np.array(test.signals), test.labels) > 0.7
    assert "time in ms to the dip in coil" in features.get_feature_names_out()


@pytest.mark.slow
def test_features_pass_scikit_learn_s_checks():
    results = check_estimator(Features(), on_skip=None, on_fail=None)
    assert not {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
