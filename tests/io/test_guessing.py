"""What the readers decide for themselves, and how the user overrules it."""

import numpy as np
import pandas as pd
import pytest

from rarefault import InputError, fit, io
from rarefault.errors import RarefaultWarning

pytestmark = pytest.mark.filterwarnings("ignore::rarefault.errors.RarefaultWarning")
RNG = np.random.default_rng(0)
ROWS = pd.DataFrame({"temp": RNG.normal(60, 2, 60).round(1), "label": ["healthy", "worn"] * 30})


@pytest.fixture
def load(tmp_path):
    def read(frame, saving=None, **options):
        frame.to_csv(tmp_path / "rows.csv", index=False, **saving or {})
        return io.load(tmp_path / "rows.csv", **options)

    return read


READINGS = {
    "NO": RNG.integers(5, 40, 60),
    "particle number": RNG.integers(10_000, 90_000, 60),
    "Time": RNG.normal(40, 2, 60).round(1),
    "id": RNG.integers(-40, 40, 60),
    "index": RNG.poisson(95, 60),
    "padded": [f"{n:03}" for n in RNG.integers(0, 200, 60)],
}
IDENTIFIERS = {
    "No": np.arange(60) * 5 + 100,
    "sample number": RNG.permutation(200)[:60],
    "bearing no": RNG.permutation(np.arange(60) % 4 + 1),
    "batch nr": np.repeat([17, 4, 230], 20),
    "ticket": RNG.permutation(60) + 1,
    "ref": RNG.integers(10**17, 10**18, 60),
    "pump_id": RNG.integers(100, 110, 60),
    "time": np.tile(np.arange(30) / 2, 2),
}


def test_values_decide_what_is_an_identifier(load):
    data = load(ROWS.assign(**READINGS))
    assert (list(data.table.select_dtypes("number")), data.left_out) == (["temp", *READINGS], {})
    data = load(ROWS.assign(**IDENTIFIERS))
    assert (list(data.table), list(data.left_out)) == (["temp"], list(IDENTIFIERS))


def test_the_users_choice_of_columns_wins(load):
    rows = ROWS.assign(run=range(60), unit=[3, 4] * 30, repair_a=1.5, repair_b=2.5)
    data = load(rows, use="RUN,unit", ignore=["repair*"])
    assert (list(data.table), "group" in data.info) == (["temp", "run", "unit"], False)
    assert data.left_out["repair_b"] == "It is named in `ignore=`."
    assert list(load(rows, channel="repair_a").table) == ["repair_a"]
    with pytest.warns(RarefaultWarning, match="'repiar', but there is no such column"):
        load(rows, ignore="repiar")


def test_results_beyond_a_detection_limit_stay_numbers(load):
    cells = ["ND"] * 52 + ["n.d.", "<0.1", "< 2", "<LOD", ">500", "1.25", "Bad", ""]
    with pytest.warns(RarefaultWarning, match="57 results .* 'ND' counts as 0"):
        data = load(ROWS.assign(gas=cells, never="ND", gear=["N"] * 57 + ["1", "2", "3"]))
    np.testing.assert_equal(
        list(data.table["gas"][-8:]), [0, 0.05, 1, 0, 500, 1.25, np.nan, np.nan]
    )
    assert list(data.table.select_dtypes("number")) == ["temp", "gas", "never"]


def test_a_decimal_point_far_down_is_no_thousands_mark(load):
    rows = pd.DataFrame({"a": ["1"] * 200 + ["1.234", "2.5"], "label": "x"})
    assert list(load(rows, {"sep": ";"}).table["a"][-2:]) == [1.234, 2.5]


@pytest.mark.parametrize(
    ("encoding", "word"), [("gbk", "正常"), ("cp1251", "норма"), ("cp1252", "défaut")]
)
def test_an_encoding_is_asked_for_and_never_garbled(load, encoding, word):
    rows, saving = ROWS.assign(label=word), {"encoding": encoding}
    with pytest.raises(InputError, match="encoding="):
        load(rows, saving)
    assert load(rows, saving, encoding=encoding).labels[0] == word
    assert load(rows, {"encoding": "utf-8-sig"}, encoding=encoding).labels[0] == word


@pytest.mark.slow
def test_the_whole_file_shows_its_encoding(load):
    rows = pd.DataFrame({"a": 1.5, "notes": "x" * 5000, "label": ["ok"] * 999 + ["défaut"]})
    assert load(rows).labels[-1] == "défaut"


@pytest.mark.parametrize("name", ["class", "Target", "outcome"])
def test_classes_under_another_name_are_not_taken_for_healthy_data(load, tmp_path, name):
    rows = ROWS.rename(columns={"label": name})
    with pytest.warns(RarefaultWarning, match=f"label='{name}'"):
        load(rows)
    with pytest.raises(InputError, match=f"label='{name}'"):
        fit(tmp_path / "rows.csv")
    assert list(load(rows, ignore=name).table) == ["temp"]
    assert list(load(rows, label=name).labels) == list(ROWS["label"])


