"""The default baseline, resemblance and discriminants, and a kind that gets them for free."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rarefault import Dataset, Diagnoser, simulate
from rarefault.data.segments import class_weights
from rarefault.kinds import Kind, kind_of
from rarefault.kinds.base import by_channel
from rarefault.kinds.discriminants import RidgeDiscriminant, ShrunkDiscriminant


def baseline_of(data, rate=0.01):
    kind = kind_of(data.kind)
    return kind.fit_baseline(kind.measure(data), data.info, rate, np.random.default_rng(0))


def examine(baseline, data):
    return baseline.examine(kind_of(data.kind).measure(data))


def pump(count, seed, load=(0, 10), **shifts):
    """Four readings that all follow the load."""
    rng = np.random.default_rng(seed)
    values = rng.uniform(*load, (count, 1)) + rng.normal(0, 0.1, (count, 4))
    table = pd.DataFrame(values, columns=["flow", "head", "power", "heat"])
    return table + [shifts.get(name, 0) for name in table]


def table(frame):
    return Dataset.from_arrays(frame)


@pytest.mark.parametrize("tail", [0.3, 1.5])
def test_the_stated_rate_holds_however_heavy_the_tails(tail):
    rng = np.random.default_rng(0)
    train, new = (table(rng.lognormal(0, tail, (count, 3))) for count in (800, 3000))
    baseline = baseline_of(train, 0.03)
    assert np.mean(examine(baseline, new).scores > 1) == pytest.approx(0.03, abs=0.015)
    assert not baseline.calibration().warnings


def test_one_mislabelled_row_does_not_blind_the_baseline():
    baseline = baseline_of(table(pd.concat([pump(60, 0), pump(1, 1, heat=50)])))
    assert (examine(baseline, table(pump(20, 2, heat=3))).scores > 1).all()
    assert "Healthy example 61" in baseline.calibration().warnings[0]


def test_a_reason_names_what_departs_and_agrees_with_the_score():
    baseline = baseline_of(table(pump(300, 0)))
    hot = examine(baseline, table(pump(5, 1, load=(3, 5), heat=2)))
    assert set(hot.reasons) == {"unlike the healthy data; heat does not fit the other readings"}
    assert examine(baseline, table(pump(1, 1, heat=40))).reasons[0].count("heat is 4") == 1
    assert examine(baseline, table(pump(1, 2))).reasons[0].startswith("like the healthy data")


@pytest.mark.parametrize("count", [2, 3, 8])
@pytest.mark.parametrize(
    ("make", "fault"),
    [
        (partial(simulate.breaker, samples=300), "sticking_core"),
        (partial(simulate.induction, description=simulate.random_machine(0), seconds=1), "stator"),
    ],
    ids=["coil", "motor"],
)
def test_a_few_healthy_examples_are_enough(make, fault, count):
    baseline = baseline_of(make({"healthy": count}, seed=0))
    scores = examine(baseline, make({"healthy": 8, fault: 2}, seed=1)).scores
    assert np.mean(scores[:8] > 1) <= 0.25
    assert scores[8:].min() > 1


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(1, 30), st.integers(1, 5), st.integers(0, 99))
def test_any_small_table_gives_finite_scores_of_each_row_alone(rows, columns, seed):
    rng = np.random.default_rng(seed)
    values = rng.choice([0, 1, 2.5, -1e6, np.nan], (rows + 4, columns))
    baseline, new = baseline_of(table(values[:rows])), table(values[rows:])
    scores = examine(baseline, new).scores
    assert np.isfinite(scores).all()
    assert examine(baseline, new.take([2])).scores == pytest.approx(scores[[2]], abs=1e-3)


@pytest.mark.slow
def test_a_fault_is_known_at_another_load_and_an_unknown_one_is_abnormal():
    train = pd.concat([pump(300, 0), pump(5, 1, load=(0, 2), head=-2)])
    model = Diagnoser().fit(train, ["healthy"] * 300 + ["leak"] * 5)
    assert (model.predict(pump(30, 2, load=(6, 9), head=-2)) == "leak").all()
    assert (model.predict(pump(30, 3, heat=3)) == "abnormal").all()
    worse = model.diagnose(pump(30, 4, head=-12))
    assert (worse["prediction"] == "leak").all()
    assert worse["confidence"].max() < 0.9  # Only its direction is known.


@pytest.mark.parametrize("learner", [ShrunkDiscriminant, RidgeDiscriminant])
def test_discriminants_see_a_small_fault_under_a_large_common_swing(learner):
    rng = np.random.default_rng(0)
    swing, mark = rng.normal(size=(2, 200))

    def rows(codes, conditions):
        noise = rng.normal(0, 0.1, (len(codes), 200))
        return noise + np.outer(conditions, swing) + 0.1 * np.outer(codes, mark)

    codes = np.repeat([0, 1], [60, 5])
    train = rows(codes, np.r_[rng.normal(0, 3, 60), np.full(5, 3)])
    fitted = learner().fit(train, codes, class_weights(codes), 0)
    truth = np.arange(100) % 2
    assert (fitted.probabilities(rows(truth, np.full(100, -3))).argmax(1) == truth).mean() > 0.95


class Hum(Kind):
    name = "hum"
    usual_window = 64

    def readings(self, X, rate, channels):
        return by_channel({"level of": X.std(-1), "offset of": X.mean(-1)}, channels)


@pytest.mark.slow
def test_a_new_kind_needs_only_its_readings(tmp_path):
    rng = np.random.default_rng(0)

    def hums(*levels):
        return rng.normal(size=(len(levels), 1, 1024)) * np.reshape(levels, (-1, 1, 1))

    train = Dataset.from_arrays(
        hums(*[1] * 20, 2, 2, 2), ["healthy"] * 20 + ["loud"] * 3, kind="hum"
    )
    Diagnoser().fit(train).save(tmp_path / "model")
    new = hums(1, 2, 1, 1)
    new[2] += 5
    new[3, :, -128:] += 5  # A late fault is not averaged away.
    said = Diagnoser.load(tmp_path / "model").predict(Dataset.from_arrays(new, kind="hum"))
    assert said.tolist() == ["healthy", "loud", "abnormal", "abnormal"]
