"""Saving objects as plain data, so that loading runs no code and outlives library upgrades."""

from importlib import import_module
from typing import Any, Self

import numpy as np

from rarefault.errors import InputError
from rarefault.storage import model_file
from rarefault.storage.atomic import PathLike
from rarefault.storage.model_file import Arrays


class Stored:
    """An object that is saved as its attributes.

    They may be None, booleans, numbers, text, lists, tuples, dicts, NumPy arrays and other Stored
    objects. A class is named in the file by its package, which must export it, and its own name.
    """

    def save(self, path: PathLike) -> None:
        arrays: Arrays = {}
        model_file.write(path, encode(self, arrays), arrays)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        content, arrays = model_file.read(path)
        with model_file.reporting_damage(path):
            found = decode(content, arrays)
        if not isinstance(found, cls):
            raise InputError(
                f"{path} holds a {type(found).__name__}, not a {cls.__name__}. "
                "Load it with its own class."
            )
        return found


def encode(value: Any, arrays: Arrays) -> Any:
    """The value as JSON data; numeric arrays are moved into `arrays`."""
    match value:
        case np.generic():
            return encode(value.item(), arrays)
        case None | bool() | int() | float() | str():
            return value
        case list():
            return [encode(item, arrays) for item in value]
        case tuple():
            return {"tuple": encode(list(value), arrays)}
        case dict():
            return {"dict": [encode(list(pair), arrays) for pair in value.items()]}
        case np.ndarray() if value.dtype.kind in "biuf":
            name = str(len(arrays))
            arrays[name] = np.array(value, order="C")
            return {"array": name}
        case np.ndarray() if value.dtype.kind == "c":
            return {"complex": encode([value.real, value.imag], arrays)}
        case np.ndarray() if value.dtype.kind in "OU":
            return {"labels": encode(value.tolist(), arrays), "mixed": value.dtype.kind == "O"}
        case Stored():
            state = {name: encode(item, arrays) for name, item in vars(value).items()}
            return {"class": _class_name(type(value)), "state": state}
    raise InputError(f"A model file cannot hold a {type(value).__name__}. Use plain values.")


def decode(content: Any, arrays: Arrays) -> Any:
    match content:
        case list():
            return [decode(item, arrays) for item in content]
        case {"tuple": items}:
            return tuple(decode(items, arrays))
        case {"dict": pairs}:
            return dict(decode(pairs, arrays))
        case {"array": name}:
            return arrays[name]
        case {"complex": parts}:
            real, imaginary = decode(parts, arrays)
            return real + 1j * imaginary
        case {"labels": items, "mixed": mixed}:
            return np.array(decode(items, arrays), object if mixed else str)
        case {"class": name, "state": state}:
            found = object.__new__(_named_class(name))
            vars(found).update({key: decode(item, arrays) for key, item in state.items()})
            return found
        case dict():
            raise ValueError("unknown kind of entry")
    return content


def _class_name(cls: type) -> str:
    package = cls.__module__.removeprefix("rarefault.").rpartition(".")[0]
    name = f"{package}.{cls.__name__}"
    # Fail when saving, not when someone needs the model back.
    if not cls.__module__.startswith("rarefault.") or _named_class(name) is not cls:
        raise InputError(
            f"{cls.__name__} is not one of rarefault's classes, so it cannot be saved."
        )
    return name


def _named_class(name: str) -> type[Stored]:
    package, _, class_name = name.rpartition(".")
    if all(part.isalpha() for part in package.split(".")):
        found = getattr(import_module(f"rarefault.{package}"), class_name)
        if isinstance(found, type) and issubclass(found, Stored):
            return found
    raise ValueError(f"unknown class {name}")
