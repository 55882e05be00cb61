"""A varying speed from the vibration alone.

Resampling at the right speed turns smeared lines into sharp ones. So the speed is taken to be the
polynomial in time under which the spectrum and the envelope spectra are sharpest, as in the
fan-chirp transform. It is found coarsely in short frames, and then in the whole signal.
"""

from collections.abc import Sequence
from typing import Final

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from rarefault.signal.demodulation import Demodulated
from rarefault.signal.lines import PADDING
from rarefault.signal.numerics import centred
from rarefault.signal.orders import order_track, speed_profile
from rarefault.signal.spectra import checked_signal, hann
from rarefault.signal.speed import (
    ALONE_HEIGHT,
    MAINS,
    NAMEPLATE_ERROR,
    ShaftComb,
    near_mains,
    shaft_comb,
)

TRACKED_ORDERS: Final = 24
FEWEST_TURNS: Final = 12
MOST_TURNS: Final = 512  # Beyond it the search grows too long, and the speed must be steady.
FRAME_TURNS: Final = 9
LARGEST_CHANGE: Final = 0.4  # Of the mean speed, each way.
ENVELOPES: Final = 2
OVERSAMPLING: Final = 8  # After which the nearest sample will do for resampling.
BIN_DEVIATION: Final = 0.08  # Of one bin's part in the sharpness of noise.
SIGNIFICANT: Final = 4.0  # Deviations that tracking must gain before the speed counts as varying.
CLEARER: Final = 1.25
SLOWEST: Final = 0.3
TIMES: Final = np.linspace(-1, 1, 129)
# Gegenbauer polynomials. The phases that they add are orthogonal under a Hann window, so each
# weight can be found on its own.
SHAPES: Final = np.array([TIMES, 2 * (TIMES**2 - 1 / 14), 3 * (TIMES**3 - 3 / 16 * TIMES)])


def track_speed(x: ArrayLike, rate: float, nominal: float) -> np.ndarray:
    """The speed in rpm at each sample of `x` (..., samples), with no tacho.

    It follows a smooth change of up to 40 % each way over some 12 to 500 turns, so cut a long
    signal into blocks. The `nominal` rpm must be reached, to within 6 %, at some time. Where no
    shaft harmonic is visible, the mean speed is taken to be the nominal one.
    """
    x = checked_signal(x, rate)
    view = Demodulated.of(x.reshape(-1, x.shape[-1]), rate, speed_profile(nominal, 1)[0])
    tracked, shape, comb = follow_speed(view)
    mean = 60 * (comb.turns if comb else tracked.turns) * tracked.resolution
    samples = view.signal.shape[1]
    return np.pad(speed_profile(mean * shape, samples), (0, x.shape[-1] - samples), "edge")


def follow_speed(
    view: Demodulated,
    mains: Sequence[float] = MAINS,
    doubtful: Sequence[int] = (),
    reach: float = 1,
) -> tuple[Demodulated, np.ndarray, ShaftComb | None]:
    """The view at a steady speed, the speed's profile over its mean, and the shaft's harmonics.

    `reach` is the factor by which a changing speed may lie below the nominal one. Machines
    seldom run far above it, so that way it is the fourth root.
    """
    low, high = 1 - NAMEPLATE_ERROR, 1 + NAMEPLATE_ERROR
    comb = shaft_comb(view, low, high, mains, doubtful)
    if FEWEST_TURNS <= view.turns <= MOST_TURNS:
        shape, gain = _speed_shape(view, mains)
        if np.ptp(shape) > 0:
            tracked = at_steady_speed(view, shape)
            span = low / shape.max() / reach, high / shape.min() * reach**0.25
            clearer = shaft_comb(tracked, *span, mains, doubtful)
            # A few lines gain little sharpness in all, but then the shaft's own must rise.
            risen = clearer and clearer.height > CLEARER * (comb.height if comb else ALONE_HEIGHT)
            if gain > SIGNIFICANT or risen:
                return tracked, shape, clearer
    return view, np.ones(1), comb


def at_steady_speed(view: Demodulated, shape: np.ndarray) -> Demodulated:
    """The same signal, resampled as if the shaft had kept its mean speed."""
    rpm = 60 * view.turns * view.resolution
    signal, density = order_track(view.signal, view.rate, rpm * shape)
    highest = view.envelope_spectra.power.shape[1] / PADDING / view.turns
    return Demodulated.of(signal * view.scale, density * rpm / 60, rpm, highest)


