"""No test reaches the network: the library builds a small set from local files."""

import shutil
import sys

import bearing_datasets
import numpy as np
import pandas as pd
import pytest
from bearing_datasets import _build

from rarefault import io

RUNS = {
    "35Hz12kN/Bearing1_1": [1] * 6 + [1.5, 1.5, 3, 9],
    "37.5Hz11kN/Bearing2_1": [1, 1, 1, 1, 5, 1, 1, 1, 1, 4],  # The fifth is a passing knock.
    "40Hz10kN/Bearing3_2": [1] * 9 + [8],
}


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("BEARING_DATASETS_ROOT", str(tmp_path / "root"))
    return tmp_path / "root"


@pytest.fixture
def small_xjtu(tmp_path, root):
    """Files laid out like XJTU-SY's, converted by the library's own builder for that set."""
    for run, levels in RUNS.items():
        folder = tmp_path / "raw" / "XJTU-SY_Bearing_Datasets" / run
        folder.mkdir(parents=True)
        for number, level in enumerate(levels, 1):
            wave = level * np.sin(np.arange(64))
            pd.DataFrame({"H": wave, "V": -wave}).to_csv(folder / f"{number}.csv", index=False)
    definition = tmp_path / "small"
    definition.mkdir()
    shutil.copy(_build.DATASETS_DIR / "xjtu_sy" / "builder.py", definition)
    (definition / "dataset.yaml").write_text(
        "name: small\nlicense: for tests only\ncitation: none needed\n"
        f"sources: [{{type: local, path: '{tmp_path / 'raw'}'}}]\n"
        "columns: {failure: what failed, snapshot: its number}\n"
    )
    bearing_datasets.build(definition, root)
    return definition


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
