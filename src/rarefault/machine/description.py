"""A machine's description in TOML. Only this module imports pydantic, which is slow to load."""

import tomllib
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from rarefault.errors import InputError
from rarefault.machine.catalogue import look_up_bearing
from rarefault.machine.kinematics import bearing_orders
from rarefault.machine.machine import Machine


class _BearingEntry(BaseModel):
    """The keys from which orders are worked out. The others are checked as a `Bearing`'s."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True, allow_inf_nan=False)
    designation: str | None = None
    balls: int = 0
    ball_diameter: float = 0
    pitch_diameter: float = 0
    contact_angle: float = 0

    def resolved(self, table: Path | None) -> dict[str, Any]:
        found: dict[str, Any] = {}
        if self.balls or self.ball_diameter or self.pitch_diameter:
            geometry = (self.balls, self.ball_diameter, self.pitch_diameter, self.contact_angle)
            found = bearing_orders(*geometry)
        elif self.designation:
            found = asdict(look_up_bearing(self.designation, table))
        return found | (self.model_extra or {})


class _File(BaseModel):
    model_config = ConfigDict(extra="allow")
    bearing_table: str | None = None
    bearings: list[_BearingEntry] = []


def read_machine(path: str | PathLike[str]) -> Machine:
    path = Path(path)
    try:
        file = _File.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        table = path.parent / file.bearing_table if file.bearing_table else None
        bearings = [entry.resolved(table) for entry in file.bearings]
        content = {"name": path.stem, **(file.model_extra or {}), "bearings": bearings}
        return TypeAdapter(Machine).validate_python(content)
    except ValidationError as error:
        mistakes = " ".join(_explained(mistake) for mistake in error.errors())
        raise InputError(f"{path}: {mistakes}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (OSError, ValueError) as error:
        raise InputError(
            f"{path} cannot be read as TOML: {error}. docs/analyze.md shows a description."
        ) from error


def _explained(mistake: Any) -> str:
    place = " ".join(str(key + 1) if isinstance(key, int) else key for key in mistake["loc"])
    if mistake["type"] == "unexpected_keyword_argument":
        return f"`{place}` is not a known key. Check its spelling."
    text = str(mistake.get("ctx", {}).get("error", mistake["msg"])).rstrip(".")
    return f"`{place}`: {text}." if place else f"{text}."
