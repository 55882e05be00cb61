"""What the user, or a model, says about data that is to be read."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rarefault.data import KINDS
from rarefault.errors import InputError, check_choice


@dataclass(frozen=True)
class Request:
    """The options of `load`, and what a model expects in `stream`."""

    kind: str | None = None
    label: str | None = None
    group: str | None = None
    channel: str | None = None
    rate: float | None = None
    rpm: float | None = None
    channels: Sequence[str] | None = None
    unit: str | None = None
    columns: Mapping[str, bool] | None = None  # each feature's name, and whether it is a number

    def __post_init__(self) -> None:
        if self.kind is not None:
            check_choice("kind", self.kind, KINDS)
        for option, value in (("--rate", self.rate), ("--rpm", self.rpm)):
            if value is not None and not 0 < value < math.inf:
                raise InputError(f"{option} must be a positive number, not {value}.")
