"""Growing a vibration block by block, each a blend of what followed similar segments.

Segments are compared by waveform, which keeps tones in phase, and by a longer run of their
envelope, which keeps the spacing of impacts.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator as Rng

from rarefault.signal.numerics import centred, unit_length
from rarefault.storage.stored import Stored

# From a count and a length, to (count, channels, length) signals.
Grower = Callable[[int, int], np.ndarray]


@dataclass
class Continuation(Stored):
    """The settings of the search. Lengths are in samples."""

    donors: int  # The segments that are blended into a block.
    most_segments: int
    shortest_block: int
    longest_block: int
    blocks_in_data: int  # With less data the blocks shrink, so that no long piece recurs.
    longest_memory: int
    envelope_cell: int
    envelope_weight: float
    level_weight: float
    compared_channels: int
    hub_penalty: float  # Some segments resemble everything, and would crowd out the others.

    def grower(self, windows: np.ndarray, rng: Rng) -> Grower:
        """Index (windows, channels, samples) of mean 0 and about unit size, to grow more from."""
        examples, channels, samples = windows.shape
        block = max(examples * samples // self.blocks_in_data, self.shortest_block)
        block = min(block, self.longest_block, samples // 4)
        memory = min(3 * samples // 8, self.longest_memory)
        memory -= memory % self.envelope_cell
        overlap, compared = min(block, self.longest_block // 2), slice(self.compared_channels)
        spans = sliding_window_view(windows, memory + block, axis=-1).swapaxes(1, 2)
        places = examples * spans.shape[1]
        chosen = rng.choice(places, min(places, self.most_segments), replace=False)
        sources, starts = np.divmod(chosen, spans.shape[1])
        known = self._keys(spans[sources, starts, compared, :memory], block)
        hubs = self.hub_penalty * np.sort(known[:500] @ known.T, axis=0)[-4:-1].mean(0)

        def grow(count: int, length: int) -> np.ndarray:
            warm_up = overlap + block + rng.integers(block)
            signals = np.empty((count, channels, memory + warm_up + length + block), np.float32)
            seeds = rng.integers(len(sources), size=count)
            signals[..., :memory] = spans[sources[seeds], starts[seeds], :, :memory]
            for now in range(memory, memory + warm_up + length, block):
                asked = self._keys(signals[:, compared, now - memory : now], block)
                best = np.argpartition(hubs - asked @ known.T, self.donors)[:, : self.donors]
                donors = spans[sources[best], starts[best], :, memory - overlap :]
                new = np.einsum("nk,nkcs->ncs", self._weights(count, rng), donors)
                new[..., :overlap] = _faded(signals[..., now - overlap : now], new[..., :overlap])
                signals[..., now - overlap : now + block] = new
            return signals[..., memory + warm_up :][..., :length]

        return grow

    def _keys(self, pasts: np.ndarray, block: int) -> np.ndarray:
        """Vectors whose dot product is high for segments that should continue alike."""
        count = len(pasts)
        cells = pasts.reshape(count, pasts.shape[1], -1, self.envelope_cell)
        power = np.einsum("ncks,ncks->nk", cells, cells)
        envelope = np.sqrt(np.sqrt(power))
        level = np.log(power.mean(1) + 1e-12) / 2
        return np.column_stack(
            [
                unit_length(pasts[..., -block:].reshape(count, -1)),
                self.envelope_weight * unit_length(centred(envelope)),
                self.level_weight * np.cos(level),
                self.level_weight * np.sin(level),
            ]
        )

    def _weights(self, count: int, rng: Rng) -> np.ndarray:
        """They sum to 1, which keeps what the donors share, and so do their squares, which keeps
        the power of the rest. All are about equal in size, so no donor is copied."""
        signs = rng.permuted(np.resize([1, -1], (count, self.donors)), axis=1)
        return ((1 + signs * np.sqrt(self.donors - 1)) / self.donors).astype(np.float32)


def _faded(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """A cross-fade of constant power, however well the two agree."""
    rising = np.sin(np.pi / 2 * (np.arange(old.shape[-1]) + 0.5) / old.shape[-1]) ** 2
    falling = 1 - rising
    agreement = np.vecdot(*(unit_length(part.reshape(len(part), -1)) for part in (old, new)))
    shared = 2 * agreement.clip(0, 1)[:, None, None] * rising * falling
    return (falling * old + rising * new) / np.sqrt(rising**2 + falling**2 + shared)
