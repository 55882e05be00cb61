"""Sizes above real use, past which a request is refused before it fills the memory."""

from rarefault.errors import InputError

MODEL_BYTES = 1_000_000_000
CLASSES = 200
GENERATED_VALUES = 200_000_000


def check(amount: float, limit: float, what: str, remedy: str) -> None:
    if amount > limit:
        raise InputError(f"{what}: {amount:,.0f} is over the limit of {limit:,.0f}. {remedy}")
