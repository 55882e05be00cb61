"""The stable tag by which a file names each stored type, wherever its code lives."""

from functools import cache
from importlib import import_module

from rarefault.errors import InputError

# Each has a `stored_types` module, whose `TAGS` say where the class of each tag is today.
PACKAGES = (
    "data",
    "classifiers",
    "kinds",
    "kinds.vibration",
    "generators",
    "adaptation",
    "diagnosis",
)


@cache
def places() -> dict[str, str]:
    """Each tag's class, by its full name. Nothing is imported until a file asks for it."""
    return {
        tag: f"rarefault.{package}.{place}"
        for package in PACKAGES
        for tag, place in import_module(f"rarefault.{package}.stored_types").TAGS.items()
    }


def class_of(tag: str) -> type:
    if tag not in places():
        raise ValueError(f"unknown type {tag}")
    module, _, name = places()[tag].rpartition(".")
    return getattr(import_module(module), name)


def tag_of(cls: type) -> str:
    for tag, place in places().items():
        if place == f"{cls.__module__}.{cls.__name__}":
            return tag
    raise InputError(f"{cls.__name__} is not one of rarefault's classes, so it cannot be saved.")
