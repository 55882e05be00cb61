"""The recordings that `analyze` is given, in parts that a worker can read by itself."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from rarefault.data import Dataset
from rarefault.errors import InputError, option
from rarefault.io import guards
from rarefault.io.manifests import Listing
from rarefault.io.request import Request
from rarefault.io.signals import read_batches
from rarefault.io.sources import main_file, open_source
from rarefault.storage.atomic import PathLike


@dataclass(frozen=True)
class Recordings:
    """Files that are yet to be read, or a Dataset."""

    source: Listing | Dataset
    request: Request
    singly: bool  # A batch has channel names only where all its recordings share them.

    @classmethod
    def open(
        cls, data: Dataset | PathLike, request: Request, tacho: str | None, by_name: bool
    ) -> "Recordings":
        """`by_name` says that the channels' names matter."""
        source: Listing | Dataset
        if isinstance(data, Dataset):
            source = data
        else:
            path = main_file(Path(data))
            with guards.naming(path):
                source = open_source(path, request)
        if isinstance(source, Dataset):
            return cls(_with_stated_facts(source, request), request, False)
        # A cluster's workers have another working folder.
        source = replace(source, paths=[path.absolute() for path in source.paths])
        if tacho is not None:
            source = replace(source, info=_with_channel(source.info, request, tacho))
        return cls(source, request, by_name or "channel_names" in source.info)

    def __len__(self) -> int:
        return len(self.source.info)

    @property
    def files(self) -> list[Path]:
        return self.source.paths if isinstance(self.source, Listing) else list(self.source.sources)

    def part(self, start: int, count: int) -> "Recordings":
        return replace(self, source=self.source.take(range(len(self))[start : start + count]))

    def batches(self) -> Iterator[Dataset]:
        if isinstance(self.source, Dataset):
            yield self.source
        elif self.singly:
            for row in range(len(self)):
                yield from read_batches(self.source.take([row]), self.request)
        else:
            yield from read_batches(self.source, self.request)


def _with_stated_facts(data: Dataset, request: Request) -> Dataset:
    if not (data.form.rotating or data.form.periodic):
        raise InputError(
            f"The data is a {data.kind}, and only vibration and currents can be analysed. If it is "
            f"a recording, give {option('rate')}."
        )
    filled = {
        fact: data.info[fact].fillna(value) if fact in data.info else value
        for fact, value in (("rate", request.rate), ("rpm", request.rpm))
        if value
    }
    return replace(data, info=data.info.assign(**filled))


def _with_channel(info: pd.DataFrame, request: Request, tacho: str) -> pd.DataFrame:
    """Where only some channels are asked for, the tacho is read beside them."""
    asked = info.get("channel", pd.Series(None, info.index, object)).fillna(request.channel or "")
    both = [one if not one or tacho in one.split(",") else f"{one},{tacho}" for one in asked]
    return info.assign(channel=both)
