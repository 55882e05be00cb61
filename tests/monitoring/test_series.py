import numpy as np
import pandas as pd
import pytest

import rarefault
from rarefault.errors import InputError
from rarefault.monitoring.relations import _regressions

pytestmark = pytest.mark.slow

BASELINE, ROWS, ONSET = 500, 1200, 900
ALARMS = ["alert", "danger"]


def plant(seed=0):
    """A pump with a varying load, and the sorts of column that a historian exports beside it."""
    rng, row = np.random.default_rng(seed), np.arange(ROWS)
    load = 50 + 15 * np.sin(row / 11) + 8 * np.sin(row / 4.3) + rng.normal(0, 1, ROWS)
    warmth = pd.Series(load).ewm(span=8).mean().to_numpy()
    return pd.DataFrame(
        {
            "time": pd.date_range("2024-01-01", periods=ROWS, freq="10min"),
            "load": load,
            "current": 0.4 * load + rng.normal(0, 0.2, ROWS),
            "bearing": 30 + 0.5 * warmth + rng.normal(0, 0.2, ROWS),
            "pressure": rng.normal(4, 0.1, ROWS),
            "rpm": rng.normal(1480, 2, ROWS),
            "room": 18 + row / 300 + rng.normal(0, 0.05, ROWS),
            "energy": load.cumsum(),
            "fan on": (row // 90 % 2).astype(float),
            "setpoint": 60.0,
            "heater on": 0.0,
            "leak": 0.0,
        }
    )


@pytest.fixture
def watch(tmp_path):
    def run(rows, folder="out", **options):
        rows.to_csv(tmp_path / "rows.csv", index=False)
        options = {"baseline": BASELINE} | options
        return rarefault.monitor(tmp_path / "rows.csv", tmp_path / folder, **options)

    return run


def test_a_healthy_plant_stays_normal_through_spikes_gaps_and_new_settings(watch):
    rows = plant()
    rows.loc[700:, ["setpoint", "heater on"]] = 65, 1
    rows.loc[[100, 650, 800], ["pressure", "load"]] = 40, 500
    rows.loc[820:835, "load"] = np.nan
    channels = rows.columns[1:]
    rows[channels] = rows[channels].mask(
        np.random.default_rng(1).random(rows[channels].shape) < 0.02
    )
    states = watch(rows).states
    assert states["state"].tolist() == ["learning"] * BASELINE + ["normal"] * (ROWS - BASELINE)
    assert "heater on, setpoint" in states["reason"].iloc[-1]


@pytest.mark.parametrize(
    ("channel", "change", "words"),
    [
        ("bearing", lambda rows: 3, "above what the other channels predict"),
        ("pressure", lambda rows: -0.6, "against a usual 4.0"),
        ("pressure", lambda rows: 0.35 * (-1) ** np.arange(rows), "changes faster"),
        ("leak", lambda rows: 0.3, "against a usual 0"),
    ],
)
def test_a_fault_is_caught_and_its_channel_named(watch, channel, change, words):
    rows = plant()
    rows.loc[ONSET : ONSET + 149, channel] += change(150)
    status = watch(rows)
    alarmed = status.states["state"].isin(ALARMS)
    assert alarmed[ONSET + 25 : ONSET + 150].all()
    assert not alarmed[:ONSET].any() and not alarmed[ONSET + 175 :].any()
    assert status.states["reason"][ONSET + 100].startswith(channel)
    assert words in status.states["reason"][ONSET + 100]
    # It came and went between two runs, and is still reported once.
    assert (len(status.changed), len(status.new_alarms)) == (0, 1)
    assert not len(watch(rows).new_alarms)


def test_a_slow_fault_is_never_learned(watch):
    rows = plant()
    rows["bearing"] += (np.arange(ROWS) - BASELINE).clip(0) / 100
    status = watch(rows)
    assert status.states["state"][ONSET:].isin(ALARMS).all()
    assert status.assets["trend"][0] == "rising"


def test_many_channels_raise_no_more_false_alarms(watch):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(900, 6)) @ rng.normal(size=(6, 120)) + rng.normal(0, 0.3, (900, 120))
    values[800:, 77] += 2.5
    rows = pd.DataFrame(values.round(3)).add_prefix("tag ").assign(time=plant()["time"])
    states = watch(rows, baseline=300).states
    assert set(states["state"][300:800]) == {"normal"}
    assert states["reason"][820:].str.startswith("tag 77 ").all()


@pytest.mark.parametrize(
    ("columns", "value", "state"),
    [
        ("pressure", 4.01, "bad sensor"),
        ("bearing", np.nan, "bad sensor"),
        (["rpm", "load", "current"], 0, "stopped"),
    ],
)
def test_failed_sensors_and_standstill_are_never_normal(watch, columns, value, state):
    rows = plant()
    rows.loc[ONSET:, columns] = value
    status = watch(rows)
    assert status.assets["state"][0] == state
    assert set(status.states["state"][ONSET + 30 :]) == {""}


def test_runs_in_any_order_give_the_states_of_one_run(watch):
    rows = plant()
    rows.loc[ONSET:, "bearing"] += 3
    whole = watch(rows, "whole").states
    wrong = rows[300:320].assign(pressure=9.0)
    for part in (rows[600:700], wrong, rows[:600].drop(columns="leak"), rows[1000:], rows[1:1000]):
        watch(part)
    last = watch(rows[:1])
    assert last.assets["state"][0] in ALARMS
    again = watch(rows.sample(frac=1, random_state=0))
    assert again.read == 0
    pd.testing.assert_frame_equal(again.states.sort_values("time", ignore_index=True), whole)
    pd.testing.assert_frame_equal(watch(rows[:950], "early").states, whole[:950])


def test_a_false_alarm_is_accepted_but_a_further_rise_is_not(watch, tmp_path):
    rows = plant()
    rows.loc[600:, "pressure"] += 0.6
    rows.loc[1000:, "pressure"] += 1
    assert watch(rows[:750]).assets["state"][0] == "alert"
    marked = rarefault.monitor(None, tmp_path / "out", false_alarm="machine")
    assert marked.changed[["previous", "state"]].values.tolist() == [["alert", "normal"]]
    states = watch(rows).states["state"]
    assert set(states[750:1000]) == {"normal"} and states[1010:].isin(ALARMS).all()


def test_a_confirmed_alarm_trains_a_model_that_names_the_next(watch, tmp_path):
    rows = plant().iloc[:, :5]
    rows.loc[ONSET:, "bearing"] += 6
    watch(rows)
    export, model = tmp_path / "confirmed.csv", tmp_path / "pump.rarefault"
    rarefault.monitor(None, tmp_path / "out", confirm="machine=hot bearing", export=export)
    rarefault.fit(export, model)
    other = plant(1).iloc[:, :5]
    other.loc[ONSET:, "bearing"] += 6
    assert watch(other, "other", model=model).assets["finding"][0] == "hot bearing"


def test_machines_without_an_asset_column_are_not_mixed(watch):
    with pytest.raises(InputError, match="`asset`"):
        watch(pd.concat([plant(0), plant(1)]))


def test_all_regressions_from_one_inverse_are_the_plain_ones():
    terms = np.random.default_rng(0).normal(size=(50, 6))
    covariance, others = terms.T @ terms / 50, [0, 2, 3, 5]
    plain = np.linalg.solve(
        covariance[np.ix_(others, others)] + 0.1 * np.eye(4), covariance[others, 1]
    )
    weights = _regressions(covariance, 3, 0.1)[:, 1]
    assert weights[others] == pytest.approx(-plain) and weights[[1, 4]] == pytest.approx([1, 0])
