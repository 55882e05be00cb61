from dataclasses import replace

import numpy as np
import pytest

from rarefault import simulate
from rarefault.data import Dataset
from rarefault.errors import InputError
from rarefault.kinds.vibration.baseline import VibrationBaseline
from rarefault.kinds.vibration.measuring import measure

ORDERS = ["bpfo", "bpfi", "bsf", "ftf"]


def baseline_of(data):
    return VibrationBaseline.fit(measure(data), 0.01, np.random.default_rng(0))


def examined(baseline, data):
    return baseline.examine(measure(data))


def with_band(decibels, low=2000, high=3000):
    def change(x):
        frequencies = np.fft.rfftfreq(x.shape[1], 1 / 12_000)
        inside = (frequencies > low) & (frequencies < high)
        return np.fft.irfft(np.fft.rfft(x) * np.where(inside, 10 ** (decibels / 20), 1))

    return change


@pytest.fixture(scope="module")
def baseline(rig):
    return baseline_of(rig.healthy(10))


@pytest.mark.slow
def test_gain_noise_and_another_speed_raise_no_alarm(rig, baseline):
    rng, new = np.random.default_rng(0), rig.healthy(5, 1)
    harmless = [
        rig.altered(new, lambda x: x * 2**0.5),
        rig.altered(new, lambda x: x + rng.normal(0, x.std() / 2, x.shape)),
        rig.healthy(5, 2, rpm=1100),
    ]
    found = examined(baseline, Dataset.concat(harmless))
    assert found.scores.max() < 1
    assert set(found.findings) == {""}


@pytest.mark.parametrize("recordings", [1, 10])
def test_a_small_defect_is_named_at_another_speed(rig, recordings):
    small = rig({"inner": 2, "outer": 2}, 1, rpm=1300, severity=0.5)
    found = examined(baseline_of(rig.healthy(recordings)), small)
    assert found.scores.min() > 1
    assert found.findings == small.labels.tolist()
    assert "outer-race defect" in found.reasons[-1]


def test_a_rise_in_a_band_is_an_alarm_that_names_no_fault(rig, baseline):
    found = examined(baseline, rig.altered(rig.healthy(1, 1), with_band(14)))
    assert (found.scores[0] > 1, found.findings[0]) == (True, "")
    assert 2000 < int(found.reasons[0].split("near ")[1].split()[0]) < 3000


def test_a_fall_is_an_alarm_except_to_a_monitor(rig, baseline):
    fallen = rig.altered(rig.healthy(1, 1), with_band(-20, 1000, 4000))
    assert examined(baseline, fallen).scores[0] > 1 > examined(baseline.for_trends(), fallen).scores


@pytest.mark.parametrize(
    ("fault", "tones"),
    [
        ("unbalance", {1: 0.3}),
        ("misalignment", {1: 0.03, 2: 0.25, 3: 0.08}),
        ("looseness", dict.fromkeys(range(1, 9), 0.12)),
    ],
)
def test_a_rotor_fault_is_named_without_a_unit(rig, fault, tones):
    baseline = baseline_of(rig.without(rig.healthy(10), "unit"))
    found = examined(baseline, rig.without(rig.shaken(fault, tones, 1), "unit"))
    assert found.findings == [fault] * 2


def test_eleven_millimetres_a_second_are_never_healthy(rig):
    rough = baseline_of(rig.shaken("healthy", {1: 0.1}, 0, 1))  # One recording gives wide limits.
    found = examined(rough, rig.shaken("unbalance", {1: 0.3}, 1, 3))
    assert found.scores.min() > 1
    assert all("zone D" in reason for reason in found.reasons)


@pytest.mark.parametrize("column", ["rpm", "load"])
def test_what_a_condition_does_is_learned_from_healthy_data(rig, column):
    low, high = (1000, 2000) if column == "rpm" else (0, 100)

    def at(value, decibels, seed, count):
        data = rig.healthy(count, seed, rpm=value if column == "rpm" else 1800)
        return rig.altered(
            replace(data, info=data.info.assign(**{column: value})), with_band(decibels)
        )

    baseline = baseline_of(Dataset.concat([at(low, 0, 0, 5), at(high, 20, 1, 5)]))
    assert examined(baseline, at(high, 20, 2, 2)).scores.max() < 1
    assert examined(baseline, at(low, 20, 2, 2)).scores.min() > 1


def test_a_defect_in_the_healthy_data_is_pointed_out_and_counts_once_it_grows(rig, baseline):
    flawed = baseline_of(rig({"outer": 4}, severity=0.4))
    (warning,) = flawed.calibration().warnings
    assert "outer-race defect" in warning
    assert not any("defect" in warning for warning in baseline.calibration().warnings)
    assert examined(flawed, rig({"outer": 2}, 1, severity=0.3)).scores.max() < 1
    assert examined(flawed, rig({"outer": 2}, 1, severity=3)).findings == ["outer"] * 2


def test_a_defect_is_found_in_a_run_up():
    machine = simulate.random_machine(1, ["outer"])

    def record(faults, rpm, seeds):
        signals = [
            simulate.record_vibration(machine, faults, rpm=rpm, seconds=1.5, rate=16_000, seed=seed)
            for seed in seeds
        ]
        return replace(Dataset.from_arrays(signals, rate=16_000), machine=machine)

    baseline, rising = (
        baseline_of(record((), None, [0, 1])),
        (0.85 * machine.rpm, 1.15 * machine.rpm),
    )
    assert examined(baseline, record((), rising, [2])).scores[0] < 1
    assert examined(baseline, record("outer", rising, [2])).findings == ["outer"]


def test_a_passing_rise_is_found_with_its_time(rig, baseline):
    signal = np.hstack(rig.healthy(1, 1, seconds=12).signals)
    signal[:, 84_000:96_000] = with_band(15)(signal[:, 84_000:96_000])
    (reason,) = examined(baseline, replace(rig.healthy(1), signals=[signal])).reasons
    assert "from 7.0 s to 8.0 s" in reason


@pytest.mark.parametrize("missing", [ORDERS, ["rpm", *ORDERS], ["rate", "rpm", *ORDERS]])
def test_it_works_with_whatever_is_stated(rig, missing):
    test = rig.without(rig({"healthy": 2, "outer": 2}, 1, severity=2), *missing)
    found = examined(baseline_of(rig.without(rig.healthy(4), *missing)), test)
    assert (found.scores > 1).tolist() == [False, False, True, True]


def test_a_higher_rate_is_judged_and_what_cannot_be_compared_is_refused(rig, baseline):
    assert examined(baseline, rig({"outer": 1}, rate=48_000, resonance=3000)).findings == ["outer"]
    with pytest.raises(InputError, match="does not cover"):
        examined(baseline, rig.healthy(1, rate=8000))
    with pytest.raises(InputError, match="too short"):
        examined(baseline, rig.healthy(1).cut(0, 0, 300))
