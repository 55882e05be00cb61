import numpy as np
import pandas as pd
import pytest
from scipy.signal import find_peaks

from rarefault import simulate


@pytest.fixture(scope="module")
def landmarks():
    data = simulate.breaker(10, samples=2000, noise=0)
    rows = []
    for (current,) in data.signals:
        (dip,), _ = find_peaks(-current, prominence=0.1)
        rise = current[210] - current[200]
        rows.append({"dip": dip, "pickup": current[:dip].max(), "top": current.max(), "rise": rise})
        assert current[:200].max() == 0 and current[-1] < 0.01
    return pd.DataFrame(rows).assign(label=data.labels, group=data.info["group"])


def test_the_current_rises_as_in_a_coil_and_settles_by_ohms_law(landmarks):
    healthy = landmarks[landmarks["label"] == "healthy"].mean(numeric_only=True)
    open_inductance = 2.6 / (1 + 6 / 7)
    assert healthy["rise"] == pytest.approx(220 / open_inductance * 0.001, rel=0.08)
    assert healthy["top"] == pytest.approx(220 / 110, rel=0.04)


def test_each_fault_leaves_its_mark(landmarks):
    means = landmarks.groupby("label").mean(numeric_only=True)
    change = means / means.loc["healthy"]
    assert change.loc["low_voltage", "top"] < 0.85 and change.loc["low_voltage", "dip"] > 1.03
    assert change.loc["aged_coil", "top"] < 0.9 and change.loc["aged_coil", "rise"] > 1
    assert change.loc["long_travel", "dip"] > 1.02 and change.loc["long_travel", "rise"] > 1.1
    assert (
        change.loc["sticking_core", "dip"] > 1.02 and change.loc["sticking_core", "pickup"] > 1.03
    )


def test_breakers_differ_more_than_one_breakers_operations():
    data = simulate.breaker({"healthy": 100}, samples=500)
    rises = pd.Series([signal[0, 60:70].mean() for signal in data.signals])
    by_breaker = rises.groupby(data.info["group"])
    assert by_breaker.mean().std() > 2 * by_breaker.std().mean() / np.sqrt(20)
