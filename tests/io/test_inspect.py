import json

import numpy as np
import pandas as pd
import soundfile

from rarefault import io, simulate


def test_data_is_described_with_its_problems_and_shortcuts(tmp_path, cli):
    io.write_dataset(simulate.bearing(counts={"healthy": 3, "inner": 1}, seconds=0.1), tmp_path)
    (tmp_path / "00001.npy").unlink()
    facts = json.loads(cli("inspect", tmp_path, "--json").out)
    assert (facts["kind"], facts["rate"], facts["seconds"]) == ("vibration", 12000, 0.1)
    assert facts["classes"] == {"healthy": 2, "inner": 1}
    assert facts["problems"] == ["00001.npy: there is no such file. Check the path."]
    assert any("'inner'" in finding for finding in facts["shortcuts"])
    assert "healthy (2), inner (1)" in cli("inspect", tmp_path).out


def test_a_table_shows_what_is_and_is_not_a_feature(tmp_path, cli):
    (tmp_path / "oil.csv").write_text("id,h2,oil,state\n1,0.5,ester,ok\n2,,ester,hot\n")
    facts = json.loads(cli("inspect", tmp_path / "oil.csv", "--label", "state", "--json").out)
    assert (facts["numbers"], facts["categories"]) == (["h2"], ["oil"])
    assert (facts["not_features"], facts["empty_cells"]) == (["id", "state"], 1)


def test_a_missing_rate_is_shown_and_a_missing_file_refused(tmp_path, cli):
    np.save(tmp_path / "a.npy", np.sin(np.arange(50)))
    shown = cli("inspect", tmp_path / "a.npy")
    assert shown.code == 0
    assert "no sampling rate" in shown.out
    refused = cli("inspect", tmp_path / "b.npy")
    assert (refused.code, refused.out) == (2, "")
    assert "b.npy: there is no such file" in refused.err


def test_a_drafted_manifest_loads_and_is_never_overwritten(tmp_path, cli):
    for label in ("ok", "worn"):
        (tmp_path / "rig" / label).mkdir(parents=True)
        soundfile.write(tmp_path / "rig" / label / "1.wav", np.sin(np.arange(50)), 8000)
    manifest = tmp_path / "recordings.csv"
    assert cli("inspect", tmp_path / "rig", "--manifest", manifest).code == 0
    rows = pd.read_csv(manifest).dropna(axis=1).to_numpy().tolist()
    assert rows == [["rig/ok/1.wav", "ok", 8000], ["rig/worn/1.wav", "worn", 8000]]
    assert list(io.load(manifest).info) == ["file", "label", "rate"]
    assert cli("inspect", tmp_path / "rig", "--manifest", manifest).code == 2


def test_a_model_is_recognised_whatever_its_name(tmp_path, cli):
    rows = [f"{n % 7 + 10 * (n % 2) + 0.5},{'worn' if n % 2 else 'fine'}" for n in range(40)]
    (tmp_path / "rows.csv").write_text("\n".join(["wear,label", *rows]))
    cli("fit", tmp_path / "rows.csv", "-o", tmp_path / "model.csv", "--classifier", "linear")
    assert "worn" in cli("inspect", tmp_path / "model.csv").out
    assert json.loads(cli("inspect", tmp_path / "model.csv", "--json").out)["kind"] == "table"
