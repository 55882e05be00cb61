"""Data with no labels is taken to be healthy, so a label column must not go unnoticed."""

import re

import pandas as pd

from rarefault.data import Dataset
from rarefault.data.dataset import HEALTHY_WORDS
from rarefault.errors import option
from rarefault.io.request import Names
from rarefault.io.tabular import selection

LABEL = re.compile(
    r"(.*[_ ])?labels?|class(es)?|diagnosis|anomaly|(is[_ ]|machine[_ ])?(faulty?|failure|defect)"
    r"([_ ]?(type|class|mode|name))?|标签|类别|故障类型",
    re.I,
)
# In a series, these are as often a setpoint and an operating state.
LABEL_OF_EXAMPLES = re.compile(r"target|y", re.I)
CONDITION = re.compile(r"condition|state|status|health|result|category|type", re.I)
MOST_CLASSES = 30


def label_problem(data: Dataset, use: Names | None, ignore: Names | None) -> str:
    """What to tell a user whose data has no labels, but a column that seems to hold classes."""
    if data.labels is not None:
        return ""
    columns = dict(data.info.items()) | dict(data.table.items())
    if data.form.timed:
        columns = {name: pd.Series() for name in data.left_out} | {
            name: pd.concat([pd.Series(signal[at]) for signal in data.signals])
            for at, name in enumerate(data.channels or ())
            if LABEL.fullmatch(name)
        }
    settled = selection.matching(columns, use) + selection.matching(columns, ignore)
    for name, column in columns.items():
        if name not in settled and _holds_classes(name, column, timed=data.form.timed):
            return (
                f"it has no labels, but its column '{name}' seems to hold classes. Give "
                f"{option('label', name)}, or else {option('ignore', name)}."
            )
    return ""


def _holds_classes(name: str, column: pd.Series, *, timed: bool) -> bool:
    if timed:  # The cells of a column of text are not kept, so its name decides.
        return bool(LABEL.fullmatch(name)) and (column.empty or 1 < column.nunique() < MOST_CLASSES)
    if not 1 < column.nunique() < MOST_CLASSES:
        return False
    words = {str(value).lower() for value in column.dropna().unique()}
    named = LABEL.fullmatch(name) or LABEL_OF_EXAMPLES.fullmatch(name)
    if named and selection.is_code(column):
        return True
    return "healthy" in words or bool(CONDITION.fullmatch(name) and words & set(HEALTHY_WORDS))
