"""Faults that were never recorded: simulated ones on a machine's own healthy recordings."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rarefault import limits
from rarefault.data import Dataset
from rarefault.errors import InputError, option
from rarefault.kinds.vibration.measuring import machines
from rarefault.kinds.vibration.signatures import required_signatures
from rarefault.machine import Machine, Signature
from rarefault.signal.spectra import band_rms
from rarefault.simulate.measuring_point import RESONANCES, MeasuringPoint
from rarefault.simulate.rotation import Rotation

LONGEST_TURNS = 64
LONGEST_SAMPLES = 2**20
# What is not known about a future fault is drawn from these ranges.
LOUDNESS_DB = (-8, 12)  # Beside the healthy recording's.
TONES_DB = (6, 18)  # Beside what the healthy recording has up to the highest of them.
RESONANCE = (0.08, 0.4)  # Of the sampling rate.
DAMPING = (0.02, 0.12)


def graft(
    data: Dataset, faults: Sequence[str], per_class: int, rng: np.random.Generator
) -> Dataset:
    """`per_class` new recordings of each of `faults`, which are names in the fault table.

    Each is a segment of a healthy recording plus what the fault shows, is marked synthetic, and
    keeps that recording's group, so that a split never parts the two.
    """
    hosts = _hosts(data)
    described, rates, whole = machines(hosts), hosts.numbers("rate"), hosts.lengths
    signatures = [
        {fault: required_signatures(fault, machine, rate, hosts.name(row)) for fault in faults}
        for row, (machine, rate) in enumerate(zip(described, rates, strict=True))
    ]
    turn = rates * 60 / np.array([machine.rpm for machine in described], float)
    lengths = np.minimum(whole, np.minimum(LONGEST_TURNS * turn, LONGEST_SAMPLES)).astype(int)
    count = len(faults) * per_class
    values = count * lengths.mean() * len(hosts.signals[0])
    limits.check(values, limits.GENERATED_VALUES, "Samples to generate", "Ask for fewer examples.")
    rows = np.resize(rng.permutation(len(hosts)), count)
    starts = rng.integers((whole - lengths + 1)[rows])
    made = hosts.cut(rows, starts, starts + lengths[rows])

    names = np.repeat(faults, per_class).tolist()
    signals = [
        _with_fault(signal, rates[row], described[row], signatures[row][name], rng)
        for signal, name, row in zip(made.signals, names, rows, strict=True)
    ]
    # A fault that the user already has a word for keeps that word.
    words = {meaning: label for label, meaning in data.meanings().items()}
    labels = [words.get(name, name) for name in names]
    info = made.info.assign(label=labels, fault=names, synthetic=True)
    return replace(made, info=info, signals=signals)


def _hosts(data: Dataset) -> Dataset:
    """The measured healthy recordings."""
    healthy = np.ones(len(data), bool)
    if data.labels is not None:
        healthy = data.info["label"].map(data.meanings()).eq("healthy").to_numpy(bool)
    hosts = data.take(healthy & ~data.synthetic)
    if not len(hosts):
        raise InputError(
            "There is no healthy recording to graft faults onto. Name its label with "
            f"{option('healthy')}."
        )
    return hosts


def _with_fault(
    signal: np.ndarray,
    rate: float,
    machine: Machine,
    signatures: list[Signature],
    rng: np.random.Generator,
) -> np.ndarray:
    """The fault is in one of the components that can have it."""
    hertz = (machine.rpm or 0) / 60
    shaft = Rotation.drawn(hertz, signal.shape[1], rate, rng)
    resonances = rate * rng.uniform(*RESONANCE, size=len(RESONANCES))
    point = MeasuringPoint(machine, shaft, hertz, {}, 1.0, resonances, rng.uniform(*DAMPING), None)
    component = rng.choice([signature.component for signature in signatures])
    faulty = signal.astype(float)
    for signature in (s for s in signatures if s.component == component):
        added = point.fault(signature, rng, rng)
        if signature.impacts or signature.carrier:
            usual, decibels = signal.std(axis=1), rng.uniform(*LOUDNESS_DB)
        else:
            band = (hertz * min(signature.orders) / 2, hertz * (max(signature.orders) + 0.5))
            usual, decibels = band_rms(signal, rate, band), rng.uniform(*TONES_DB)
        # Every axis feels the same fault, each at its own level.
        levels = usual * 10 ** ((decibels + rng.normal(0, 2, len(signal))) / 20)
        faulty += np.outer(levels, added / (added.std() or 1))
    return faulty.astype(signal.dtype)
