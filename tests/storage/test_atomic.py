import errno
import subprocess
import sys

import pytest

from rarefault import InputError
from rarefault.storage.atomic import LEDGER, atomic_file, atomic_folder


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


def test_a_kill_leaves_the_earlier_folder(tmp_path):
    publish(tmp_path / "out", a="old")
    program = (
        "import os, sys; from rarefault.storage.atomic import atomic_folder\n"
        "with atomic_folder(sys.argv[1]) as draft: (draft / 'a').write_text('ha'); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", program, tmp_path / "out"]).returncode == 9
    assert contents(tmp_path / "out") == {"a": "old"}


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
