"""Units of signals, and conversion between those that measure the same thing."""

import re
import unicodedata

import numpy as np

from rarefault.errors import InputError

_GRAVITY = 9.80665
# Each quantity's units, in lower case, with their size in SI.
_QUANTITIES = {
    "acceleration": {
        "m/s2": 1,
        "mm/s2": 1e-3,
        "in/s2": 0.0254,
        "g": _GRAVITY,
        "mg": _GRAVITY / 1e3,
    },
    "velocity": {"m/s": 1, "mm/s": 1e-3, "um/s": 1e-6, "in/s": 0.0254, "ips": 0.0254},
    "displacement": {"m": 1, "mm": 1e-3, "um": 1e-6, "mil": 2.54e-5},
    "current": {"a": 1, "amps": 1, "ma": 1e-3, "ka": 1e3},
    "voltage": {"v": 1, "volts": 1, "mv": 1e-3, "kv": 1e3},
    "force": {"n": 1, "newtons": 1, "kn": 1e3},
    "pressure": {"pa": 1, "kpa": 1e3, "mpa": 1e6, "bar": 1e5, "psi": 6894.757},
    "time": {"s": 1, "sec": 1, "seconds": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60},
}
_UNITS = {
    unit: (quantity, size)
    for quantity, sizes in _QUANTITIES.items()
    for unit, size in sizes.items()
}


def _plain(unit: str) -> str:
    unit = unicodedata.normalize("NFKC", unit).lower().replace("μ", "u")
    return re.sub(r"[\s^*()\[\]]", "", unit)


def quantity(unit: str) -> str | None:
    """What a unit measures, such as "current", or None for a unit that is not known."""
    return _UNITS.get(_plain(unit), (None, 1))[0]


def split_unit(heading: str) -> tuple[str, str]:
    """The name and unit in a heading such as "Time (ms)" or "time_s". The unit may be ""."""
    if match := re.fullmatch(r"(.*?) ?[(\[（]([^()\[\]]+)[)\]）]", heading):
        return match[1], match[2]
    # Only for times: the endings of i_a or acc_m are not units.
    match = re.fullmatch(r"(t|time|timestamp)[_/ ](\w+)", heading, re.IGNORECASE)
    if match and quantity(match[2]) == "time":
        return match[1], match[2]
    return heading, ""


def unit_factors(have: str, want: str) -> np.ndarray:
    """What to multiply a (channels, samples) signal by to have it in other units.

    Each argument is one unit, or one a channel with commas between. Nothing is converted where
    either is not stated. Units of different quantities are refused.
    """
    sources, goals = have.split(","), want.split(",")
    if len(sources) != len(goals) and 1 not in (len(sources), len(goals)):
        raise InputError(f"the units '{have}' and '{want}' are for different numbers of channels.")
    pairs = zip(*np.broadcast_arrays(sources, goals), strict=True)
    return np.array([[_factor(str(source), str(goal))] for source, goal in pairs])


def _factor(have: str, want: str) -> float:
    if not _plain(have) or not _plain(want) or _plain(have) == _plain(want):
        return 1.0
    if quantity(have) is None or quantity(have) != quantity(want):
        raise InputError(
            f"its unit, {have}, cannot be converted to {want}. Give all recordings in units of "
            "one quantity, or correct the manifest's `unit` column."
        )
    return _UNITS[_plain(have)][1] / _UNITS[_plain(want)][1]
