"""Commands such as `simulate` pass options on to whichever function the user has named."""

from collections.abc import Callable
from inspect import signature
from typing import Any

from rarefault.errors import InputError


def own_options(function: Callable[..., Any], name: str, **options: Any) -> dict[str, Any]:
    """The options that are set. One that `function` does not take is refused, not ignored."""
    given = {option: value for option, value in options.items() if value is not None}
    if foreign := sorted(given.keys() - signature(function).parameters.keys()):
        option = foreign[0].replace("_", " ")
        raise InputError(f"The option '{option}' does not apply to {name}. Leave it out.")
    return given
