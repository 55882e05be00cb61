from dataclasses import replace

import numpy as np
import pytest

from rarefault import Dataset, Diagnoser, simulate
from rarefault.kinds.series.channels import as_rates, find_counters

SENSORS = 100


def historian(days, seed):
    """Sensors that follow a daily load, then counters, flags, setpoints and channels that rest."""
    rng, rows = np.random.default_rng(seed), np.arange(144 * days)
    load = 1 + 0.5 * np.sin(rows * 2 * np.pi / 144) + rng.normal(0, 0.1, len(rows))
    sensors = np.outer(np.linspace(5, 50, SENSORS), load) + rng.normal(size=(SENSORS, len(rows)))
    rare = np.repeat(rng.random((12, days * 4)) < 0.05, 36, axis=1)
    others = [
        1e5 * seed + load.cumsum(),
        load.cumsum() % 500,
        1000 * seed + (rng.random(len(rows)) < 0.01).cumsum(),
        np.full(len(rows), 50.0),
        *rare[:4],
        *(70 + 5 * rare[4:8]),
        *(rare[8:] * rng.uniform(0, 20, (4, len(rows)))),
    ]
    return Dataset.from_arrays([np.vstack([sensors, others])], kind="series", rate=1 / 600)


def changed(data, channel, change):
    signal = data.signals[0].copy()
    signal[channel] = change(signal[channel])
    return replace(data, signals=[signal])


@pytest.fixture(scope="module")
def wide():
    return Diagnoser().fit(historian(22, 0)), historian(10, 1)


@pytest.mark.slow
def test_counters_flags_and_setpoints_cost_no_answer_and_raise_no_alarm(wide):
    model, later = wide
    assert (model.diagnose(historian(22, 0))["prediction"] == "healthy").all()
    assert (model.diagnose(later)["prediction"] == "healthy").mean() >= 0.95


@pytest.mark.slow
def test_one_channel_among_many_raises_the_alarm_or_is_found_stuck(wide):
    model, later = wide
    shifted = model.diagnose(changed(later, 40, lambda x: x + 25))
    assert (shifted["prediction"] == "abnormal").all()
    assert shifted["reason"].str.contains("channel 41").all()
    stuck = model.diagnose(changed(later, 40, np.mean))
    assert stuck["problem"].str.contains("stuck sensor.*channel 41").all()


@pytest.mark.slow
def test_a_dead_tag_is_named_and_the_rest_is_judged(wide):
    model, later = wide
    dead = changed(later, 7, lambda x: np.nan)
    answers = model.diagnose(dead)
    assert (answers["prediction"] == "healthy").mean() >= 0.95
    assert answers["reason"].str.endswith("no known value for channel 8").all()
    assert (model.diagnose(changed(dead, 40, lambda x: x + 25))["prediction"] == "abnormal").all()
    many = model.diagnose(changed(later, slice(30), lambda x: np.nan))
    assert many["problem"].str.startswith("dead sensor").all()


@pytest.mark.slow
def test_a_channel_that_no_temperature_depends_on_is_watched_too():
    data, rng = simulate.gearbox(days=40), np.random.default_rng(0)
    signals = [np.vstack([x, rng.normal(2, 0.2, x.shape[1])]) for x in data.signals]
    data = replace(data, signals=signals, channels=(*data.channels, "vibration"))
    model = Diagnoser().fit(data)
    assert "residuals of oil" in model.summary()
    assert (model.diagnose(changed(data, -1, lambda x: 2 * x))["prediction"] == "abnormal").all()
    holes = changed(data, 0, lambda x: np.where(np.arange(len(x)) % 30 == 5, np.nan, x))
    assert (model.diagnose(holes)["prediction"] == "healthy").all()


def test_counters_are_told_from_other_channels_and_survive_a_reset():
    rng = np.random.default_rng(0)
    steps = rng.uniform(1, 2, 300)
    daily, ramp = steps.cumsum() % 100, np.linspace(0, 9, 300) + rng.normal(size=300)
    signal = np.array([daily, -steps.cumsum(), ramp, steps > 1.9, np.zeros(300)])
    assert find_counters([signal]).tolist() == [True, True, False, False, False]
    rates = as_rates(signal[None], [0, 1])[0]
    assert 1 <= rates[0].min() <= rates[0].max() <= 2
    np.testing.assert_allclose(rates[1, :-1], -steps[1:])
