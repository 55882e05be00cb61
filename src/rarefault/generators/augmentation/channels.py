"""Making new timed rows keep what holds in all the measured ones."""

from dataclasses import replace

import numpy as np

from rarefault.data import Dataset
from rarefault.errors import InputError
from rarefault.generators.relations.table import Relations


def with_counters(new: Dataset, measured: Dataset) -> Dataset:
    """A channel that never falls in the measured rows, as a counter does not, never falls here."""
    counters = ~np.any([(np.diff(signal) < 0).any(1) for signal in measured.signals], axis=0)
    signals = [signal.copy() for signal in new.signals]
    for signal in signals:
        falls = np.diff(signal[counters]).clip(max=0)
        signal[counters, 1:] -= falls.cumsum(1)
        signal[counters] = np.maximum.accumulate(signal[counters], axis=1)  # Against rounding.
    return replace(new, signals=signals)


def with_relations(new: Dataset, measured: Dataset) -> Dataset:
    """Timed rows that keep the channels' relations. One that cannot repeats the row before it."""
    known = np.hstack(list(measured.signals)).T
    relations = Relations.find(known, np.zeros(known.shape[1], bool))
    if relations is None or not len(new):
        return new
    rows, kept = relations.imposed(np.hstack(list(new.signals)).T)
    if not kept.any():
        raise InputError(
            "The new rows break a relation that holds between the measured channels. Use another "
            "method, or leave out computed columns."
        )
    rows = rows[np.maximum.accumulate(np.where(kept, np.arange(len(rows)), kept.argmax()))]
    return replace(new, signals=np.split(rows.T, np.cumsum(new.lengths)[:-1], axis=1))
