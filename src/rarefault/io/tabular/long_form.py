"""Historians' long form: a row for each reading, with the name of its tag."""

import re
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from rarefault.errors import InputError, warn
from rarefault.io.request import Request
from rarefault.io.tabular import roles, selection
from rarefault.io.tabular.cells import texts
from rarefault.io.tabular.quantities import holds_numbers

TAG = re.compile(
    r"(tag|signal|sensor|variable|parameter|point|channel|metric|measurement|item)[_ ]?(name|id)?"
    r"|name|_field|测点.*",
    re.I,
)
VALUE = re.compile(r"_?v?value|val|reading|wert|数?值", re.I)
QUALITY = re.compile(r".*quality.*|status([_ ]?code)?|questionable", re.I)


@dataclass(frozen=True)
class LongForm:
    tag: str
    value: str


def find_long_form(cells: pd.DataFrame, request: Request) -> LongForm | None:
    """The columns of tags and of values, where one column of numbers holds every channel."""
    taken = [*roles.find_roles(cells, request), *selection.ignored(cells, request)]
    others = [n for n in cells if n not in taken and not QUALITY.fullmatch(n)]
    tag, value = (next(filter(name.fullmatch, others), None) for name in (TAG, VALUE))
    if tag and value and selection.is_code(cells[tag]):
        return LongForm(tag, value)
    others = [n for n in others if n != tag]
    measured = (n for n in others if holds_numbers(cells[n]) and not selection.is_time(cells[n]))
    numeric = list(islice((n for n in measured if not selection.is_identifier(cells[n])), 2))
    if len(numeric) != 1:
        return None
    words = [n for n in others if not (holds_numbers(cells[n]) or roles.ASSET.fullmatch(n))]
    words = [n for n in words if not selection.is_time(cells[n])]
    tag = next((n for n in [tag, *words] if n and _takes_turns(cells[n], n == tag)), None)
    return LongForm(tag, numeric[0]) if tag else None


def _takes_turns(column: pd.Series, named_as_tag: bool) -> bool:
    """Tags repeat, and each is followed by the same other one. A state such as `run` stays."""
    codes, names = pd.factorize(column)
    if not 1 < len(names) <= len(codes) / 2 or not selection.is_code(column):
        return False
    cycles = (codes[len(names) :] == codes[: -len(names)]) & (np.diff(codes)[len(names) - 1 :] != 0)
    return named_as_tag or bool(cycles.mean() > 0.9)


def marked_bad(cells: pd.DataFrame) -> np.ndarray:
    """The rows whose quality column says that the reading is bad, in OPC's words."""
    bad = np.zeros(len(cells), bool)
    for name in filter(QUALITY.fullmatch, cells):
        bad |= texts(cells[name]).str.match("bad", case=False).to_numpy()
    if bad.any():
        warn(f"{bad.sum()} readings are marked as bad, and count as missing.")
    return bad


def tags_of(column: pd.Series, facts: pd.DataFrame) -> pd.Series:
    """Each reading's channel. T1.power and T2.power are one channel of the assets T1 and T2."""
    tags = roles.one_spelling(texts(column))
    if (tags == "").any():
        raise InputError(f"row {(tags == '').idxmax()} has no `{column.name}`. Fill or delete it.")
    if "asset" not in facts:
        return tags
    codes, pairs = pd.MultiIndex.from_arrays([facts["asset"].fillna(""), tags]).factorize()
    short = [re.sub(rf"^{re.escape(asset)}[\W_]+(?=.)", "", tag) for asset, tag in pairs]
    return pd.Series(np.array(short, object)[codes], tags.index, "str")
