from dataclasses import replace

import numpy as np
import pytest

from rarefault import simulate


class Rig:
    """One second of simulated bearings at 12 kHz, and ways to alter the recordings."""

    def __call__(self, counts=2, seed=0, **settings):
        return simulate.bearing(counts, **{"seconds": 1, "seed": seed, **settings})

    def healthy(self, count=6, seed=0, **settings):
        return self({"healthy": count}, seed, **settings)

    def shaken(self, label, amplitudes, seed, count=2):
        """Healthy bearings with tones at multiples of shaft speed, in g."""
        data = self.healthy(count, seed)
        angles = 2 * np.pi * 30 * np.arange(12_000) / 12_000
        tones = sum(level * np.sin(order * angles) for order, level in amplitudes.items())
        info = data.info.drop(columns="fault").assign(label=label)
        return replace(data, info=info, signals=[x + tones for x in data.signals])

    def altered(self, data, change):
        return replace(data, signals=[change(x) for x in data.signals])

    def without(self, data, *columns):
        return replace(data, info=data.info.drop(columns=list(columns)))


@pytest.fixture(scope="session")
def rig():
    return Rig()
