"""Run cells on this machine or on a cluster, keeping finished ones so that a run can resume."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from itertools import groupby
from pathlib import Path
from zipfile import BadZipFile

import joblib
import numpy as np
import pandas as pd

from rarefault.comparison.candidates import Candidate
from rarefault.comparison.cells import Failure, Outcome, run_cell
from rarefault.comparison.splits import Split
from rarefault.data import Dataset
from rarefault.parallel import parallel_map, source_digest
from rarefault.progress import progress_bar
from rarefault.storage.atomic import atomic_file

LIBRARIES = ("rarefault", "numpy", "scipy", "scikit-learn", "lightgbm", "jax")

Results = dict[Candidate, list[Outcome | Failure]]
Finished = tuple[int, list[Outcome | Failure], str]  # A cell's number, results and software.


@dataclass(frozen=True)
class Cell:
    number: int
    candidates: list[Candidate]  # They share a method.
    split: Split


@dataclass(frozen=True)
class Runner:
    """`store` is the folder of finished cells, and `scheduler` the address of a Dask cluster."""

    store: Path | None = None
    jobs: int | None = None
    scheduler: str | None = None

    def run(self, candidates: Sequence[Candidate], splits: Sequence[Split]) -> Results:
        """Each candidate's result on each split."""
        files = self._files(candidates, splits)
        done: dict[tuple[Candidate, int], Outcome | Failure] = {
            key: outcome for key, file in files.items() if (outcome := _recall(file))
        }
        wanted = [
            (list(sharing), position)
            for position in range(len(splits))
            for _, sharing in groupby(
                (candidate for candidate in candidates if (candidate, position) not in done),
                key=lambda candidate: candidate.method,
            )
        ]
        cells = [Cell(n, sharing, splits[position]) for n, (sharing, position) in enumerate(wanted)]
        with progress_bar("Comparing", len(cells)) as advance:
            for number, results, software in self._execute(cells):
                sharing, position = wanted[number]
                for candidate, result in zip(sharing, results, strict=True):
                    done[candidate, position] = result
                    file = files.get((candidate, position))
                    # A cluster's worker may have other versions of the libraries.
                    if file and isinstance(result, Outcome) and software == _software():
                        _keep(result, file)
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

    def _execute(self, cells: list[Cell]) -> Iterator[Finished]:
        # Users' own objects may not survive being sent to another process, so that is asked for.
        built_in = all(each.built_in for cell in cells for each in cell.candidates)
        jobs = 1 if self.jobs is None and not built_in else self.jobs
        return parallel_map(
            _finish, cells, jobs=jobs, scheduler=self.scheduler, in_order=False, if_killed=_fail
        )


def _finish(cell: Cell) -> Finished:
    return cell.number, run_cell(cell.candidates, cell.split), _software()


def _fail(cell: Cell) -> Finished:
    failure = Failure("It killed every worker that ran it, most likely for lack of memory.")
    return cell.number, [failure] * len(cell.candidates), ""


def _digest(data: Dataset) -> str:
    frames = [
        (repr(list(frame.dtypes.items())), pd.util.hash_pandas_object(frame).to_numpy())
        for frame in (data.info, data.table)
        if frame.size
    ]
    signals = [np.ascontiguousarray(signal) for signal in data.signals]
    return joblib.hash([repr((data.kind, data.channels, data.machine)), frames, signals])


@cache
def _software() -> str:
    return joblib.hash([*map(version, LIBRARIES), source_digest()])


def _keep(outcome: Outcome, file: Path) -> None:
    with atomic_file(file) as draft:
        np.savez(draft, **vars(outcome))


def _recall(file: Path) -> Outcome | None:
    try:
        with file.open("rb") as stream, np.load(stream) as kept:
            return Outcome(kept["probabilities"], kept["picks"], float(kept["seconds"]))
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):
        return None  # Missing or damaged, so it is computed again.
