"""Units of signals, and conversion between those that measure the same thing."""

import re
import unicodedata

import numpy as np

from rarefault.errors import InputError

GRAVITY = 9.80665
# Each quantity's units, with their size in SI.
_QUANTITIES: dict[str, dict[str, float]] = {
    "acceleration": {
        "m/s2": 1,
        "cm/s2": 1e-2,
        "mm/s2": 1e-3,
        "in/s2": 0.0254,
        "g": GRAVITY,
        "mg": GRAVITY / 1e3,
    },
    "velocity": {"m/s": 1, "cm/s": 1e-2, "mm/s": 1e-3, "um/s": 1e-6, "in/s": 0.0254, "ips": 0.0254},
    "displacement": {"m": 1, "mm": 1e-3, "um": 1e-6, "mil": 2.54e-5, "mils": 2.54e-5},
    "current": {"A": 1, "amps": 1, "mA": 1e-3, "kA": 1e3},
    "voltage": {"V": 1, "volts": 1, "uV": 1e-6, "mV": 1e-3, "mv": 1e-3, "kV": 1e3, "MV": 1e6},
    "force": {"N": 1, "newtons": 1, "mN": 1e-3, "kN": 1e3, "MN": 1e6},
    "pressure": {"Pa": 1, "mPa": 1e-3, "kPa": 1e3, "MPa": 1e6, "bar": 1e5, "psi": 6894.757},
    "time": {"s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60},
}
_SIZES = {unit: size for sizes in _QUANTITIES.values() for unit, size in sizes.items()}
_MEASURES = {unit.lower(): name for name, sizes in _QUANTITIES.items() for unit in sizes}
_SPELLINGS = {
    r"[\s^*()\[\]]|'s$": "",
    "μ|micro": "u",
    "milli": "m",
    "sec(ond)?s?": "s",
    "/s/s$": "/s2",
}


def _plain(unit: str) -> str:
    unit = unicodedata.normalize("NFKC", unit)
    for spelling, short in _SPELLINGS.items():
        unit = re.sub(spelling, short, unit, flags=re.IGNORECASE)
    return unit


def quantity(unit: str) -> str | None:
    """What a unit measures, such as "current", or None for a unit that is not known."""
    return _MEASURES.get(_plain(unit).lower())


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
    if quantity(have) is not None and quantity(have) == quantity(want):
        return _size(have) / _size(want)
    if _milli_or_mega(have) == _milli_or_mega(want):
        return 1.0
    raise InputError(
        f"its unit, {have}, cannot be converted to {want}. Give all recordings in units of "
        "one quantity, or correct the manifest's `unit` column."
    )


def _milli_or_mega(unit: str) -> str:
    """An unknown unit in lower case, but for a first m or M, which may be a prefix."""
    plain = _plain(unit)
    return plain[0] + plain[1:].lower() if plain[0] in "mM" else plain.lower()


def _size(unit: str) -> float:
    """Letter case counts only where it tells two units apart, as it does mPa and MPa."""
    plain = _plain(unit)
    alike = [plain] if plain in _SIZES else [one for one in _SIZES if one.lower() == plain.lower()]
    if len(alike) > 1:
        raise InputError(
            f"its unit, {unit}, could be {alike[0]} or {alike[-1]}. State which in the manifest's "
            "`unit` column."
        )
    return _SIZES[alike[0]]
