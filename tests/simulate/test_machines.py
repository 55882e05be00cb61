from dataclasses import replace

import numpy as np
import pytest
from scipy import signal as scipy_signal

from rarefault import InputError, simulate
from rarefault.machine import (
    FAULT_TABLE,
    Bearing,
    Fault,
    GearMesh,
    Machine,
    Motor,
    Pattern,
    Sensor,
)

RATE = 25_600
MACHINE = Machine(
    rpm=1440,
    bearings=[Bearing(bpfo=3.58, bpfi=5.42, bsf=2.36, ftf=0.4)],
    gears=[GearMesh(23, driven="output", driven_teeth=61)],
    motor=Motor(50, 4),
)


def added(faults, machine=MACHINE, **options):
    """What the faults add, to within the 4 % by which the load differs between recordings."""
    sick = simulate.record_vibration(machine, faults, noise=0, **options)
    sound = simulate.record_vibration(machine, dict.fromkeys(faults, 0), noise=0, **options)
    return sick - sound


def spectrum(x, rate=RATE):
    """Frequencies, and the RMS of a tone at each."""
    frequencies, power = scipy_signal.periodogram(x, rate, "flattop", scaling="spectrum")
    return frequencies, np.sqrt(power)


def level(x, frequency, rate=RATE):
    frequencies, levels = spectrum(x, rate)
    return levels[np.abs(frequencies - frequency).argmin()]


def velocity(x):
    frequencies, power = scipy_signal.periodogram(x * 9806.65, RATE, "hann")
    inside = (frequencies >= 10) & (frequencies <= 1000)
    return np.sqrt(np.sum(power[inside] / (2 * np.pi * frequencies[inside]) ** 2) * frequencies[1])


@pytest.mark.parametrize("fault", ["unbalance", "misalignment", "looseness", "rub"])
def test_a_rotor_fault_adds_four_millimetres_a_second_for_each_unit_of_severity(fault):
    assert velocity(added({fault: 1})[0]) == pytest.approx(4, rel=0.12)
    assert velocity(added({fault: 0.5})[0]) == pytest.approx(2, rel=0.12)


@pytest.mark.parametrize(
    ("fault", "order"),
    [
        *[("outer", 3.58), ("inner", 5.42), ("ball", 4.72), ("cage", 0.4)],
        *[("gear", 1), (("gear", "gear on output"), 23 / 61)],
    ],
)
def test_impacts_repeat_at_their_order_through_a_run_up(fault, order):
    impacts = added({fault: 1}, rpm=(1200, 1800))[0]
    band = scipy_signal.butter(8, 2000, "high", fs=RATE, output="sos")
    envelope = np.abs(scipy_signal.hilbert(scipy_signal.sosfiltfilt(band, impacts)))
    spacing = 0.7 * RATE / (30 * order)
    peaks, _ = scipy_signal.find_peaks(envelope, 0.01 * envelope.max(), distance=spacing)
    turns = 20 * peaks / RATE + 2.5 * (peaks / RATE) ** 2
    assert 1 / np.median(np.diff(turns)) == pytest.approx(order, rel=0.015)


def test_a_damaged_gear_has_sidebands_at_its_own_shafts_speed():
    sound = simulate.record_vibration(MACHINE, seconds=4)[0]
    sick = simulate.record_vibration(MACHINE, [("gear", "gear on output")], seconds=4)[0]
    mesh, sideband = 23 * 24, 23 * 24 * (1 + 1 / 61)
    assert level(sick, sideband) / level(sick, mesh) == pytest.approx(0.25, abs=0.08)
    assert level(sound, sideband) / level(sound, mesh) < 0.1


def test_a_new_entry_of_the_fault_table_is_simulated(monkeypatch):
    whirl = Fault("shaft", "oil whirl", (Pattern("shaft", 0.45, harmonics=(1,)),), "")
    monkeypatch.setitem(FAULT_TABLE, "whirl", whirl)
    data = simulate.rotating({"whirl+outer": 1}, description=MACHINE, rpm=3000)
    frequencies, levels = spectrum(data.signals[0][0])
    assert frequencies[levels[frequencies < 40].argmax()] == pytest.approx(22.5, abs=0.5)


