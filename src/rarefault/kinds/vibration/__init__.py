"""Vibration of rotating machines."""

from collections.abc import Sequence
from typing import Final

import numpy as np

from rarefault.data import Dataset
from rarefault.kinds.base import Kind, by_channel
from rarefault.kinds.recipe import Recipe

OCTAVES: Final = 6


class Vibration(Kind):
    name = "vibration"
    shortest_window = 32
    sensor_offset = rotating = simulates_faults = True
    classifier, generator_judge = "linear", "cnn"
    plotted_samples = 8192
    clipped_share = 0.04

    def readings(
        self, X: np.ndarray, rate: float | None, channels: Sequence[str]
    ) -> dict[str, np.ndarray]:
        squares = X * X
        power = squares.mean(-1) + 1e-30
        named = {"RMS of": np.sqrt(power), "kurtosis of": (squares * squares).mean(-1) / power**2}
        lines = 2 * np.abs(np.fft.rfft(X) / X.shape[-1]) ** 2
        for octave in range(OCTAVES):
            top, last = (rate or 1) / 2 ** (octave + 1), lines.shape[-1] >> octave
            band = f"{top / 2:.4g}-{top:.4g} {'Hz' if rate else 'cycles a sample'}"
            named[f"{band} RMS of"] = np.sqrt(lines[..., last // 2 : last].sum(-1))
        return by_channel(named, channels)

    def features(self, X: np.ndarray, rate: float | None) -> np.ndarray:
        from rarefault.kinds.vibration.features import ASSUMED_RATE, vibration_features

        return vibration_features(np.asarray(X, float), rate or ASSUMED_RATE)

    def recipes(self, unseen: Sequence[str], random_state: int | None) -> list[Recipe]:
        from rarefault.kinds.vibration.recipe import VibrationRecipe

        return [VibrationRecipe(unseen, random_state)]

    def simulated_faults(
        self, data: Dataset, faults: Sequence[str], per_class: int, rng: np.random.Generator
    ) -> Dataset:
        from rarefault.kinds.vibration.graft import graft

        return graft(data, faults, per_class, rng)
