import csv
import unicodedata

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rarefault import Dataset, InputError, io, simulate

LABELS = ["=1+1", "+cmd", "-x", "@sum(A1)", "'=quoted", "-1", "NA", "007", "#N/A", "正常", 'a,"b"']


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet"])
def test_labels_read_back_as_written(tmp_path, suffix):
    frame = pd.DataFrame({"=a": np.arange(len(LABELS)) / 3, "label": LABELS})
    io.write_table(frame, tmp_path / f"out{suffix}")
    data = io.load(tmp_path / f"out{suffix}")
    assert list(data.labels) == LABELS
    np.testing.assert_allclose(data.table["=a"], frame["=a"], rtol=1e-15)


def test_no_text_can_act_as_a_formula(tmp_path):
    frame = pd.DataFrame({"=a": ["=1+1", "+x", "-x", "@x", "\tx"]})
    io.write_table(frame, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        assert {row[0][0] for row in csv.reader(file)} == {"'"}
    io.write_table(frame, tmp_path / "out.xlsx")
    column = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]
    assert {cell.data_type for cell in column} == {"s"}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@given(st.lists(st.text(st.characters(exclude_categories=["C", "Z"]), min_size=1), min_size=1))
def test_any_label_survives_csv(tmp_path_factory, labels):
    path = tmp_path_factory.mktemp("labels") / "out.csv"
    labels = [unicodedata.normalize("NFC", label) for label in labels]
    io.write_table(pd.DataFrame({"label": labels, "a": 0.5}), path)
    assert list(io.load(path).labels) == labels


def test_a_table_keeps_its_names_order_and_types(tmp_path):
    original = "Run,n,故障类型,x,oil\nr1,1,a,0.5,007\nr2,,b,2.0,012\n"
    (tmp_path / "in.csv").write_text(original, encoding="utf-8")
    data = io.load(tmp_path / "in.csv", label="故障类型", group="run")
    made = Dataset.from_arrays(data.table[:1], ["b"], synthetic=True)
    io.write_dataset(Dataset.concat([data, made]), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8-sig").splitlines() == [
        "Run,n,故障类型,x,oil,synthetic",
        "r1,1,a,0.5,007,False",
        "r2,,b,2.0,012,False",
        ",1,b,0.5,007,True",
    ]


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: simulate.bearing(counts=1, seconds=0.1), "out"),
        (lambda: simulate.pmsm(counts=1, seconds=0.1), "out"),
        (lambda: simulate.breaker(counts=1, samples=200), "out"),
        (lambda: simulate.gearbox(days=3, turbines=2, overheat_days=1), "out.csv"),
    ],
)
def test_written_data_loads_again(tmp_path, make, name):
    data = make()
    io.write_dataset(data, tmp_path / name)
    again = io.load(tmp_path / name)
    assert (again.kind, again.channels) == (data.kind, data.channels)
    assert list(again.labels) == list(data.labels)
    np.testing.assert_allclose(again.numbers("rate"), data.numbers("rate"))
    for written, read in zip(data.signals, again.signals, strict=True):
        np.testing.assert_allclose(read, written, rtol=1e-6)


def test_a_series_keeps_its_column_names_and_times(tmp_path):
    times = pd.date_range("2024-01-01", periods=30, freq="h", tz="UTC").delete([10, 11])
    rows = pd.DataFrame({"Oil": np.sin(np.arange(28)), "Stamp": times, "Turbine": "T1"})
    rows.to_csv(tmp_path / "in.csv", index=False)
    io.write_dataset(io.load(tmp_path / "in.csv"), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == (tmp_path / "in.csv").read_text()


def test_no_output_replaces_what_was_read(tmp_path):
    io.write_dataset(simulate.bearing(counts=1, seconds=0.1), tmp_path / "rig")
    with pytest.raises(InputError, match="would replace the input"):
        io.write_dataset(io.load(tmp_path / "rig"), tmp_path / "rig")


def test_a_failed_write_leaves_the_earlier_output(tmp_path):
    io.write_table(pd.DataFrame({"a": ["fine"]}), tmp_path / "out.xlsx")
    before = (tmp_path / "out.xlsx").read_bytes()
    with pytest.raises(InputError, match="control characters"):
        io.write_table(pd.DataFrame({"a": ["\x07"]}), tmp_path / "out.xlsx")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]
