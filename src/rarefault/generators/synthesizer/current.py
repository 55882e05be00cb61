"""Motor currents: phasors of the supply's harmonics, and noise with the spectrum of the rest."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator as Rng
from scipy.signal.windows import hann

from rarefault.generators.synthesizer.neighbourhoods import Neighbourhoods
from rarefault.signal.numerics import centred
from rarefault.signal.phasors import rotation, supply_frequency
from rarefault.storage.stored import Stored

HARMONICS = 25
GROUP_SIZE = 4


@dataclass
class CurrentModel(Stored):
    """One class of periodic signals. Channels keep their angles to each other."""

    supply: np.ndarray  # Cycles a sample, for each example.
    phasors: np.ndarray  # (examples, channels, harmonics), from the mean level up.
    remainders: np.ndarray  # (examples, channels, frequencies) spectra of what is not harmonic.
    length: int
    neighbourhoods: Neighbourhoods
    group_size: int = GROUP_SIZE
    phasor_spread: float = 0.005  # Assumed where a class is too small to show its own.

    @classmethod
    def fit(cls, X: np.ndarray, rng: Rng) -> "CurrentModel":
        length = X.shape[-1]
        supply = supply_frequency(centred(X[:, :3])).clip(min=1 / length)
        orders = np.arange(np.clip(int(0.49 / supply.max()), 1, HARMONICS) + 1)
        fits = [
            _harmonics(signal, cycles * orders) for signal, cycles in zip(X, supply, strict=True)
        ]
        phasors, rest = map(np.array, zip(*fits, strict=True))
        # Where in the cycle a window starts is chance, so turn every window to the same point.
        phasors *= np.exp(-1j * np.angle(phasors[:, :1, 1:2]) * orders)
        taper = hann(length, sym=False)
        remainders = np.fft.rfft(rest * taper) / np.linalg.norm(taper)
        relative = phasors / (X.std((0, 2))[:, None] + 1e-30)
        keys = np.column_stack(
            [relative.reshape(len(X), -1).view(float), 10 * np.log(supply)],
        )
        return cls(supply, phasors, remainders, length, Neighbourhoods.fit(keys, GROUP_SIZE, rng))

    def sample(self, count: int, rng: Rng) -> np.ndarray:
        return self.record(count, self.length, rng)

    def record(self, count: int, length: int, rng: Rng) -> np.ndarray:
        def blend(members: np.ndarray, weights: np.ndarray) -> np.ndarray:
            return np.array([self._signal(members, shares, length, rng) for shares in weights])

        return self.neighbourhoods.draw(count, blend, rng)

    def _signal(self, members: np.ndarray, shares: np.ndarray, length: int, rng: Rng) -> np.ndarray:
        phasors = np.tensordot(shares, self.phasors[members], 1)
        if len(members) < self.group_size:
            phasors *= 1 + self.phasor_spread * _complex_noise(phasors.shape, rng)
        cycles = shares @ self.supply[members] * np.arange(length) + rng.random()
        waves = np.polynomial.polynomial.polyval(np.exp(2j * np.pi * cycles), phasors.T).real
        return waves + self._noise(members, length, rng)

    def _noise(self, members: np.ndarray, length: int, rng: Rng) -> np.ndarray:
        """One random factor a frequency serves all channels, which keeps their coherence."""
        padded = 2 * length  # So that the end does not join up with the start.
        nearest = (np.fft.rfftfreq(padded) * self.length).round().astype(int)
        nearest = nearest.clip(max=self.remainders.shape[-1] - 1)
        spectrum = sum(
            remainder[:, nearest] * _complex_noise(nearest.shape, rng)
            for remainder in self.remainders[members]
        )
        return np.fft.irfft(spectrum, norm="ortho")[:, :length] / np.sqrt(len(members))


def _complex_noise(shape: tuple[int, ...], rng: Rng) -> np.ndarray:
    return (rng.normal(size=shape) + 1j * rng.normal(size=shape)) / np.sqrt(2)


def _harmonics(signal: np.ndarray, frequencies: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Least-squares phasors at these frequencies, and the signal that they leave.

    Given enough cycles the fit is tapered, or a wavering supply would leak into its harmonics.
    """
    cycles = frequencies[1] * signal.shape[-1]
    taper = np.hanning(signal.shape[-1]) if cycles >= 3 else 1
    turning = rotation(frequencies, signal.shape[-1])
    waves = np.vstack([turning.real, -turning.imag])
    tapered = taper * waves
    inverse = np.linalg.pinv(tapered @ tapered.T, rtol=1e-6, hermitian=True)
    parts = (taper * signal) @ tapered.T @ inverse
    real, imaginary = np.split(parts, 2, axis=1)
    return real + 1j * imaginary, signal - parts @ waves
