import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from rarefault import io, simulate
from rarefault.data import Dataset
from rarefault.diagnosis import VibrationRecipe
from rarefault.errors import InputError

ORDERS = ["bpfo", "bpfi", "bsf", "ftf"]
DEFECTS = ("inner", "outer", "ball", "cage")
OTHER_RIG = {
    "rate": 20_000,
    "rpm": 1100,
    "resonance": 7500,
    "orders": io.bearing_orders(13, 8, 45),
}


def bearings(counts=2, seed=0, **rig):
    return simulate.bearing(counts, seconds=1, seed=seed, **rig)


def fitted(data, target=None, unseen=()):
    return VibrationRecipe(unseen, random_state=0).fit(data, target)


def accuracy(recipe, data):
    picks = recipe.probabilities(data.without_labels()).argmax(axis=1)
    return np.mean(recipe.classes_[picks] == data.labels)


def reasons(recipe, data):
    probabilities, explain = recipe.examine(data)
    return explain(probabilities.argmax(axis=1))


def without(data, *columns):
    return replace(data, info=data.info.drop(columns=list(columns)))


def shaken(label, amplitudes, seed, count=2):
    """Healthy bearings with tones at multiples of shaft speed."""
    data = bearings({"healthy": count}, seed)
    angles = 2 * np.pi * 30 * np.arange(12_000) / 12_000
    tones = sum(level * np.sin(order * angles) for order, level in amplitudes.items())
    info = data.info.drop(columns="fault").assign(label=label)
    return replace(data, info=info, signals=[x + tones for x in data.signals])


@pytest.fixture(scope="module")
def recipe():
    return fitted(bearings(1))


def test_one_recording_a_class_holds_at_another_speed_and_gain(recipe):
    test = bearings(3, seed=1, rpm=1100)
    assert accuracy(recipe, replace(test, signals=[9.81 * x for x in test.signals])) == 1


@pytest.mark.parametrize("missing", [ORDERS, ["rpm", *ORDERS], ["rate", "rpm", *ORDERS]])
def test_orders_are_learned_where_nothing_is_stated(missing):
    train, test = (without(bearings(n, seed), "fault", *missing) for seed, n in ((0, 1), (1, 3)))
    for data in (train, test):
        data.info["label"] = data.info["label"].factorize()[0]
    assert accuracy(fitted(train), test) == 1


def test_the_orders_of_the_wrong_bearing_do_little_harm():
    train, test = bearings(1), bearings(3, 1, rpm=1400)
    for data in (train, test):
        data.info[ORDERS] *= 1.12
    assert accuracy(fitted(train), test) > 0.9


def test_a_recording_without_facts_gets_the_training_machines(recipe):
    assert accuracy(recipe, without(bearings(seed=1), "rpm", *ORDERS)) == 1


def test_no_family_is_claimed_without_the_speed_of_a_variable_machine():
    varied = fitted(bearings(2, rpm=[1200, 1800]))
    assert "envelope" not in reasons(varied, without(bearings({"outer": 1}, 1), "rpm"))[0]


def test_shaft_faults_are_told_apart_and_explained():
    faults = {"healthy": {1: 0}, "unbalance": {1: 0.8}, "misalignment": {2: 0.5, 3: 0.1}}
    train, test = (
        Dataset.concat([shaken(*fault, seed + n) for n, fault in enumerate(faults.items())])
        for seed in (0, 10)
    )
    model = fitted(train)
    assert accuracy(model, test) == 1
    assert "vibration at 2x shaft speed is" in reasons(model, test)[-1]


@pytest.mark.parametrize("real", [{"healthy": 1}, {"healthy": 1, "inner": 2}])
def test_defects_that_were_never_recorded_are_named(real):
    model = fitted(bearings(real), unseen=[fault for fault in DEFECTS if fault not in real])
    assert accuracy(model, bearings(dict.fromkeys(["healthy", *DEFECTS], 2), 1, rpm=1500)) == 1


def test_a_family_of_the_healthy_machine_raises_no_alarm():
    healthy = bearings({"outer": 4}, severity=0.3)
    healthy.info[["label", "fault"]] = "healthy"
    model = fitted(healthy, unseen=["inner", "outer"])
    assert accuracy(model, healthy) == 1
    assert accuracy(model, bearings({"outer": 2}, 1, severity=3)) == 1


@pytest.mark.parametrize("held", [2, {"healthy": 9, "outer": 1}, {"inner": 2}])
def test_adapting_to_another_machine_whatever_classes_it_holds(held):
    model = fitted(bearings(), bearings(held, 1, **OTHER_RIG).without_labels())
    assert accuracy(model, bearings(2, 2, **OTHER_RIG)) == 1
    assert model.verdict_.adapted


