"""Cutting vibration recordings into stretches, and measuring each stretch once."""

import hashlib
from dataclasses import dataclass, fields

import numpy as np

from rarefault.data import Dataset, Windowing
from rarefault.diagnosis.sampling import stretches, window_samples
from rarefault.diagnosis.vibration_rhythms import Rhythms, rates
from rarefault.features.rhythms import find_rhythms
from rarefault.features.vibration import vibration_features

TURNS = 30  # Enough to part a bearing's orders, and short enough for the speed to hold.
FEWEST_WINDOWS, MOST_SAMPLES = 8, 2**19
PER_RECORDING = 8

# Held-out folds refit on mostly the same stretches, and measuring is most of a fit's time.
REMEMBERED = 4096
_measured: dict[tuple, tuple] = {}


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


def cut_stretches(data: Dataset, windowing: Windowing, rhythms: Rhythms) -> Dataset:
    """Equal stretches as recordings of their own, with the row that each came from as `owner`.

    They cover a short recording, and are spread evenly over a long one, which bounds the work.
    """
    samples = data.lengths
    turn = rates(data) * 60 / rhythms.speeds(data)
    usual = np.maximum(
        np.minimum(TURNS * turn, MOST_SAMPLES), FEWEST_WINDOWS * window_samples(windowing, data)
    )
    parts = np.maximum(np.rint(samples / usual), 1)
    pieces, owners = stretches(data, samples // parts, PER_RECORDING)
    pieces.info["owner"] = owners
    return pieces


def measure(pieces: Dataset, windowing: Windowing, rhythms: Rhythms) -> Stretches:
    """Spectral features at the model's rate, and rhythms over each recording's own full band."""
    stated_rates, usable_rates = pieces.numbers("rate"), rates(pieces)
    speeds, (orders, spacings) = rhythms.speeds(pieces), rhythms.orders_in(pieces)
    results = []
    for row, signal in enumerate(pieces.signals):
        rate, rpm = usable_rates[row], speeds[row]
        facts = np.array([stated_rates[row], rpm, *orders[row], *spacings[row]])
        key = (_digest(signal), facts.tobytes(), *vars(windowing).values())
        if (result := _measured.get(key)) is None:
            conformed = windowing.conform(pieces, row, stated_rates[row])
            spectral = vibration_features(conformed[None], windowing.rate or rate, rpm)
            rhythmic = find_rhythms(signal, rate, rpm, orders[row], spacings[row])
            if len(_measured) >= REMEMBERED:
                _measured.clear()
            result = _measured[key] = spectral.reshape(len(signal), -1), rhythmic
        results.append(result)
    features, found = zip(*results, strict=True)
    seconds = pieces.lengths / usable_rates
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


def _digest(signal: np.ndarray) -> tuple:
    return signal.shape, signal.dtype, hashlib.sha256(signal.tobytes()).digest()
