"""Options that list names with values."""

from rarefault.cli.options import names
from rarefault.errors import InputError


def pairs(listed: str | None) -> dict[str, str]:
    """The items of an option such as `--where load=1,rpm=1772`."""
    items = [item.partition("=") for item in names(listed)]
    found = {name.strip(): value.strip() for name, sign, value in items if sign}
    if len(found) < len(items):
        raise InputError(f"Cannot read '{listed}'. Write name=value, and each name once.")
    return found
