from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import resample_poly

from rarefault import Dataset, Diagnoser, InputError, simulate
from rarefault.errors import RarefaultWarning

NOISE = np.random.default_rng(0).normal(size=(1, 6000))


@pytest.fixture(scope="module")
def bearings():
    data = simulate.bearing(3, seconds=0.5)
    return replace(data, info=data.info.assign(unit="g"))


@pytest.fixture(scope="module")
def model(bearings):
    return Diagnoser(classifier="linear").fit(bearings)


def beside_a_sound_one(data, change, **facts):
    pair = data.take([0, 0])
    info = pair.info.assign(**{name: [pair.info[name][0], value] for name, value in facts.items()})
    return replace(pair, info=info, signals=[pair.signals[0], change(pair.signals[0])])


@pytest.mark.parametrize(
    ("change", "facts", "cause"),
    [
        (np.zeros_like, {}, "dead or stuck"),
        (lambda x: np.where(np.arange(6000) > 3500, x[0, 3500], x), {}, "dead or stuck"),
        (lambda x: x.clip(*np.quantile(x, [0.1, 0.9])), {}, "clipped"),
        (lambda x: 0.05 * x.std() * NOISE, {}, "machine stopped"),
        (lambda x: x, {"rpm": 0}, "machine stopped"),
        (lambda x: np.where(np.arange(6000) == 9, np.nan, x), {}, "NaN"),
        (lambda x: x[:, :500], {}, "too short"),
        (lambda x: x[:, :0], {}, "too short"),
        (lambda x: x, {"rate": 6000}, "does not cover the model's band"),
        (lambda x: x, {"rate": np.nan}, "no sampling rate"),
        (lambda x: x, {"unit": "mm/s"}, "cannot be converted"),
        (lambda x: np.r_[x, x], {}, "2 channels"),
    ],
)
def test_a_bad_recording_gets_a_problem_and_no_answer(model, bearings, change, facts, cause):
    answers = model.diagnose(beside_a_sound_one(bearings, change, **facts))
    assert answers["prediction"].isna().tolist() == [False, True]
    assert answers["problem"][0] == "" and cause in answers["problem"][1]


@pytest.mark.parametrize(
    ("change", "facts"),
    [
        (lambda x: x * 9.80665, {"unit": "m/s2"}),
        (lambda x: resample_poly(x, 2, 1, axis=1), {"rate": 24000}),
        (lambda x: x + 100, {}),
    ],
)
def test_other_units_rates_and_offsets_give_the_same_answer(model, bearings, change, facts):
    answers = model.diagnose(beside_a_sound_one(bearings, change, **facts))
    assert answers["prediction"].tolist() == ["healthy", "healthy"]


def test_a_quiet_or_coarsely_read_machine_is_no_problem(model, bearings):
    for change in (lambda x: x / 10, lambda x: np.round(x / x.std())):
        assert model.diagnose(beside_a_sound_one(bearings, change))["problem"][1] == ""


def test_a_foreign_sound_is_novel(model, bearings):
    whistle = beside_a_sound_one(bearings, lambda x: 30 * x.std() * (NOISE + np.roll(NOISE, 2)))
    assert model.diagnose(whistle)["novel"].tolist() == [False, True]


def test_flat_tops_that_training_showed_are_no_problem():
    widths = np.random.default_rng(0).uniform(60, 140, (20, 1, 1))
    pulses = np.clip((widths - np.abs(np.arange(400) - 200)) / 20, 0, 1)
    data = Dataset.from_arrays(pulses, widths.ravel() > 100, kind="transient")
    model = Diagnoser(classifier="linear").fit(data)
    assert (model.diagnose(data)["problem"] == "").all()
    assert "dead" in model.diagnose(np.zeros((1, 1, 400)))["problem"][0]


@pytest.mark.slow
def test_channels_are_matched_by_name():
    data = simulate.pmsm(3, seconds=0.5)
    model = Diagnoser(classifier="linear").fit(data)
    info = data.info.drop(columns="unit", errors="ignore")
    turned = Dataset("current", info, [x[::-1] for x in data.signals], channels=data.channels[::-1])
    np.testing.assert_allclose(model.predict_proba(turned), model.predict_proba(data))
    with pytest.raises(InputError, match="lacks these channels: ia"):
        model.predict(replace(data, channels=("u", *data.channels[1:])))


def test_nan_samples_are_not_trained_on(bearings):
    with pytest.raises(InputError, match=r"Example 2: .*NaN"):
        Diagnoser().fit(beside_a_sound_one(bearings, lambda x: x * np.nan))


def test_a_detector_leaves_dead_recordings_out():
    data = simulate.pmsm({"healthy": 12}, seconds=0.5)
    with pytest.warns(RarefaultWarning, match="look unsound: 1. They are left out"):
        model = Diagnoser().fit(replace(data, signals=[0 * data.signals[0], *data.signals[1:]]))
    assert model.facts()["classes"]["healthy"] == 11


def test_a_dead_phase_that_is_a_class_is_diagnosed():
    data = simulate.pmsm({"healthy": 3, "short_5": 3}, seconds=0.5)
    for signal in data.signals[3:]:
        signal[0] = 0
    assert Diagnoser(classifier="linear").fit(data).score(data, data.labels) == 1
