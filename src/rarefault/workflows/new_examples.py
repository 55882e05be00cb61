"""For `augment`: how many examples each class gets, and which generator makes them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rarefault import generators, limits
from rarefault.data import Dataset, Windowing
from rarefault.errors import InputError
from rarefault.progress import progress_bar
from rarefault.workflows.marking import INHERITED, SAME_SPEED, dated_after, marked

BALANCED = 0.9  # The smallest class's share of the largest.
LONGEST_BY_DEFAULT = 2**20  # samples


@dataclass(frozen=True)
class Order:
    """What the user asked for."""

    method: str
    per_class: int | None
    seconds: float | None
    at_rpm: float | None
    steps: int | None
    seed: int


@dataclass(frozen=True)
class Batch:
    """New examples of one class: the measured ones to imitate, how many, and how long."""

    like: Dataset
    count: int
    samples: int = 1


def new_examples(data: Dataset, order: Order) -> Dataset:
    """Synthetic examples, learnt from the measured ones that have a label."""
    _check_kind(data, order)
    if data.labels is not None:
        data = data.take(data.info["label"].notna().to_numpy())
    measured = data.take(~data.synthetic)
    if not len(measured):
        raise InputError("There is no measured example to learn from. Give the original data.")
    windowing = Windowing.fit(measured)
    long_enough = windowing.length >= generators.Synthesizer.SHORTEST_SIGNAL
    continuous = order.method == "synthesizer" and data.kind != "transient" and long_enough
    if continuous or order.seconds or order.at_rpm:
        parts = _recordings(data, order, windowing)
    else:
        parts = _windows(data, measured, order, windowing)
    new = Dataset.concat(parts)
    return dated_after(data, new) if data.kind == "series" else new


def _check_kind(data: Dataset, order: Order) -> None:
    if order.at_rpm and data.kind != "vibration":
        raise InputError(f"--at-rpm is for vibration, not {data.kind} data. Leave it out.")
    if order.seconds and data.kind in ("table", "transient"):
        raise InputError(f"--seconds does not apply to {data.kind} data. Leave it out.")
    for column, wanted in (("rate", order.seconds), ("rpm", order.at_rpm)):
        if wanted and np.isnan(data.numbers(column)[~data.synthetic]).any():
            raise InputError(f"This needs every recording's `{column}`. Give it with --{column}.")


def _windows(data: Dataset, measured: Dataset, order: Order, windowing: Windowing) -> list[Dataset]:
    """Rows, transients or single windows, from one generator for all classes."""
    whole = data.kind in ("table", "transient")
    seconds = 1 if whole else windowing.length / (windowing.rate or 1)
    batches = [
        Batch(like, order.per_class or round(lacking / seconds), windowing.length or 1)
        for like, lacking in _classes(data)
    ]
    _check_size(batches)
    X, owners = windowing.cut(measured, keep_offset=True)
    y = None if measured.labels is None else measured.labels[owners]
    options = {"steps": order.steps} if order.steps else {}
    generator = generators.make(order.method, data.kind, order.seed, **options).fit(X, y)
    rate = {"rate": windowing.rate} if windowing.rate else {}
    return [
        marked(batch.like, generator.sample(batch.count, _label(batch.like)), **rate)
        for batch in batches
    ]


def _recordings(data: Dataset, order: Order, windowing: Windowing) -> list[Dataset]:
    """Continuous recordings, from a Synthesizer for each class and running condition."""
    batches = [
        batch
        for like, lacking in _classes(data, everyone=bool(order.seconds or order.at_rpm))
        for batch in _plan(like, lacking, order, windowing)
    ]
    _check_size(batches)
    parts = []
    with progress_bar("Generating", len(batches)) as advance:
        for number, batch in enumerate(batches):
            X, _ = _learning_windows(batch.like).cut(batch.like, keep_offset=True)
            model = generators.Synthesizer(data.kind, (order.seed + number) % 2**32).fit(X)
            speed = order.at_rpm / np.median(batch.like.numbers("rpm")) if order.at_rpm else 1
            made = model.sample_recordings(batch.count, batch.samples, speed=speed)
            parts.append(marked(batch.like, made, **({"rpm": order.at_rpm} if speed != 1 else {})))
            advance(1)
    return parts


def _classes(data: Dataset, everyone: bool = False) -> Iterator[tuple[Dataset, float]]:
    """Each class's measured examples, and how much it lacks: in examples, or else in seconds.

    Classes that are balanced already get as much again.
    """
    sizes = _sizes(data)
    codes = np.zeros(len(data), int) if data.labels is None else pd.factorize(data.labels)[0]
    totals = np.bincount(codes, sizes)
    balanced = everyone or totals.min() >= BALANCED * totals.max()
    for code in np.unique(codes[~data.synthetic]):
        lacking = totals[code] if balanced else totals.max() - totals[code]
        yield data.take((codes == code) & ~data.synthetic), float(lacking)


def _sizes(data: Dataset) -> np.ndarray:
    if data.kind in ("table", "transient"):
        return np.ones(len(data))
    return data.lengths / np.nan_to_num(data.numbers("rate"), nan=1)


def _plan(like: Dataset, lacking: float, order: Order, windowing: Windowing) -> Iterator[Batch]:
    """Share a class's new recordings out over its running conditions."""
    if not (lacking or order.per_class):
        return
    if like.kind != "series":
        usual = float(np.median(_sizes(like)))
        seconds = min(usual, LONGEST_BY_DEFAULT / (windowing.rate or 1))
    else:
        seconds = windowing.length / (windowing.rate or 1) if order.per_class else lacking
    count = order.per_class or max(1, round(lacking / seconds))
    conditions = _conditions(like, order.at_rpm)
    for number, condition in enumerate(conditions[:count]):
        rate = np.nan_to_num(condition.numbers("rate").min(), nan=1)
        share = count // len(conditions) + (number < count % len(conditions))
        yield Batch(condition, share, max(1, round((order.seconds or seconds) * rate)))


