"""Reading a target: data from the machine or load that is to be diagnosed."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rarefault import io
from rarefault.data import Dataset
from rarefault.errors import InputError
from rarefault.storage.atomic import PathLike


def load_target(source: Dataset | PathLike, like: Dataset, reading: Mapping[str, Any]) -> Dataset:
    """Data of the same kind and columns as `like`, read with the options that apply to it."""
    if isinstance(source, Dataset):
        return source
    options: dict[str, Any] = {**reading, "kind": like.kind, "group": None, "healthy": None}
    try:
        target = io.load(source, **options)
    except InputError:
        if options.get("label") is None:
            raise
        return load_target(source, like, options | {"label": None})  # It need not have labels.
    return replace(target, table=target.table.filter(like.table.columns))
