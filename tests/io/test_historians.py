import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rarefault import InputError, io
from rarefault.errors import RarefaultWarning

pytestmark = pytest.mark.filterwarnings("ignore::rarefault.errors.RarefaultWarning")
TIMES = pd.date_range("2024-03-02", periods=120, freq="10min")


def plant(channels=("power", "wind", "oil")):
    walks = np.random.default_rng(0).normal(size=(len(TIMES), len(channels))).cumsum(0).round(2)
    return pd.DataFrame(walks, columns=list(channels)).assign(time=TIMES)


def long(wide, names=("tag", "value")):
    rows = wide.melt("time", var_name=names[0], value_name=names[1])
    return rows.sort_values("time", kind="stable", ignore_index=True)


@pytest.fixture
def saved(tmp_path):
    def save(frame):
        frame.to_csv(tmp_path / "export.csv", index=False)
        return tmp_path / "export.csv"

    return save


def assert_reads_as(data, wide):
    assert (data.kind, len(data), data.info["rate"][0]) == ("series", 1, 1 / 600)
    assert set(data.channels) == set(wide) - {"time"}
    np.testing.assert_allclose(data.signals[0].T, wide[list(data.channels)].astype(float))


def staggered(rows):
    return rows.assign(time=rows["time"] + pd.to_timedelta(rows.index % 3 * 190, unit="s"))


def jittered(rows):
    jitter = np.random.default_rng(1).integers(-3, 4, len(rows))
    return rows.assign(time=rows["time"] + pd.to_timedelta(jitter, unit="s"))


EXPORTS = {
    "by time": long,
    "by tag": lambda wide: long(wide).sort_values("tag", kind="stable"),
    "newest first": lambda wide: long(wide)[::-1],
    "other names": lambda wide: long(wide, ("Messstelle", "Zahl")),
    "staggered": lambda wide: staggered(long(wide)),
    "a tag in capitals once": lambda wide: long(wide).assign(tag=["POWER", *long(wide)["tag"][1:]]),
    "a spreadsheet's day numbers": lambda wide: long(wide.assign(time=45353 + wide.index / 144)),
    "a row of totals": lambda wide: pd.concat(
        [wide.set_index("time").reset_index(), pd.DataFrame([{"time": "Total", "oil": 9}])]
    ),
    "jittered": lambda wide: jittered(long(wide)),
    "units and quality": lambda wide: long(wide).assign(unit=["kW", "m/s", "C"] * 120, Quality=192),
    "a column a tag, staggered": lambda wide: (
        staggered(long(wide)).pivot(index="time", columns="tag", values="value").reset_index()
    ),
}


@pytest.mark.parametrize("export", EXPORTS)
def test_every_export_gives_a_channel_a_tag(saved, export):
    assert_reads_as(io.load(saved(EXPORTS[export](plant()))), plant())


def test_a_state_beside_one_channel_is_no_tag(saved):
    data = io.load(saved(plant(["oil"]).assign(mode=["run"] * 60 + ["idle"] * 60)))
    assert (data.channels, list(data.left_out)) == (("oil",), ["mode"])


def test_tags_of_several_machines_lose_the_machines_name(saved):
    rows = long(plant())
    fleet = pd.concat(rows.assign(asset=name, tag=name + "." + rows["tag"]) for name in ("A", "B"))
    data = io.load(saved(fleet))
    assert (data.channels, list(data.lengths)) == (("power", "wind", "oil"), [120, 120])


def test_setpoints_hold_fast_tags_are_averaged_and_bad_readings_are_missing(saved):
    wide = plant().assign(setpoint=np.repeat([40.0, 55.0], 60), flow=2.0)
    changes = pd.DataFrame({"time": TIMES[[0, 60]], "tag": "setpoint", "value": [40, 55]})
    minutes = pd.date_range(TIMES[0], periods=1200, freq="min")
    fast = pd.DataFrame({"time": minutes, "tag": "flow", "value": [1, 3] * 600})
    rows = pd.concat([long(plant()), changes, fast], ignore_index=True).assign(quality="Good")
    rows.loc[30, ["value", "quality"]] = 0, "Bad_CommFailure"
    wide.loc[10, "power"] = wide["power"][[9, 11]].mean()
    with pytest.warns(RarefaultWarning, match="each reading holds: setpoint"):
        assert_reads_as(io.load(saved(rows)), wide)


def test_tags_that_are_all_logged_on_change_make_one_segment(saved):
    rng = np.random.default_rng(0)
    seconds = rng.exponential(60, (3, 200)).cumsum(1).round() + 1
    seconds[:, 0] = 0
    times = TIMES[0] + pd.to_timedelta(seconds.ravel(), unit="s")
    rows = pd.DataFrame({"time": times, "tag": np.repeat([*"abc"], 200), "value": seconds.ravel()})
    data = io.load(saved(rows[rows["value"] < 9000]))
    assert (len(data), data.channels) == (1, ("a", "b", "c"))
    ends = (np.arange(data.lengths[0]) + 1) / data.info["rate"][0]
    assert (data.signals[0] <= ends).all()  # Nothing is known before it is logged.
    assert np.median(ends - data.signals[0]) < 120


