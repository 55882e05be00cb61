"""The declared fields of a stored type, and the check that values fit them."""

from dataclasses import field
from functools import cache
from types import UnionType
from typing import Any, ClassVar, Union, get_args, get_origin, get_type_hints

import numpy as np


def fitted() -> Any:
    """Declares a field of a dataclass that fitting sets, and that is no argument."""
    return field(init=False, repr=False, compare=False)


@cache
def declared(cls: type) -> dict[str, Any]:
    """Each field's annotation. Class variables and private attributes are not fields."""
    return {
        name: hint
        for name, hint in get_type_hints(cls).items()
        if not name.startswith("_") and ClassVar not in (hint, get_origin(hint))
    }


def check(cls: type, values: dict[str, Any]) -> None:
    """Every field must be there and of its type, so that none can silently take a default.

    As in scikit-learn, fields that end in an underscore come from fitting. An object that is not
    fitted has none of them.
    """
    hints = declared(cls)
    fitted = any(name.endswith("_") for name in values)
    wanted = {name for name in hints if fitted or not name.endswith("_")}
    if unknown := sorted(values.keys() - wanted):
        raise TypeError(f"{cls.__name__} declares no field {', '.join(unknown)}")
    if missing := sorted(wanted - values.keys()):
        raise TypeError(f"{cls.__name__} lacks its field {', '.join(missing)}")
    for name, value in values.items():
        if not _fits(value, hints[name]):
            raise TypeError(f"{cls.__name__}.{name} cannot be a {type(value).__name__}")


def _fits(value: Any, hint: Any) -> bool:
    origin, arguments = get_origin(hint), get_args(hint)
    if isinstance(value, np.generic):
        value = value.item()
    if hint is Any:
        return True
    if origin in (Union, UnionType):
        return any(_fits(value, choice) for choice in arguments)
    if origin is None:
        return isinstance(value, (int | float) if hint is float else hint)
    if not isinstance(value, origin):
        return False
    if origin is dict:
        return all(_fits(item, arguments[1]) for item in value.values())
    if origin is tuple and arguments[-1] is not Ellipsis:
        return len(value) == len(arguments) and all(map(_fits, value, arguments))
    return origin not in (list, tuple) or all(_fits(item, arguments[0]) for item in value)
