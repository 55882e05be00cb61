from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from rarefault import Dataset, Diagnoser, InputError, simulate
from rarefault.data.held_out import alarm_threshold
from rarefault.data.segments import segments


def related(count, seed, offset=0.0):
    rng = np.random.default_rng(seed)
    load = rng.uniform(-5, 5, count)
    return pd.DataFrame({"load": load, "heat": load + rng.normal(offset, 0.2, count)})


def test_holds_its_false_alarm_rate_and_sees_a_broken_relation():
    model = Diagnoser(false_alarms=0.05).fit(related(600, 0))
    healthy, hot = model.diagnose(related(2000, 1)), model.diagnose(related(200, 2, offset=2))
    assert (healthy["prediction"] == "abnormal").mean() == pytest.approx(0.05, abs=0.025)
    assert (hot["prediction"] == "abnormal").mean() > 0.95
    assert ((healthy["score"] > 1) == (healthy["prediction"] == "abnormal")).all()


@pytest.mark.parametrize(
    "make",
    [
        lambda counts, seed: simulate.pmsm(counts, seconds=0.5, seed=seed),
        lambda counts, seed: simulate.breaker(counts, samples=300, seed=seed),
        lambda counts, seed: simulate.bearing(counts, seconds=0.5, seed=seed),
    ],
    ids=["current", "transient", "vibration"],
)
def test_healthy_signals_alone_give_a_detector(make):
    model, new = Diagnoser().fit(make({"healthy": 24}, 0).without_labels()), make(5, 1)
    abnormal = model.predict(new) == "abnormal"
    assert abnormal[new.labels == "healthy"].mean() <= 0.2
    assert abnormal[new.labels != "healthy"].mean() > 0.6
    assert "too little healthy data" in model.summary()


def test_a_series_is_judged_by_its_temperatures_against_load_and_ambient():
    days = segments(simulate.gearbox(days=130), 72)[0]
    model, later = Diagnoser().fit(days.take(range(120))), days.take(range(200, 260))  # In summer.
    assert "oil, generator, bearing, predicted from power, wind, speed, ambient" in model.summary()
    heat = 8 * np.isin(later.channels, ["oil", "bearing"])[:, None]
    hot = model.diagnose(replace(later, signals=[x + heat for x in later.signals]))
    assert (model.diagnose(later)["prediction"] == "abnormal").mean() < 0.1
    assert (hot["prediction"] == "abnormal").mean() > 0.8
    assert "unexplained heat in" in hot["reason"].max()
    assert (hot["end"] - hot["start"])[0] == pd.Timedelta(hours=12)


def test_a_lone_fault_is_not_taken_for_health():
    with pytest.raises(InputError, match="Add healthy ones"):
        Diagnoser().fit(Dataset.from_arrays(related(20, 0), ["inner"] * 20))


def test_a_threshold_needs_enough_scores():
    assert alarm_threshold(np.arange(1, 200), 0.01) == 198
    assert alarm_threshold(np.arange(1, 100), 0.01) == 99
    assert alarm_threshold(np.arange(1, 99), 0.01) is None
