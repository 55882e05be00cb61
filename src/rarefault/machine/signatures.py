"""What one fault of one component shows on a given machine."""

from dataclasses import dataclass
from typing import NamedTuple

from rarefault.machine.faults import FAULT_TABLE, Fault, Pattern


@dataclass(frozen=True)
class Signature:
    """A fault's `Pattern`, with numbers for its frequencies.

    Orders are multiples of the first shaft's speed. For a fault that shows in the current they
    are multiples of the supply frequency.
    """

    fault: str
    component: str
    order: float  # Of the fundamental.
    harmonics: tuple[float, ...]
    amplitudes: tuple[float, ...]  # One for each harmonic.
    sidebands: float  # Their spacing, or 0 where there are none or it is not known.
    impacts: bool
    carrier: bool
    tolerance: float  # As a fraction of the order. It is 0 for what is locked to the shaft.
    shaft: float  # The order of the component's own shaft.

    @property
    def entry(self) -> Fault:
        """The fault's entry in the table, with its title and action."""
        return FAULT_TABLE[self.fault]

    @property
    def orders(self) -> tuple[float, ...]:
        """Where each harmonic lies."""
        return tuple(self.order * harmonic for harmonic in self.harmonics)


class Site(NamedTuple):
    """A component at which a fault can arise, with those of its frequencies that are known."""

    name: str
    orders: dict[str, float]
    tolerance: float = 0.0

    def signature(self, fault: str, pattern: Pattern) -> Signature:
        return Signature(
            fault,
            self.name,
            pattern.multiple * self.orders[pattern.at],
            pattern.harmonics,
            pattern.amplitudes or (1.0,) * len(pattern.harmonics),
            self.orders.get(pattern.sidebands or "", 0.0),
            pattern.impacts,
            pattern.carrier,
            0.0 if pattern.at == "shaft" else self.tolerance,
            self.orders["shaft"],
        )
