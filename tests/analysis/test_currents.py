import numpy as np
import pytest

import rarefault
from rarefault import simulate
from rarefault.analysis.currents import analyze_currents
from rarefault.machine import Belt, Machine, Motor

RATE = 1000
NAMEPLATE = Machine(rpm=1455, motor=Motor(50, 4))


def currents(components=(), seconds=8, supply=50.03):
    """Three phases with these further (frequency, amplitude); a negative one turns backwards."""
    times, phases = np.arange(seconds * RATE) / RATE, np.arange(3)[:, None] / 3
    noise = np.random.default_rng(0).normal(0, 0.003, (3, len(times)))
    return noise + sum(
        size * np.cos(2 * np.pi * (frequency * times - phases))
        for frequency, size in [(supply, 1), *components]
    )


def faults(analysis):
    return [finding.fault for finding in analysis.findings]


@pytest.mark.parametrize("machine", [NAMEPLATE, None])
@pytest.mark.parametrize("phases", [1, 2, 3])
def test_a_sideband_of_minus_45_decibels_is_found_with_or_without_a_slip(machine, phases):
    signal = currents([(50.03 - 2.17, 10 ** (-45 / 20))])[:phases]
    [finding] = analyze_currents(signal, RATE, machine).findings
    assert (finding.fault, finding.severity) == ("rotor_bar", "slight")
    assert finding.level == pytest.approx(-45, abs=0.6)
    assert finding.sidebands == pytest.approx([47.86], abs=0.02)
    sound = analyze_currents(currents([(47.86, 10 ** (-56 / 20))])[:phases], RATE, machine)
    assert sound.finding == "none"
    assert list(sound.unchecked) == ["stator"] * (phases == 1)


def test_the_measured_speed_tells_a_rotor_bar_from_an_oscillating_load():
    eccentricity = (50.03 + 24.5, 0.003)  # 1470 rpm, so that twice the slip is 2.06 Hz.
    broken = analyze_currents(currents([eccentricity, (50.03 - 2.06, 0.02)]), RATE, NAMEPLATE)
    assert broken.rpm == pytest.approx(1470, abs=1)
    assert (broken.findings[0].severity, broken.findings[0].confidence) == ("severe", 0.95)
    pulsing = analyze_currents(currents([eccentricity, (46.5, 0.02)]), RATE, NAMEPLATE)
    assert not pulsing.findings and "-34 dB at 46.5 Hz" in pulsing.unchecked["rotor_bar"]


def test_a_driven_shafts_sidebands_are_no_rotor_bar():
    belted = Machine(rpm=1455, motor=Motor(50, 4), belts=[Belt(100, "drum", 800)])
    analysis = analyze_currents(currents([(47, 0.02)]), RATE, belted)
    assert not analysis.findings and "driven part" in analysis.unchecked["rotor_bar"]


def test_a_rotor_that_could_not_be_seen_is_not_cleared():
    short = analyze_currents(currents([(48.5, 0.01)], seconds=1), RATE, NAMEPLATE)
    assert "too short" in short.unchecked["rotor_bar"]
    noisy = currents() + np.random.default_rng(1).normal(0, 0.2, (3, 8 * RATE))
    assert "noise" in analyze_currents(noisy, RATE, NAMEPLATE).unchecked["rotor_bar"]


@pytest.mark.parametrize("order", [[0, 1, 2], [0, 2, 1], [0, 1]])
def test_the_negative_sequence_is_measured_in_any_order_of_phases(order):
    [finding] = analyze_currents(currents([(-50.03, 0.12)], 1)[order], RATE).findings
    assert (finding.fault, finding.severity) == ("stator", "moderate")
    assert 10 ** (finding.level / 20) == pytest.approx(0.12, abs=0.002)
    assert not analyze_currents(currents([(-50.03, 0.03)], 1)[order], RATE).findings


@pytest.mark.parametrize("gain", [-1, 0, 0.8, 10])
def test_a_wrong_sensor_is_a_problem_and_no_finding(gain):
    analysis = analyze_currents(currents(seconds=1) * [[1], [gain], [1]], RATE)
    assert analysis.finding == "" and "sensor" in analysis.problem


def test_a_stopped_motor_or_a_scrap_of_signal_is_not_judged():
    for idle in (np.zeros((3, 2000)), np.random.default_rng(0).normal(size=(3, 2000))):
        assert analyze_currents(idle, RATE).stopped
    for samples in (1, 40):
        assert analyze_currents(currents()[:, :samples], RATE).finding == ""


def test_a_fault_late_in_a_long_recording_is_found():
    signal = np.hstack([currents(seconds=60), currents([(-50.03, 0.3)], 30)])
    assert [(f.fault, f.start) for f in analyze_currents(signal, RATE).findings] == [("stator", 60)]


def test_simulated_motors_get_their_own_faults():
    data = simulate.induction({"healthy": 3, "rotor_bar": 2, "stator+rotor_bar": 2}, rate=RATE)
    for signal, facts in zip(data.signals, data.info.to_dict("records"), strict=True):
        found = faults(analyze_currents(signal, RATE, Machine.from_facts(facts)))
        assert set(found) == set(facts["label"].split("+")) - {"healthy"}


@pytest.mark.slow
def test_measured_shorted_turns_are_found(shared):
    data = rarefault.load(shared / "motor")
    found = np.array([analyze_currents(signal, 1000).finding for signal in data.signals])
    assert set(found[data.labels == "healthy"]) == {"none"}
    assert np.mean(found[data.labels != "healthy"] == "stator") > 0.95
