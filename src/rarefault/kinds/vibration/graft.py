"""Faults that were never recorded: simulated defects on a machine's own healthy recordings."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from rarefault import limits
from rarefault.data import Dataset
from rarefault.errors import InputError, check_choice, option
from rarefault.machine.faults import STRUCK_AT
from rarefault.simulate.impacts import impacts

LONGEST_TURNS = 64
LONGEST_SAMPLES = 2**20
# What is not known about a future defect is drawn from these ranges.
LOUDNESS_DB = (-8, 12)  # Beside the healthy recording's.
RESONANCE = (0.08, 0.4)  # Of the sampling rate.
DAMPING = (0.02, 0.12)
SLIP = (0.002, 0.012)
MODULATION = (0.4, 1.0)
SPEED_ERROR = 0.015


def graft(
    data: Dataset, faults: Sequence[str], per_class: int, rng: np.random.Generator
) -> Dataset:
    """`per_class` new recordings of each of `faults`: inner, outer, ball or cage.

    Each is a segment of a healthy recording plus a defect's impacts, is marked synthetic, and
    keeps that recording's group, so that a split never parts the two.
    """
    hosts = _hosts(data, faults)
    whole = hosts.lengths
    turn = hosts.numbers("rate") * 60 / hosts.numbers("rpm")
    lengths = np.minimum(whole, np.minimum(LONGEST_TURNS * turn, LONGEST_SAMPLES)).astype(int)
    count = len(faults) * per_class
    values = count * lengths.mean() * len(hosts.signals[0])
    limits.check(values, limits.GENERATED_VALUES, "Samples to generate", "Ask for fewer examples.")
    rows = np.resize(rng.permutation(len(hosts)), count)
    starts = rng.integers((whole - lengths + 1)[rows])
    made = hosts.cut(rows, starts, starts + lengths[rows])

    defects = np.repeat(faults, per_class).tolist()
    signals = [
        _with_defect(signal, defect, facts, rng)
        for signal, defect, (_, facts) in zip(
            made.signals, defects, made.info.iterrows(), strict=True
        )
    ]
    # A fault that the user already has a word for keeps that word.
    words = {meaning: label for label, meaning in data.meanings().items()}
    labels = [words.get(defect, defect) for defect in defects]
    info = made.info.assign(label=labels, fault=defects, synthetic=True)
    return replace(made, info=info, signals=signals)


def _hosts(data: Dataset, faults: Sequence[str]) -> Dataset:
    """The measured healthy recordings, which must say all that the defects need."""
    healthy = np.ones(len(data), bool)
    if data.labels is not None:
        healthy = data.info["label"].map(data.meanings()).eq("healthy").to_numpy(bool)
    hosts = data.take(healthy & ~data.synthetic)
    if not len(hosts):
        raise InputError(
            "There is no healthy recording to graft defects onto. Name its label with "
            f"{option('healthy')}."
        )
    for fault in faults:
        check_choice("bearing defect", fault, STRUCK_AT)
        for column in ("rate", "rpm", STRUCK_AT[fault][0]):
            lacking = np.flatnonzero(~(hosts.numbers(column) > 0))
            if len(lacking):
                raise InputError(
                    f"{hosts.name(lacking[0])} has no `{column}`, which a simulated {fault} "
                    "defect needs. Add that column to the manifest."
                )
    return hosts


def _with_defect(
    signal: np.ndarray, fault: str, facts: pd.Series, rng: np.random.Generator
) -> np.ndarray:
    ringing = impacts(
        fault,
        signal.shape[1],
        rate=facts["rate"],
        rpm=facts["rpm"] * rng.uniform(1 - SPEED_ERROR, 1 + SPEED_ERROR),
        orders=facts.dropna().to_dict(),
        resonance=(facts["rate"] * rng.uniform(*RESONANCE, size=2)).tolist(),
        damping=rng.uniform(*DAMPING),
        slip=rng.uniform(*SLIP),
        modulation=rng.uniform(*MODULATION),
        rng=rng,
    )
    # Every axis hears the same impacts, each at its own level.
    decibels = rng.uniform(*LOUDNESS_DB) + rng.normal(0, 2, (len(signal), 1))
    loudness = signal.std(axis=1, keepdims=True) * 10 ** (decibels / 20)
    return (signal + loudness * ringing).astype(signal.dtype)
