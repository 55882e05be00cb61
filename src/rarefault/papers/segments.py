"""Splitting vibration recordings by time, and only then drawing segments from each part."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from rarefault.data import Dataset
from rarefault.errors import InputError, option
from rarefault.signal.resampling import common_rate, resample

WINDOW = 1024


def at_one_rate(data: Dataset) -> Dataset:
    """All recordings in the band that they share, so that the rate cannot give a label away."""
    rates = data.numbers("rate")
    if np.isnan(rates).any():
        raise InputError(
            f"{data.name(int(np.isnan(rates).argmax()))} has no sampling rate. "
            f"Give {option('rate')}, or a `rate` column in the manifest."
        )
    shared = common_rate(rates)
    signals = [resample(x, rate, shared) for x, rate in zip(data.signals, rates, strict=True)]
    return replace(data, signals=signals, info=data.info.assign(rate=shared))


def part(data: Dataset, begin: float, end: float) -> Dataset:
    """The same share of every recording, such as its last quarter from 0.75 to 1."""
    starts, stops = ((data.lengths * share).astype(int) for share in (begin, end))
    return data.cut(np.arange(len(data)), starts, stops)


def draw(
    data: Dataset, counts: Mapping[str, int], samples: int, rng: np.random.Generator
) -> Dataset:
    """So many segments of each class, from random places. They may overlap each other."""
    places = data.lengths - samples + 1
    if places.min() < 1:
        raise InputError(
            f"{data.name(int(places.argmin()))} is too short: once it is split by time, a part has "
            f"{data.lengths.min()} samples, and one example takes {samples}. Record for longer."
        )
    rows, starts = [], []
    for label, count in counts.items():
        own = np.flatnonzero(data.info["label"] == label)
        edges = np.cumulative_sum(places[own], include_initial=True)
        # One place in each of `count` equal parts, so that no recording is missed by chance.
        chosen = ((rng.permutation(count) + rng.random(count)) * edges[-1] / count).astype(int)
        holders = np.searchsorted(edges, chosen, side="right") - 1
        rows.append(own[holders])
        starts.append(chosen - edges[holders])
    firsts = np.concatenate(starts)
    return data.cut(np.concatenate(rows), firsts, firsts + samples)
