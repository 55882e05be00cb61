"""The harmonic families that a recording shows, beyond those of the healthy machine."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Final, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from rarefault import analysis
from rarefault.analysis import FamilyLevel, Measurement, Thresholds
from rarefault.analysis.findings import UNNAMED
from rarefault.analysis.gaps import FEWEST_IMPACTS
from rarefault.kinds.baseline import Measurements
from rarefault.kinds.vibration.measuring import physics
from rarefault.machine import FAULT_TABLE, Machine
from rarefault.storage.stored import Stored

ALIKE: Final = 0.03  # Slip and an error in the speed move a family by up to this fraction.
MOST_USUAL: Final = 24


class Shown(NamedTuple):
    strength: float  # 1 is the alarm limit.
    family: FamilyLevel
    marked: float  # Its modulation over that from which it is more than slight.


@dataclass
class UsualFamilies(Stored):
    """What the healthy machine shows too counts only once it has grown."""

    thresholds: dict[str, float]  # Those of `analyze`.
    usual: list[dict]

    @classmethod
    def fit(cls, healthy: Measurements, false_alarms: float) -> Self:
        """Real envelopes have heavier tails than noise, so the stated rate is squared."""
        settings = Thresholds(false_alarm=false_alarms**2)
        return cls(asdict(settings), _usual(healthy, settings))

    @property
    def settings(self) -> Thresholds:
        return Thresholds(**self.thresholds)

    def with_those_of(self, healthy: Measurements) -> Self:
        return replace(self, usual=self.usual + _usual(healthy, self.settings))

    def shown(self, measurements: Measurements, gaps: ArrayLike = 0.0) -> list[list[Shown]]:
        """Each recording's families, the strongest first.

        `gaps` to the nearest healthy speed, in dB, leave a usual family more room to grow.
        """
        usual, settings = [FamilyLevel(**family) for family in self.usual], self.settings
        rows = zip(physics(measurements), np.broadcast_to(gaps, len(measurements)), strict=True)
        return [_shown(*measured, usual, settings, 1 + gap) for measured, gap in rows]


def _usual(healthy: Measurements, settings: Thresholds) -> list[dict]:
    """Each family that healthy recordings show, however faintly, at its highest usual depth."""
    shown = [
        [f for f in measured.families if f.height > settings.height(1) / 4 or not f.impacts]
        for measured, _ in physics(healthy)
    ]
    usual: list[FamilyLevel] = []
    for family in sorted((f for own in shown for f in own), key=lambda f: -f.height):
        if len(usual) < MOST_USUAL and not any(alike(family, other) for other in usual):
            depths = [max((f.depth for f in own if alike(family, f)), default=0) for own in shown]
            # One odd recording among many must not hide a fault for ever.
            depth = float(np.quantile(depths, 0.95, method="nearest"))
            usual.append(replace(family, depth=depth, lines=(), sidebands=(), band=None))
    return [vars(family) for family in usual if family.depth]


def _shown(
    measured: Measurement,
    machine: Machine,
    usual: list[FamilyLevel],
    settings: Thresholds,
    room: float,
) -> list[Shown]:
    described = {signature.fault for signature in machine.fault_signatures()}
    strengths = analysis.strengths(measured, machine, settings)
    found = []
    for family, strength in zip(measured.families, strengths, strict=True):
        marked = family.depth / settings.moderate_depth if family.impacts else math.inf
        limits = [family.depth / (room * settings.rise * f.depth) for f in usual if alike(family, f)]
        if family.fault not in described and family.fault in FAULT_TABLE:
            # Beside healthy data, impacts count without a part being described that would cause them.
            strength = family.height / settings.height(len(strengths))
            limits.append(marked)
        elif family.fault not in FAULT_TABLE and _near_harmonic(family, measured):
            limits.append(marked / room)
        if family.impacts and family.order * measured.turns < FEWEST_IMPACTS:
            strength = 0.0
        found.append(Shown(min([strength, *limits]), family, marked))
    return sorted(found, key=lambda shown: -shown.strength)


def alike(first: FamilyLevel, second: FamilyLevel) -> bool:
    """A family that is not named may follow the shaft, or stay at its frequency."""
    same = (first.fault, first.component, first.impacts)
    return same == (second.fault, second.component, second.impacts) and (
        first.fault in FAULT_TABLE
        or math.isclose(first.order, second.order, rel_tol=ALIKE)
        or math.isclose(first.frequency, second.frequency, rel_tol=ALIKE)
    )


def _near_harmonic(family: FamilyLevel, measured: Measurement) -> bool:
    """Whether it may be the shaft's own, at a speed that was measured a little wrong."""
    order = family.frequency * 60 / measured.nominal_rpm
    near = math.isfinite(order) and math.isclose(order, round(order), rel_tol=ALIKE)
    return near or family.maybe_locked


def title(fault: str) -> str:
    return FAULT_TABLE[fault].title if fault in FAULT_TABLE else UNNAMED[fault][0]


def in_words(family: FamilyLevel, named: bool = True) -> str:
    """The evidence as one clause."""
    places = [f"{family.frequency:.1f} Hz"] * math.isfinite(family.frequency)
    places += [f"{family.order:.2f}× shaft speed"] * math.isfinite(family.order)
    place = f" at {' or '.join(places)}" if places else ""
    counts = [(len(family.lines), "harmonic"), (len(family.sidebands), "sideband")]
    lines = " and ".join(f"{count} {noun}{'s' * (count > 1)}" for count, noun in counts if count)
    when = f", clearest from {family.start:.1f} s" if family.start > 0 else ""
    spectrum = "envelope spectrum" if family.impacts else "spectrum"
    evidence = f"the {spectrum} shows {lines or 'a family'}{place}{when}"
    return f"{title(family.fault)}: {evidence}" if named else f"{evidence}, but only faintly"