def test_target_labels_are_never_read():
    target, test = bearings(seed=1, rpm=1500), bearings(1, 2, rpm=1500)
    wrong = replace(target, info=target.info.assign(label="healthy", fault="healthy"))
    answers = [fitted(bearings(), t).probabilities(test) for t in (target.without_labels(), wrong)]
    np.testing.assert_array_equal(*answers)


def test_adaptation_is_dropped_where_nothing_can_name_the_target():
    train = without(Dataset.concat([shaken("a", {1: 0}, 0), shaken("b", {1: 0.8}, 1)]), *ORDERS)
    hum = np.cumsum(np.random.default_rng(0).normal(size=(4, 1, 12_000)), axis=-1)
    target = Dataset.from_arrays(hum, rate=12_000, rpm=1800)
    model = fitted(train, target)
    assert not model.verdict_.adapted
    np.testing.assert_array_equal(model.probabilities(target), fitted(train).probabilities(target))


def test_self_training_that_swaps_classes_is_dropped(monkeypatch):
    def swapped(blend, target):
        return replace(
            target, codes=(target.recordings < 4).astype(int), groups=-1 - target.recordings
        )

    train, target = (
        Dataset.concat([shaken("a", {1: 0}, seed, 4), shaken("b", {1: 0.8}, seed + 1, 4)])
        for seed in (0, 2)
    )
    assert fitted(train, target).verdict_.adapted
    monkeypatch.setattr("rarefault.kinds.vibration.adaptation._named", swapped)
    model = fitted(train, target)
    assert not model.verdict_.adapted
    np.testing.assert_array_equal(model.probabilities(target), fitted(train).probabilities(target))


def test_an_answer_does_not_depend_on_other_examples(recipe):
    test = bearings(seed=1, rpm=[900, 1800])
    alone = [recipe.probabilities(test.take([row]))[0] for row in range(len(test))]
    np.testing.assert_allclose(recipe.probabilities(test), alone, atol=1e-9)


def test_a_reused_buffer_or_another_speed_is_measured_afresh(recipe):
    data = bearings({"outer": 1}, 1)
    assert "outer race" in reasons(recipe, data)[0]
    assert "outer race" not in reasons(recipe, replace(data, info=data.info.assign(rpm=1500)))[0]
    data.signals[0][:] = bearings({"inner": 1}, 1).signals[0]
    assert "inner race" in reasons(recipe, data)[0]


def test_reasons_give_what_was_measured(recipe):
    test = bearings({"healthy": 1, "inner": 1, "outer": 1}, 1, severity=2)
    healthy, inner, outer = reasons(recipe, test)
    assert healthy.startswith("no clear fault frequency")
    assert "shaft-speed sidebands: inner race" in inner
    assert outer.startswith("envelope peaks at 3.") and "harmonics: outer race" in outer
    against = recipe.reasons(test.take([2]), np.flatnonzero(recipe.classes_ == "healthy"))
    assert "outer race" in against[0]


def test_the_envelope_to_plot_peaks_at_its_mark(recipe):
    axis, heights, marks = recipe.envelope(bearings({"outer": 1}, 1), 0)
    assert axis[heights.argmax()] == pytest.approx(marks["outer race"][0], rel=0.02)


def test_a_saved_recipe_gives_the_same_answers(tmp_path):
    model, test = fitted(bearings({"healthy": 1}), unseen=["outer"]), bearings(1, 1)
    model.save(tmp_path / "model")
    loaded = VibrationRecipe.load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.probabilities(test), model.probabilities(test))
    assert reasons(loaded, test) == reasons(model, test)


def test_an_hour_takes_little_memory(recipe):
    second = bearings({"outer": 1}, 1)
    hour = replace(second, signals=[np.tile(second.signals[0].astype(np.float32), 3600)])
    tracemalloc.start()
    right = accuracy(recipe, hour)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert right == 1
    assert peak < 20e6


def test_a_much_higher_rate_is_answered_and_a_lower_one_refused(recipe):
    fast = simulate.bearing({"outer": 1}, seconds=1, rate=192_000, rpm=12_000, resonance=30_000)
    assert accuracy(recipe, fast) == 1
    with pytest.raises(InputError, match="does not cover"):
        recipe.probabilities(bearings(1, rate=8000))


def test_one_short_clip_of_each_measured_fault_holds_at_other_loads(shared):
    data = io.load(shared / "cwru")
    unloaded = data.numbers("load") == 0
    ends = (0.11 * data.numbers("rate")).astype(int)
    clips = data.cut(np.arange(len(data)), 0, ends)
    assert accuracy(fitted(clips.take(unloaded)), clips.take(~unloaded)) > 0.85
