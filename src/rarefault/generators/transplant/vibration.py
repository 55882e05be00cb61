"""Vibration: a recording's excitation is replayed at another speed, through the same resonances."""

import numpy as np
from numpy.random import Generator as Rng
from scipy import fft
from scipy.ndimage import gaussian_filter1d
from scipy.signal import welch

from rarefault.data import Dataset
from rarefault.generators.transplant.model import Made, Model
from rarefault.signal.numerics import TINY, centred

WINDOW, SMOOTHING = 512, 2.0  # What is broader than this many of its lines is a resonance.
RELATED_LINES = 8  # After that smoothing, about this many lines share their noise.
SPEED_RANGE = 2.0  # The factor up and down that is covered, by hosts or else by physics.
FURTHEST = 4.0  # No recording is carried to a speed further off than this factor.
WIDE_SHARE = 0.6  # Of the new recordings, those whose speed physics changes.
SPEED_JITTER = 0.02
# The level grows with this power of the speed: 1.5 for impacts, 2 for unbalance.
LEVEL_POWER = (1.0, 2.0)
# Faster impacts are shorter, so the highest frequencies grow by up to this power more.
BRIGHTENING = 1.5
# Severity, load and mounting change the level, the slope and single bands, by about these dB.
GAIN, TILT, RIPPLE, RIPPLES = 3.0, 2.0, 2.5, 33
AMPLE_LEVEL, AMPLE_SHAPE = 20.0, 1.0  # Classes this many dB apart bear all of that.
NEPERS_A_DECIBEL = np.log(10) / 10


