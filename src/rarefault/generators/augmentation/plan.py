"""What the user asks for, and how many new examples of which length that means for each class."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rarefault import generators, limits
from rarefault.data import Dataset, Windowing
from rarefault.errors import InputError, check_choice, option
from rarefault.generators.augmentation.marking import INHERITED, SAME_SPEED
from rarefault.generators.transplant.counts import BALANCED, usual_counts
from rarefault.nn.presets import training_options

METHODS = ["auto", *(name for name in generators.NAMES if name != "undersample"), "graft"]
LONGEST_BY_DEFAULT = 2**20  # samples


@dataclass(frozen=True)
class Augmentation:
    """The options of `augment`."""

    method: str
    per_class: int | None
    seconds: float | None
    at_rpm: float | None
    unseen: Sequence[str]
    steps: int | None
    seed: int
    preset: str = "tuned"

    def __post_init__(self) -> None:
        check_choice("method", self.method, METHODS)
        for name in ("per_class", "seconds", "at_rpm", "steps"):
            if (amount := getattr(self, name)) is not None and not 0 < amount < np.inf:
                raise InputError(f"{option(name)} is {amount}. Give a number above 0.")
        if (self.method == "graft") != bool(self.unseen):
            raise InputError(
                f"{option('method', 'graft')} and {option('unseen')} go together. The second names "
                "the faults to simulate, such as inner and outer."
            )
        if self.training and (self.unseen or not generators.is_neural(self.method)):
            given = " and ".join(map(option, self.training))
            method = "The default method" if self.method == "auto" else self.method
            raise InputError(f"{method} trains no network. Leave out {given}.")
        if self.unseen and self.per_class:
            _check_recordings(self.per_class * len(self.unseen))
        if self.method not in ("auto", "synthesizer") and self.chooses_recordings:
            raise InputError(
                f"{self.method} cannot choose a length or a speed. Leave out {option('seconds')} "
                f"and {option('at_rpm')}, or use {option('method', 'synthesizer')}."
            )

    @property
    def training(self) -> dict[str, Any]:
        return training_options(self.steps, self.preset)

    @property
    def chooses_recordings(self) -> bool:
        return bool(self.seconds or self.at_rpm)

    def check_suits(self, data: Dataset) -> None:
        if self.at_rpm and not data.form.rotating:
            raise InputError(
                f"{option('at_rpm')} is for vibration, not {data.kind} data. Leave it out."
            )
        if self.seconds and data.form.whole:
            raise InputError(
                f"{option('seconds')} does not apply to {data.kind} data. Leave it out."
            )
        for column, wanted in (("rate", self.seconds), ("rpm", self.at_rpm)):
            if wanted and np.isnan(data.numbers(column)[~data.synthetic]).any():
                raise InputError(
                    f"This needs every recording's `{column}`. Give it with {option(column)}."
                )


def chosen_method(method: str, data: Dataset, chooses_recordings: bool) -> str:
    """`auto` transplants, unless there is one class only, or a length or speed is asked for."""
    if method != "auto":
        return method
    several = data.labels is not None and data.info["label"][~data.synthetic].nunique() > 1
    return "transplant" if several and not chooses_recordings else "synthesizer"


@dataclass(frozen=True)
class Batch:
    """New examples of one class: the measured ones to imitate, how many, and how long."""

    like: Dataset
    count: int
    samples: int


def window_batches(data: Dataset, asked: Augmentation, windowing: Windowing) -> list[Batch]:
    """For each class, rows, whole operations or single windows."""
    seconds = 1 if data.form.whole else windowing.length / (windowing.rate or 1)
    batches = [
        Batch(like, asked.per_class or round(lacking / seconds), windowing.length or 1)
        for like, lacking in _classes(data)
    ]
    return _within_limits(batches)


def recording_batches(data: Dataset, asked: Augmentation, windowing: Windowing) -> list[Batch]:
    """For each class and running condition, continuous recordings."""
    batches = [
        batch
        for like, lacking in _classes(data, doubled=asked.chooses_recordings)
        for batch in _by_condition(like, lacking, asked, windowing)
    ]
    return _within_limits(batches)


def transplant_batches(data: Dataset, asked: Augmentation, windowing: Windowing) -> list[Batch]:
    """Every class grows to one size, in examples of one length, so that neither marks a class."""
    classes = [like for like, _ in _classes(data)]
    samples, rate = windowing.length or 1, windowing.rate or 1
    if data.form.waveform:
        usual = min(float(np.median(_sizes(like))) for like in classes)
        samples = min(int(usual * rate + 0.01), LONGEST_BY_DEFAULT)
    each = 1 if data.form.whole else samples / rate
    labels, own = data.info["label"].to_numpy(), _sizes(data) / each
    sizes = np.array([own[labels == like.info["label"].iloc[0]].sum() for like in classes])
    counts = usual_counts(sizes, data.form, samples * _width(data))
    pairs = zip(classes, counts, strict=True)
    return _within_limits([Batch(like, asked.per_class or int(n), samples) for like, n in pairs])


def _classes(data: Dataset, doubled: bool = False) -> Iterator[tuple[Dataset, float]]:
    """Each class's measured examples, and how much it lacks: in examples, or else in seconds.

    Classes that are balanced already get as much again.
    """
    codes = np.zeros(len(data), int) if data.labels is None else pd.factorize(data.labels)[0]
    totals = np.bincount(codes, _sizes(data))
    doubled = doubled or totals.min() >= BALANCED * totals.max()
    for code in np.unique(codes[~data.synthetic]):
        lacking = totals[code] if doubled else totals.max() - totals[code]
        yield data.take((codes == code) & ~data.synthetic), float(lacking)


def _sizes(data: Dataset) -> np.ndarray:
    if data.form.whole:
        return np.ones(len(data))
    return data.lengths / np.nan_to_num(data.numbers("rate"), nan=1)


def _by_condition(
    like: Dataset, lacking: float, asked: Augmentation, windowing: Windowing
) -> Iterator[Batch]:
    """Share a class's new recordings out over its running conditions."""
    if not (lacking or asked.per_class):
        return
    if like.form.timed:
        seconds = windowing.length / (windowing.rate or 1) if asked.per_class else lacking
    else:
        usual = float(np.median(_sizes(like)))
        seconds = min(usual, LONGEST_BY_DEFAULT / (windowing.rate or 1))
    count = asked.per_class or max(1, round(lacking / seconds))
    conditions = _conditions(like, asked.at_rpm)
    for number, condition in enumerate(conditions[:count]):
        rate = np.nan_to_num(condition.numbers("rate").min(), nan=1)
        share = count // len(conditions) + (number < count % len(conditions))
        yield Batch(condition, share, max(1, round((asked.seconds or seconds) * rate)))


