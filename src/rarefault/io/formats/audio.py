"""WAV and FLAC files. Whole-number samples come as fractions of full scale."""

from dataclasses import replace
from pathlib import Path

import soundfile

from rarefault.io import guards
from rarefault.io.formats.channel import Channel, columns_of


def read(path: Path) -> list[Channel]:
    with soundfile.SoundFile(path) as file:
        guards.check_samples(file.frames * file.channels)
        samples = file.read(dtype="float32", always_2d=True)
        return [replace(channel, rate=file.samplerate) for channel in columns_of(samples)]
