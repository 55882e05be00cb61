"""Bringing recordings to one sampling rate."""

from fractions import Fraction
from functools import lru_cache

import numpy as np

# Recorders roll off below their Nyquist frequency. Were that edge kept, it would tell which rate a
# recording came from, and so often its label.
SHARED_BAND = 5 / 6


def same_rate(first: float, second: float) -> bool:
    """Equal but for the rounding of a time column."""
    return abs(first - second) <= 1e-4 * second


def common_rate(rates: np.ndarray) -> float:
    """The rate whose whole band every recording covers alike."""
    lowest = float(np.min(rates))
    return lowest if same_rate(np.max(rates), lowest) else lowest * SHARED_BAND


def resample(signal: np.ndarray, rate: float, new_rate: float) -> np.ndarray:
    """Resample along the last axis, with an anti-aliasing filter."""
    if same_rate(rate, new_rate):
        return signal
    from scipy.signal import resample_poly

    ratio = Fraction(new_rate / rate).limit_denominator(max(1000, round(10 * rate / new_rate)))
    up, down = ratio.as_integer_ratio()
    if up == down:  # Rates a hair apart, for which there is no filter to design.
        return signal
    taps = _low_pass(max(up, down)).astype(np.result_type(signal, np.float32))
    return resample_poly(signal, up, down, axis=-1, window=taps, padtype="mean")


@lru_cache(maxsize=8)
def _low_pass(factor: int) -> np.ndarray:
    """SciPy's own filter, which for awkward ratios takes longer to design than to apply."""
    from scipy.signal import firwin

    return firwin(20 * factor + 1, 1 / factor, window=("kaiser", 5.0))
