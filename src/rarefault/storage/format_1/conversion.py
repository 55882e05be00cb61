"""How one class of a format 1 file becomes a stored type of today."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Fields = dict[str, Any]  # As JSON data, in which the objects are already converted.


@dataclass(frozen=True)
class Conversion:
    """`settings` are the values that format 1 kept in the code, and not in the file.

    `adjust` changes the fields in place after the rest is done, and may return another tag.
    """

    tag: str
    settings: Fields = field(default_factory=dict)
    renamed: dict[str, str] = field(default_factory=dict)
    dropped: tuple[str, ...] = ()
    adjust: Callable[[Fields], str | None] = lambda fields: None

    def __call__(self, state: Fields) -> dict[str, Any]:
        kept = {name: value for name, value in state.items() if name not in self.dropped}
        fields = self.settings | {self.renamed.get(name, name): kept[name] for name in kept}
        return {"type": self.adjust(fields) or self.tag, "fields": fields}


def is_fitted(fields: Fields) -> bool:
    return any(name.endswith("_") for name in fields)


def verdict_as_data(fields: Fields) -> None:
    """A verdict was only its words."""
    if "verdict_" in fields:
        words = fields["verdict_"]
        adapted = not words.startswith("not adapted")
        harmless = "method" not in fields or words.startswith("no sign of harm")
        said = {"adapted": adapted, "harmless": harmless, "words": words}
        fields["verdict_"] = {"type": "verdict", "fields": said} if words else None
