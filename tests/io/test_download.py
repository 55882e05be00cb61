"""No test reaches the network: the library builds a small set from local files."""

import shutil
import sys
import zipfile
from types import SimpleNamespace

import bearing_datasets
import numpy as np
import pandas as pd
import pytest
import yaml
from bearing_datasets import _build
from scipy.io import savemat

import rarefault
from rarefault import io
from rarefault.errors import RarefaultWarning
from rarefault.io import public_sets

WAVE = np.sin(np.arange(64))
RUNS = {
    "35Hz12kN/Bearing1_1": [1] * 6 + [1.5, 1.5, 3, 9],
    "37.5Hz11kN/Bearing2_1": [1, 1, 1, 1, 5, 1, 1, 1, 1, 4],  # The fifth is a passing knock.
    "40Hz10kN/Bearing3_2": [1] * 9 + [8],
}


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("BEARING_DATASETS_ROOT", str(tmp_path / "root"))
    return tmp_path / "root"


def build(tmp_path, like):
    """Build the set `small` from the files in `raw`, with the library's builder for another."""
    definition, original = tmp_path / "small", _build.DATASETS_DIR / like
    definition.mkdir()
    shutil.copy(original / "builder.py", definition)
    facts = {"name": "small", "license": "for tests only", "citation": "none needed"}
    facts["sources"] = [{"type": "local", "path": str(tmp_path / "raw")}]
    facts["columns"] = yaml.safe_load((original / "dataset.yaml").read_text("utf-8"))["columns"]
    (definition / "dataset.yaml").write_text(yaml.safe_dump(facts))
    bearing_datasets.build(definition, tmp_path / "root")
    return definition


def raw(tmp_path, name):
    path = tmp_path / "raw" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def downloaded(tmp_path, **options):
    facts = rarefault.download("small", tmp_path / "out", **options)
    return io.load(facts["manifest"]).info


@pytest.fixture
def small_xjtu(tmp_path, root):
    """Files laid out like XJTU-SY's, converted by the library's own builder for that set."""
    for run, levels in RUNS.items():
        folder = tmp_path / "raw" / "XJTU-SY_Bearing_Datasets" / run
        folder.mkdir(parents=True)
        for number, level in enumerate(levels, 1):
            wave = level * np.sin(np.arange(64))
            pd.DataFrame({"H": wave, "V": -wave}).to_csv(folder / f"{number}.csv", index=False)
    return build(tmp_path, "xjtu_sy")


@pytest.mark.slow
def test_a_run_to_failure_set_gets_labels_orders_and_terms(small_xjtu, tmp_path, cli):
    done = cli("download", "small", "-o", tmp_path / "out")
    assert "Terms: for tests only" in done.out
    assert "for tests only" in (tmp_path / "out" / "TERMS.txt").read_text()
    data = io.load(tmp_path / "out")
    assert data.info.groupby("group")["label"].agg(list).to_dict() == {
        "Bearing1_1": ["healthy"] * 4 + ["outer"] * 2,
        "Bearing2_1": ["healthy"] * 4 + ["inner"],
        "Bearing3_2": ["healthy"] * 5 + ["inner+ball+cage+outer"],
    }
    facts = data.info.loc[0, ["rate", "rpm", "bpfo", "unit", "labelled_by"]].tolist()
    assert facts == [25600, 2100, pytest.approx(3.083, abs=1e-3), "g", "rms rule"]
    np.testing.assert_allclose(data.signals[0], [np.sin(np.arange(64))], atol=1e-6)
    assert len(io.load(tmp_path / "out" / "unlabelled.csv")) == 30 - len(data)


@pytest.mark.slow
def test_channels_can_be_chosen(small_xjtu, tmp_path, cli):
    cli("download", "small", "-o", tmp_path / "out", "--channel", "vertical,horizontal")
    data = io.load(tmp_path / "out")
    assert data.channels == ("vertical", "horizontal")
    assert data.signals[0][0, 1] == -data.signals[0][1, 1] < 0
    refused = cli("download", "small", "-o", tmp_path / "other", "--channel", "axial")
    assert "horizontal, vertical" in refused.err
    assert not (tmp_path / "other").exists()


def test_a_path_is_not_taken_for_a_name(small_xjtu, tmp_path, cli):
    refused = cli("download", small_xjtu, "-o", tmp_path / "out")
    assert refused.code == 2
    assert "cwru" in refused.err


def test_a_failed_fetch_and_a_missing_extra_are_explained(root, tmp_path, cli, monkeypatch):
    def offline(*_):
        raise OSError("no route")

    monkeypatch.setattr(bearing_datasets, "build", offline)
    assert "cwru could not be fetched (no route)" in cli("download", "cwru", "-o", root / "x").err
    monkeypatch.setitem(sys.modules, "bearing_datasets", None)
    assert "[datasets]" in cli("download", "cwru", "-o", root / "x").err


