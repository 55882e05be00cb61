"""The parts of a machine. `shaft` names the one that a part is on; by default the first."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from rarefault.errors import InputError

# Rolling elements slip, so that fault frequencies lie 1 to 2 % from their kinematic values.
SLIP = 0.02


class Checked:
    """A description in which an unknown key is a mistake, and every number is positive."""

    __pydantic_config__: ClassVar = {"extra": "forbid", "allow_inf_nan": False}

    def __post_init__(self) -> None:
        for key, value in vars(self).items():
            for number in value if isinstance(value, tuple) else (value,):
                if isinstance(number, int | float) and not 0 < number < 1e6:
                    raise InputError(
                        f"`{key}` is {number:g}. Make it positive and below a million."
                    )


@dataclass(frozen=True)
class Shaft(Checked):
    """`ratio` is its speed over the first shaft's. Gears and belts set it where it is left out."""

    name: str = "shaft"
    ratio: float | None = None


@dataclass(frozen=True)
class Bearing(Checked):
    """A rolling bearing's fault frequencies, as multiples of the speed of its own shaft."""

    name: str = "bearing"
    shaft: str | None = None
    bpfo: float | None = None
    bpfi: float | None = None
    bsf: float | None = None
    ftf: float | None = None
    tolerance: float = SLIP  # How far the true frequencies may lie from these, as a fraction.

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.tolerance > 0.2:
            raise InputError("`tolerance` is a fraction, such as 0.02. Make it 0.2 or less.")

    @property
    def orders(self) -> dict[str, float]:
        """Those of the four that are known."""
        stated = {"bpfo": self.bpfo, "bpfi": self.bpfi, "bsf": self.bsf, "ftf": self.ftf}
        return {name: order for name, order in stated.items() if order is not None}


@dataclass(frozen=True)
class GearMesh(Checked):
    """A gear of `teeth` on `shaft`, meshing with one of `driven_teeth` on the shaft `driven`."""

    teeth: int
    shaft: str | None = None
    driven: str | None = None
    driven_teeth: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.driven is None) != (self.driven_teeth is None):
            raise InputError("A gear mesh needs both `driven` and `driven_teeth`, or neither.")


@dataclass(frozen=True)
class Belt(Checked):
    """A belt from a pulley on `shaft` to one on `driven`. Diameters and length share any unit."""

    pulley: float
    driven: str
    driven_pulley: float
    shaft: str | None = None
    length: float | None = None


@dataclass(frozen=True)
class Vanes(Checked):
    """The vanes of a pump or the blades of a fan."""

    count: int
    shaft: str | None = None


@dataclass(frozen=True)
class Motor(Checked):
    """An AC motor. `supply` is in Hz."""

    supply: float | None = None
    poles: int | None = None
    bars: int | None = None
    shaft: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.poles is not None and self.poles % 2:
            raise InputError(f"A motor cannot have {self.poles} `poles`. Count poles, not pairs.")

    def slip(self, rpm: float | None) -> float | None:
        """How far the rotor lags the field. Unstated poles are the most that allow this speed."""
        if not (self.supply and rpm):
            return None
        poles = self.poles or 2 * max(int(60 * self.supply / rpm), 1)
        slip = 1 - rpm * poles / (120 * self.supply)
        return slip if slip > 0 else None


@dataclass(frozen=True)
class Sensor(Checked):
    """Which way a channel measures. `channel` is its name, or its number from 1."""

    channel: str | int
    direction: Literal["radial", "horizontal", "vertical", "axial"] = "radial"
