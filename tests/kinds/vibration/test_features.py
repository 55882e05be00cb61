import numpy as np
import pytest

from rarefault import simulate
from rarefault.kinds.vibration.features import (
    FAMILIES,
    SHAFT_ORDERS,
    vibration_features,
    with_noise,
)

RATE = 12_000


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape)


def test_a_gain_moves_the_levels_and_nothing_else():
    X = noise(2, 1, 4096)
    change = vibration_features(10 * X + 5, RATE) - vibration_features(X, RATE)
    expected = np.where(np.isin(FAMILIES, ["floor", "shaft"]), np.log(100), 0)
    np.testing.assert_allclose(change, np.tile(expected, (2, 1)), atol=0.01)


@pytest.mark.parametrize("rpm", [600, 2400])
def test_misalignment_shows_at_twice_shaft_speed_on_its_own_axis(rpm):
    X = noise(1, 2, 24_000)
    X[0, 1] += 2 * np.sin(2 * np.pi * 2 * rpm / 60 * np.arange(24_000) / RATE)
    shaft = vibration_features(X, RATE, rpm).reshape(2, -1)[:, FAMILIES == "shaft"]
    assert SHAFT_ORDERS[shaft[1].argmax()] == 2
    assert shaft[1].max() - shaft[0].max() > 4


def test_a_tone_barely_lifts_the_floor():
    X = noise(1, 1, 24_000)
    tone = np.sin(2 * np.pi * 2000 * np.arange(24_000) / RATE)
    change = (vibration_features(X + tone, RATE) - vibration_features(X, RATE))[0]
    assert np.count_nonzero(change[FAMILIES == "floor"] > 0.1) <= 2
    assert change[FAMILIES == "tones"].max() > 1


def test_short_and_long_windows_are_comparable():
    long, short = (vibration_features(noise(20, 1, n), RATE).mean(0) for n in (16_384, 512))
    assert np.abs(long - short)[FAMILIES != "shaft"].mean() < 0.15


def test_a_row_does_not_depend_on_its_batch():
    X, rpm = noise(40, 2, 8192), np.linspace(600, 3000, 40)
    alone = vibration_features(X[-1:], RATE, rpm[-1])
    np.testing.assert_allclose(vibration_features(X, RATE, rpm)[-1:], alone, atol=1e-3)


def test_with_noise_foretells_what_added_noise_does():
    signal = simulate.bearing({"outer": 1}, noise=0.1).signals[0][None]
    added = 0.05 * noise(*signal.shape)
    clean, noisy, alone = (vibration_features(x, RATE) for x in (signal, signal + added, added))
    foretold = with_noise(clean, alone[:, FAMILIES == "floor"].mean(keepdims=True))
    assert np.abs(foretold - noisy).mean() < 0.3 * np.abs(clean - noisy).mean()
