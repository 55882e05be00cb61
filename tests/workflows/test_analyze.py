import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import rarefault
from rarefault import io, simulate
from rarefault.errors import InputError
from rarefault.machine import as_machine

MACHINE = replace(as_machine(None, "6205"), rpm=1480)
COLUMNS = ["finding", "severity", "confidence", "rpm", "velocity_rms", "zone", "reason", "problem"]


def record(faults=(), **options):
    return simulate.record_vibration(MACHINE, faults, rate=12_000, seconds=1.5, **options).T


@pytest.fixture
def manifest(tmp_path):
    for name, faults in {"sound": (), "outer": ["outer"], "both": ["inner", "unbalance"]}.items():
        np.save(tmp_path / f"{name}.npy", record(faults))
    rows = {
        "file": ["outer.npy", "gone.npy", "sound.npy", "both.npy", "sound.npy"],
        "asset": ["=pump", "b", "c", "d", "e"],
        "rpm": [1500, 1500, 1500, 1500, 0],
    }
    pd.DataFrame(rows).assign(rate=12_000, unit="g").to_csv(tmp_path / "list.csv", index=False)
    return tmp_path / "list.csv"


@pytest.mark.slow
def test_a_manifest_gives_a_row_each_in_order_with_its_evidence(cli, manifest, tmp_path):
    outcome = cli("analyze", manifest, "-o", tmp_path / "out", "--bearing", "6205", "--json")
    table = pd.read_csv(tmp_path / "out/findings.csv", keep_default_na=False)
    assert (outcome.code, json.loads(outcome.out)["problems"]) == (1, 2)
    assert list(table)[:10] == ["file", "asset", *COLUMNS]
    assert table["finding"].tolist()[:3] == ["outer", "", "none"]
    assert set(table["all_findings"][3].split(", ")) == {"inner", "unbalance"}
    assert float(table["rpm"][0]) == pytest.approx(1480, rel=0.002)
    assert table["problem"][1]
    assert "stopped" in table["problem"][4]
    results = json.loads((tmp_path / "out/results.json").read_text())["recordings"]
    assert results[0]["findings"][0]["order"] == pytest.approx(3.585, rel=0.025)
    assert "outer-race defect" in (tmp_path / "out/report.html").read_text()


@pytest.mark.slow
def test_only_an_earlier_output_is_replaced(cli, manifest, tmp_path):
    one = ("analyze", tmp_path / "outer.npy", "--rate", 12_000, "--rpm", 1500, "-o")
    assert cli(*one, tmp_path / "out").code == cli(*one, tmp_path / "out").code == 0
    (tmp_path / "findings.csv").write_text("my,notes\n1,2\n")
    assert "not an earlier output" in cli(*one, tmp_path).err
    assert (tmp_path / "findings.csv").read_text() == "my,notes\n1,2\n"
    assert not (tmp_path / "report.html").exists()


def test_a_tacho_is_read_beside_the_chosen_channel_and_needs_no_nominal_speed(tmp_path):
    x, pulses = record(["inner"], rpm=(900, 1900), tacho=True).T
    pd.DataFrame({"pulse": pulses, "x": x, "other": 0}).to_csv(tmp_path / "up.csv", index=False)
    options = {"rate": 12_000, "bearing": "6205", "channel": "x"}
    found = rarefault.analyze(tmp_path / "up.csv", tacho="pulse", **options).iloc[0]
    assert (found["finding"], found["problem"]) == ("inner", "")
    assert found["rpm"] == pytest.approx(1400, rel=0.005)
    dead = rarefault.analyze(tmp_path / "up.csv", tacho="other", rpm=1400, **options).iloc[0]
    assert dead["finding"] == "inner"
    assert "tacho" in dead["problem"]


def test_a_supply_column_does_not_turn_vibration_into_currents(manifest):
    pd.read_csv(manifest).assign(supply=50).to_csv(manifest, index=False)
    assert rarefault.analyze(manifest, bearing="6205")["finding"][0] == "outer"


def test_currents_are_analysed_as_currents(tmp_path):
    motors = simulate.induction({"healthy": 1, "rotor_bar": 1})
    io.write_dataset(motors, tmp_path / "motors")
    for data in (motors, tmp_path / "motors"):
        assert rarefault.analyze(data)["finding"].tolist() == ["none", "rotor_bar"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "no sampling rate"),
        ({"rate": 12_000, "bearing": "9999"}, "not in the table"),
        ({"rate": 12_000, "unit": "gee"}, "no unit 'gee'"),
        ({"rate": 12_000, "tacho": "key"}, "no channel"),
        ({"rate": 12_000, "machine": "none.toml"}, "cannot be read"),
    ],
)
def test_bad_input_is_explained_and_nothing_is_written(options, message, manifest, tmp_path):
    with pytest.raises(InputError, match=message):
        rarefault.analyze(tmp_path / "sound.npy", tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_a_table_is_refused():
    with pytest.raises(InputError, match="only vibration and currents"):
        rarefault.analyze(rarefault.Dataset.from_arrays(pd.DataFrame({"a": [1.0, 2.0]})))


@pytest.mark.slow
def test_a_cluster_gives_the_same_rows(manifest, cluster):
    pd.testing.assert_frame_equal(
        rarefault.analyze(manifest, bearing="6205", scheduler=cluster),
        rarefault.analyze(manifest, bearing="6205", jobs=1),
    )


@pytest.mark.slow
def test_measured_bearings_are_named(shared):
    rows = pd.read_csv(shared / "mfpt/recordings.csv")
    found = rarefault.analyze(shared / "mfpt", jobs=1)["finding"].replace("none", "healthy")
    assert found.tolist() == rows["fault"].tolist()
