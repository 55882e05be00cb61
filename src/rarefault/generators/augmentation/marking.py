"""What is known about new examples, and their place in time."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rarefault.data import Dataset
from rarefault.machine.facts import NUMBER_COLUMNS, TEXT_COLUMNS

# What a new example takes over from those it was learnt from, where they agree.
INHERITED = ["label", "fault", "unit", "rate", *NUMBER_COLUMNS, *TEXT_COLUMNS]
SAME_SPEED = 0.01


def marked(like: Dataset, made: Any, **stated: Any) -> Dataset:
    """A Dataset of new examples. Identifiers stay empty, and none joins a measured group."""
    facts = {
        name: column.iloc[0] if column.nunique(dropna=False) == 1 else _agreed(column)
        for name, column in like.info.filter(INHERITED).items()
    }
    return _with_facts(like, made, facts | stated)


def derived(sources: Dataset, made: Any, changed: dict[str, np.ndarray]) -> Dataset:
    """The same, where each new example has the facts of its own source, but for the `changed`."""
    facts = {name: changed.get(name, column) for name, column in sources.info.items()}
    return _with_facts(sources, made, {name: facts[name] for name in facts if name in INHERITED})


def _with_facts(like: Dataset, made: Any, facts: dict[str, Any]) -> Dataset:
    facts |= dict.fromkeys(like.info.columns.intersection(["group", "asset"]), "synthetic")
    info = pd.DataFrame(facts | {"synthetic": True}, index=range(len(made)))
    if like.form.tabular:
        return replace(like, info=info, table=made)
    dtype = np.result_type(like.signals[0], "f")
    return replace(like, info=info, signals=[signal.astype(dtype) for signal in made])


def _agreed(column: pd.Series) -> float:
    """The middle value of numbers that hardly differ."""
    close = column.dtype.kind in "iuf" and column.max() <= column.min() * (1 + 2 * SAME_SPEED)
    return float(column.median()) if close else np.nan


def dated_after(data: Dataset, new: Dataset) -> Dataset:
    """Date new segments after the last row, with a gap before each."""
    if "start" not in data.info:
        return new
    end = (data.info["start"] + pd.to_timedelta(data.seconds, unit="s").round("ms")).max()
    gaps = 2 / new.numbers("rate")
    elapsed = np.cumsum(new.seconds + gaps) - new.seconds
    starts = end + pd.to_timedelta(elapsed, unit="s").round("ms")
    return replace(new, info=new.info.assign(start=starts))
