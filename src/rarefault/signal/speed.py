"""A steady shaft speed from the vibration's own harmonics."""

from collections.abc import Sequence
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rarefault.signal.demodulation import Demodulated
from rarefault.signal.lines import find_peaks
from rarefault.signal.orders import speed_profile
from rarefault.signal.spectra import checked_signal

MAINS: Final = (50.0, 60.0)
MAINS_DRIFT: Final = 0.002
NAMEPLATE_ERROR: Final = 0.06  # An induction motor's slip, or a rounded figure.
USUAL_ERROR: Final = 0.1  # A family this far from the nominal speed, or more, counts half.
FEWEST_TURNS: Final = 6
HARMONICS: Final = 12
ENVELOPE_HARMONICS: Final = 2  # Higher ones are too easily a bearing's own lines.
LEAST_HEIGHT: Final = 6.0
ALONE_HEIGHT: Final = 10.0  # For 1x with no harmonic to confirm it.
CLEAR_HEIGHT: Final = 40.0
EXACT: Final = 0.0015
MOST_PEAKS: Final = 150
PEAK_ERROR: Final = 0.2  # In bins, of a peak that is just clear of the noise.
MATCH: Final = 2.5  # Standard errors within which a peak lies on a harmonic.
PLACED: Final = 0.5  # The error, in bins, up to which a harmonic's place counts as known.


class ShaftComb(NamedTuple):
    turns: float  # The bin of 1x.
    error: float  # As a fraction.
    height: float  # Of all its visible harmonics together.


def estimate_speed(
    x: ArrayLike, rate: float, nominal: float, *, tolerance: float = NAMEPLATE_ERROR
) -> float:
    """The steady speed in rpm that the harmonics in `x` (..., samples) show, or NaN.

    It is looked for within the fraction `tolerance` of the `nominal` rpm, in the spectrum and the
    envelope spectra. Lines at multiples of 50 and 60 Hz count for little.
    """
    x = checked_signal(x, rate)
    view = Demodulated.of(x.reshape(-1, x.shape[-1]), rate, speed_profile(nominal, 1)[0])
    comb = shaft_comb(view, 1 - tolerance, 1 + tolerance)
    return 60 * comb.turns * view.resolution if comb else np.nan


def shaft_comb(
    view: Demodulated,
    low: float,
    high: float,
    mains: Sequence[float] = MAINS,
    doubtful: Sequence[int] = (),
) -> ShaftComb | None:
    """The harmonic family that fits best, between `low` and `high` times the nominal speed.

    Each peak votes for the speeds of which it is a harmonic. Low harmonics count most, since a
    high one fits some speed in the range whatever it is. The `doubtful` ones do not count.
    """
    if view.turns < FEWEST_TURNS:
        return None
    bins, heights, highest = _peaks(view)
    hum = near_mains(bins, view.resolution, mains)
    errors = peak_errors(heights) * np.where(hum, 2, 1)
    harmonics = np.arange(1, HARMONICS + 1)
    trials = bins[:, None] / harmonics
    inside = (trials >= low * view.turns) & (trials <= high * view.turns)
    voter, column = np.nonzero(inside & (harmonics <= highest[:, None]))
    if not len(voter):
        return None
    trials, trial_errors = trials[voter, column, None], (errors[voter] / harmonics[column])[:, None]
    orders = np.maximum(np.rint(bins / trials), 1).astype(int)
    misses = (bins - orders * trials) / np.hypot(errors, orders * trial_errors)
    fits = (np.abs(misses) < MATCH) & (orders <= highest) & ~np.isin(orders, doubtful)
    votes = fits * np.exp(-(misses**2) / 4) * np.log(heights / 2) * np.where(hum, 0.25, 1)
    # A harmonic counts once, however many channels and bands show it.
    tally = np.zeros((len(trials), HARMONICS + 1))
    np.maximum.at(tally, (np.arange(len(trials))[:, None], orders.clip(max=HARMONICS)), votes)
    off_nominal = (trials[:, 0] / view.turns - 1) / USUAL_ERROR
    best = ((tally[:, 1:] / harmonics).sum(1) / np.minimum(1 + off_nominal**2, 2)).argmax()

    seen = np.flatnonzero(tally[best])
    alone = heights[fits[best] & (orders[best] == 1)].max(initial=0) >= ALONE_HEIGHT
    if not (alone or (np.gcd.reduce(seen) == 1 and (len(seen) > 2 or (seen <= 3).sum() == 2))):
        return None
    lowest = fits[best] & (orders[best] <= 2 * seen[0])
    comb = _refined(bins, heights, errors, orders[best], lowest, doubtful)
    # A faint line or two may be anything's, unless they fit very exactly.
    return comb if comb.height >= CLEAR_HEIGHT or comb.error <= EXACT else None


def peak_errors(heights: np.ndarray) -> np.ndarray:
    """The bins by which noise, or at least a wandering speed, moves a peak."""
    return np.maximum(0.7 / np.sqrt(heights), 0.08)


def near_mains(
    bins: np.ndarray, resolution: float, mains: Sequence[float], within: float = PEAK_ERROR
) -> np.ndarray:
    """Which of these peaks lie on a harmonic of the mains, to `within` so many bins."""
    spacings = np.asarray(mains, float)[:, None] / resolution
    misses = np.abs(bins - np.maximum(np.rint(bins / spacings), 1) * spacings)
    return (misses < within + MAINS_DRIFT * bins).any(0)


def _refined(
    bins: np.ndarray,
    heights: np.ndarray,
    errors: np.ndarray,
    orders: np.ndarray,
    fits: np.ndarray,
    doubtful: Sequence[int],
) -> ShaftComb:
    """Weighted least squares, taking in each higher harmonic once its place is known well enough.

    So a lone line near 7x, which may be a bearing's, cannot pull a speed that only 1x shows.
    """
    for _ in range(5):
        # The peaks are sorted by height, and the highest stands for its harmonic.
        used = np.flatnonzero(fits)[np.unique(orders[fits], return_index=True)[1]]
        weights = orders[used] / errors[used] ** 2
        turns, error = (
            weights @ bins[used] / (weights @ orders[used]),
            (weights @ orders[used]) ** -0.5,
        )
        orders = np.maximum(np.rint(bins / turns), 1).astype(int)
        near = np.abs(bins - orders * turns) < MATCH * np.hypot(errors, orders * error)
        fits = fits | (near & (orders * error < PLACED) & ~np.isin(orders, doubtful))
    return ShaftComb(float(turns), float(error / turns), float(heights[used].sum()))


def _peaks(view: Demodulated) -> np.ndarray:
    """Each peak's bin and height, and the highest harmonic that it may vote as; highest first."""
    found, stop = [], view.envelope_spectra.power.shape[1]
    for lines, most in ((view.spectrum, HARMONICS), (view.envelope_spectra, ENVELOPE_HARMONICS)):
        tries = np.log(len(lines.power))  # More rows give noise more chances.
        peaks = find_peaks(lines.power[:, :stop], lines.heights[:, :stop], LEAST_HEIGHT + tries)
        kept = np.argsort(-peaks.heights)
        kept = kept[np.unique(np.rint(peaks.bins[kept]), return_index=True)[1]][:MOST_PEAKS]
        found.append([peaks.bins[kept], peaks.heights[kept] - tries, np.full(len(kept), most)])
    table = np.concatenate(found, axis=1)
    return table[:, np.argsort(-table[1])]