@pytest.mark.slow
def test_a_bearing_fault_joined_with_another_is_still_kept_to_its_own_sensor(root, tmp_path):
    rows = pd.DataFrame(np.tile(WAVE, (8, 1)).T).to_csv(header=False, index=False)
    folders = ["normal", "imbalance/6g", "underhang/outer_race/6g", "overhang/cage_fault/6g"]
    with zipfile.ZipFile(raw(tmp_path, "all.zip"), "w") as archive:
        for folder in folders:
            archive.writestr(f"{folder}/20.csv", rows)
    build(tmp_path, "mafaulda")
    for channel, fault in (("underhang_radial", "outer"), ("overhang_radial", "cage")):
        with pytest.warns(RarefaultWarning, match="1 recordings are left out"):
            labels = downloaded(tmp_path, channel=channel)["label"]
        assert set(labels) == {"healthy", "unbalance", f"{fault}+unbalance"}


@pytest.mark.slow
def test_a_run_is_labelled_at_the_sensor_of_the_bearing_that_failed(root, tmp_path):
    # Each channel's final level. A failure also shakes the other bearings.
    finals = {"1st": [3, 3, 3, 3, 7, 7, 9, 9], "2nd": [9, 3, 3, 3], "3rd": [3, 3, 9, 3]}
    for run, final in finals.items():
        for minute in range(4):
            file = f"4. Bearings/4. Bearings/IMS/{run}_test/2004.02.12.10.0{minute}.00"
            levels = final if minute == 3 else np.ones(len(final))
            np.savetxt(raw(tmp_path, file), np.outer(WAVE, levels), delimiter="\t")
    build(tmp_path, "ims")
    faults = downloaded(tmp_path).query("label != 'healthy'")
    assert faults[["group", "sensor", "label"]].to_numpy().tolist() == [
        ["test1", "bearing3_x", "inner"],
        ["test1", "bearing4_x", "ball"],
        ["test2", "bearing1", "outer"],
        ["test3", "bearing3", "outer"],
    ]
    with pytest.warns(RarefaultWarning, match="they lack bearing1"):
        faults = downloaded(tmp_path, channel="bearing1").query("label != 'healthy'")
    assert faults[["group", "label"]].to_numpy().tolist() == [["test2", "outer"]]


@pytest.mark.slow
def test_each_machine_of_a_plant_is_a_group(root, tmp_path):
    orders = {f"{name}Multiple": 3.1 for name in ("BPFO", "BPFI", "BPF", "FTF")}
    position = {
        **{"rawData": np.tile(WAVE, (3, 1)), "samplingRate": [640] * 3, "RPM": [900, 900, 0]},
        **{"time": ["2021-01-01"] * 3, "label": [0, 3, -1], "assetName": "SKF6310"},
        "faultFrequencies": orders,
    }
    for case in (1, 2):
        machine = {"DS": position, "FS": position, "assetDescription": "Pump", "fixedSpeed": 1}
        savemat(raw(tmp_path, f"{case}/test.mat"), machine)
    build(tmp_path, "sca")
    assert downloaded(tmp_path)["group"].value_counts().to_dict() == {"1": 4, "2": 4}
    assert len(io.load(tmp_path / "out" / "unlabelled.csv")) == 4


def test_the_peak_of_a_speed_cycle_is_not_given_as_the_speed(root, tmp_path):
    axes = [f"{place}_vibration_{axis}" for place in ("motor", "gearbox") for axis in "xyz"]
    rows = pd.DataFrame(dict.fromkeys(["speed", "torque", *axes], WAVE))
    for name in ("speed_circulation_20Nm-2000rpm", "torque_circulation_1000rpm_10Nm"):
        rows.to_csv(raw(tmp_path, f"all/health_{name}.csv"), index=False)
    build(tmp_path, "mcc5_thu_gearbox")
    info = downloaded(tmp_path)
    assert info["speed_profile"].tolist() == ["varying", "constant"]
    np.testing.assert_array_equal(info["rpm"], [np.nan, 1000])


def test_a_fault_in_a_second_sensors_other_bearing_does_not_get_the_firsts_orders(tmp_path):
    places = {"motor_bearing_de": 3.58, "motor_bearing_nde": 3.05}
    signals = pd.DataFrame(
        {"recording_id": faulty, "fault_location": faulty, "channel": place, "bpfo": order}
        | {"sensor_location": place, "fault_type": "outer", "fs": 1, "n_samples": 1, "signal_id": 1}
        for faulty in places
        for place, order in places.items()
    )
    source = SimpleNamespace(metadata=lambda: signals, signal=lambda *_, **__: WAVE)
    with pytest.warns(RarefaultWarning, match="in another bearing"):
        manifest = public_sets.export(source, ",".join(places), tmp_path)
    assert manifest[["recording_id", "bpfo"]].to_numpy().tolist() == [["motor_bearing_de", 3.58]]
