"""Growing a vibration block by block, each a blend of what followed similar stretches.

Stretches are compared by waveform, which keeps tones in phase, and by a longer run of their
envelope, which keeps the rhythm of impacts.
"""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator as Rng

from rarefault.signal.numerics import centred, unit_length

DONORS = 8
MOST_STRETCHES = 8000
SHORTEST_BLOCK, LONGEST_BLOCK = 32, 256
BLOCKS_IN_DATA = 128  # With less data the blocks shrink, so that no long piece of it recurs.
LONGEST_MEMORY = 3072
ENVELOPE_CELL = 8
ENVELOPE_WEIGHT, LOUDNESS_WEIGHT = 0.7, 0.5
COMPARED_CHANNELS = 3
HUB_PENALTY = 0.7

# From a count and a length, to (count, channels, length) signals.
Grower = Callable[[int, int], np.ndarray]


def grower(windows: np.ndarray, rng: Rng) -> Grower:
    """Index (windows, channels, samples) of mean 0 and about unit size, to grow more from."""
    examples, channels, samples = windows.shape
    block = int(np.clip(examples * samples // BLOCKS_IN_DATA, SHORTEST_BLOCK, LONGEST_BLOCK))
    block = min(block, samples // 4)
    memory = min(3 * samples // 8, LONGEST_MEMORY) // ENVELOPE_CELL * ENVELOPE_CELL
    overlap = min(block, LONGEST_BLOCK // 2)
    spans = sliding_window_view(windows, memory + block, axis=-1).swapaxes(1, 2)
    places = examples * spans.shape[1]
    chosen = rng.choice(places, min(places, MOST_STRETCHES), replace=False)
    owners, starts = np.divmod(chosen, spans.shape[1])
    known = _likeness(spans[owners, starts, :COMPARED_CHANNELS, :memory], block)
    # Some stretches resemble everything, and would crowd out the others.
    hubs = HUB_PENALTY * np.sort(known[:500] @ known.T, axis=0)[-4:-1].mean(0)

    def grow(count: int, length: int) -> np.ndarray:
        warm_up = overlap + block + rng.integers(block)
        signals = np.empty((count, channels, memory + warm_up + length + block), np.float32)
        seeds = rng.integers(len(owners), size=count)
        signals[..., :memory] = spans[owners[seeds], starts[seeds], :, :memory]
        for now in range(memory, memory + warm_up + length, block):
            asked = _likeness(signals[:, :COMPARED_CHANNELS, now - memory : now], block)
            best = np.argpartition(hubs - asked @ known.T, DONORS)[:, :DONORS]
            donors = spans[owners[best], starts[best], :, memory - overlap :]
            new = np.einsum("nk,nkcs->ncs", _weights(count, rng), donors)
            new[..., :overlap] = _faded(signals[..., now - overlap : now], new[..., :overlap])
            signals[..., now - overlap : now + block] = new
        return signals[..., memory + warm_up :][..., :length]

    return grow


def _likeness(pasts: np.ndarray, block: int) -> np.ndarray:
    """Vectors whose dot product is high for stretches that should go on alike."""
    count = len(pasts)
    cells = pasts.reshape(count, pasts.shape[1], -1, ENVELOPE_CELL)
    power = np.einsum("ncks,ncks->nk", cells, cells)
    envelope = np.sqrt(np.sqrt(power))
    loudness = np.log(power.mean(1) + 1e-12) / 2
    return np.column_stack(
        [
            unit_length(pasts[..., -block:].reshape(count, -1)),
            ENVELOPE_WEIGHT * unit_length(centred(envelope)),
            LOUDNESS_WEIGHT * np.cos(loudness),
            LOUDNESS_WEIGHT * np.sin(loudness),
        ]
    )


def _weights(count: int, rng: Rng) -> np.ndarray:
    """They sum to 1, which keeps what the donors share, and so do their squares, which keeps the
    power of the rest. All are about equal in size, so no donor shows through."""
    signs = rng.permuted(np.resize([1, -1], (count, DONORS)), axis=1)
    return ((1 + signs * np.sqrt(DONORS - 1)) / DONORS).astype(np.float32)


def _faded(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """A cross-fade of constant power, however well the two agree."""
    rising = np.sin(np.pi / 2 * (np.arange(old.shape[-1]) + 0.5) / old.shape[-1]) ** 2
    falling = 1 - rising
    agreement = np.vecdot(*(unit_length(part.reshape(len(part), -1)) for part in (old, new)))
    shared = 2 * agreement.clip(0, 1)[:, None, None] * rising * falling
    return (falling * old + rising * new) / np.sqrt(rising**2 + falling**2 + shared)
