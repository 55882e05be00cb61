"""What the user, or a model, says about data that is to be read."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rarefault.data.forms import Form, form_of
from rarefault.errors import InputError, option

Names = str | Sequence[str]  # Names or patterns with *. In one string, commas separate them.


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
    healthy: str | None = None
    encoding: str | None = None
    date_format: str | None = None
    sheet: str | None = None
    use: Names | None = None
    ignore: Names | None = None

    def __post_init__(self) -> None:
        if self.kind is not None:
            form_of(self.kind)
        for name, value in (("rate", self.rate), ("rpm", self.rpm)):
            if value is not None and not 0 < value < math.inf:
                raise InputError(f"{option(name)} must be a positive number, not {value}.")
        try:
            "text".encode(self.encoding or "utf-8")
        except LookupError as error:
            raise InputError(
                f"There is no encoding '{self.encoding}'. Give {option('encoding')} a name such "
                "as utf-8, cp1252 or gbk."
            ) from error

    @property
    def form(self) -> Form | None:
        """The traits of the kind, where one is stated."""
        return form_of(self.kind) if self.kind else None