class VibrationModel(Model):
    """The waveform is always the source's own, so a fault keeps its tones and impacts."""

    spare_length = 4

    def learn(self, data: Dataset, codes: np.ndarray, healthy: np.ndarray, rng: Rng) -> None:
        self.signals, self.codes, self.rpm = data.signals, codes, data.numbers("rpm")
        self.spectra = np.array([_log_spectrum(signal) for signal in data.signals])
        running = healthy & (self.rpm != 0)
        self.hosts = np.flatnonzero(running if running.any() else healthy)
        self.speeds = np.log(np.where(self.rpm > 0, self.rpm, np.nan))
        flat = self.spectra.reshape(len(data), -1)
        self.references = np.array([self._reference(row, flat) for row in range(len(data))])
        halves = np.array([list(map(_log_spectrum, np.array_split(x, 2, 1))) for x in self.signals])
        self.freedom = _freedom((halves - halves[self.references]) / NEPERS_A_DECIBEL, codes)[codes]
        # Every class meets the same conditions, so that none of them points to a class.
        seed = rng.integers(2**32)
        self.shared = [np.random.default_rng(seed) for _ in range(codes.max() + 1)]

    def make(self, code: int, count: int, rng: Rng) -> Made:
        sources = np.resize(rng.permutation(np.flatnonzero(self.codes == code)), count)
        shared = self.shared[code]
        made, ratios = zip(*(self._recording(row, shared, rng) for row in sources), strict=True)
        return Made(made, sources, {"rpm": self.rpm[sources] * ratios})

    def _reference(self, row: int, flat: np.ndarray) -> int:
        """The healthy recording nearest in speed, and among those in spectrum."""
        apart = np.nan_to_num(np.abs(self.speeds[self.hosts] - self.speeds[row]), nan=np.inf)
        near = self.hosts[apart <= apart.min() + SPEED_JITTER]
        return int(near[np.abs(flat[near] - flat[row]).sum(1).argmin()])

    def _recording(self, source: int, shared: Rng, rng: Rng) -> tuple[np.ndarray, float]:
        ways, reference = np.nan_to_num(self.speeds - self.speeds[source]), self.references[source]
        host = shared.choice(self.hosts)
        if abs(ways[host]) > np.log(FURTHEST):
            host, ways = reference, np.zeros_like(ways)
        to_host = ways[host]
        room = max(0, np.log(SPEED_RANGE) - np.ptp(ways[self.hosts]))
        room *= self.freedom[source] * (shared.random() < WIDE_SHARE)
        beyond = room * shared.uniform(-1, 1) + shared.normal(0, SPEED_JITTER)
        power = 2 * shared.uniform(*LEVEL_POWER)
        own, usual = self.spectra[source], self.spectra[reference] - power * ways[reference]
        excess = (np.exp(own) - np.exp(usual)).clip(min=0) * np.exp(power * to_host)
        spectrum = np.log(excess + np.exp(self.spectra[host] + np.minimum(own - usual, 0)))
        position = np.linspace(0, 1, own.shape[-1])
        spectrum += power * beyond + self.freedom[source] * _equaliser(position, shared)
        spectrum += 2 * shared.uniform(0, BRIGHTENING) * (to_host + beyond) * position
        played = fft.next_fast_len(round(self.samples * np.exp(to_host + beyond)))
        return self._replayed(source, played, spectrum, rng), played / self.samples

    def _replayed(self, source: int, played: int, spectrum: np.ndarray, rng: Rng) -> np.ndarray:
        """`played` of the source's samples in the time of a new recording, with this spectrum."""
        signal = self.signals[source]
        spare = signal.shape[1] - played
        start = rng.integers(spare + 1 if spare > 0 else signal.shape[1])
        piece = signal.take(start + np.arange(played), axis=1, mode="wrap").astype(np.float32)
        lines = fft.rfft(centred(piece), norm="ortho") / _response(self.spectra[source], played)
        # Played more slowly, it lacks the top of the band, which repeats its own upper half.
        wanted, half = np.arange(self.samples // 2 + 1), lines.shape[1] // 2
        lines = lines[:, np.where(wanted < half, wanted, half + (wanted - half) % half)]
        made = fft.irfft(lines * _response(spectrum, self.samples), self.samples, norm="ortho")
        return made + piece.mean(1, keepdims=True)


def _log_spectrum(signal: np.ndarray) -> np.ndarray:
    power = welch(signal, nperseg=min(WINDOW, signal.shape[1]), nfft=WINDOW)[1].astype(float)
    return gaussian_filter1d(np.log(power + 1e-10 * power.max() + TINY), SMOOTHING, mode="nearest")


def _freedom(effects: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The share of the usual variation that leaves each class apart from its nearest neighbour.

    `effects` is (recordings, halves, channels, lines) in dB. The product of the two halves measures
    how far spectral shapes differ, since their noise is independent.
    """
    means = np.array([effects[codes == code].mean(0) for code in np.unique(codes)])
    means, freedom = means.reshape(len(means), 2, -1), []
    for code, own in enumerate(means):
        gaps = np.delete(means, code, axis=0) - own
        error = np.diff(gaps, axis=1).var((1, 2)) / 2 / np.sqrt(own.shape[-1] / RELATED_LINES)
        shapes = (centred(gaps).prod(1).mean(1) - 2 * error).clip(min=0)
        apart = np.hypot(gaps.mean((1, 2)) / AMPLE_LEVEL, np.sqrt(shapes) / AMPLE_SHAPE)
        freedom.append(apart.min(initial=1))
    return np.array(freedom)


def _equaliser(position: np.ndarray, rng: Rng) -> np.ndarray:
    ripple = np.interp(position, np.linspace(0, 1, RIPPLES), rng.normal(0, RIPPLE, RIPPLES))
    decibels = rng.normal(0, GAIN) + rng.normal(0, TILT) * (2 * position - 1) + ripple
    return NEPERS_A_DECIBEL * decibels


def _response(spectrum: np.ndarray, samples: int) -> np.ndarray:
    """The minimum-phase filter with this log power, which rings after an impact and not before."""
    cepstrum = fft.irfft(spectrum / 2)
    cepstrum[:, 1 : WINDOW // 2] *= 2
    cepstrum[:, WINDOW // 2 + 1 :] = 0
    coarse, fine = fft.rfftfreq(4 * WINDOW), fft.rfftfreq(samples)
    responses = np.exp(fft.rfft(cepstrum, 4 * WINDOW))
    return np.array([np.interp(fine, coarse, channel) for channel in responses], np.complex64)
