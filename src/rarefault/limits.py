"""Sizes above real use, past which a request is refused before it fills the memory."""

from rarefault.errors import InputError

FILE_BYTES = 4_000_000_000
UNPACKED_BYTES = 1_000_000_000
TABLE_CELLS = 20_000_000
COLUMNS = 5_000
CHANNELS = 256
SAMPLES = 400_000_000  # held in memory at once, over all channels and recordings
MODEL_BYTES = 1_000_000_000
CLASSES = 200
GENERATED_VALUES = 200_000_000
GENERATED_RECORDING_VALUES = 20_000_000  # in one recording
GENERATED_RECORDINGS = 100_000


def check(amount: float, limit: float, what: str, remedy: str) -> None:
    if amount > limit:
        raise InputError(f"{what}: {amount:,.0f} is over the limit of {limit:,.0f}. {remedy}")
