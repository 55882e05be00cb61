"""WAV and FLAC files. Whole-number samples come as fractions of full scale."""

import re
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Literal

import soundfile

from rarefault.io import guards
from rarefault.io.formats.channel import Channel, columns_of, cut_short
from rarefault.io.request import Request

PLACEHOLDER = 0x7FFF0000  # Programs that stream write about 2 or 4 GB for a length not yet known.


def read(path: Path, request: Request) -> list[Channel]:
    with soundfile.SoundFile(_checked(path)) as file:
        guards.check_samples(file.frames * file.channels)
        samples = file.read(dtype="float32", always_2d=True)
        return [replace(channel, rate=file.samplerate) for channel in columns_of(samples)]


def _checked(path: Path) -> Path | BytesIO:
    """Compare a WAV file's stated length with its size, which libsndfile does in silence.

    A recorder that lost power has left the length at zero, or at its last update. Such a file is
    read to its end.
    """
    with path.open("rb") as file:
        container = file.read(12)[:4]
        if container not in (b"RIFF", b"RIFX", b"RF64"):
            return path
        order: Literal["big", "little"] = "big" if container == b"RIFX" else "little"
        while len(chunk := file.read(8)) == 8 and chunk[:4] != b"data":
            size = int.from_bytes(chunk[4:], order)
            file.seek(size + size % 2, 1)
        start, stated = file.tell(), int.from_bytes(chunk[4:], order)
        held = path.stat().st_size - start
        if container == b"RF64":
            file.seek(28)
            stated = int.from_bytes(file.read(8), order)
        if held < stated and (stated < PLACEHOLDER or container == b"RF64"):
            raise cut_short(f"it holds {held / stated:.0%} of the samples that its header states")
        file.seek(start + stated + stated % 2)
        after = file.read(64)
    if container == b"RF64" or _ends_the_samples(after, held - stated, order, empty=not stated):
        return path
    content = BytesIO(path.read_bytes())
    content.getbuffer()[start - 4 : start] = held.to_bytes(4, order)
    content.getbuffer()[4:8] = (start + held - 8).to_bytes(4, order)
    return content


def _ends_the_samples(
    after: bytes, left: int, order: Literal["big", "little"], *, empty: bool
) -> bool:
    """Whether what follows the stated samples is nothing, padding, a tag or another chunk."""
    chunk = re.match(rb"[\w ]{4}", after) and int.from_bytes(after[4:8], order) <= left
    padding = not empty and not any(after)
    return len(after) < 8 or padding or after.startswith((b"ID3", b"TAG")) or bool(chunk)
