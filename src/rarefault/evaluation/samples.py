"""Real and synthetic data as the equal arrays, class by class, that an audit compares."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import QuantileTransformer

from rarefault.data import Columns, Dataset, Windowing, encode_labels
from rarefault.errors import InputError
from rarefault.evaluation.uncertainty import independent_blocks
from rarefault.kinds import kind_of

MOST_SUMMARISED = 300  # Examples a class, which bounds the time that the forests take.
FEWEST_BLOCKS = 4
UNLABELLED = "all"


@dataclass(frozen=True)
class Sample:
    """One class on one side. `features` and `blocks` describe a random part of `examples`."""

    examples: np.ndarray
    features: np.ndarray
    blocks: np.ndarray

    @property
    def block_count(self) -> int:
        return len(np.unique(self.blocks))

    def parts(self, count: int) -> np.ndarray:
        """A number below `count` for each row of `features`, the same throughout a block."""
        return np.unique(self.blocks, return_inverse=True)[1] % count

    def half(self, number: int) -> "Sample":
        kept = self.parts(2) == number
        return replace(self, features=self.features[kept], blocks=self.blocks[kept])


@dataclass(frozen=True)
class Samples:
    windowing: Windowing
    names: list[str]  # Of the channels, or of a table's columns.
    real: dict[Any, Sample]
    synthetic: dict[Any, Sample]


def draw_samples(real: Dataset, synthetic: Dataset, rng: np.random.Generator) -> Samples:
    """Where rows are marked `synthetic`, each side keeps only those that belong to it."""
    real = real.take(~real.synthetic)
    if synthetic.synthetic.any():
        synthetic = synthetic.take(synthetic.synthetic)
    synthetic = replace(synthetic, info=synthetic.info.assign(synthetic=False))
    if real.labels is None or synthetic.labels is None:
        real, synthetic = (_with_facts(data, label=UNLABELLED) for data in (real, synthetic))
    _check_comparable(real, synthetic)
    windowing = Windowing.fit(real)
    if real.form.tabular:
        columns = Columns.fit(real.table)
        names = columns.names
    else:
        if np.isnan(synthetic.numbers("rate")).all():
            synthetic = _with_facts(synthetic, rate=windowing.rate)
        windowing = _fitting_both(windowing, Windowing.fit(synthetic, windowing.length))
        names = list(real.channels or (f"channel {n + 1}" for n in range(windowing.channels)))
    sides = []
    for data in (real, synthetic):
        X, recordings = windowing.cut(data)
        X = columns.encode(X) if real.form.tabular else X
        sides.append(_by_class(data, X, recordings, windowing, rng))
    return Samples(windowing, [str(name) for name in names], *sides)


def ranked(reference: np.ndarray, *others: np.ndarray) -> list[np.ndarray]:
    """Each column as its rank in `reference`, from 0 to 1, so that no skewed column dominates."""
    empty = np.isnan(reference).all(axis=0)
    scale = QuantileTransformer(n_quantiles=min(len(reference), 100), subsample=None)
    scale.fit(np.where(empty, 0, reference))
    return [np.nan_to_num(scale.transform(X), nan=-0.5) for X in (reference, *others)]


def _with_facts(data: Dataset, **facts: Any) -> Dataset:
    return replace(data, info=data.info.assign(**facts))


def _check_comparable(real: Dataset, synthetic: Dataset) -> None:
    if len(real) == 0:
        raise InputError("Every example in REAL is marked synthetic. Give the real data first.")
    known, made = (encode_labels(data.labels, len(data))[0].tolist() for data in (real, synthetic))
    if strangers := [label for label in made if label not in known]:
        raise InputError(
            f"The real data has no class '{strangers[0]}', so there is nothing to compare its "
            "synthetic examples with. Add real ones, or leave that class out."
        )


def _fitting_both(real: Windowing, synthetic: Windowing) -> Windowing:
    """Windows that the synthetic recordings, which may be slower or shorter, can fill too."""
    if real.rate is None or synthetic.rate is None:
        return replace(real, length=min(real.length, synthetic.length))
    rate = min(real.rate, synthetic.rate)
    seconds = min(side.length / (side.rate or rate) for side in (real, synthetic))
    return replace(real, rate=rate, length=int(seconds * rate + 0.01))


def _by_class(
    data: Dataset,
    X: np.ndarray,
    recordings: np.ndarray,
    windowing: Windowing,
    rng: np.random.Generator,
) -> dict[Any, Sample]:
    blocks = independent_blocks(data, recordings, FEWEST_BLOCKS)
    labels = data.info["label"].to_numpy()[recordings]
    samples = {}
    for label, members in pd.Series(recordings).groupby(labels).indices.items():
        kept = np.sort(rng.permutation(members)[:MOST_SUMMARISED])
        summary = X[kept] if X.ndim == 2 else kind_of(data.kind).features(X[kept], windowing.rate)
        samples[label] = Sample(X[members], summary, blocks[kept])
    return samples
