"""The faults that have a physical name, and what each shows. A new fault is one entry."""

from dataclasses import dataclass
from typing import Literal

Part = Literal["bearing", "shaft", "gear", "motor"]


@dataclass(frozen=True)
class Pattern:
    """One way in which a fault shows, in terms of its component's own frequencies.

    Every component has the frequency `shaft`. A bearing also has `bpfo`, `bpfi`, `bsf` and `ftf`,
    a gear has `mesh`, and a motor has `supply` and `twice_slip`.
    """

    at: str
    multiple: float = 1  # The fundamental is this many times the frequency `at`.
    harmonics: tuple[float, ...] = (1, 2, 3, 4)  # The multiples of the fundamental that show.
    sidebands: str | None = None  # The frequency that modulates them.
    impacts: bool = False  # Impacts show in the envelope spectrum, and tones in the spectrum.
    # A carrier is there in a sound machine too, so only its sidebands are evidence.
    carrier: bool = False
    amplitudes: tuple[float, ...] = ()  # Typical of each tone's velocity. Equal by default.


@dataclass(frozen=True)
class Fault:
    """What a fault is called, where it arises, how it shows and what to do about it."""

    part: Part
    title: str
    patterns: tuple[Pattern, ...]
    action: str
    signal: Literal["vibration", "current"] = "vibration"
    direction: Literal["radial", "any"] = "any"  # The sensors that can show it.
    may_look_like: tuple[str, ...] = ()  # Faults whose patterns it sometimes shows instead.


_REPLACE = "Check the lubrication, measure more often, and plan to replace the bearing."

FAULT_TABLE: dict[str, Fault] = {
    "inner": Fault(
        "bearing",
        "inner-race defect",
        # The defect turns through the load zone with the shaft.
        (Pattern("bpfi", sidebands="shaft", impacts=True),),
        _REPLACE,
    ),
    "outer": Fault("bearing", "outer-race defect", (Pattern("bpfo", impacts=True),), _REPLACE),
    "ball": Fault(
        "bearing",
        "rolling-element defect",
        # The defect meets each race in turn, and the cage carries it through the load zone.
        (Pattern("bsf", multiple=2, sidebands="ftf", impacts=True),),
        _REPLACE,
    ),
    "cage": Fault(
        "bearing",
        "cage defect",
        # Sound bearings modulate at cage speed too, but only impacts have this many harmonics.
        (Pattern("ftf", harmonics=tuple(range(1, 17)), impacts=True),),
        "Replace the bearing soon, since a damaged cage can fail with little warning.",
    ),
    "unbalance": Fault(
        "shaft",
        "unbalance",
        (Pattern("shaft", harmonics=(1,)),),
        "Inspect the rotor for deposits, wear or lost parts, then balance it.",
        direction="radial",
    ),
    "misalignment": Fault(
        "shaft",
        "misalignment",
        (Pattern("shaft", harmonics=(1, 2, 3), amplitudes=(0.5, 1, 0.25)),),
        "Check the coupling and for soft foot, then align the shafts at running temperature.",
    ),
    "looseness": Fault(
        "shaft",
        "mechanical looseness",
        (
            Pattern(
                "shaft",
                harmonics=(1, 2, 3, 4, 5, 6, 7, 8),
                amplitudes=(1, 0.7, 0.7, 0.6, 0.5, 0.45, 0.4, 0.35),
            ),
        ),
        "Check the hold-down bolts, the foundation, and the bearings' fits and clearances.",
    ),
    "rub": Fault(
        "shaft",
        "rotor rub",
        (
            Pattern(
                "shaft",
                harmonics=(0.5, 1, 1.5, 2, 2.5, 3),
                amplitudes=(1, 0.7, 0.6, 0.4, 0.35, 0.25),
            ),
        ),
        "Inspect seals, guards and clearances for contact soon, since a rub can worsen quickly.",
        # A rub that lasts the whole turn clips the waveform, and has no half orders.
        may_look_like=("looseness",),
    ),
    "gear": Fault(
        "gear",
        "gear-tooth damage",
        (
            Pattern("mesh", harmonics=(1, 2, 3), sidebands="shaft", carrier=True),
            Pattern("shaft", harmonics=(1, 2, 3, 4, 5, 6), impacts=True),
        ),
        "Inspect the teeth of this gear, and have the oil analysed for wear debris.",
    ),
    "rotor_bar": Fault(
        "motor",
        "broken rotor bar",
        (Pattern("supply", harmonics=(1,), sidebands="twice_slip", carrier=True),),
        "Avoid frequent starts, repeat the test at full load, and plan to inspect the rotor.",
        signal="current",
    ),
    "stator": Fault(
        "motor",
        "stator asymmetry",
        # It shows as a negative-sequence current at the supply frequency.
        (Pattern("supply", harmonics=(1,)),),
        "Check the supply's balance and the terminals, then test the winding for shorted turns.",
        signal="current",
    ),
}


def fault_names() -> tuple[str, ...]:
    """What a manifest's `fault` may say: `healthy`, or any fault of the table."""
    return ("healthy", *FAULT_TABLE)
