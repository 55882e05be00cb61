"""Spectra in which a bearing's fault falls on the same lines on any machine, for `--adapt`."""

from typing import Final

import numpy as np
from scipy.ndimage import maximum_filter1d

from rarefault.data import Dataset
from rarefault.errors import InputError, option
from rarefault.signal.whitened_envelopes import envelope_spectrum

TURNS: Final = 20
FEWEST_TURNS: Final = 8  # Of the shaft, in the segment that an envelope spectrum describes.
SLIPS: Final = 64  # Lines for each fault, from 3 % under its frequency to 3 % over.
LINES: Final = 3 * SLIPS
HARMONICS: Final = np.outer([1, 2, 3], np.linspace(0.97, 1.03, SLIPS)).ravel()
CHANCE_HEIGHT: Final = (
    0.6  # The mean log height over the floor that noise alone gives the harmonics.
)


def suits(source: Dataset, both: Dataset) -> bool:
    """Whether the view is possible and needed. `both` is the source followed by the target."""
    return _turns(both).min() >= FEWEST_TURNS and _machines_differ(source, both)


def spans(data: Dataset) -> np.ndarray:
    """The samples of each recording that one envelope spectrum describes."""
    turns = _turns(data)
    if turns.min() < FEWEST_TURNS:
        raise InputError(
            f"{data.name(int(turns.argmin()))} cannot give an envelope spectrum, which needs "
            f"`rpm`, `bpfo`, `bpfi`, `bsf` and {FEWEST_TURNS} turns of the shaft. Add them to the "
            f"manifest, or fit with {option('view', 'raw')}."
        )
    return TURNS * 60 / data.numbers("rpm") * data.numbers("rate")


def lines(data: Dataset, contrast: float) -> np.ndarray:
    """For the outer race, inner race and ball in turn, the height of three harmonics together.

    With a `contrast`, each is relative to the highest, and raised to that power. A strong defect
    lifts the other families too, so they would all reach the ceiling without it.
    """
    facts = zip(
        data.signals, data.numbers("rate"), data.numbers("rpm"), _fault_orders(data), strict=True
    )
    heights = [
        [
            envelope_spectrum(channel, rate, rpm, np.outer(orders, HARMONICS).ravel())
            for channel in signal
        ]
        for signal, rate, rpm, orders in facts
    ]
    combs = np.log(np.maximum(heights, 1)).reshape(len(data), -1, 3, SLIPS).mean(2)
    # Where a peak sits within its slip, and how far it clears the noise, differ between machines.
    clearance = np.maximum(maximum_filter1d(combs, SLIPS // 2 + 1) - CHANCE_HEIGHT, 0)
    clearance = clearance.reshape(len(data), -1, LINES)
    if not contrast:
        return 3 * np.tanh(2 * clearance)
    highest = clearance.max(2, keepdims=True) + 1e-9
    return 3 * np.tanh(2 * highest) * (clearance / highest) ** contrast


def _fault_orders(data: Dataset) -> np.ndarray:
    return np.c_[data.numbers("bpfo"), data.numbers("bpfi"), 2 * data.numbers("bsf")]


def _turns(data: Dataset) -> np.ndarray:
    """Shaft turns in each recording; zero where a fact that the envelope needs is missing."""
    known = np.isfinite(_fault_orders(data)).all(1)
    return np.nan_to_num(data.seconds * data.numbers("rpm") / 60 * known)


def _machines_differ(source: Dataset, both: Dataset) -> bool:
    """Whether the target has a rate, a speed or bearing orders over 10 % from the source's."""
    if len(both) == len(source):
        return False
    facts = np.c_[both.numbers("rate"), both.numbers("rpm"), _fault_orders(both)]
    of_source, of_target = (np.median(part, axis=0) for part in np.split(facts, [len(source)]))
    return not np.allclose(of_target, of_source, rtol=0.1)
