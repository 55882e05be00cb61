import numpy as np
import pytest

from rarefault import simulate
from rarefault.kinds.vibration.format_1.combs import CombSearch
from rarefault.signal.whitened_envelopes import ORDER_AXIS, envelope_spectrum

ORDERS = {"bpfo": 4.31, "bpfi": 6.69, "bsf": 2.83, "ftf": 0.39}
RACES, SPACINGS = np.array([4.31, 6.69]), np.array([0, 1])


def recording(fault, rate=16_000, rpm=1500):
    data = simulate.bearing({fault: 1}, seconds=1.2, rate=rate, rpm=rpm, orders=ORDERS)
    return data.signals[0]


@pytest.mark.parametrize(("rate", "rpm"), [(8000, 900), (16_000, 1500), (48_000, 2900)])
def test_the_peak_is_at_the_fault_order_at_any_rate_and_speed(rate, rpm):
    heights = envelope_spectrum(recording("outer", rate, rpm), rate, rpm)
    assert ORDER_AXIS[heights.argmax()] == pytest.approx(4.31, abs=0.08)
    assert heights.max() > 8
    assert 0.8 < np.median(heights) < 1.8


def test_gain_and_offset_change_nothing():
    signal = recording("inner")
    plain, scaled = (envelope_spectrum(x, 16_000, 1500) for x in (signal, 500 * signal + 3))
    np.testing.assert_allclose(plain, scaled, atol=0.01)


def test_tones_that_beat_at_a_fault_order_are_not_a_family():
    seconds = np.arange(19_200) / 16_000
    tones = sum(np.sin(2 * np.pi * (3000 + 4.31 * 25 * k) * seconds) for k in range(5))
    outer, _ = CombSearch().near(recording("healthy") + 0.05 * tones, 16_000, 1500, RACES, SPACINGS)
    assert outer.score < 1.05


@pytest.mark.parametrize("error", [0.97, 1.03])
def test_a_family_is_found_with_the_speed_three_percent_off(error):
    outer, inner = CombSearch().near(recording("inner"), 16_000, 1500 * error, RACES, SPACINGS)
    assert inner.score > 1.5 > outer.score
    assert inner.order == pytest.approx(6.69 / error, rel=0.01)
    assert inner.harmonics >= 1
    assert inner.sidebands > 1


def test_a_defect_on_one_axis_is_found():
    signal = np.concatenate([recording("healthy"), recording("outer")])
    outer, inner = CombSearch().near(signal, 16_000, 1500, RACES, SPACINGS)
    assert outer.score > 1.5 > inner.score


@pytest.mark.parametrize("samples", [1024, 4096, 16_384])
def test_noise_scores_alike_at_any_length(samples):
    noise = np.random.default_rng(0).normal(size=(30, 1, samples))
    scores = [CombSearch().near(x, 12_000, 1800, RACES, SPACINGS)[0].score for x in noise]
    assert 0.5 < np.mean(scores) < 0.75
    assert max(scores) < 1.05


@pytest.mark.parametrize("signal", [np.zeros(5000), np.arange(32.0) % 3])
def test_silent_and_tiny_signals_give_numbers(signal):
    assert np.isfinite(envelope_spectrum(signal, 12_000, 1800)).all()
