"""The spectrum of a motor's phase currents, relative to its supply line."""

from dataclasses import dataclass
from typing import Final

import numpy as np

# A Kaiser window whose side lobes lie 66 dB down, and whose main lobe reaches three bins each way.
KAISER_BETA: Final = 9.0
MAIN_LOBE: Final = 3.2
PADDING: Final = 2  # It keeps a line between two bins within 0.3 dB of its true level.
FLOOR_LOBES: Final = 6  # The noise floor is the median over this many main lobes each way.
# In noise, the chance that one bin stands this many dB above the median is 2 in 100,000.
CLEAR: Final = 12.0
VALLEY: Final = 8.0  # dB by which the level falls on both sides of a line, within its main lobe
TURN: Final = np.exp(2j * np.pi / 3)


@dataclass(frozen=True)
class CurrentSpectrum:
    frequencies: np.ndarray
    levels: np.ndarray  # In dB over the supply line, with the phases' powers summed.
    supply: float  # In Hz, as measured.
    phasors: np.ndarray  # Of each phase at the supply frequency.
    purity: float  # The supply line's share of all the power.
    resolution: float  # How far in Hz a weak line must lie from a strong one to show.

    @classmethod
    def of(cls, phases: np.ndarray, rate: float) -> "CurrentSpectrum":
        """`phases` has the shape (phases, samples). The strongest line is taken for the supply."""
        samples = phases.shape[1]
        tapered = (phases - phases.mean(axis=1, keepdims=True)) * np.kaiser(samples, KAISER_BETA)
        spectra = np.fft.rfft(tapered, PADDING * samples)
        power = np.sum(spectra.real**2 + spectra.imag**2, axis=0) + np.finfo(float).tiny
        frequencies = np.fft.rfftfreq(PADDING * samples, 1 / rate)
        top = 1 + int(power[1:-1].argmax())
        levels = np.maximum(10 * (np.log10(power) - np.log10(power[top])), -200)
        supply, resolution = _summit(frequencies, levels, top), MAIN_LOBE * rate / samples
        near = np.abs(frequencies - supply) <= max(resolution, 0.01 * supply)
        purity = float(power[near].sum() / power.sum())
        return cls(frequencies, levels, supply, spectra[:, top], purity, resolution)

    def lines(self, low: float, high: float) -> list[tuple[float, float]]:
        """The frequency and level of each line in this range that stands clear, strongest first."""
        levels, inside = self.levels, np.arange(len(self.levels))[self.between(low, high)]
        inside = inside[(inside > 0) & (inside < len(levels) - 1)]
        rises, falls = levels[inside] > levels[inside - 1], levels[inside] >= levels[inside + 1]
        peaks = sorted(
            filter(self._stands_clear, inside[rises & falls]), key=lambda at: -levels[at]
        )
        return [(_summit(self.frequencies, levels, at), float(levels[at])) for at in peaks]

    def between(self, low: float, high: float) -> slice:
        return slice(*np.searchsorted(self.frequencies, [low, high]))

    def _stands_clear(self, at: int) -> bool:
        """Above the noise around it, and no mere shoulder of the supply line's skirt."""
        place, level, lobe = self.frequencies[at], self.levels[at], self.resolution
        around = self.between(place - FLOOR_LOBES * lobe, place + FLOOR_LOBES * lobe)
        sides = self.between(place - lobe, place), self.between(place, place + lobe)
        valley = max(self.levels[side].min() for side in sides)
        return level >= max(np.median(self.levels[around]) + CLEAR, valley + VALLEY)

    def sequences(self) -> tuple[float, float]:
        """The negative- and the zero-sequence current, each over the positive sequence.

        The stronger rotation is the positive one, in whichever order the phases were wired. Of
        two phases the third is implied, so that their zero sequence is 0.
        """
        phasors = np.append(self.phasors, -self.phasors.sum())[:3]
        zero, *turning = np.abs(TURN ** np.outer(range(3), range(3)) @ phasors)
        positive = max(*turning, 1e-9 * zero)
        return float(min(turning) / positive), float(zero / positive)


def _summit(frequencies: np.ndarray, levels: np.ndarray, at: int) -> float:
    """The frequency at the top of the parabola through a peak and its neighbours."""
    below, top, above = levels[at - 1 : at + 2]
    shift = (above - below) / max(4 * top - 2 * below - 2 * above, 1e-9)
    return float(frequencies[at] + np.clip(shift, -0.5, 0.5) * frequencies[1])
