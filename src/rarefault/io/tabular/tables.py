"""The `table` kind: a row of features an example."""

import re

import numpy as np
import pandas as pd

from rarefault.data import Dataset
from rarefault.errors import InputError, warn
from rarefault.io.request import Request
from rarefault.io.tabular import roles
from rarefault.io.tabular.cells import (
    are_whole,
    holds_numbers,
    not_a_number,
    parse_numbers,
    some_values,
    texts,
)
from rarefault.io.tabular.sheets import Sheet

MOST_CATEGORIES = 100
# These tend to give the label away. `label` gets here where --label chose another column.
REMARKS = re.compile(r"label|group|(remark|comment|note)s?|description|备注", re.I)


def read_table(sheet: Sheet, request: Request) -> Dataset:
    """A table's features and facts. A row that cannot be used has a `problem`."""
    cells = sheet.cells
    named = roles.find_roles(cells, request)
    if request.columns is None:
        others = cells.drop(columns=list(named))
        asset = roles.find_asset(others)
        features = {n: n for n, column in others.items() if n != asset and _is_feature(column)}
        numeric = {name: holds_numbers(cells[name]) for name in features}
    else:
        numeric = dict(request.columns)
        features = dict(zip(numeric, roles.require(cells, numeric), strict=True))
        asset = roles.find_asset(cells.drop(columns=[*named, *features.values()]))
    if not features:
        raise InputError("none of its columns is a feature: all are labels, identifiers or times.")
    if asset:
        named[asset] = "asset"
    info, headers = roles.describe(cells, named, features.values())
    headers |= {found: name for name, found in features.items()}
    table, info["problem"] = _values(sheet, features, numeric)
    return Dataset("table", info, table=table, headers=headers)


def _values(
    sheet: Sheet, features: dict[str, str], numeric: dict[str, bool]
) -> tuple[pd.DataFrame, np.ndarray]:
    """The features as numbers or text, and what is wrong with each row."""
    problems, columns = np.full(len(sheet.cells), "", object), {}
    for name, found in features.items():
        cells = sheet.cells[found]
        if numeric[name]:
            values, wrong = parse_numbers(cells, sheet.decimal)
            problems[wrong] = [not_a_number(cells, row) for row in np.flatnonzero(wrong).tolist()]
            values = np.where(wrong, np.nan, values)
            columns[name] = values.astype(int) if are_whole(values) else values
        else:
            columns[name] = texts(cells).replace("", None).array
    table = pd.DataFrame(columns)
    blank = table.isna().all(axis=1).to_numpy() & (problems == "")
    problems[blank] = [
        f"row {n} has no values. Fill or delete it." for n in sheet.cells.index[blank]
    ]
    return table, problems


def _is_feature(column: pd.Series) -> bool:
    if REMARKS.fullmatch(str(column.name)) or roles.is_time(column) or roles.is_identifier(column):
        return False
    if not some_values(column):
        warn(f"Column '{column.name}' is empty, so it is not a feature.")
        return False
    if holds_numbers(column):
        return True
    cells = column[column != ""]
    roles.warn_of_lookalikes(cells)
    if cells.nunique() > min(MOST_CATEGORIES, max(len(cells) / 2, 3)):
        warn(
            f"Column '{column.name}' is not a feature: its cells, such as '{cells.iloc[0]}', are "
            "neither plain numbers nor a few categories."
        )
        return False
    return True
