"""The migration from model format 1, which named classes and attributes as the code then did."""

from typing import Any

from rarefault.storage.format_1 import diagnosers, estimators, kinds, vibration

CONVERSIONS = (
    diagnosers.CONVERSIONS | estimators.CONVERSIONS | kinds.CONVERSIONS | vibration.CONVERSIONS
)


def migrated(content: Any) -> Any:
    """The content of a format 1 file, as format 2 has it."""
    match content:
        case {"class": name, "state": state}:
            if name not in CONVERSIONS:
                raise ValueError(f"unknown class {name}")
            return CONVERSIONS[name]({key: migrated(item) for key, item in state.items()})
        case dict():
            return {key: migrated(item) for key, item in content.items()}
        case list():
            return [migrated(item) for item in content]
    return content
