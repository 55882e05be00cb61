"""The harmonic families that a recording shows, beyond those of the healthy machine."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Final, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from rarefault import analysis
from rarefault.analysis import FamilyLevel, Measurement, Thresholds
from rarefault.analysis.findings import UNNAMED
from rarefault.kinds.baseline import Measurements
from rarefault.kinds.vibration.measuring import physics
from rarefault.machine import FAULT_TABLE, Machine
from rarefault.signal.numerics import TINY
from rarefault.storage.stored import Stored

ALIKE: Final = 0.03  # Slip and an error in the speed move a family by up to this fraction.
MOST_USUAL: Final = 24
FEWEST_IMPACTS: Final = 4  # With fewer in a recording, any chance burst makes a family.
# Less than `analyze` needs, since healthy data shows what the sound bearing's own families are.
MARGIN = 1.4


class Shown(NamedTuple):
    strength: float  # 1 is the alarm limit.
    family: FamilyLevel
    doubtful: bool  # No described part explains it, and a sound machine may show the like.
    marked: float  # Its modulation over that from which it is more than slight.

    @property
    def guessed(self) -> bool:
        """Whether its name is that of a part which the machine may not have."""
        return self.doubtful and self.family.fault in FAULT_TABLE


@dataclass
class UsualFamilies(Stored):
    """What the healthy machine shows too counts only once it has grown."""

    thresholds: dict[str, float]  # Those of `analyze`.
    usual: list[dict]
    seconds: float  # How long a healthy recording is.
    unnamed_depth: float = 2.0  # Over a moderate depth. Drives and pumps modulate less.
    sound_depth: float = 0.7  # Likewise. Sound bearings modulate less.

    @classmethod
    def fit(cls, healthy: Measurements, false_alarms: float) -> Self:
        """Real envelopes have heavier tails than noise, so the stated rate is squared."""
        settings = Thresholds(false_alarm=false_alarms**2, margin=MARGIN)
        return cls(asdict(settings), _usual(healthy, settings), float(healthy["seconds"].median()))

    @property
    def settings(self) -> Thresholds:
        return Thresholds(**self.thresholds)

    def with_those_of(self, healthy: Measurements) -> Self:
        return replace(self, usual=self.usual + _usual(healthy, self.settings))

    def shown(self, measurements: Measurements, gaps: ArrayLike = 0.0) -> list[list[Shown]]:
        """Each recording's families, the strongest first.

        `gaps` to the nearest healthy speed, in dB, leave a usual family more room to grow.
        """
        usual = [FamilyLevel(**family) for family in self.usual]
        rows = zip(physics(measurements), np.broadcast_to(gaps, len(measurements)), strict=True)
        return [self._shown(measured, machine, usual, gap) for (measured, machine), gap in rows]

    def _shown(
        self, measured: Measurement, machine: Machine, usual: list[FamilyLevel], gap: float
    ) -> list[Shown]:
        settings, found = self.settings, []
        described = {signature.fault for signature in machine.fault_signatures()}
        strengths = analysis.strengths(measured, machine, settings)
        for family, strength in zip(measured.families, strengths, strict=True):
            marked = family.depth / settings.moderate_depth if family.impacts else math.inf
            own = [f for f in usual if alike(family, f)]
            # At another speed, it is not known how deeply the sound bearing modulates.
            least, doubtful = self.sound_depth * min(gap, 1), True
            if family.fault not in FAULT_TABLE and _near_harmonic(family, measured):
                own += [f for f in usual if f.impacts and f.order == 1]
                least = 1 + gap
            elif family.fault in FAULT_TABLE and family.fault not in described:
                # Beside healthy data, impacts count even with no part described to cause them.
                strength, least = family.height / settings.height(len(strengths)), 1
            elif family.fault not in FAULT_TABLE:
                doubtful = marked < self.unnamed_depth
            else:
                doubtful = False
            if family.impacts and family.order * measured.turns < FEWEST_IMPACTS:
                strength = 0.0
            growths = [self._growth(family, f, measured) / settings.rise / (1 + gap) for f in own]
            strength = min(strength, marked / (least + TINY), *growths)
            found.append(Shown(strength, family, doubtful, marked))
        return sorted(found, key=lambda shown: -shown.strength)

    def _growth(self, family: FamilyLevel, usual: FamilyLevel, measured: Measurement) -> float:
        """Noise inflates the depth of a faint family, so there the height counts too."""
        if usual.height > self.settings.height(1) * self.settings.rise or not family.impacts:
            return family.depth / usual.depth
        longer = np.fmax(measured.seconds / self.seconds, 1)
        return max(family.depth / usual.depth, family.height / (usual.height * longer + TINY))


def _usual(healthy: Measurements, settings: Thresholds) -> list[dict]:
    """Each family that healthy recordings show, however faintly, at its highest usual size."""
    shown = [
        [f for f in measured.families if f.height > settings.height(1) / 3 or not f.impacts]
        for measured, _ in physics(healthy)
    ]
    usual: list[FamilyLevel] = []
    for family in sorted((f for own in shown for f in own), key=lambda f: -f.height):
        if len(usual) < MOST_USUAL and not any(alike(family, other) for other in usual):
            sizes = [
                max(((f.depth, f.height) for f in own if alike(family, f)), default=(0, 0))
                for own in shown
            ]
            # One odd recording among many must not hide a fault for ever.
            depth, height = np.quantile(sizes, 0.95, axis=0, method="nearest").tolist()
            usual.append(replace(family, depth=depth, height=height, lines=(), sidebands=()))
    return [vars(family) for family in usual if family.depth]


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
    if math.isnan(order):
        return False
    return family.maybe_locked or math.isclose(order, round(order), rel_tol=ALIKE)


def title(fault: str) -> str:
    return FAULT_TABLE[fault].title if fault in FAULT_TABLE else UNNAMED[fault][0]


def in_words(family: FamilyLevel, named: bool = True) -> str:
    """The evidence as one clause, after the name of the fault that it points to."""
    places = [f"{family.frequency:.1f} Hz"] * math.isfinite(family.frequency)
    places += [f"{family.order:.2f}× shaft speed"] * math.isfinite(family.order)
    place = f" at {' or '.join(places)}" if places else ""
    counts = [(len(family.lines), "harmonic"), (len(family.sidebands), "sideband")]
    lines = " and ".join(f"{count} {noun}{'s' * (count > 1)}" for count, noun in counts if count)
    when = f", clearest from {family.start:.1f} s" if family.start > 0 else ""
    spectrum = "envelope spectrum" if family.impacts else "spectrum"
    evidence = f"the {spectrum} shows {lines or 'a family'}{place}{when}"
    return f"{title(family.fault)}: {evidence}" if named else evidence
