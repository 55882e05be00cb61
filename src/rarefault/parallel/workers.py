"""Processes on this machine and a Dask cluster, behind one interface."""

import os
import threading
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any

import joblib
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from rarefault.errors import InputError, need_extra, on_command_line, option, warn
from rarefault.parallel import task

CONNECT_SECONDS = 10
POLL_SECONDS = 2.0
NO_WORKER_SECONDS = 600.0  # long enough for a batch queue or an adaptive cluster to start one
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class Processes:
    """joblib's process pool. `joblib.Parallel` would run ahead of its reader without bound."""

    def __init__(self, jobs: int) -> None:
        self.count = jobs if jobs > 0 else max(joblib.cpu_count() + 1 + jobs, 1)
        self._watched, self._held = Pipe(duplex=False)
        self._pools: dict[int, ProcessPoolExecutor] = {}

    def submit(self, function: bytes, item: Any, size: int = 0) -> Future[bytes]:
        size = size or self.count
        call = (task.run, function, task.pack(item), on_command_line.get())
        if size in self._pools:
            with suppress(BrokenProcessPool):
                return self._pools[size].submit(*call)
        threads = str(max(joblib.cpu_count() // size, 1))
        self._pools[size] = ProcessPoolExecutor(
            size,
            initializer=_end_with_parent,
            initargs=(self._watched,),
            env={name: os.environ.get(name, threads) for name in THREAD_LIMITS},
        )
        return self._pools[size].submit(*call)

    def finished(self, futures: list[Future[bytes]]) -> Future[bytes]:
        return wait(futures, return_when=FIRST_COMPLETED).done.pop()

    def reply(self, future: Future[bytes], function: bytes, item: Any) -> bytes | None:
        """None if the item kills its worker. One death fails all in flight, so each runs alone."""
        with suppress(BrokenProcessPool):
            return future.result()
        with suppress(BrokenProcessPool):
            return self.submit(function, item, size=1).result()
        return None

    def close(self) -> None:
        for pool in self._pools.values():
            pool.shutdown(kill_workers=True)
        self._watched.close()
        self._held.close()


def _end_with_parent(pipe: Connection) -> None:
    """Only the parent holds the pipe's other end, so it closes however the parent ends."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            pipe.recv_bytes()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class Cluster:
    """The scheduler holds each item, and not a worker, so that it can run a lost one again."""

    def __init__(self, address: str) -> None:
        self._dask, self._address = need_extra("distributed", "dask"), address
        try:
            self._dask.comm.resolve_address(address)  # Client would hang on a malformed one.
            self._client = self._dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {address} ({error}). Check {option('scheduler')}."
            ) from error
        self._news = threading.Event()  # `distributed.wait` would need a default client.
        self.count = max(self._threads(), 1)

    def submit(self, function: bytes, item: Any) -> Any:
        dask = need_extra("dask", "dask")

        self._check_connected()
        call = (task.run, function, task.pack(item), on_command_line.get(), task.source_digest())
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            future = self._client.submit(*call, pure=False)
        future.add_done_callback(lambda _: self._news.set())
        return future

    def finished(self, futures: list[Any]) -> Any:
        idle = 0.0
        while not (done := self._done_soon(futures)):
            threads = self._threads()
            self.count = max(threads, self.count)
            if not threads and not idle:
                warn(f"The Dask cluster at {self._address} has no workers. Waiting for one.")
            idle = 0.0 if threads else idle + POLL_SECONDS
            if idle >= NO_WORKER_SECONDS:
                raise InputError(
                    f"The Dask cluster at {self._address} had no workers for {idle:g} seconds. "
                    f"Start one with: dask worker {self._address}"
                )
        return done.pop()

    def reply(self, future: Any, function: bytes, item: Any) -> bytes | None:
        """None if the item kills its worker. The scheduler has tried it several times by then."""
        try:
            return future.result()
        except self._dask.KilledWorker:
            return None
        except (CancelledError, OSError) as error:
            raise self._lost() from error
        except Exception as error:  # The function's own errors come inside the reply.
            raise InputError(
                f"A worker of the cluster cannot run rarefault ({error}). Install this version on "
                "every worker, and restart them."
            ) from error

    def close(self) -> None:
        self._client.close()

    def _done_soon(self, futures: list[Any]) -> list[Any]:
        self._news.clear()
        if not any(future.done() for future in futures):
            self._news.wait(POLL_SECONDS)
        return [future for future in futures if future.done()]

    def _threads(self) -> int:
        self._check_connected()
        try:
            return sum(self._client.nthreads().values())
        except OSError as error:
            raise self._lost() from error

    def _check_connected(self) -> None:
        if self._client.status != "running":
            raise self._lost()

    def _lost(self) -> InputError:
        return InputError(f"The Dask scheduler at {self._address} stopped answering. Run again.")


Workers = Processes | Cluster
