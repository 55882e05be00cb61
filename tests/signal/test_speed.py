"""Speed and order tracking, on signals whose shaft angle is known exactly."""

import numpy as np
import pytest

from rarefault import signal
from rarefault.errors import InputError

RATE = 8000
TIME = np.arange(2 * RATE) / RATE
NOISE = np.random.default_rng(0).normal(size=len(TIME))
PROFILES = {
    "steady": np.full(len(TIME), 1463.0),
    "run-up": 1200 + 300 * TIME,
    "coast-down": 1900 * np.exp(-TIME / 4),
    "swing": 1400 + 200 * np.sin(np.pi * TIME / 2),
}


def turns(rpm):
    return np.cumsum(rpm) / 60 / RATE


def harmonics(rpm, orders=(1, 2, 3, 7)):
    return sum(np.sin(2 * np.pi * order * turns(rpm) + order) for order in orders)


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize(("pulses", "sign"), [(1, 1), (8, -1)])
def test_a_tacho_gives_the_speed(profile, pulses, sign):
    rpm = PROFILES[profile]
    tacho = 2 + sign * 5 * (turns(rpm) * pulses % 1 < 0.1) + NOISE / 5
    np.testing.assert_allclose(signal.tacho_speed(tacho, RATE, pulses_a_turn=pulses), rpm, 0.01)


def test_missing_and_extra_pulses_are_bridged():
    angle = turns(PROFILES["steady"])
    tacho = (angle % 1 < 0.1) * (angle // 1 != 20) + 1.0 * (np.abs(angle - 30.4) < 0.02)
    np.testing.assert_allclose(signal.tacho_speed(tacho, RATE), 1463, 0.002)


@pytest.mark.parametrize("tacho", [NOISE, 0 * NOISE])
def test_what_is_no_tacho_is_refused(tacho):
    with pytest.raises(InputError, match="right channel"):
        signal.tacho_speed(tacho, RATE)


def test_a_steady_speed_is_found_beside_stronger_mains_lines():
    mains = harmonics(np.full(len(TIME), 3000), (1, 2, 3, 4))
    x = harmonics(PROFILES["steady"]) / 5 + 3 * mains + NOISE
    assert signal.estimate_speed(x, RATE, 1500) == pytest.approx(1463, rel=0.001)
    assert np.isnan(signal.estimate_speed(NOISE, RATE, 1500))


@pytest.mark.parametrize("profile", PROFILES)
def test_a_changing_speed_is_followed_without_a_tacho(profile):
    rpm = PROFILES[profile]
    x = harmonics(rpm) / 3 + np.sin(2 * np.pi * 100 * TIME) + NOISE
    inner = slice(RATE // 4, -RATE // 4)
    np.testing.assert_allclose(signal.track_speed(x, RATE, 1500)[inner], rpm[inner], 0.01)


def test_order_tracking_gathers_a_smeared_tone_even_near_half_the_rate():
    rpm = PROFILES["run-up"]
    x = 2 * harmonics(rpm, [120])
    spectrum = signal.order_spectrum(x, RATE, [rpm[0], rpm[-1]], padding=8)
    assert spectrum.frequencies[spectrum.amplitudes.argmax()] == pytest.approx(120, abs=0.01)
    assert spectrum.amplitudes.max() == pytest.approx(2, rel=0.01)
    assert signal.amplitude_spectrum(x, RATE).amplitudes.max() < 0.2


def test_synchronous_averaging_keeps_what_is_locked_to_the_shaft():
    rpm = PROFILES["run-up"]
    average = signal.synchronous_average(harmonics(rpm, [3, 4.5]) + NOISE, RATE, rpm)
    angle = np.arange(len(average)) / len(average) + turns(rpm)[0]
    left = average - np.sin(2 * np.pi * 3 * angle + 3)
    assert left.std() == pytest.approx(turns(rpm)[-1] ** -0.5, rel=0.2)