def _conditions(like: Dataset, at_rpm: float | None) -> list[Dataset]:
    """Recordings of one rate, speed and bearing; for `at_rpm`, those of the nearest speed."""
    facts = like.info.reindex(columns=INHERITED)
    facts["rpm"] = np.round(np.log(like.numbers("rpm")) / SAME_SPEED)
    facts["rate"] = np.round(np.log(like.numbers("rate")), 3)
    numbers = facts.groupby(INHERITED, dropna=False, sort=False).ngroup().to_numpy()
    if at_rpm:
        return [like.take(numbers == numbers[np.abs(like.numbers("rpm") - at_rpm).argmin()])]
    return [like.take(numbers == number) for number in np.unique(numbers)]


def _learning_windows(like: Dataset) -> Windowing:
    """Vibration windows last about a fifth of a second, so that they show the rhythm."""
    usual = Windowing.fit(like)
    if like.kind != "vibration" or usual.rate is None:
        return usual
    return Windowing.fit(like, 2 ** int(np.clip(round(np.log2(usual.rate / 5)), 10, 13)))


def _check_size(batches: list[Batch]) -> None:
    like = batches[0].like
    width = like.table.shape[1] if like.kind == "table" else len(like.signals[0])
    values = sum(batch.count * batch.samples * width for batch in batches)
    remedy = "Ask for less with --per-class or --seconds."
    if like.kind in ("table", "series"):
        limits.check(values, limits.TABLE_CELLS, "Cells to generate", remedy)
    else:
        limits.check(
            sum(b.count for b in batches), limits.GENERATED_RECORDINGS, "New recordings", remedy
        )
        limits.check(values, limits.GENERATED_VALUES, "Samples to generate", remedy)


def _label(like: Dataset) -> Any:
    return None if like.labels is None else like.labels[0]
