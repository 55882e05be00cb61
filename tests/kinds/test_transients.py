from dataclasses import replace

import numpy as np
import pytest

from rarefault import Dataset, Diagnoser, simulate


@pytest.mark.slow
def test_all_of_a_longer_operation_is_looked_at():
    model = Diagnoser().fit(simulate.breaker({"healthy": 30, "low_voltage": 4}, samples=400))
    new = simulate.breaker({"healthy": 3}, samples=400, seed=1)
    rest = np.random.default_rng(0).normal(0, 0.004, (1, 1200))
    tails = rest, rest + 2, rest + (np.arange(1200) > 1150)
    answers = model.diagnose(
        replace(new, signals=list(map(np.hstack, zip(new.signals, tails, strict=False))))
    )
    assert answers["prediction"].tolist() == ["healthy", "abnormal", "abnormal"]
    assert "after healthy operations have ended" in answers["reason"][2]


def test_a_higher_rate_is_no_fault():
    model = Diagnoser().fit(simulate.breaker({"healthy": 40}, samples=400))
    new = simulate.breaker({"healthy": 10, "low_voltage": 5}, samples=3000, seed=1)
    assert model.predict(new).tolist() == ["healthy"] * 10 + ["abnormal"] * 5


@pytest.mark.slow
def test_a_fault_seen_at_one_temperature_is_named_at_another():
    rng, time = np.random.default_rng(0), np.linspace(0, 1, 80)

    def strokes(lags, warmth):
        steps = np.tanh(30 * (time - 0.3 - 0.004 * np.c_[lags]))
        X = steps + np.c_[warmth] * np.sin(5 * time) + rng.normal(0, 0.01, steps.shape)
        return Dataset.from_arrays(X, np.where(lags, "slow", "healthy"), kind="transient")

    model = Diagnoser().fit(strokes(np.arange(65) >= 60, np.r_[rng.uniform(-1, 1, 60), [0.9] * 5]))
    cold = strokes(np.arange(60) % 2, rng.uniform(-1, -0.5, 60))
    assert np.mean(model.predict(cold) == cold.labels) > 0.9
