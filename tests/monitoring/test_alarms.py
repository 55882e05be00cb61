import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rarefault.errors import InputError
from rarefault.monitoring.alarms import Persistence, episodes, ratio_score
from rarefault.monitoring.clock import DAY, HOUR, parse_time
from rarefault.monitoring.learning import BaselineRule
from rarefault.monitoring.silence import is_silent
from rarefault.monitoring.trends import trend


def letters(scores):
    return "".join(state[0] for state in Persistence(2, 3).states(np.array(scores, float)))


@pytest.mark.parametrize(
    ("scores", "states"),
    [
        ([0, 1.3, 0, 0, 1.3, 0], "nnnnnn"),
        ([0, 1.3, 1.3, 0.9, 0.9, 0.9, 0, 0, 0], "nnaaaaaan"),
        ([1.3, 0, 1.3], "nna"),
        ([0, 2.5, 0], "nan"),
        ([0, 5, 0], "ndn"),
        ([3.2, 3.2, 2.9, 2, 2, 2], "adddda"),
    ],
    ids=["strays", "hysteresis", "intermittent", "a spike", "a huge spike", "danger"],
)
def test_states(scores, states):
    assert letters(scores) == states


@given(st.lists(st.floats(0, 5), min_size=1, max_size=30), st.integers(0, 30))
def test_no_state_depends_on_a_later_score(scores, cut):
    assert letters(scores).startswith(letters(scores[:cut]))


def test_the_scale_of_scores():
    assert ratio_score(np.array([0.5, 1, 6**0.5, 6])) == pytest.approx([0.5, 1, 2, 3])


def test_episodes():
    assert episodes(np.array(["alert", "", "normal", "alert", "danger"])) == [(0, 0), (3, 4)]


def test_the_time_until_danger_holds_for_a_noisy_rise():
    rng, times, given_ = np.random.default_rng(0), np.arange(30) * DAY, []
    for _ in range(50):
        found = trend(times, 0.07 * np.arange(30) + rng.normal(0, 0.1, 30), alarmed=15)
        assert found.direction == "rising"
        given_ += [found.until_danger] * bool(found.until_danger)
    assert len(given_) > 35
    assert all(soonest < (3 / 0.07 - 29) * DAY < latest for soonest, latest in given_)


def test_no_time_is_given_without_a_trend():
    rng, times = np.random.default_rng(0), np.arange(30) * DAY
    flat = [trend(times, rng.normal(1.5, 0.2, 30), alarmed=30) for _ in range(100)]
    assert sum(found.direction == "steady" for found in flat) >= 95
    step = [trend(times, rng.normal(np.repeat([0.3, 2], [8, 22]), 0.1), 22) for _ in range(100)]
    assert sum(found.until_danger is not None for found in flat + step) <= 5
    assert trend(times, np.linspace(2, 1, 30), 30).direction == "falling"
    assert trend(times[:3], np.arange(3.0), 3).direction == ""


@pytest.mark.parametrize(
    ("rule", "step", "timed", "length"),
    [
        (BaselineRule(), DAY, False, 10),
        (BaselineRule(), HOUR, True, 720),
        (BaselineRule(), 7 * DAY, True, 30),
        (BaselineRule(), HOUR // 3600, True, 1000),
        (BaselineRule.parse("24"), DAY, False, 24),
        (BaselineRule.parse("1970-01-15"), DAY, False, 14),
        (BaselineRule.parse("1970-01-02"), DAY, False, 3),
        (BaselineRule.parse("1969-01-01"), DAY, False, 10),
    ],
)
def test_a_baseline_ends_where_it_would_have_without_later_rows(rule, step, timed, length):
    times, usable = np.arange(2000) * step, np.ones(2000, bool)
    found = [rule.length(times[:n], usable[:n], timed) for n in (length - 1, length + 1, 2000)]
    assert found == [None, length, length]


@pytest.mark.parametrize("given_", ["2", "-5", "soon", "31/01/2024", "20240131", 2.5])
def test_a_baseline_that_is_no_count_or_date_is_refused(given_):
    with pytest.raises(InputError, match="baseline"):
        BaselineRule.parse(given_)


def test_a_time_with_an_offset_is_utc():
    assert parse_time("1970-01-01T03:00+02:00", "now") == HOUR


def test_weekends_are_no_silence():
    workdays = [day * DAY + hour * HOUR for day in range(19) if day % 7 < 5 for hour in range(8)]
    assert not is_silent(np.array(workdays), 21 * DAY)
    assert is_silent(np.array(workdays), 24 * DAY)
