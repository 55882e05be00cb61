"""Finding passages of measured excitation that resemble others, to splice and to blend them.

A place is a position in the windows laid end to end, counted in quarters of a sample. Impacts
that are lined up only to the nearest sample would cancel near the top of the band.
"""

from typing import Final

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator as Rng
from scipy import fft

from rarefault.generators.synthesizer.vibration.frames import TINY, overlap_add, sine_taper

STEPS: Final = 4  # Places to a sample.
DONORS: Final = 8
SHORTLIST: Final = 16
SEARCHED: Final = 4096
SUCCESSORS: Final = 5
SHORTEST_BLOCK: Final = 32
LONGEST_BLOCK: Final = 256
BLOCKS_IN_DATA: Final = 128  # With less data the blocks shrink, so that no long piece recurs.
CELLS_IN_BLOCK: Final = 32
LONGEST_OVERLAP: Final = 3072
COMPARED_CHANNELS: Final = 3
SINC_REACH: Final = 3


class Passages:
    """An index of (windows, channels, samples) of excitation, at about unit size."""

    def __init__(self, windows: np.ndarray) -> None:
        self.count, _, self.samples = windows.shape
        block = max(self.count * self.samples // BLOCKS_IN_DATA, SHORTEST_BLOCK)
        self.block = 2 ** round(np.log2(min(block, LONGEST_BLOCK, self.samples // 4)))
        self.cell = max(2, self.block // CELLS_IN_BLOCK)
        self.margin = 2 * (self.cell + SINC_REACH)
        self.span = fft.next_fast_len(self.samples + 2 * self.margin, real=True)
        ends = ((0, 0), (0, 0), (self.margin, self.span - self.samples - self.margin))
        spectra = fft.rfft(np.pad(windows, ends, "reflect")).swapaxes(0, 1)
        advances = np.exp(2j * np.pi * np.outer(np.arange(STEPS) / STEPS, fft.rfftfreq(self.span)))
        shifted = [fft.irfft(spectra * own, self.span) for own in advances.astype(np.complex64)]
        self.shifted = np.reshape(shifted, (STEPS, len(spectra), -1))

    def read(self, places: np.ndarray, length: int) -> np.ndarray:
        """(*places.shape, channels, length)."""
        views = sliding_window_view(self.shifted, length, axis=-1)
        return views[places % STEPS, :, places // STEPS]

    def window_at(self, places: np.ndarray) -> np.ndarray:
        return places // (STEPS * self.span)

    def unspliced(self, count: int, length: int, rng: Rng) -> np.ndarray:
        """The place of each sample of random passages, as (count, length)."""
        starts = rng.integers(self.samples - length + 1, size=(count, 1)) + np.arange(length)
        return self._places(np.arange(count)[:, None] % self.count, starts)

    def spliced(self, firsts: np.ndarray, length: int, rng: Rng) -> np.ndarray:
        """The place of each sample of new signals, as (count, length).

        Each starts in its window of `firsts`. Where a run ends, another that starts alike takes
        over, in the middle of their overlap.
        """
        first_run = min(self.samples * 15 // 16, length * 4 // 5)
        overlap = min(first_run * 8 // 15, LONGEST_OVERLAP) // (2 * self.cell) * 2 * self.cell
        overlap = max(overlap, 2 * self.cell)
        latest = max(self.samples // 4, self.samples - overlap - length)
        known, keys = self._index(latest, overlap, rng)
        made, filled = np.empty((len(firsts), length), np.int32), np.zeros(len(firsts), int)
        rows, runs = np.arange(len(firsts)), np.full(len(firsts), first_run)
        places = self._places(firsts, rng.integers(self.samples - runs + 1))
        while True:
            for row, place, run in zip(rows, places, runs, strict=True):
                part = made[row, filled[row] : filled[row] + run]
                part[:] = place + STEPS * np.arange(len(part))
            going = filled[rows] + runs < length
            if not going.any():
                return made
            filled[rows] += runs - overlap // 2
            rows, ends = rows[going], (places + STEPS * (runs - overlap))[going]
            places = self._successors(ends, overlap, known, keys, rng) + STEPS * overlap // 2
            runs = self.samples + self.margin - places // STEPS % self.span

    def blended(self, guides: np.ndarray, places: np.ndarray, rng: Rng) -> np.ndarray:
        """Rebuild each block of the guides, which are at `places`, from other passages like it.

        The donors' mean keeps what they share, such as an impact's waveform. Their differences,
        with random signs, make the rest anew at its full power.
        """
        known, keys = self._index(self.samples - self.block, self.block, rng)
        known, keys = known.reshape(SHORTLIST, -1), keys.T.copy()
        taper = sine_taper(self.block)

        def blend(blocks: np.ndarray, sources: np.ndarray) -> np.ndarray:
            # The best of each share of the data is taken, so that the donors differ.
            scores = (self._asked(blocks) @ keys).reshape(len(blocks), *known.shape)
            found = known[np.arange(SHORTLIST), scores.argmax(-1)]
            found, fits = self._aligned(found, blocks)
            for own in (sources[:, 0, :1], sources[:, 0, -1:] - STEPS * self.block):
                fits[np.abs(found - own) < STEPS * self.block // 2] = -np.inf
            best = np.take_along_axis(found, np.argsort(-fits)[:, :DONORS], axis=1)
            donors = self.read(best, self.block).reshape(len(blocks), DONORS, -1)
            signs = rng.permuted(np.resize([1, -1], best.shape), axis=1) * np.sqrt(DONORS - 1)
            weights = np.stack([np.ones(best.shape), signs], 1, dtype=np.float32) / DONORS
            shared, rest = (weights @ donors).swapaxes(0, 1).reshape(2, *blocks.shape)
            return (shared * taper + rest) * taper

        return overlap_add(blend, self.block, guides, places[:, None])

    def _successors(
        self, ends: np.ndarray, overlap: int, known: np.ndarray, keys: np.ndarray, rng: Rng
    ) -> np.ndarray:
        """For each passage at `ends`, one of the most similar others."""
        signals = self.read(ends, overlap)
        scores = self._asked(signals) @ keys.T
        scores[np.abs(known - ends[:, None]) < STEPS * 2 * self.cell] = -np.inf
        known, scores = known.reshape(SHORTLIST, -1), scores.reshape(len(ends), SHORTLIST, -1)
        found = known[np.arange(SHORTLIST), scores.argmax(-1)]
        found = np.take_along_axis(found, np.argsort(-scores.max(-1))[:, :SUCCESSORS], axis=1)
        found, fits = self._aligned(found, signals)
        fits[np.abs(found - ends[:, None]) < STEPS * self.cell] = -np.inf
        return found[np.arange(len(found)), (fits + rng.normal(0, 1, fits.shape)).argmax(1)]

    def _places(self, windows: np.ndarray, starts: np.ndarray) -> np.ndarray:
        return STEPS * (windows * self.span + self.margin + starts)

    def _index(self, latest: int, length: int, rng: Rng) -> tuple[np.ndarray, np.ndarray]:
        """Places in order, and keys whose product with `_asked` is highest for the nearest."""
        each = latest // self.cell + 1
        total = self.count * each
        size = min(SEARCHED, total + -total % SHORTLIST)
        chosen = np.sort(np.resize(rng.choice(total, min(size, total), replace=False), size))
        places = self._places(chosen // each, chosen % each * self.cell)
        keys = np.concatenate([self._asked(self.read(p, length)) for p in np.split(places, 16)])
        keys[:, -1] = -np.vecdot(keys[:, :-1], keys[:, :-1]) / 2
        return places, keys

    def _asked(self, passages: np.ndarray) -> np.ndarray:
        """The compressed envelope of each passage, and a 1."""
        cells = passages.reshape(*passages.shape[:2], -1, self.cell)
        power = np.einsum("ncks,ncks->nk", cells, cells)
        power = np.pad(power, ((0, 0), (1, 1)), "edge")
        envelope = np.sqrt(np.sqrt(power[:, 1:-1] + (power[:, :-2] + power[:, 2:]) / 4))
        return np.pad(envelope, ((0, 0), (0, 1)), constant_values=1)

    def _aligned(self, places: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Move each row of `places` by up to a cell to fit its waveform, and say how well."""
        reach, wanted = self.cell + SINC_REACH, wanted[:, :COMPARED_CHANNELS]
        length = wanted.shape[-1] + 2 * reach
        offered = self.read(places - STEPS * reach, length)[:, :, :COMPARED_CHANNELS]
        offered = offered.reshape(*places.shape, -1)
        padded = np.pad(wanted, ((0, 0), (0, 0), (2 * reach, 2 * reach)))
        delayed = sliding_window_view(padded, length, axis=-1)[:, :, ::-1].swapaxes(1, 2)
        delayed = np.ascontiguousarray(delayed).reshape(len(wanted), 2 * reach + 1, -1)
        moves = np.arange(-STEPS * self.cell, STEPS * self.cell + 1)
        between = np.sinc(np.arange(-reach, reach + 1)[:, None] - moves / STEPS)
        fits = offered @ delayed.swapaxes(1, 2) @ between.astype(np.float32)
        sizes = np.sqrt(np.vecdot(offered, offered)) + TINY
        return places + moves[fits.argmax(-1)], fits.max(-1) / sizes