def test_an_axial_sensor_barely_feels_unbalance_and_the_tacho_counts_turns():
    machine = replace(MACHINE, sensors=[Sensor("h"), Sensor("a", "axial")])
    radial, axial = added({"unbalance": 1}, machine)
    assert velocity(axial) < 0.2 * velocity(radial)
    data = simulate.rotating({"healthy": 1}, description=machine, run_up=0.4, tacho=True)
    assert data.channels == ("h", "a", "tacho")
    speeds = 60 * RATE / np.diff(np.flatnonzero(np.diff(1 * (data.signals[0][2] > 2.5)) == 1))
    assert speeds[[0, -1]] / data.info["true_rpm"][0] == pytest.approx([0.8, 1.2], abs=0.02)


@pytest.mark.slow
def test_sound_machines_differ_but_stay_below_zone_c_and_like_themselves():
    levels = []
    for seed in range(12):
        machine = replace(simulate.random_machine(seed), iso_group=2, iso_support="rigid")
        days = [simulate.record_vibration(machine, individual=seed, seed=day) for day in (0, 1)]
        levels.append([velocity(signal[0]) for signal in days])
    first, second = np.transpose(levels)
    assert 1.5 * first.min() < first.max() < 2.8
    assert first == pytest.approx(second, rel=0.25)


def test_motor_currents_have_the_stated_sidebands_and_negative_sequence():
    def negative_sequence(currents):
        _, power = scipy_signal.periodogram(
            np.exp(2j * np.pi * np.arange(3) / 3) @ currents, return_onesided=False
        )
        return np.sqrt(power[len(power) // 2 :].sum() / power[: len(power) // 2].sum())

    for faults, low, high in [((), -75, -55), (["rotor_bar"], -42, -38)]:
        current = simulate.record_currents(MACHINE, faults, load=0.5)[0]
        ratio = level(current, 48, 2000) / level(current, 50, 2000)  # A slip of 2 %.
        assert low < 20 * np.log10(ratio) < high
    assert negative_sequence(simulate.record_currents(MACHINE)) < 0.05
    stator = simulate.record_currents(MACHINE, "stator")
    assert negative_sequence(stator) == pytest.approx(0.15, abs=0.035)


def test_a_fleet_starts_healthy_and_meets_every_fate():
    data = simulate.fleet(9, days=10, seconds=0.1)
    info = data.info.assign(rms=[signal.std() for signal in data.signals])
    assert info["time"].is_monotonic_increasing
    assert set(info.groupby("asset").head(4)["label"]) == {"healthy"}
    assert sorted(info["asset"].value_counts()) == [8] + [10] * 8
    first, last = info.groupby("asset").first(), info.groupby("asset").last()
    rises = (last["rms"] / first["rms"]).groupby(last["label"]).max()
    assert set(rises.index) > {"outer", "unbalance", "misalignment", "gear"}
    assert rises["stopped"] < 0.05 and rises["healthy"] < 1.3 < rises["outer"] < rises["bad_sensor"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: simulate.rotating({"outer+rust": 1}), "no simulated vibration fault 'rust'"),
        (lambda: simulate.rotating({"gear": 1}, description=Machine(rpm=900)), "has no gear"),
        (lambda: simulate.rotating(description=Machine()), "no `rpm`"),
        (lambda: simulate.rotating(severity=-1), "Give 0 or more"),
        (lambda: simulate.induction(description=Machine(rpm=900)), "Describe a `motor`"),
        (lambda: simulate.record_vibration(MACHINE, [("outer", "left")]), "Choose from: bearing"),
        (lambda: simulate.fleet(10**9), "fewer or shorter"),
    ],
)
def test_what_cannot_be_simulated_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
