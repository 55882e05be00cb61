"""A source and a target machine, prepared as the MAAN paper does."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rarefault.data import Dataset
from rarefault.errors import InputError, option
from rarefault.papers import segments
from rarefault.signal.resampling import common_rate

# The paper's shares are 7 : 1 : 2. Nothing is selected here, so the middle one is a gap.
TRAINING_PART, TEST_PART = (0.0, 0.7), (0.8, 1.0)
MOST_TEST_EXAMPLES = 100  # of each class
TARGET_SEGMENTS = 100  # where the healthy share is set


@dataclass(frozen=True)
class Transfer:
    """What a method may learn from, and the later parts of both machines' recordings."""

    source: Dataset
    target: Dataset  # without labels
    later_source: Dataset
    later_target: Dataset
    healthy: str | None

    @classmethod
    def prepare(
        cls,
        source: Dataset,
        target: Dataset,
        snr: float,
        healthy_share: float | None,
        rng: np.random.Generator,
    ) -> "Transfer":
        source, target = map(segments.at_one_rate, _shared_classes(source, target))
        target = _with_noise(target, snr, rng)
        meanings = target.meanings() | source.meanings()
        healthy = next((label for label in meanings if meanings[label] == "healthy"), None)
        unlabelled = segments.part(target, *TRAINING_PART)
        if healthy_share is not None:
            unlabelled = _mostly_healthy(unlabelled, healthy, healthy_share, rng)
        return cls(
            segments.part(source, *TRAINING_PART),
            unlabelled.without_labels(),
            segments.part(source, *TEST_PART),
            segments.part(target, *TEST_PART),
            healthy,
        )

    def examples(self, view: str, seed: int) -> list[Dataset]:
        """Held-out examples of the source and of the target, the same for every method.

        The raw view gets one window, and the envelope a second, which resolves its peaks.
        """
        machines = self.later_source, self.later_target
        rates = np.array([data.numbers("rate")[0] for data in machines])
        windows = np.ceil(segments.WINDOW * rates / common_rate(rates)).astype(int)
        rng, examples = np.random.default_rng(seed), []
        for data, window in zip(machines, windows, strict=True):
            samples = window if view == "raw" else max(window, _long_segment(data))
            totals = pd.Series(data.lengths).groupby(data.labels).sum()
            # Overlapping by half on average; more would only repeat the same answers.
            counts = (2 * totals // samples).clip(1, MOST_TEST_EXAMPLES)
            examples.append(segments.draw(data, counts.to_dict(), samples, rng))
        return examples


def _shared_classes(source: Dataset, target: Dataset) -> tuple[Dataset, Dataset]:
    """Where each machine has labels of its own, classes are matched by what they mean."""
    ours, theirs = set(source.info["label"]), set(target.info["label"])
    if not (ours <= theirs or theirs <= ours) and source.meanings() and target.meanings():
        by_fault = _by_fault(source), _by_fault(target)
        if len(_common(*by_fault)) > 1:
            source, target = by_fault
    common = _common(source, target)
    if len(common) < 2:
        raise InputError(
            "Source and target share fewer than two classes. Use the same labels in both, or say "
            "in a `fault` column what each label means, such as healthy, inner or outer."
        )
    return source.take(source.info["label"].isin(common)), target.take(
        target.info["label"].isin(common)
    )


def _by_fault(data: Dataset) -> Dataset:
    return replace(data, info=data.info.assign(label=data.info["label"].map(data.meanings())))


def _common(source: Dataset, target: Dataset) -> set[str]:
    return set(source.info["label"].dropna()) & set(target.info["label"].dropna())


def _with_noise(data: Dataset, snr: float, rng: np.random.Generator) -> Dataset:
    share = 10 ** (-snr / 20)
    signals = [
        x + share * x.std(axis=1, keepdims=True) * rng.normal(size=x.shape) for x in data.signals
    ]
    return replace(data, signals=signals)


def _mostly_healthy(
    data: Dataset, healthy: str | None, share: float, rng: np.random.Generator
) -> Dataset:
    """Equally long segments, of which `share` are healthy and the rest take the faults in turn."""
    if healthy is None:
        raise InputError(
            f"{option('healthy_share')} needs a healthy class in both sets. "
            f"Name it with {option('healthy')}."
        )
    faults = rng.permutation(sorted(set(data.info["label"]) - {healthy}))
    well = round(share * TARGET_SEGMENTS)
    labels, counts = np.unique(np.resize(faults, TARGET_SEGMENTS - well), return_counts=True)
    wanted = {healthy: well, **dict(zip(labels, counts, strict=True))}
    return segments.draw(data, wanted, _long_segment(data), rng)


def _long_segment(data: Dataset) -> int:
    """The samples in a second, or in 12 turns of a slow shaft, as far as the recordings allow."""
    seconds = np.fmax(1, 12 * 60 / data.numbers("rpm")).max()
    return int(min(seconds * data.numbers("rate")[0], data.lengths.min()))