def _conditions(like: Dataset, at_rpm: float | None) -> list[Dataset]:
    """Recordings of one rate, speed and machine; for `at_rpm`, those of the nearest speed."""
    facts = like.info.reindex(columns=INHERITED)
    facts["rpm"] = np.round(np.log(like.numbers("rpm")) / SAME_SPEED)
    facts["rate"] = np.round(np.log(like.numbers("rate")), 3)
    numbers = facts.groupby(INHERITED, dropna=False, sort=False).ngroup().to_numpy()
    if at_rpm:
        return [like.take(numbers == numbers[np.abs(like.numbers("rpm") - at_rpm).argmin()])]
    return [like.take(numbers == number) for number in np.unique(numbers)]


def _within_limits(batches: list[Batch]) -> list[Batch]:
    like = batches[0].like
    values = sum(batch.count * batch.samples * _width(like) for batch in batches)
    remedy = f"Ask for less with {option('per_class')} or {option('seconds')}."
    if like.form.one_file:
        limits.check(values, limits.TABLE_CELLS, "Cells to generate", remedy)
    else:
        _check_recordings(sum(batch.count for batch in batches))
        limits.check(values, limits.GENERATED_VALUES, "Samples to generate", remedy)
    return batches


def _width(data: Dataset) -> int:
    return data.table.shape[1] if data.form.tabular else len(data.signals[0])


def _check_recordings(count: int) -> None:
    remedy = f"Ask for fewer with {option('per_class')}."
    limits.check(count, limits.GENERATED_RECORDINGS, "New recordings", remedy)
