import os
import subprocess
import sys
import threading
import time
from functools import partial
from itertools import count, islice

import pytest

from rarefault.errors import InputError, RarefaultWarning, on_command_line, option, warn
from rarefault.parallel import mapping, parallel_map, task, workers


@pytest.fixture(params=["processes", "cluster"])
def where(request):
    if request.param == "processes":
        return {"jobs": 2}
    return {"scheduler": request.getfixturevalue("cluster")}


def test_short_work_starts_no_process():
    assert set(parallel_map(lambda _: os.getpid(), range(100))) == {os.getpid()}


@pytest.mark.slow
def test_long_work_moves_to_other_processes_that_share_the_gpu(monkeypatch):
    monkeypatch.setattr(mapping, "START_SECONDS", 0)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.delenv("XLA_PYTHON_CLIENT_PREALLOCATE", raising=False)

    def work(_):
        return os.getpid(), os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"]

    processes, preallocating = zip(*parallel_map(work, range(4)), strict=True)
    assert processes[0] == os.getpid() not in processes[1:]
    assert set(preallocating) == {"false"}


@pytest.mark.slow
def test_endless_work_comes_back_in_order_and_is_drawn_only_as_needed(where):
    def work(number):
        time.sleep(0.2 * (number == 1))
        return number**2

    numbers = count()
    results = parallel_map(work, numbers, **where)
    assert list(islice(results, 10)) == [number**2 for number in range(10)]
    results.close()
    assert next(numbers) <= 20


@pytest.mark.slow
def test_warnings_errors_and_the_wording_of_options_carry_over(where):
    def work(number):
        warn("Mind this.")
        if number == 2:
            raise InputError(f"Give {option('false_alarms')}.")
        return number

    token, got = on_command_line.set(True), []
    with pytest.warns(RarefaultWarning) as warned, pytest.raises(InputError, match="--false-al"):
        got.extend(parallel_map(work, range(5), **where))
    on_command_line.reset(token)
    assert got == [0, 1]
    assert [str(warning.message) for warning in warned] == ["Mind this."] * 3


@pytest.mark.slow
def test_a_worker_killed_midway_changes_no_result(where, tmp_path):
    def work(mark, number):
        if number == 3 and not mark.exists():
            mark.touch()
            os._exit(9)
        return -number

    results = parallel_map(partial(work, tmp_path / "died"), range(8), **where)
    assert list(results) == [-number for number in range(8)]
    assert (tmp_path / "died").exists()


@pytest.mark.slow
def test_an_item_that_always_kills_its_worker_is_singled_out():
    results = parallel_map(lambda n: os._exit(9) if n == 1 else n, range(3), jobs=2, if_killed=str)
    assert list(results) == [0, "1", 2]


@pytest.mark.slow
def test_a_killed_parent_leaves_no_workers():
    program = (
        "import time; from rarefault.parallel import parallel_map\n"
        "list(parallel_map(lambda n: (print(n, flush=True), time.sleep(60)), range(2), jobs=2))"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as parent:
        assert parent.stdout.readline()
        parent.kill()
        # The pipe ends only when every process that inherited it has gone.
        parent.communicate(timeout=30)


@pytest.mark.slow
def test_a_worker_with_other_code_is_refused(cluster, monkeypatch):
    monkeypatch.setattr(task, "source_digest", lambda: "newer")
    with pytest.raises(InputError, match="another version of rarefault"):
        list(parallel_map(abs, [1], scheduler=cluster))


@pytest.mark.slow
def test_a_cluster_with_no_workers_is_waited_for_but_not_for_ever(monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "POLL_SECONDS", 0.05)
    with distributed.LocalCluster(
        n_workers=0, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as empty:
        run = partial(parallel_map, abs, [-1, -2], scheduler=empty.scheduler_address)
        with monkeypatch.context() as patch, pytest.warns(RarefaultWarning, match="no workers"):
            patch.setattr(workers, "NO_WORKER_SECONDS", 0.1)
            with pytest.raises(InputError, match="dask worker tcp"):
                list(run())
        threading.Timer(0.3, empty.scale, [1]).start()
        with pytest.warns(RarefaultWarning, match="Waiting for one"):
            assert list(run()) == [1, 2]
