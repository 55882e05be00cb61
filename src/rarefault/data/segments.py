"""Taking a bounded, evenly spread share of the data, so that cost does not grow with it."""

from dataclasses import replace
from typing import Any, Final

import numpy as np

from rarefault.data.dataset import Dataset
from rarefault.data.windows import Windowing

EXCERPTS: Final = 8
EXCERPT_SAMPLES: Final = 2**16


def at_most(codes: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """Positions, in order, of at most `most` of each code."""
    kept = [rng.permutation(np.flatnonzero(codes == code))[:most] for code in np.unique(codes)]
    return np.sort(np.concatenate(kept))


def class_weights(codes: np.ndarray) -> np.ndarray:
    """A weight for each example. Every class has the same total, and all sum to 1."""
    counts = np.bincount(codes)
    return 1 / counts[codes] / np.count_nonzero(counts)


def by_recording(values: np.ndarray, recordings: np.ndarray) -> np.ndarray:
    """The mean over each recording's windows."""
    _, starts, counts = np.unique(recordings, return_index=True, return_counts=True)
    return (np.add.reduceat(values, starts).T / counts).T


def segments(data: Dataset, samples: Any, most: Any = np.inf) -> tuple[Dataset, np.ndarray]:
    """Recordings cut every `samples`, and the row that each segment came from.

    What is left over joins a recording's last segment. Of more than `most`, an even spread is kept.
    """
    totals = data.lengths
    samples = np.broadcast_to(samples, len(data)).astype(int).clip(min=1)
    counts = np.maximum(totals // samples, 1)
    recordings, numbers = _spread(counts, most)
    starts = numbers * samples[recordings]
    stops = np.where(
        numbers == counts[recordings] - 1, totals[recordings], starts + samples[recordings]
    )
    return data.cut(recordings, starts, stops), recordings


def sample_windows(
    windowing: Windowing, data: Dataset, most: Any, overlap: float = 0.0
) -> tuple[Any, np.ndarray]:
    """From one to `most` windows of every recording, and the row that each came from."""
    if data.form.whole:
        return windowing.cut(data)
    needed = window_samples(windowing, data)
    if data.form.timed:
        data = replace(data, signals=list(map(_mirrored, data.signals, needed)))
    lengths = np.maximum(needed * (np.ceil(most / EXCERPTS) + 1), EXCERPT_SAMPLES)
    excerpts, rows = segments(data, lengths, EXCERPTS)
    X, cut_from = windowing.cut(excerpts, overlap)
    counts = np.bincount(rows[cut_from], minlength=len(data))
    recordings, numbers = _spread(counts, most)
    return X[(counts.cumsum() - counts)[recordings] + numbers], recordings


def training_windows(
    windowing: Windowing,
    data: Dataset,
    codes: np.ndarray,
    most_a_class: int,
    rng: np.random.Generator,
    overlap: float = 0.0,
) -> tuple[Any, np.ndarray]:
    """About `most_a_class` windows or table rows of each class at most, and their codes."""
    rows = at_most(codes, most_a_class, rng)
    shares = most_a_class // np.bincount(codes[rows])[codes[rows]]
    X, recordings = sample_windows(windowing, data.take(rows), shares, overlap)
    return X, codes[rows][recordings]


def window_samples(windowing: Windowing, data: Dataset) -> np.ndarray:
    """How many of each recording's own samples fill a window."""
    ratios = np.nan_to_num(data.numbers("rate") / (windowing.rate or np.nan), nan=1)
    return np.ceil(windowing.length * ratios - 1e-6).astype(int)


def _spread(counts: np.ndarray, most: Any) -> tuple[np.ndarray, np.ndarray]:
    """The recording and the number of at most `most` of each recording's `counts` items."""
    kept = np.minimum(counts, most).astype(int)
    recordings = np.repeat(np.arange(len(counts)), kept)
    ranks = np.arange(kept.sum()) - (kept.cumsum() - kept)[recordings]
    return recordings, ranks * (counts[recordings] - 1) // np.maximum(kept[recordings] - 1, 1)


def _mirrored(signal: np.ndarray, samples: int) -> np.ndarray:
    """A segment between two gaps may be short of a window, and still deserves an answer."""
    return np.pad(signal, ((0, 0), (0, max(samples - signal.shape[1], 0))), "symmetric")
