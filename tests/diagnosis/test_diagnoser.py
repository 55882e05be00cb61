from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from sklearn.base import clone
from sklearn.svm import LinearSVC

from rarefault import Dataset, Diagnoser, InputError, simulate
from rarefault.data.segments import segments
from rarefault.errors import RarefaultWarning

SIMULATED = {
    "current": lambda seed: simulate.pmsm(6, seconds=0.5, seed=seed),
    "transient": lambda seed: simulate.breaker(6, samples=300, seed=seed),
    "series": lambda seed: segments(simulate.gearbox(days=24, overheat_days=10, seed=seed), 72)[0],
    "vibration": lambda seed: simulate.bearing(2, seconds=0.7, seed=seed),
}


def gases(counts, seed, gap=1.5):
    """Amounts of any size, in which only a ratio tells the classes apart."""
    rng = np.random.default_rng(seed)
    codes = np.repeat(np.arange(len(counts)), counts)
    logs = rng.normal(3, 2, (len(codes), 1)) + rng.normal(0, 0.3, (len(codes), 2))
    table = pd.DataFrame(np.exp(logs + np.outer(codes, [gap, 0])), columns=["H2", "CH4"])
    return table, np.array(["healthy", "arc", "007"])[codes]


@pytest.fixture(scope="module")
def table_model():
    return Diagnoser().fit(*gases([120, 10, 10], 0))


@pytest.mark.slow
@pytest.mark.parametrize("kind", SIMULATED)
def test_learns_each_kind_and_answers_each_example_on_its_own(kind, tmp_path):
    model, new = Diagnoser().fit(SIMULATED[kind](0)), SIMULATED[kind](1)
    answers = model.diagnose(new)
    assert model.score(new, new.labels) > 0.8
    assert (answers["reason"] != "").mean() > 0.9
    model.save(tmp_path / "model")
    alone = Diagnoser.load(tmp_path / "model").predict_proba(new.take([3]))
    np.testing.assert_allclose(alone, model.predict_proba(new)[[3]], atol=1e-4)


@pytest.mark.slow
def test_a_table_is_learnt_from_its_ratios_and_matched_by_name(table_model):
    table, truth = gases([100, 100, 100], 1)
    answers = table_model.diagnose(table[["CH4", "H2"]].assign(note="x"))
    assert (answers["prediction"] == truth).mean() > 0.85
    assert answers["reason"].iloc[-1].startswith("H2 / CH4 is ")
    assert (table_model.predict(table.to_numpy()) == answers["prediction"]).all()
    with pytest.raises(InputError, match="lacks these columns: CH4"):
        table_model.predict(table[["H2"]])


def test_odd_rows_are_flagged(table_model):
    rows = {"H2": [20, 1e12, np.nan, np.nan, np.inf], "CH4": [20, 20, 20, np.nan, 1]}
    answers = table_model.diagnose(pd.DataFrame(rows))
    assert answers["novel"][:2].tolist() == [False, True]
    assert "depends on H2" in answers["problem"][2]
    assert answers["prediction"].isna().tolist() == [False, False, True, True, True]


@pytest.mark.slow
def test_confidence_matches_accuracy_where_classes_overlap():
    model = Diagnoser().fit(*gases([200, 100], 0, gap=0.5))
    table, truth = gases([1000, 1000], 1, gap=0.5)
    answers = model.diagnose(table)
    accuracy = (answers["prediction"] == truth).mean()
    assert answers["confidence"].mean() == pytest.approx(accuracy, abs=0.06)


@pytest.mark.slow
def test_shuffled_labels_score_at_chance():
    table, labels = gases([150, 150], 0)
    model = Diagnoser().fit(table, np.random.default_rng(0).permutation(labels))
    assert model.facts()["held_out"]["balanced_accuracy"] == pytest.approx(0.5, abs=0.07)
    assert model.diagnose(table)["confidence"].mean() < 0.62


def test_synthetic_rows_and_lone_examples_are_never_tested():
    table, labels = gases([30, 20, 1], 0)
    made = np.isin(np.arange(51), range(35, 50))
    model = Diagnoser(classifier="linear").fit(Dataset.from_arrays(table, labels, synthetic=made))
    assert model.facts()["held_out"]["tested"] == {"arc": 5, "healthy": 30}
    assert model.facts()["held_out"]["balanced_accuracy"] is None
    assert "not measurable" in model.summary()


@pytest.mark.slow
def test_false_alarms_move_the_threshold_or_are_said_to_lack_data():
    healthy = gases([3000], 1)[0]
    for rate in (0.02, 0.3):
        model = Diagnoser(classifier="linear", false_alarms=rate).fit(*gases([600, 30], 0, gap=0.5))
        assert np.mean(model.predict(healthy) != "healthy") == pytest.approx(rate, rel=0.5)
    with pytest.warns(RarefaultWarning, match="too little healthy data"):
        Diagnoser(classifier="linear", false_alarms=0.001).fit(*gases([50, 10], 0))


@pytest.mark.parametrize(
    ("augment", "classifier"),
    [("smote", "svm"), ("none", "elm"), (SMOTE(k_neighbors=2), LinearSVC())],
)
def test_a_recipe_can_be_spelt_out(augment, classifier):
    model = Diagnoser(augment, classifier).fit(*gases([60, 10], 0))
    assert model.score(*gases([50, 50], 1)) > 0.85


@pytest.mark.slow
def test_follows_scikit_learn_and_repeats_itself(table_model):
    table, labels = gases([120, 10, 10], 0)
    again = clone(table_model).fit(table, labels)
    np.testing.assert_array_equal(again.predict_proba(table), table_model.predict_proba(table))
    numbered = Diagnoser(classifier="linear").fit(table.to_numpy(), (labels == "arc") * 7)
    assert numbered.predict(table.to_numpy()).dtype.kind == "i"


@pytest.mark.slow
def test_target_labels_are_never_read():
    data, target = SIMULATED["current"](0), SIMULATED["current"](1)
    wrong = replace(target, info=target.info.assign(label="healthy"))
    first, second = (Diagnoser(classifier="linear").fit(data, target=t) for t in (target, wrong))
    assert first.facts() == second.facts()
    assert sum(first.facts()["target"]["shares"].values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"augment": "magic"}, "no generator 'magic'"),
        ({"adapt": "maan"}, "needs `target=`"),
        ({"unseen": ["inner"]}, "this is table data"),
        ({"false_alarms": 5}, "between 0 and 1"),
    ],
)
def test_bad_options_say_why(options, message):
    with pytest.raises(InputError, match=message):
        Diagnoser(**options).fit(*gases([9, 9], 0))
