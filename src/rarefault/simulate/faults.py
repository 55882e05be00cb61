"""From the faults that a user asks for to the signatures that a simulator draws."""

import math
from collections.abc import Collection, Mapping

from rarefault.errors import InputError, check_choice
from rarefault.machine import FAULT_TABLE, Machine, Signature

Placed = str | tuple[str, str]  # A fault, or a fault and its component.
Faults = Collection[Placed] | Mapping[Placed, float]


def faults_in(signal: str) -> list[str]:
    """The faults that show in `vibration`, or in `current`."""
    return [name for name, entry in FAULT_TABLE.items() if entry.signal == signal]


def fault_signatures(
    machine: Machine, faults: Faults, signal: str
) -> list[tuple[int, Signature, float]]:
    """Each signature of these faults, after its position among the machine's, with its severity."""
    faults = [faults] if isinstance(faults, str) else faults
    severities = faults if isinstance(faults, Mapping) else dict.fromkeys(faults, 1.0)
    signatures = machine.fault_signatures()
    chosen = []
    for placed, severity in severities.items():
        fault, component = (placed, None) if isinstance(placed, str) else placed
        check_choice(f"simulated {signal} fault", fault, faults_in(signal))
        if not 0 <= severity < math.inf:
            raise InputError(f"The severity of '{fault}' is {severity:g}. Give 0 or more.")
        components = list(dict.fromkeys(s.component for s in signatures if s.fault == fault))
        if not components:
            raise InputError(
                f"The machine has no {FAULT_TABLE[fault].part} with the frequencies that "
                f"'{fault}' needs. Add one to its description."
            )
        component = component or components[0]
        check_choice(f"component for '{fault}' named", component, components)
        chosen += [
            (position, signature, severity)
            for position, signature in enumerate(signatures)
            if (signature.fault, signature.component) == (fault, component)
        ]
    return chosen