def test_marks_of_anomalies_in_a_series_are_pointed_out(load):
    times = pd.date_range("2024-01-31", periods=60, freq="min")
    rows = ROWS[["temp"]].assign(time=times, anomaly=[0] * 50 + [1] * 10, target=[5, 6] * 30)
    with pytest.warns(RarefaultWarning, match="label='anomaly'"):
        load(rows)
    assert load(rows, ignore="anomaly").channels == ("temp", "target")


def test_sheets_with_the_same_columns_need_a_choice(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        ROWS[:9].to_excel(book, sheet_name="May", index=False)
        ROWS[:4].to_excel(book, sheet_name="June", index=False)
    with pytest.raises(InputError, match="May, June have the same columns"):
        io.load(tmp_path / "book.xlsx")
    assert len(io.load(tmp_path / "book.xlsx", sheet="June")) == 4


@pytest.mark.slow
def test_a_row_can_be_a_waveform(load, tmp_path):
    waves = np.sin(np.arange(300) / 3 + RNG.uniform(0, 7, (20, 1))).round(3)
    rows = pd.DataFrame(waves).add_prefix("s").assign(label=["healthy", "outer"] * 10, rpm=900)
    with pytest.raises(InputError, match="no sampling rate"):
        load(rows)
    assert load(rows, kind="table").table.shape == (20, 301)
    np.save(tmp_path / "rows.npy", waves)
    bare = load(pd.DataFrame(waves), {"header": False}, rate=1000)
    for data in (io.load(tmp_path / "rows.npy", rate=1000), bare, load(rows, rate=1000)):
        np.testing.assert_allclose(np.concatenate(data.signals), waves, atol=1e-6)
    assert (list(data.labels[:2]), data.numbers("rpm")[0]) == (["healthy", "outer"], 900)
    rows.iloc[0, 250:300] = np.nan
    assert list(load(rows, kind="transient").lengths[:2]) == [250, 300]


@pytest.mark.parametrize(
    ("folders", "labels", "groups"),
    [
        (["zip/export/new", "zip/export/worn"], ["new", "worn"], None),
        (["healthy/day1", "healthy/day2"], ["healthy", "healthy"], None),
        (["p1/healthy", "p1/worn", "p2/worn"], ["healthy", "worn", "worn"], ["p1", "p1", "p2"]),
        (["new", "worn/inner"], ["new", "worn"], None),
    ],
)
def test_classes_are_found_at_any_depth(tmp_path, folders, labels, groups):
    for folder in folders:
        (tmp_path / folder).mkdir(parents=True)
        np.save(tmp_path / folder / "1.npy", np.sin(np.arange(50)))
    facts = io.load(tmp_path, rate=1).info.to_dict("list")
    assert (facts["label"], facts.get("group")) == (labels, groups)


def test_a_manifest_is_found_inside_a_wrapper(tmp_path):
    (tmp_path / "export").mkdir()
    np.save(tmp_path / "export/1.npy", np.sin(np.arange(50)))
    (tmp_path / "export/recordings.csv").write_text("file,label,rate\n1.npy,worn,10\n")
    assert list(io.load(tmp_path).labels) == ["worn"]


SCADA = ("power", "wind", "outside", "oil")
AWKWARD = [
    ("unzipped", {}, lambda d: set(d.labels) == {"healthy", "outer"}),
    ("only_faults.csv", {}, lambda d: d.meanings() == {}),
    ("mostly_nd.csv", {}, lambda d: d.table["c2h2"].median() == 0),
    (
        "named_like_ids.csv",
        {},
        lambda d: list(d.table) == ["temp", "NO", "particle number", "Time"],
    ),
    ("gbk.csv", {"encoding": "gbk"}, lambda d: "正常" in d.labels),
    ("cp1251.csv", {"encoding": "cp1251"}, lambda d: "норма" in d.labels),
    ("year_first.csv", {}, lambda d: (d.info["start"][0].year, *d.lengths) == (2024, 480)),
    ("waveform_rows.csv", {"rate": 1000}, lambda d: list(d.lengths) == [512] * 40),
    ("scada_long.csv", {}, lambda d: (d.channels, *d.lengths) == (SCADA, 500)),
    ("scada_long_staggered.csv", {}, lambda d: (d.channels, *d.lengths) == (SCADA, 500)),
    ("scada_bad_cell.csv", {}, lambda d: (d.channels, *d.lengths) == (SCADA, 300)),
    ("scada_day_first.csv", {}, lambda d: (d.info["start"][0].month, *d.lengths) == (3, 1000)),
    ("scada_holes.csv", {}, lambda d: (list(d.left_out), *d.lengths) == (["status"], 300, 680)),
    ("quoted_lines.txt", {"rate": 1000}, lambda d: list(d.signals[0][:2, 0]) == [471, 872]),
]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "options", "is_right"), AWKWARD, ids=[row[0] for row in AWKWARD])
def test_awkward_files(shared, name, options, is_right):
    assert is_right(io.load(shared / "awkward" / name, **options))
    if options:
        with pytest.raises(InputError, match=f"{next(iter(options))}="):
            io.load(shared / "awkward" / name)
