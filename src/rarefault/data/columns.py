"""A table's columns as numbers, and back."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rarefault.errors import InputError
from rarefault.storage.stored import Stored


@dataclass
class Columns(Stored):
    """Names and types. A category becomes its position in `categories`; an empty cell is NaN."""

    names: list[Any]
    types: list[str]
    categories: list[list[Any] | None]
    whole: np.ndarray
    never_negative: np.ndarray

    @classmethod
    def fit(cls, table: pd.DataFrame) -> "Columns":
        table = table.infer_objects()
        if times := list(table.select_dtypes(["datetime", "datetimetz", "timedelta"])):
            raise InputError(f"Column '{times[0]}' holds times, which are not features. Drop it.")
        categories = [
            None if column.dtype.kind in "iuf" else column.value_counts().index.tolist()
            for _, column in table.items()
        ]
        unknown = np.zeros(table.shape[1], bool)
        columns = cls(
            table.columns.tolist(), list(map(str, table.dtypes)), categories, unknown, unknown
        )
        values = np.nan_to_num(columns.encode(table))
        columns.whole = (values == values.round()).all(0)
        columns.never_negative = (values >= 0).all(0)
        return columns

    @property
    def categorical(self) -> np.ndarray:
        return np.array([known is not None for known in self.categories])

    def encode(self, table: pd.DataFrame) -> np.ndarray:
        """Floats in the fitted order. Extra columns are ignored; a new category counts as empty."""
        if missing := [name for name in self.names if name not in table]:
            raise InputError(f"The table lacks these columns: {', '.join(map(str, missing))}.")
        values = np.empty((len(table), len(self.names)))
        for position, (name, known) in enumerate(zip(self.names, self.categories, strict=True)):
            if known is None:
                values[:, position] = _numbers(table[name])
            else:
                codes = pd.Index(known, dtype=object).get_indexer(table[name].astype(object))
                values[:, position] = np.where(codes < 0, np.nan, codes)
        return values

    def decode(self, values: np.ndarray) -> pd.DataFrame:
        """The nearest valid table: whole columns stay whole, and non-negative ones stay so."""
        values = np.where(self.whole, values.round(), values)
        values = np.where(self.never_negative, values.clip(min=0), values)
        columns = {}
        for name, dtype, known, cells in zip(
            self.names, self.types, self.categories, values.T, strict=True
        ):
            if known is not None:
                codes = np.nan_to_num(cells.clip(max=len(known) - 1), nan=-1).astype(int)
                cells = np.array([*known, None], object)[codes]
            columns[name] = pd.Series(cells).astype(dtype)
        return pd.DataFrame(columns)


def _numbers(column: pd.Series) -> np.ndarray:
    try:
        values = column.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"Column '{column.name}' should hold numbers: {error}.") from error
    if np.isinf(values).any():
        raise InputError(
            f"Column '{column.name}' holds infinite values. Mend or empty those cells."
        )
    return values
