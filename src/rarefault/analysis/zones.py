"""The zones of ISO 20816-3, for industrial machines above 15 kW."""

from bisect import bisect_left
from typing import Final

from rarefault.machine import Machine

# The RMS velocities in mm/s between zones A and B, B and C, and C and D.
BOUNDARIES: Final = {
    (1, "rigid"): (2.3, 4.5, 7.1),
    (1, "flexible"): (3.5, 7.1, 11.0),
    (2, "rigid"): (1.4, 2.8, 4.5),
    (2, "flexible"): (2.3, 4.5, 7.1),
}


def boundaries(machine: Machine) -> tuple[float, float, float]:
    """What is not stated is taken to be the strictest: group 2, and a rigid support."""
    return BOUNDARIES[machine.iso_group or 2, machine.iso_support or "rigid"]


def zone_of(velocity_rms: float, machine: Machine) -> str:
    """A is as new, B is fit for long-term running, C for a limited time, and D does damage."""
    return "ABCD"[bisect_left(boundaries(machine), velocity_rms)]
