"""Run cells on this machine or on a cluster, keeping finished ones so that a run can resume."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from itertools import groupby
from pathlib import Path
from zipfile import BadZipFile

import joblib
import numpy as np
import pandas as pd

import rarefault
from rarefault.comparison.candidates import Candidate
from rarefault.comparison.cells import Failure, Outcome, run_cell
from rarefault.comparison.splits import Split
from rarefault.data import Dataset
from rarefault.errors import InputError, need_extra
from rarefault.progress import progress_bar
from rarefault.storage.atomic import atomic_file

LIBRARIES = ("rarefault", "numpy", "scipy", "scikit-learn", "lightgbm", "jax")
CONNECT_SECONDS = 10

Results = dict[Candidate, list[Outcome | Failure]]
Cell = tuple[list[Candidate], int]  # Candidates that share a method, and a position in the splits.
Finished = tuple[Cell, list[Outcome | Failure]]


@dataclass(frozen=True)
class Runner:
    """`store` is the folder of finished cells, and `scheduler` the address of a Dask cluster."""

    store: Path | None = None
    jobs: int = 1
    scheduler: str | None = None

    def run(self, candidates: Sequence[Candidate], splits: Sequence[Split]) -> Results:
        """Each candidate's result on each split."""
        files = self._files(candidates, splits)
        done: dict[tuple[Candidate, int], Outcome | Failure] = {
            key: outcome for key, file in files.items() if (outcome := _recall(file))
        }
        cells = [
            (list(sharing), position)
            for position in range(len(splits))
            for _, sharing in groupby(
                (candidate for candidate in candidates if (candidate, position) not in done),
                key=lambda candidate: candidate.method,
            )
        ]
        with progress_bar("Comparing", len(cells)) as advance:
            for (sharing, position), results in self._execute(cells, splits):
                for candidate, result in zip(sharing, results, strict=True):
                    done[candidate, position] = result
                    if isinstance(result, Outcome) and (candidate, position) in files:
                        _keep(result, files[candidate, position])
                advance(1)
        return {each: [done[each, n] for n in range(len(splits))] for each in candidates}

    def _files(
        self, candidates: Sequence[Candidate], splits: Sequence[Split]
    ) -> dict[tuple[Candidate, int], Path]:
        """A file's name is a digest of all that decides its contents.

        Users' own objects get none, since nothing would show that their code had changed.
        """
        if self.store is None:
            return {}
        files = {}
        for position, split in enumerate(splits):
            sides = [_digest(data) for data in (split.train, split.test, split.target) if data]
            for candidate in candidates:
                if candidate.built_in:
                    key = joblib.hash(repr([_software(), sides, split.seed, candidate.options]))
                    files[candidate, position] = self.store / f"{key}.npz"
        return files

    def _execute(self, cells: list[Cell], splits: Sequence[Split]) -> Iterator[Finished]:
        if self.scheduler is not None:
            return _on_cluster(cells, splits, self.scheduler)
        parallel = joblib.Parallel(self.jobs, return_as="generator_unordered", batch_size=1)
        work = (
            joblib.delayed(_numbered)(n, cell[0], splits[cell[1]]) for n, cell in enumerate(cells)
        )
        return ((cells[number], results) for number, results in parallel(work))


def _numbered(
    number: int, candidates: list[Candidate], split: Split
) -> tuple[int, list[Outcome | Failure]]:
    return number, run_cell(candidates, split)


def _on_cluster(cells: list[Cell], splits: Sequence[Split], address: str) -> Iterator[Finished]:
    distributed = need_extra("distributed", "dask")
    try:
        distributed.comm.resolve_address(address)  # Client would hang on a malformed one.
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({error}). Check --scheduler."
        ) from error
    with closing(client):
        sent = client.scatter(list(splits), hash=False)  # Once, however many cells use a split.
        pending = {
            client.submit(run_cell, cell[0], sent[cell[1]], pure=False): cell for cell in cells
        }
        for future in distributed.as_completed(list(pending), loop=client.loop):
            cell = pending[future]
            try:
                results = future.result()
            except Exception as error:  # The cell's worker died, or took the split with it.
                results = [Failure.of(error)] * len(cell[0])
            yield cell, results


def _digest(data: Dataset) -> str:
    frames = [
        (repr(list(frame.dtypes.items())), pd.util.hash_pandas_object(frame).to_numpy())
        for frame in (data.info, data.table)
        if frame.size
    ]
    signals = [np.ascontiguousarray(signal) for signal in data.signals]
    return joblib.hash([repr((data.kind, data.channels)), frames, signals])


@cache
def _software() -> str:
    """The libraries' versions and our own source, which in a checkout changes between versions."""
    sources = sorted(Path(rarefault.__file__).parent.rglob("*.py"))
    return joblib.hash([*map(version, LIBRARIES), *(file.read_bytes() for file in sources)])


def _keep(outcome: Outcome, file: Path) -> None:
    with atomic_file(file) as draft:
        np.savez(draft, probabilities=outcome.probabilities, seconds=outcome.seconds)


def _recall(file: Path) -> Outcome | None:
    try:
        with file.open("rb") as stream, np.load(stream) as kept:
            return Outcome(kept["probabilities"], float(kept["seconds"]))
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):
        return None  # Missing or damaged, so it is computed again.
