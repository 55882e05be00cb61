"""One item's trip to a worker, and its result's trip back with any error and warnings."""

import hashlib
import os
import pickle
import traceback
import warnings
from contextvars import ContextVar, copy_context
from functools import cache
from pathlib import Path
from typing import Any

from rarefault.errors import InputError, RarefaultWarning, on_command_line

# The running task's warnings. `warnings.catch_warnings` would mix those of a worker's threads.
_warned: ContextVar[list[Warning | str] | None] = ContextVar("warned", default=None)


def in_worker() -> bool:
    return _warned.get() is not None


def share_gpu() -> None:
    """Unless told otherwise, JAX takes 75 % of a GPU's memory in each process that uses it."""
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


@cache
def source_digest() -> str:
    """Identifies our own code, which in a checkout changes between versions."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"), key=Path.as_posix)
    return hashlib.sha256("".join(file.read_text("utf-8") for file in sources).encode()).hexdigest()


def pack(value: Any) -> bytes:
    import cloudpickle  # It also takes closures, and classes from a notebook.

    return cloudpickle.dumps(value)


def run(function: bytes, item: bytes, from_command_line: bool, digest: str | None = None) -> bytes:
    """What a worker calls. Given the sender's `source_digest`, it refuses to run other code."""
    share_gpu()
    _collect_warnings()
    return copy_context().run(_reply, function, item, from_command_line, digest)


def unpack(reply: bytes) -> Any:
    """Return a worker's result, warning and raising as its function did."""
    result, error, warned = pickle.loads(reply)
    for warning in warned:
        warnings.warn(warning, stacklevel=3)
    if error is not None:
        raise error
    return result


def _reply(function: bytes, item: bytes, from_command_line: bool, digest: str | None) -> bytes:
    warned: list[Warning | str] = []
    _warned.set(warned)
    on_command_line.set(from_command_line)
    try:
        if digest not in (None, source_digest()):
            raise InputError(
                "A worker of the cluster has another version of rarefault, so its results could "
                "differ. Install this version on every worker, and restart them."
            )
        return pack((pickle.loads(function)(pickle.loads(item)), None, warned))
    except Exception as error:
        if not isinstance(error, InputError):
            error.add_note(f"In a worker:\n{traceback.format_exc()}")
        return pack((None, error, warned))


@cache
def _collect_warnings() -> None:
    show = warnings.showwarning

    def collect(message: Warning | str, *details: Any, **more: Any) -> None:
        if (warned := _warned.get()) is None:
            show(message, *details, **more)
        else:
            warned.append(message)

    warnings.showwarning = collect
    warnings.simplefilter("always", RarefaultWarning)  # The sender's filters decide.