def test_counters_flags_setpoints_and_bad_cells_are_channels(saved):
    wide = plant().assign(
        energy=np.arange(120) ** 2, pump=np.repeat([1, 0], 60), setpoint=60, NO=[12, 9, 30, 9] * 30
    )
    written = wide.assign(pump=wide["pump"].map({1: "On", 0: "Off"}), row=range(120), note="ok")
    written = written.astype({"setpoint": object})
    written.loc[[7, 50], "setpoint"] = "Bad Input", "Shutdown"
    written.loc[60, "pump"], wide.loc[60, "pump"] = "Bad", 1
    with pytest.warns(RarefaultWarning, match="'Shutdown' in column 'setpoint'"):
        data = io.load(saved(written))
    assert_reads_as(data, wide)
    assert list(data.left_out) == ["row", "note"]


@pytest.mark.slow
@pytest.mark.parametrize("form", [lambda wide: wide, long], ids=["wide", "long"])
def test_a_dead_tag_does_not_cost_the_others_their_rows(saved, form):
    wide = plant([f"tag{n}" for n in range(124)])
    written = wide.astype({"tag7": object})
    written.loc[80:, "tag7"] = "Bad"
    data = io.load(saved(form(written)))
    assert_reads_as(data, wide.drop(columns="tag7"))
    assert data.left_out == {"tag7": "It has no reading in 33% of the rows."}
    assert list(io.load(saved(form(written)), use="tag7").lengths) == [80]
    (batch,) = io.stream(saved(form(written)), kind="series", channels=list(wide)[:124])
    assert (list(batch.info["problem"]), np.isnan(batch.signals[0]).sum()) == ([""], 40)


def test_a_tag_that_is_dead_in_one_class_does_not_cost_that_class(saved):
    wide = plant().assign(label=["healthy"] * 108 + ["hot"] * 12)
    wide.loc[108:, "wind"] = np.nan
    data = io.load(saved(wide), kind="series")
    assert (list(data.labels), list(data.left_out)) == (["healthy", "hot"], ["wind"])


def test_each_machine_keeps_its_own_step(saved):
    slow = plant().assign(asset="B", time=pd.date_range(TIMES[0], periods=120, freq="h"))
    data = io.load(saved(pd.concat([plant().assign(asset="A"), slow])), kind="series")
    assert (list(data.lengths), list(1 / data.info["rate"])) == ([120, 120], [600, 3600])


def test_a_history_keeps_every_row_as_it_stands(saved):
    wide = plant().astype({"oil": object})[::-1].reset_index(drop=True)
    wide.loc[[3, 9], "oil"] = "Bad", -9999
    rows = io.read_history(saved(wide))
    assert list(rows.facts["start"]) == list(wide["time"])
    assert list(np.flatnonzero(rows.values["oil"].isna())) == [3, 9]
    assert io.read_history(saved(wide[:1]), channels=["OIL"]).values.shape == (1, 1)
    rows = io.read_history(saved(long(plant())), channels=["oil", "gone"])
    assert list(rows.positions) == list(np.repeat(range(120), 3))
    assert list(rows.values.count()) == [120, 0]


def test_a_history_of_recordings_is_listed_without_reading_them(saved, tmp_path):
    rows = {"file": ["a.npy", "b.npy"], "Machine": "007", "Point": ["1", "2"], "bearing": "6205"}
    path = saved(pd.DataFrame(rows | {"Date": ["30.01.2024", "31.01.2024"], "fault": "gear"}))
    listing = io.read_history(path).take([1])
    facts = listing.info.loc[0, ["asset", "point", "bearing", "label", "time"]]
    assert list(facts) == ["007", "2", "6205", "gear", pd.Timestamp("2024-01-31")]
    assert listing.paths == [tmp_path / "b.npy"]
    with pytest.raises(InputError, match="needs a column `time`"):
        io.read_history(saved(pd.DataFrame(rows)))


@pytest.mark.slow
@settings(max_examples=15)
@given(order=st.permutations(range(24)), seconds=st.integers(0, 3600))
def test_long_form_reads_alike_in_any_order(tmp_path_factory, order, seconds):
    rows = staggered(long(plant()[:8])).iloc[order]
    path = tmp_path_factory.mktemp("long") / "export.csv"
    rows.assign(time=rows["time"] + pd.Timedelta(seconds=seconds)).to_csv(path, index=False)
    assert_reads_as(io.load(path), plant()[:8])
