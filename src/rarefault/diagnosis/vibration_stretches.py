"""Cutting vibration recordings into stretches, and measuring each stretch once."""

from dataclasses import dataclass, fields

import numpy as np

from rarefault.data import Dataset, Windowing
from rarefault.diagnosis.vibration_rhythms import Rhythms, rates
from rarefault.features.rhythms import find_rhythms
from rarefault.features.vibration import vibration_features

TURNS = 30  # Enough to part a bearing's orders, and short enough for the speed to hold.
SHORTEST, LONGEST = 8192, 2**19  # Samples.
PER_RECORDING = 8


@dataclass(frozen=True)
class Stretches:
    """Measurements with a row for each stretch."""

    owners: np.ndarray  # The recording that it came from.
    codes: np.ndarray  # Its class and its group, in training.
    groups: np.ndarray
    rpm: np.ndarray
    turns: np.ndarray
    features: np.ndarray  # (stretches, channels, features)
    rhythms: np.ndarray  # (stretches, rhythms, the fields of a Rhythm)

    def __len__(self) -> int:
        return len(self.owners)

    def __getitem__(self, rows: np.ndarray | slice) -> "Stretches":
        return Stretches(*(getattr(self, field.name)[rows] for field in fields(self)))

    def __add__(self, other: "Stretches") -> "Stretches":
        pairs = ([getattr(self, field.name), getattr(other, field.name)] for field in fields(self))
        return Stretches(*map(np.concatenate, pairs))

    @property
    def scores(self) -> np.ndarray:
        return self.rhythms[..., 0]

    def by_recording(self, values: np.ndarray) -> np.ndarray:
        """The mean over each recording's stretches."""
        _, starts, counts = np.unique(self.owners, return_index=True, return_counts=True)
        return (np.add.reduceat(values, starts).T / counts).T


def cut_stretches(data: Dataset, rhythms: Rhythms) -> Dataset:
    """The stretches as recordings of their own, with the row that each came from as `owner`.

    They cover a short recording, and are spread evenly over a long one, which bounds the work.
    """
    samples = np.array([signal.shape[1] for signal in data.signals])
    usual = np.clip(TURNS * rates(data) * 60 / rhythms.speeds(data), SHORTEST, LONGEST)
    parts = np.maximum(np.rint(samples / usual), 1).astype(int)
    lengths, counts = samples // parts, np.minimum(parts, PER_RECORDING)
    spans = zip(samples - lengths, counts, strict=True)
    starts = np.concatenate([np.linspace(0, last, count, dtype=int) for last, count in spans])
    owners = np.repeat(np.arange(len(data)), counts)
    pieces = data.cut(owners, starts, starts + lengths[owners])
    pieces.info["owner"] = owners
    return pieces


def measure(pieces: Dataset, windowing: Windowing, rhythms: Rhythms) -> Stretches:
    """Spectral features at the model's rate, and rhythms over each recording's own full band."""
    stated_rates, usable_rates = pieces.numbers("rate"), rates(pieces)
    speeds, (orders, spacings) = rhythms.speeds(pieces), rhythms.orders_in(pieces)
    features, found = [], []
    for row, signal in enumerate(pieces.signals):
        rate, rpm = usable_rates[row], speeds[row]
        conformed = windowing.conform(pieces, row, stated_rates[row])
        measured = vibration_features(conformed[None], windowing.rate or rate, rpm)
        features.append(measured.reshape(len(signal), -1))
        found.append(find_rhythms(signal, rate, rpm, orders[row], spacings[row]))
    seconds = np.array([signal.shape[1] for signal in pieces.signals]) / usable_rates
    owners = pieces.info["owner"].to_numpy()
    return Stretches(
        owners=owners,
        codes=np.zeros_like(owners),
        groups=owners,
        rpm=speeds,
        turns=seconds * speeds / 60,
        features=np.array(features, float),
        rhythms=np.array(found, float),
    )
