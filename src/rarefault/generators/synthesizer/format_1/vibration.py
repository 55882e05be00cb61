"""Vibration: a waveform that is grown block by block, then given a newly drawn texture."""

from dataclasses import dataclass
from typing import Final

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator as Rng
from scipy import fft
from scipy.ndimage import median_filter
from scipy.signal.windows import tukey

from rarefault.classifiers import squared_distances
from rarefault.generators.synthesizer.format_1.continuation import Continuation, Grower
from rarefault.generators.synthesizer.format_1.texture import (
    TINY,
    Texture,
    power_spectrum,
    standard,
)
from rarefault.generators.synthesizer.neighbourhoods import Neighbourhoods, pair_off
from rarefault.signal.numerics import batches, centred
from rarefault.storage.stored import Stored

BATCH: Final = 128


@dataclass
class TextureModel(Stored):
    """One class of windows, from which recordings of any length can be made."""

    windows: np.ndarray
    equaliser: np.ndarray  # (channels, frequencies) gains that restore the sharpness of tones.
    neighbourhoods: Neighbourhoods
    continuation: Continuation
    candidates: int  # Waveforms that are grown for each window that is kept.
    fewest_textures: int  # With fewer, every new window would get the same one.
    texture_rounds: int

    def sample(self, count: int, rng: Rng) -> np.ndarray:
        grow, inner = self._grower(rng), self._inner()
        textures, level = self._textures(count, rng), self._level()
        made = []
        for rows in batches(np.arange(count), BATCH):
            wanted = textures.take(rows)
            signals = self._equalised(grow(self.candidates * len(rows), self._padded()))
            signals = signals[pair_off(wanted.keys(), _keys(signals[..., inner], level))]
            made.append(self._finished(signals, wanted)[..., inner] + wanted.offset)
        return np.concatenate(made)

    def record(self, count: int, length: int, rng: Rng, speed: float = 1.0) -> np.ndarray:
        """Whole recordings, with the shaft turning `speed` times as fast as it was measured."""
        window, padded, inner = self.windows.shape[-1], self._padded(), self._inner()
        margin = 0 if speed == 1 else padded  # Takes the ringing of the ends when resampling.
        needed = round((length + 2 * margin) * speed)
        grown = self._grower(rng)(count, needed + 2 * padded)
        textures = self._textures(max(BATCH, len(self.windows)), rng)
        keys, level, made = textures.keys(), self._level(), []

        def finish(frames: np.ndarray) -> np.ndarray:
            frames = self._equalised(frames)
            nearest = squared_distances(_keys(frames[..., inner], level), keys).argmin(1)
            return self._finished(frames, textures.take(nearest))

        for signal in grown:
            frames = sliding_window_view(signal, padded, axis=-1)[:, ::window].swapaxes(0, 1)
            joined = _joined(np.concatenate([finish(b) for b in batches(frames, BATCH)]), window)
            if speed != 1:
                joined = self._at_speed(joined[:, :needed], length + 2 * margin, rng)[:, margin:]
            made.append(joined[:, :length] + rng.choice(textures.offset))
        return np.array(made)

    def _inner(self) -> slice:
        length = self.windows.shape[-1]
        return slice(length // 16, length // 16 + length)

    def _padded(self) -> int:
        return self._inner().start + self._inner().stop

    def _level(self) -> np.ndarray:
        return self.windows.std(-1, keepdims=True).mean(0) + TINY

    def _grower(self, rng: Rng) -> Grower:
        unit_windows = (centred(self.windows) / self._level()).astype(np.float32)
        return self.continuation.grower(unit_windows, rng)

    def _equalised(self, grown: np.ndarray) -> np.ndarray:
        """Each channel is left at about unit size, which single precision can carry."""
        return fft.irfft(fft.rfft(grown) * self.equaliser.astype(np.float32), grown.shape[-1])

    def _textures(self, count: int, rng: Rng) -> Texture:
        parts = Texture.of(self.windows)
        values = np.concatenate(parts, axis=-1)
        mixed = self.neighbourhoods.mix(values.reshape(len(values), -1), count, rng)
        ends = np.cumsum([part.shape[-1] for part in parts])[:-1]
        return Texture(*np.split(mixed.reshape(count, *values.shape[1:]), ends, axis=-1))

    def _finished(self, signals: np.ndarray, wanted: Texture) -> np.ndarray:
        if len(self.windows) < self.fewest_textures:
            return standard(signals, self._inner()) * np.exp(wanted.level)
        return wanted.impose(signals, self._inner(), self.texture_rounds)

    def _at_speed(self, signal: np.ndarray, length: int, rng: Rng) -> np.ndarray:
        """Tones and impact rates follow the shaft, but resonances belong to the structure.

        So the broad shape of the spectrum is taken out, and put back after resampling.
        """
        power = power_spectrum(standard(self.windows)).mean(0) + TINY
        floors = np.sqrt(median_filter(power, (1, power.shape[-1] // 24 + 1)))
        frequencies = fft.rfftfreq(self.windows.shape[-1])

        def shape(samples: int) -> np.ndarray:
            return np.array([np.interp(fft.rfftfreq(samples), frequencies, f) for f in floors])

        samples, margin = signal.shape[-1], self._padded()
        flat = fft.rfft(signal * tukey(samples, margin / samples)) / shape(samples)
        # A slower shaft leaves the top of the band empty; noise fills it.
        spectrum = fft.rfft(rng.normal(size=(len(signal), length)), norm="ortho")
        spectrum *= np.median(np.abs(flat), axis=-1, keepdims=True)
        kept = min(flat.shape[-1], spectrum.shape[-1])
        spectrum[:, :kept] = flat[:, :kept]
        resampled = standard(fft.irfft(spectrum * shape(length), length), slice(margin, -margin))
        return resampled * signal.std(-1, keepdims=True)


def _keys(unit_windows: np.ndarray, level: np.ndarray) -> np.ndarray:
    """The keys that windows would have at the class's own level."""
    texture = Texture.of(unit_windows)
    return texture._replace(level=texture.level + np.log(level)).keys()


def _joined(frames: np.ndarray, hop: int) -> np.ndarray:
    """One signal from (frames, channels, samples), cross-faded where they overlap."""
    overlap = frames.shape[-1] - hop
    rising = np.sin(np.linspace(0, np.pi / 2, overlap)) ** 2
    bodies = frames[1:, :, :hop].copy()
    bodies[..., :overlap] = rising * bodies[..., :overlap] + (1 - rising) * frames[:-1, :, hop:]
    return np.hstack(list(bodies))
