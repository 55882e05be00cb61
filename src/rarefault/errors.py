"""The errors and warnings that users see."""

import warnings
from collections.abc import Collection
from importlib import import_module
from types import ModuleType


class InputError(ValueError):
    """Something the user can mend. The message names the cause and the remedy."""


class DivergenceError(RuntimeError):
    """A network's loss stopped being finite."""


class RarefaultWarning(UserWarning):
    """Something the user should know about a result that is still valid."""


def warn(text: str) -> None:
    warnings.warn(text, RarefaultWarning, stacklevel=3)


def check_choice(what: str, value: object, choices: Collection[object]) -> None:
    if value not in choices:
        listed = ", ".join(map(str, choices))
        raise InputError(f"There is no {what} '{value}'. Choose from: {listed}.")


def need_extra(module: str, extra: str) -> ModuleType:
    """Import an optional library, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f'This needs {module}. In the rarefault checkout, run: pip install ".[{extra}]"'
        ) from error
