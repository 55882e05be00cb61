import numpy as np
import pandas as pd
import pytest

from rarefault import simulate


def frame(data):
    return pd.DataFrame(np.hstack(data.signals).T, columns=data.channels)


def test_temperatures_lag_the_load_and_oil_lags_most():
    rows = frame(simulate.gearbox(60))
    lags = {
        name: np.argmax([rows[name].corr(rows["power"].shift(lag)) for lag in range(40)])
        for name in ("generator", "oil")
    }
    assert 0 < lags["generator"] < lags["oil"]


def test_power_follows_the_power_curve():
    rows = frame(simulate.gearbox(60)).query("wind < 25").sort_values("wind")
    assert rows["power"].is_monotonic_increasing
    assert rows.query("wind < 3")["power"].max() == 0
    assert rows.query("wind > 13")["power"].min() == 2000


def test_overheating_warms_the_bearing_on_the_last_days_only():
    faulty = simulate.gearbox(30, overheat_days=10, overheat=12)
    extra = frame(faulty) - frame(simulate.gearbox(30))
    assert faulty.labels.tolist() == ["healthy", "overheating"]
    assert faulty.info["start"].diff().iloc[1] == pd.Timedelta(days=20)
    assert not extra.iloc[: 20 * 144].any(axis=None)
    assert extra["bearing"].max() == pytest.approx(12, rel=0.1)
    assert not extra[["generator", "power", "ambient"]].any(axis=None)
