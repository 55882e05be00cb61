"""Checks of the options that every simulator takes."""

import math
from collections.abc import Collection, Mapping

from rarefault import limits
from rarefault.errors import InputError, check_choice

Counts = int | Mapping[str, int]


def listed_labels(
    counts: Counts, usual: Collection[str], values_each: float, rare: Collection[str] = ()
) -> list[str]:
    """A label for each example. One number means that many of every usual class."""
    wanted = dict(counts) if isinstance(counts, Mapping) else dict.fromkeys(usual, counts)
    for label, count in wanted.items():
        check_choice("simulated class", label, [*usual, *rare])
        if count < 0:
            raise InputError(f"The count of '{label}' is {count}. Give 0 or more.")
    require_positive(examples=sum(wanted.values()))
    require_room(sum(wanted.values()) * values_each)
    return [label for label, count in wanted.items() for _ in range(count)]


def sample_count(duration: float, rate: float) -> int:
    require_room(duration * rate)
    return max(round(duration * rate), 1)


def require_positive(**options: float) -> None:
    for name, value in options.items():
        if not 0 < value < math.inf:
            raise InputError(f"Cannot simulate with {name} = {value:g}. Give a number above 0.")


def require_room(values: float) -> None:
    remedy = "Ask for fewer or shorter examples."
    limits.check(values, limits.GENERATED_VALUES, "Values to simulate", remedy)
