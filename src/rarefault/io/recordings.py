"""One recording: choosing its channels, and checking its samples, rate and units."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from rarefault.errors import InputError
from rarefault.io.formats import Channel, read_channels
from rarefault.io.tabular.cells import wildcard
from rarefault.signal.numerics import is_finite
from rarefault.signal.units import quantity, unit_factors


@dataclass(frozen=True)
class Recording:
    signal: np.ndarray  # (channels, samples)
    names: tuple[str, ...] | None = None
    unit: str = ""  # one for all channels, or one a channel with commas between
    rate: float = math.nan
    rpm: float = math.nan
    rate_hint: str = ""

    def described(self, rate: float, rpm: float, unit: str) -> "Recording":
        """Add what the user states. A rate or unit that contradicts the file's is refused."""
        if abs(rate / self.rate - 1) > 0.02:
            raise InputError(
                f"it is sampled at {self.rate:g} Hz by its own account, not {rate:g}. Correct the "
                "rate, or leave it out."
            )
        if unit.count(",") not in (0, len(self.signal) - 1):
            raise InputError(f"'{unit}' is not one unit for each of its channels.")
        if unit and quantity(self.unit) and (unit_factors(self.unit, unit) != 1).any():
            raise InputError(f"it states its unit as {self.unit}, not {unit}. Correct the unit.")
        return replace(
            self,
            unit=unit or self.unit,
            rate=self.rate if math.isnan(rate) else rate,
            rpm=self.rpm if math.isnan(rpm) else rpm,
        )

    def in_order(self, names: Sequence[str]) -> "Recording":
        """These channels by name; by position where the file calls them something else."""
        have, want = [name.lower() for name in self.names or ()], [name.lower() for name in names]
        moved = any(a != b and a in want for a, b in zip(have, want, strict=False))
        if len(self.signal) == len(want) and not moved:
            return self
        if missing := [name for name in names if name.lower() not in have]:
            found = ", ".join(self.names) if self.names else f"{len(self.signal)} with no names"
            raise InputError(
                f"it lacks the channels {', '.join(missing)}; it has {found}. Use --channel."
            )
        rows = [have.index(name) for name in want]
        units = self.unit.split(",")
        unit = _one_unit([units[row] for row in rows]) if len(units) > 1 else self.unit
        return replace(self, signal=self.signal[rows], names=tuple(names), unit=unit)

    def in_unit(self, unit: str) -> "Recording":
        factors = unit_factors(self.unit, unit)
        if (factors != 1).any():
            np.multiply(self.signal, factors, out=self.signal)
        return replace(self, unit=unit) if unit and self.unit else self


def read_recording(path: Path, channel: str = "", usual: Sequence[str] = ()) -> Recording:
    """Read the channels asked for; failing that the `usual` ones; failing that the only signal."""
    found = read_channels(path)
    if not found:
        raise InputError("it holds no column of numbers besides time, so it is not a signal.")
    chosen = _asked_for(found, channel) if channel else _by_default(found, usual)
    first = chosen[0]
    if any(
        len(one.values) != len(first.values) or abs(one.rate - first.rate) > 0 for one in chosen
    ):
        raise InputError(
            f"its channels differ in length or rate. Choose with --channel from: {_listed(found)}."
        )
    named = all(one.name for one in chosen)
    return Recording(
        _samples(chosen),
        tuple(one.name for one in chosen) if named else None,
        _one_unit([one.unit for one in chosen]),
        float(f"{first.rate:.5g}") if first.rate % 1 else first.rate,  # Files round their steps.
        first.rpm,
        first.rate_hint,
    )


def _asked_for(found: list[Channel], channel: str) -> list[Channel]:
    chosen = []
    for pattern in [channel] if _matching(found, channel) else channel.split(","):
        if not (matches := _matching(found, pattern.strip())):
            raise InputError(f"it has no channel '{pattern}'. Choose from: {_listed(found)}.")
        chosen += matches
    return chosen


def _by_default(found: list[Channel], usual: Sequence[str]) -> list[Channel]:
    matches = [_matching(found, name) for name in usual]
    if matches and all(len(match) == 1 for match in matches):
        return [match[0] for match in matches]
    if len({one.variable for one in found}) > 1:
        raise InputError(
            f"several variables could be the signal: {_listed(found)}. Choose with --channel, "
            "which also takes a pattern with *."
        )
    return found


def _matching(found: list[Channel], pattern: str) -> list[Channel]:
    """Channels by name, by variable, by a pattern with * or, failing those, by number."""
    if exact := [one for one in found if pattern == one.name]:
        return exact
    matches = wildcard(pattern).fullmatch
    named = [
        one
        for one in found
        if matches(one.name) or matches(one.variable) or matches(f"{one.name} ({one.unit})")
    ]
    return named or [one for number, one in enumerate(found, 1) if pattern == str(number)]


def _samples(chosen: list[Channel]) -> np.ndarray:
    arrays = [one.values for one in chosen]
    with np.errstate(over="ignore"):
        signal = np.require(arrays[0][None] if len(arrays) == 1 else arrays, np.float32, ["C", "W"])
    if signal.shape[1] < 2:
        raise InputError(f"it holds {signal.shape[1]} samples a channel, too few for a signal.")
    if not is_finite(signal):
        row, sample = np.argwhere(~np.isfinite(signal))[0]
        raise InputError(
            f"sample {sample + 1} of channel {chosen[row].name or row + 1} is empty, NaN or "
            "infinite. Cut that stretch out, or choose other channels with --channel."
        )
    return signal


def _one_unit(units: list[str]) -> str:
    units = [unit.replace(",", " ").strip() for unit in units]
    return units[0] if len(set(units)) == 1 else ",".join(units)


def _listed(found: list[Channel]) -> str:
    return ", ".join(one.name or str(number) for number, one in enumerate(found[:40], 1))
