import errno
import json
import os
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from rarefault import InputError
from rarefault.storage.atomic import atomic_file, atomic_folder, check_output
from rarefault.storage.ledger import LEDGER


def publish(folder, inputs=(), **files):
    with atomic_folder(folder, inputs) as draft:
        for name, text in files.items():
            (draft / name).write_text(text)


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.name != LEDGER}


@pytest.mark.parametrize(
    ("fault", "seen"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space"), InputError)],
)
def test_an_interruption_or_a_full_disk_leaves_the_earlier_file(tmp_path, fault, seen):
    (tmp_path / "out").write_text("old")
    with pytest.raises(seen), atomic_file(tmp_path / "out") as draft:
        draft.write_text("ha")
        raise fault
    assert contents(tmp_path) == {"out": "old"}


@pytest.mark.parametrize(
    "death",
    [
        "os._exit(9)",
        "Path.rename = lambda old, new: (os.rename(old, new), os._exit(9))",
    ],
    ids=["while writing", "between the renames"],
)
def test_the_next_write_clears_up_after_a_kill_and_the_earlier_folder_survives(tmp_path, death):
    publish(tmp_path / "out", a="old")
    program = (
        "import os, sys; from pathlib import Path\n"
        "from rarefault.storage.atomic import atomic_folder\n"
        f"with atomic_folder(sys.argv[1]) as draft: (draft / 'a').write_text('ha'); {death}"
    )
    assert subprocess.run([sys.executable, "-c", program, tmp_path / "out"]).returncode == 9
    publish(tmp_path / "other")
    assert contents(tmp_path / "out") == {"a": "old"}
    assert {path.name for path in tmp_path.iterdir()} == {"out", "other"}


def test_a_write_in_progress_is_not_cleared_up(tmp_path):
    with atomic_file(tmp_path / "slow") as draft:
        draft.write_text("kept")
        publish(tmp_path / "other")
    assert (tmp_path / "slow").read_text() == "kept"


@pytest.mark.parametrize(("own", "renames"), [({}, 2), ({"notes": "mine"}, 6)])
def test_whichever_rename_fails_the_earlier_output_stays(tmp_path, monkeypatch, own, renames):
    folder = tmp_path / "out"
    publish(folder, a="old", b="old")
    for name, text in own.items():
        (folder / name).write_text(text)

    def rename(source, goal):
        if next(calls) == 0:
            raise PermissionError(errno.EACCES, "It is in use")
        source.replace(goal)

    monkeypatch.setattr(Path, "rename", rename)
    for failing in range(renames):
        calls = count(-failing)
        with pytest.raises(InputError, match="It is in use"):
            publish(folder, a="new", c="new")
        assert contents(folder) == {"a": "old", "b": "old"} | own
    publish(folder, a="new", c="new")
    assert contents(folder) == {"a": "new", "c": "new"} | own
    assert list(tmp_path.iterdir()) == [folder]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
def test_what_is_replaced_keeps_its_permissions(tmp_path):
    publish(tmp_path / "out", a="old")
    (tmp_path / "file").write_text("old")
    modes = {"out": 0o710, "out/a": 0o640, "file": 0o600}
    for name, mode in modes.items():
        (tmp_path / name).chmod(mode)
    publish(tmp_path / "out", a="new")
    with atomic_file(tmp_path / "file") as draft:
        draft.write_text("new")
    assert {name: (tmp_path / name).stat().st_mode & 0o777 for name in modes} == modes


@pytest.mark.parametrize("first_release", [False, True])
def test_a_file_that_the_user_has_edited_is_not_replaced(tmp_path, first_release):
    publish(tmp_path, a="old", b="old")
    if first_release:
        (tmp_path / LEDGER).write_text(json.dumps(["a", "b"]))
    check_output(tmp_path, folder=True)
    (tmp_path / "a").write_text("own")
    os.utime(tmp_path / "a", (0, (tmp_path / LEDGER).stat().st_mtime + 5))
    with pytest.raises(InputError, match="a has been edited"):
        publish(tmp_path, a="new", b="new")
    assert contents(tmp_path) == {"a": "own", "b": "old"}


@pytest.mark.parametrize("damage", [b"", b'{"a', b"\xff\x00\xfe", b"7", b"[[]]"])
def test_a_damaged_ledger_gets_a_message(tmp_path, damage):
    publish(tmp_path, a="old")
    (tmp_path / LEDGER).write_bytes(damage)
    with pytest.raises(InputError, match="is damaged"):
        publish(tmp_path, a="new")
    assert contents(tmp_path) == {"a": "old"}


def test_a_file_of_another_sort_is_not_replaced(tmp_path):
    def is_model(path):
        return path.read_text() == "model"

    for text in ("", "model"):
        (tmp_path / "out").write_text(text)
        check_output(tmp_path / "out", replaces=is_model)
    (tmp_path / "out").write_text("readings")
    with pytest.raises(InputError, match="not an earlier output"):
        check_output(tmp_path / "out", replaces=is_model)


def test_an_input_is_never_replaced(tmp_path):
    publish(tmp_path / "out", a="data")
    source = tmp_path / "out" / "a"
    with pytest.raises(InputError, match="would replace the input"):
        publish(tmp_path / "out", [source], b="new")
    with pytest.raises(InputError, match="would replace the input"):
        atomic_file(tmp_path / "out" / ".." / "out" / "a", [source]).__enter__()
    assert source.read_text() == "data"


def test_only_our_own_files_are_replaced_or_removed(tmp_path):
    folder = tmp_path / "out"
    publish(folder, a="1", b="1")
    publish(folder, a="2", c="2")
    (folder / "notes").write_text("mine")
    publish(folder, a="3")
    assert contents(folder) == {"a": "3", "notes": "mine"}
    with pytest.raises(InputError, match="rarefault did not write it"):
        publish(folder, a="4", notes="4")
    assert contents(folder) == {"a": "3", "notes": "mine"}
