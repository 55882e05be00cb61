"""Reading harmonics and sidebands off a spectrum."""

from typing import NamedTuple

import numpy as np

from rarefault.errors import InputError
from rarefault.signal.spectra import Spectrum


class Family(NamedTuple):
    """Evenly spaced lines, in the unit of the spectrum's axis.

    Attributes:
        spacing: The distance between them, as found.
        frequencies: (lines,).
        amplitudes: (..., lines). NaN for a line outside the spectrum.
    """

    spacing: float
    frequencies: np.ndarray
    amplitudes: np.ndarray


def harmonic_family(
    spectrum: Spectrum, fundamental: float, *, count: int = 5, tolerance: float = 0.0
) -> Family:
    """The first `count` multiples of a fundamental.

    With a `tolerance`, such as 0.02 for a bearing's slip, the fundamental is the one within that
    fraction whose lines have the highest geometric mean.
    """
    return _best_family(spectrum, 0.0, fundamental, np.arange(1, count + 1), tolerance)


def sideband_family(
    spectrum: Spectrum, carrier: float, spacing: float, *, count: int = 3, tolerance: float = 0.0
) -> Family:
    """`count` sidebands on each side of a carrier, lowest first and without the carrier.

    `tolerance` applies to the spacing, as in `harmonic_family`.
    """
    return _best_family(spectrum, carrier, spacing, np.r_[-count:0, 1 : count + 1], tolerance)


def amplitudes_at(spectrum: Spectrum, frequencies: np.ndarray) -> np.ndarray:
    """The highest amplitude within a line of each frequency; NaN outside the spectrum."""
    last = len(spectrum.frequencies) - 1
    lines = np.rint(frequencies / spectrum.step).astype(int)
    near = spectrum.amplitudes[..., np.clip(lines[..., None] + [-1, 0, 1], 0, last)].max(-1)
    return np.where((lines > 0) & (lines <= last), near, np.nan)


def _best_family(
    spectrum: Spectrum, centre: float, spacing: float, multiples: np.ndarray, tolerance: float
) -> Family:
    if not (0 < spacing < np.inf and len(multiples) and 0 <= tolerance < 1):
        raise InputError("A family needs a positive spacing and count, and a tolerance below 1.")
    steps = int(np.ceil(spacing * tolerance * multiples.max() / spectrum.step))
    spacings = spacing * (1 + tolerance * np.arange(-steps, steps + 1) / max(steps, 1))
    power = np.square(spectrum.amplitudes).reshape(-1, len(spectrum.frequencies)).sum(0)
    found = np.interp(centre + spacings[:, None] * multiples, spectrum.frequencies, power)
    best = float(spacings[np.log(found + np.finfo(float).tiny).sum(1).argmax()])
    frequencies = centre + best * multiples
    return Family(best, frequencies, amplitudes_at(spectrum, frequencies))