def _speed_shape(view: Demodulated, mains: Sequence[float]) -> tuple[np.ndarray, float]:
    """The speed over its mean at `TIMES`, and the sharpness that it gains in deviations."""
    rows = _tracked_rows(view, mains)
    # The slope that bends the phase of a middling order by a quarter of a cycle.
    finest = 2 / (TRACKED_ORDERS * view.turns)
    slope, *bends = np.eye(len(SHAPES))
    chance = BIN_DEVIATION * np.sqrt(len(rows) * TRACKED_ORDERS * view.turns)
    steady, *near = _sharpness(rows, np.outer([0, -4 * finest, 4 * finest], slope), 1)
    if steady - max(near) > SIGNIFICANT * chance:
        return np.ones(1), 0.0  # Its lines are already as sharp as they can be.

    def best(weights: np.ndarray, step: np.ndarray, reach: int, frames: int) -> np.ndarray:
        steps = np.arange(-reach, reach + 1)
        trials = weights + np.outer(steps, step)
        # Noise must not start a slope or bend the profile. A slope that is there moves freely.
        inertia = 0 if step[0] and weights[0] else chance / 4
        return trials[(_sharpness(rows, trials, frames) + (steps == 0) * inertia).argmax()]

    frames = 2 ** round(np.log2(view.turns / FRAME_TURNS))
    step = finest * frames**2
    weights = best(0 * slope, step * slope, int(LARGEST_CHANGE / step), frames)
    weights = best(weights, step * bends[0], int(LARGEST_CHANGE / step / 2), frames)
    if not weights.any() and steady > max(near) - chance:
        return np.ones(1), 0.0
    while frames >= 1:
        for direction in (slope, *bends, slope / 2):
            weights = best(weights, finest * frames**2 * direction, 2, frames)
        frames //= 2
    gain = _sharpness(rows, weights[None], 1)[0] - steady
    return _shapes(weights), gain / chance


def _shapes(weights: np.ndarray) -> np.ndarray:
    speeds = np.maximum(1 + weights @ SHAPES, SLOWEST)
    return speeds / np.trapezoid(speeds, TIMES / 2)[..., None]


def _tracked_rows(view: Demodulated, mains: Sequence[float]) -> np.ndarray:
    """The low orders of the signal and of the most modulated envelopes, with flat spectra."""
    bins = int(TRACKED_ORDERS * view.turns)
    margin = view.envelopes.shape[1] // 20
    modulation = view.envelopes[:, margin:-margin].var(-1)  # That of noise falls with the width.
    widths = np.tile(np.diff(view.bands)[:, 0], len(view.signal))
    chosen = np.argsort(-modulation * widths)[:ENVELOPES]
    points = fft.next_fast_len(2 * OVERSAMPLING * bins, real=True)
    rows = []
    for signal, floor in (
        (view.signal, view.spectrum.floor),
        (view.envelopes[chosen], view.envelope_spectra.floor[chosen]),
    ):
        floor = floor[:, : PADDING * bins : PADDING]
        lines = fft.rfft(centred(signal), norm="forward")[:, : floor.shape[1]] / np.sqrt(floor)
        # The mains' lines are sharp at a steady speed, whatever the shaft does.
        hum = near_mains(np.arange(lines.shape[1]), view.resolution, mains, within=2.5)
        lines[:, hum] /= np.maximum(np.abs(lines[:, hum]), 1)
        rows.append(fft.irfft(lines, points, norm="forward"))
    return np.concatenate(rows)


def _sharpness(rows: np.ndarray, trials: np.ndarray, frames: int) -> np.ndarray:
    """For each trial's weights, how far lines stand out after resampling.

    Each bin is compared with its neighbours, on a log scale so that no one line decides.
    """
    points = rows.shape[1]
    speeds = _shapes(trials)
    angles = np.cumsum(speeds, axis=1) - speeds / 2 - speeds[:, :1] / 2
    length = fft.prev_fast_len(points // OVERSAMPLING // frames, real=True)
    even = np.linspace(0, 1, frames * length, endpoint=False)
    samples = (TIMES + 1) / 2 * (points - 1) + 0.5
    nearest = np.array([np.interp(even * a[-1], a, samples) for a in angles], np.intp)
    warped = rows.take(nearest, axis=1)
    spectra = fft.rfft(warped.reshape(len(rows), len(trials), frames, length) * hann(length))
    power = (spectra.real**2 + spectra.imag**2).mean(2)
    pairs = power[..., :-1] + power[..., 1:]
    fours = pairs[..., :-2] + pairs[..., 2:]
    # Bins 2 to 5 on each side, which lie outside the main lobe of a sharp line.
    around = fours[..., :-7] + fours[..., 7:] + np.float32(1e-6)
    return np.log1p((power[..., 5:-5] / around) ** 2).sum((0, 2), dtype=float)
