"""Cutting vibration recordings into segments, and measuring each segment once."""

from dataclasses import astuple, dataclass, fields
from functools import partial
from typing import Final

import numpy as np

from rarefault.data import Dataset, Windowing
from rarefault.data.segments import segments, window_samples
from rarefault.kinds.vibration.features import vibration_features
from rarefault.kinds.vibration.format_1.combs import Family
from rarefault.kinds.vibration.format_1.fault_orders import FaultOrders, rates

MOST_SAMPLES: Final = 2**19


@dataclass(frozen=True)
class Segments:
    """Measurements with a row for each segment."""

    recordings: np.ndarray  # The recording that it came from.
    rpm: np.ndarray
    turns: np.ndarray
    features: np.ndarray  # (segments, channels, features)
    families: np.ndarray  # (segments, families, the fields of a Family)

    def __len__(self) -> int:
        return len(self.recordings)

    def __getitem__(self, rows: np.ndarray | slice) -> "Segments":
        return Segments(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def scores(self) -> np.ndarray:
        return self.families[..., 0]


def cut_segments(data: Dataset, windowing: Windowing, searched: FaultOrders) -> Dataset:
    """Equal segments as recordings of their own, with the row that each came from as `recording`.

    They cover a short recording, and are spread evenly over a long one, which bounds the work.
    """
    samples = data.lengths
    turn = rates(data) * 60 / searched.speeds(data)
    usual = np.maximum(
        np.minimum(searched.turns * turn, MOST_SAMPLES),
        searched.fewest_windows * window_samples(windowing, data),
    )
    parts = np.maximum(np.rint(samples / usual), 1)
    pieces, recordings = segments(data, samples // parts, searched.segments_a_recording)
    pieces.info["recording"] = recordings
    return pieces


def measure(pieces: Dataset, windowing: Windowing, searched: FaultOrders) -> Segments:
    """Spectral features at the model's rate, and harmonic families over the full band."""
    stated_rates, usable_rates = pieces.numbers("rate"), rates(pieces)
    speeds, (orders, spacings) = searched.speeds(pieces), searched.orders_in(pieces)

    def of_row(row: int) -> tuple[np.ndarray, list[Family]]:
        signal, rate, rpm = pieces.signals[row], usable_rates[row], speeds[row]
        conformed = windowing.conform(pieces, row, stated_rates[row])
        spectral = vibration_features(conformed[None], windowing.rate or rate, rpm)
        families = searched.search.near(signal, rate, rpm, orders[row], spacings[row])
        return spectral.reshape(len(signal), -1), families

    facts, settings = np.c_[stated_rates, speeds, orders, spacings], astuple(windowing)
    results = [
        pieces.measured(row, (facts[row].tobytes(), settings), partial(of_row, row))
        for row in range(len(pieces))
    ]
    features, found = zip(*results, strict=True)
    seconds = pieces.lengths / usable_rates
    recordings = pieces.info["recording"].to_numpy()
    return Segments(
        recordings=recordings,
        rpm=speeds,
        turns=seconds * speeds / 60,
        features=np.array(features, float),
        families=np.array(found, float),
    )
