"""What a fault of which there is no recording needs to be known about the machine."""

from rarefault.errors import InputError, check_choice
from rarefault.machine import FAULT_TABLE, Machine, Signature


def required_signatures(fault: str, machine: Machine, rate: float, name: str) -> list[Signature]:
    """The fault's signatures on the machine of the recording `name`, or what that lacks."""
    in_vibration = [known for known, entry in FAULT_TABLE.items() if entry.signal == "vibration"]
    check_choice("vibration fault", fault, in_vibration)
    found = [s for s in machine.fault_signatures(assume=[fault]) if s.fault == fault]
    needs = {"rate": rate > 0, "rpm": machine.rpm, FAULT_TABLE[fault].patterns[0].at: found}
    for column, known in needs.items():
        if not known:
            raise InputError(
                f"{name} has no `{column}`, which is needed where there is no recording of the "
                f"fault '{fault}'. Add that column to the manifest."
            )
    return found
