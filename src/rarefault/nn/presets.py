"""The options of a network's training that every command takes. This file loads no JAX."""

from typing import Any

from rarefault.errors import check_choice

PRESETS = ("tuned", "paper")


def training_options(steps: int | None, preset: str) -> dict[str, Any]:
    """Those of the two that differ from their defaults."""
    check_choice("preset", preset, PRESETS)
    given = {"steps": steps, "preset": None if preset == "tuned" else preset}
    return {name: value for name, value in given.items() if value is not None}
