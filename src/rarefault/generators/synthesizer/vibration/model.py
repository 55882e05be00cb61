"""One class of vibration, from which windows and recordings of any length are made."""

from dataclasses import dataclass
from functools import cached_property
from typing import Final

import numpy as np
from numpy.random import Generator as Rng
from scipy import fft
from scipy.ndimage import gaussian_filter1d

from rarefault.classifiers import squared_distances
from rarefault.generators.synthesizer.vibration.frames import (
    TINY,
    filtered,
    inner_frames,
    mean_power,
    sine_taper,
    with_envelopes,
)
from rarefault.generators.synthesizer.vibration.passages import Passages
from rarefault.generators.synthesizer.vibration.resonances import Resonances
from rarefault.generators.synthesizer.vibration.tones import Tones
from rarefault.signal.numerics import centred
from rarefault.storage.stored import Stored

TRIAL_VALUES = 2**17
MOST_TRIALS = 128
LOCKED = 0.65  # The share of a tone's amplitude that similar passages bring along.
MARGIN: Final = 128  # Samples in which the resonances ring up, and filters wrap around.
SIMILAR_FRAMES: Final = 8


@dataclass
class VibrationModel(Stored):
    """The excitation is made in four steps, and then rings the resonances.

    1. A guide is spliced from measured passages. It says when impacts come, and how hard.
    2. Its waveform is replaced by blends of other passages, and only its envelopes are kept.
    3. Tones that are not locked to the impacts are added, each running on at its own frequency.
    4. Every tone is made as steady as it was measured.
    """

    windows: np.ndarray
    resonances: Resonances
    tones: Tones
    free: np.ndarray  # For each tone, whether its phase is independent of the impacts'.
    equaliser: np.ndarray  # (channels, frequencies) gains that undo the blurring by blocks.
    steadying: np.ndarray  # (2, channels, 1, tones): the bias and gain of a tone's variations.
    envelope_frame: int = 64
    envelope_lines: int = 5

    @classmethod
    def fit(cls, X: np.ndarray, rng: Rng) -> "VibrationModel":
        resonances = Resonances.fit(X - _offsets(X))
        few = X[: max(1, 4 * TRIAL_VALUES // X[0].size)]
        excitation = resonances.removed_from(few - _offsets(few))
        tones, channels = Tones.fit(excitation), X.shape[1]
        steadying = np.zeros((2, channels, 1, len(tones.frequencies)))
        steadying[1] = 1
        free = _free_tones(excitation, tones, rng)
        model = cls(X, resonances, tones, free, np.ones((channels, tones.frame + 1)), steadying)
        wanted = _power_between(tones, excitation)
        length = min(X.shape[-1], 8 * tones.frame)
        firsts = model._firsts(_trials(channels * length), rng)
        body, sources = model._body(firsts, length + MARGIN * 5 // 4, rng)
        for _ in range(2):
            got = _power_between(tones, filtered(body, model.equaliser))
            model.equaliser = _significant_gains(wanted * model.equaliser**2, got)
        phasors, usual = model._with_free_tones(tones.phasors(body), sources, rng)
        if model._phasors.shape[0] * model._phasors.shape[2] >= SIMILAR_FRAMES:
            made, real = np.abs(phasors) - usual, np.abs(model._phasors) - model._amplitudes
            gain = real.std((0, 2)) / (made.std((0, 2)) + TINY)
            bias = real.mean((0, 2)) - gain * made.mean((0, 2))
            model.steadying = np.stack([bias, gain])[:, :, None]
        return model

    def sample(self, count: int, rng: Rng) -> np.ndarray:
        made, firsts = self._signals(count, self.windows.shape[-1], rng)
        return centred(made) + self.windows.mean(-1, keepdims=True)[firsts]

    def record(self, count: int, length: int, rng: Rng, speed: float = 1.0) -> np.ndarray:
        """Whole recordings, with the shaft turning `speed` times as fast as it was measured."""
        made, firsts = self._signals(count, length, rng, speed)
        return made + _offsets(self.windows)[firsts]

    def _signals(
        self, count: int, length: int, rng: Rng, speed: float = 1.0
    ) -> tuple[np.ndarray, np.ndarray]:
        firsts, inner = self._firsts(count, rng), slice(MARGIN, MARGIN + length)
        padded = max(
            length + MARGIN * 5 // 4, 2 * self.tones.frame * (speed != 1), self.tones.frame
        )
        body, sources = self._body(firsts, round(padded * speed), rng)
        phasors, usual = self._with_free_tones(self.tones.phasors(body), sources, rng)
        body = filtered(body, self.equaliser)
        sizes, (bias, gain) = np.abs(phasors), self.steadying
        phasors = phasors * ((usual + bias + gain * (sizes - usual)) / (sizes + TINY))
        excitation = body + self.tones.signals(phasors - self.tones.phasors(body), body.shape[-1])
        made = self.resonances.excited_by(excitation)
        if speed != 1:
            level = made.std(-1, keepdims=True)
            made = self.resonances.excited_by(_resampled(excitation, padded, rng))
            made *= level / (made.std(-1, keepdims=True) + TINY * level + 1e-300)
        return made[..., inner], firsts

    def _firsts(self, count: int, rng: Rng) -> np.ndarray:
        """The windows to start from, all equally often."""
        return np.resize(rng.permutation(len(self.windows)), count)

    def _body(self, firsts: np.ndarray, length: int, rng: Rng) -> tuple[np.ndarray, np.ndarray]:
        """New impacts and noise, and for each frame of the tones, the window of its guide."""
        passages = self._passages
        places = passages.spliced(firsts, length, rng)
        guides = passages.read(places, 1)[..., 0].swapaxes(1, 2)
        body = passages.blended(guides, places, rng)
        body = with_envelopes(body, guides, self.envelope_frame, self.envelope_lines)
        middles = inner_frames(places, self.tones.frame)[..., self.tones.frame // 2]
        return body, passages.window_at(middles)

    def _with_free_tones(
        self, phasors: np.ndarray, sources: np.ndarray, rng: Rng
    ) -> tuple[np.ndarray, np.ndarray]:
        """Those phasors with the free tones added, and the usual amplitudes of all.

        Their phases are one measured frame's, plus the difference between two others. That keeps
        harmonics and sidebands in step, and gives unrelated tones new phases.
        """
        usual, (count, frames) = self._amplitudes[sources, :, 0].swapaxes(1, 2), sources.shape
        similar = rng.permuted(self._similar[sources[:, 0]], axis=1)
        one, other = (
            self._phasors[similar[:, n], :, rng.integers(self._phasors.shape[2], size=count)]
            for n in (0, -1)
        )
        turned = self._phasors[sources[:, 0], :, 0] * (one * other.conj()).sum(1, keepdims=True)
        # From frame to frame they advance as measured ones did, since the speed wavers.
        advances = self._advances[sources, :, np.arange(frames) % self._advances.shape[2]]
        advances[:, 0] = rng.random((count, 1, 1)) * self.tones.frame / 2 * self.tones.frequencies
        angles = np.angle(turned)[:, :, None] + advances.cumsum(1).swapaxes(1, 2)
        return phasors + self.free * usual * np.exp(1j * angles), usual

    @cached_property
    def _parts(self) -> tuple[np.ndarray, Passages]:
        excitation = self.resonances.removed_from(self.windows - _offsets(self.windows))
        phasors = self.tones.phasors(excitation)
        free_tones = self.tones.signals(phasors * self.free, excitation.shape[-1])
        return phasors, Passages(excitation - free_tones)

    @property
    def _phasors(self) -> np.ndarray:
        return self._parts[0]

    @property
    def _passages(self) -> Passages:
        return self._parts[1]

    @cached_property
    def _advances(self) -> np.ndarray:
        """(windows, 1, steps, tones): the angle by which each tone turns between two frames."""
        if self._phasors.shape[2] == 1:
            return np.tile(
                self.tones.frequencies * self.tones.frame / 2, (len(self.windows), 1, 1, 1)
            )
        turns = self._phasors[:, :, 1:] * self._phasors[:, :, :-1].conj()
        return np.angle(turns.sum(1, keepdims=True))

    @cached_property
    def _similar(self) -> np.ndarray:
        """For each window, those with the most similar tones, itself among them."""
        rows = np.abs(self._phasors).mean(2).reshape(len(self.windows), self._phasors[0, :, 0].size)
        count = min(len(rows), -(-SIMILAR_FRAMES // self._phasors.shape[2]))
        distances = squared_distances(rows, rows)
        return np.sort(np.argpartition(distances, count - 1)[:, :count])

    @cached_property
    def _amplitudes(self) -> np.ndarray:
        """(windows, channels, 1, tones): the usual ones among similar windows."""
        return np.abs(self._phasors).mean(2, keepdims=True)[self._similar].mean(1)


def _trials(values_each: int) -> int:
    return int(np.clip(TRIAL_VALUES // values_each, 4, MOST_TRIALS))


def _offsets(windows: np.ndarray) -> np.ndarray:
    """Tapered means, which unlike plain ones are not moved by the waves that the ends cut."""
    weights = sine_taper(windows.shape[-1]).astype(float) ** 2
    return (windows @ (weights / weights.sum()))[..., None]


def _free_tones(excitation: np.ndarray, tones: Tones, rng: Rng) -> np.ndarray:
    """Which tones lose their phase when a signal is rebuilt from similar passages."""
    passages = Passages(excitation)
    count = _trials(excitation.shape[1] * tones.frame) // 2
    places = passages.unspliced(count, tones.frame, rng)
    guides = passages.read(places, 1)[..., 0].swapaxes(1, 2)
    real, rebuilt = tones.phasors(guides), tones.phasors(passages.blended(guides, places, rng))
    kept = np.abs((rebuilt * real.conj()).sum((0, 1, 2)))
    return kept < LOCKED * (np.abs(real) ** 2).sum((0, 1, 2))


def _power_between(tones: Tones, signals: np.ndarray) -> np.ndarray:
    rest = signals - tones.signals(tones.phasors(signals), signals.shape[-1])
    return mean_power(inner_frames(rest, tones.frame), 2 * tones.frame)


def _significant_gains(wanted: np.ndarray, got: np.ndarray) -> np.ndarray:
    """Gains from one power spectrum to another. Chance ripples in them would echo every impact."""
    broad, fine = (
        np.log(gaussian_filter1d(wanted, width) / gaussian_filter1d(got, width))
        for width in (12, 1)
    )
    detail = fine - broad
    error = 1.48 * np.median(np.abs(detail), axis=-1, keepdims=True)
    return np.exp((broad + detail * (1 - error**2 / (detail**2 + TINY)).clip(min=0)) / 2)


def _resampled(excitation: np.ndarray, length: int, rng: Rng) -> np.ndarray:
    """Tones and impact rates follow the shaft. Noise fills the band that a slower one leaves."""
    spectrum = fft.rfft(excitation)
    made = fft.rfft(rng.normal(size=(*excitation.shape[:2], length)), norm="ortho")
    made *= np.median(np.abs(spectrum), axis=-1, keepdims=True)
    kept = min(spectrum.shape[-1], made.shape[-1])
    made[..., :kept] = spectrum[..., :kept]
    return fft.irfft(made, length)
