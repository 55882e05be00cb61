import numpy as np
import pytest

from rarefault import simulate

STATES = ["healthy", "short_5", "short_10", "short_15"]


def test_negative_sequence_is_near_zero_when_healthy_and_grows_with_severity():
    data = simulate.pmsm_table()
    negative = data.table["i_negative"].groupby(data.labels).mean()[STATES]
    assert negative["healthy"] < 0.01 * data.table["ia"].mean()
    assert (negative.to_numpy()[1:] > 2 * negative.to_numpy()[:-1]).all()


def test_the_table_has_the_papers_counts_and_whole_runs_as_groups():
    data = simulate.pmsm_table()
    assert data.info["label"].value_counts()[STATES].tolist() == [1675, 358, 226, 123]
    assert data.info.groupby("group")["label"].nunique().eq(1).all()


def test_a_healthy_motor_is_balanced_and_its_torque_follows_the_load():
    data = simulate.pmsm({"healthy": 4}, noise=0)
    for signal in data.signals:
        assert np.allclose(signal[:3].std(axis=1), signal[0].std())
    torques = np.array([signal[3].mean() for signal in data.signals])
    # 3/2 * pole pairs * magnet flux * current, for steps of a quarter of 8 A
    assert np.diff(torques) == pytest.approx([1.5 * 2 * 0.35 * 2] * 3, rel=0.2)


def test_a_short_loads_its_own_phase_most_and_the_currents_still_sum_to_zero():
    currents = simulate.pmsm({"short_15": 4}, noise=0).signals[-1][:3]
    assert currents.std(axis=1).argmax() == 0
    assert np.allclose(currents.sum(axis=0), 0)
