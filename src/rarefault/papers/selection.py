"""Choosing the examples that a protocol runs on."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from rarefault.data import Dataset
from rarefault.errors import InputError, check_choice, option


def select(data: Dataset, kind: str, where: Mapping[str, Any]) -> Dataset:
    """The real examples that meet every condition, with their labels as text."""
    if data.kind != kind:
        raise InputError(
            f"This protocol takes {kind} data, not {data.kind}. "
            f"Check {option('data')} and {option('kind')}."
        )
    if data.synthetic.all():
        raise InputError("Every example is synthetic, so there is nothing to test on.")
    data = data.take(~data.synthetic)
    for column, value in where.items():
        data = _matching(data, column, value)
    if data.form.timed:
        return data
    if data.labels is None or pd.isna(data.labels).any() or len(set(data.labels)) < 2:
        raise InputError(
            "This protocol needs a label on every example, and two classes or more. "
            f"Name the label column with {option('label')}."
        )
    return replace(data, info=data.info.astype({"label": str}))


def _matching(data: Dataset, column: str, value: Any) -> Dataset:
    """1, 1.0 and "1" are the same number."""
    columns = dict(pd.concat([data.table, data.info], axis=1).items())
    check_choice("column", column, columns)
    cells = columns[column].astype(str)
    same_number = pd.to_numeric(cells, errors="coerce") == pd.to_numeric(value, errors="coerce")
    matches = same_number | (cells == str(value))
    if not matches.any():
        found = ", ".join(cells.dropna().unique()[:10])
        raise InputError(f"No example has {column} = {value}. Its values include: {found}.")
    return data.take(matches)
