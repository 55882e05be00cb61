"""Finding examples that are not independent: windows that overlap, and rows that follow on."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

KEY_BITS, TABLE_BITS = 32, 20
LONGEST_WINDOW, MOST_SAMPLES = 2**17, 30_000_000
MOST_CANDIDATES = 8  # For each window. Only a signal without noise gives more.
FEWEST_ROWS = 12
# Von Neumann's ratio is 1 for independent rows, and near 0 for a slow drift.
SERIAL_RATIO = 0.4


def overlaps(signals: Sequence[np.ndarray]) -> np.ndarray:
    """The pairs of positions in which the second window starts inside the first.

    Each may have been scaled and centred on its own. The signs of its first second differences are
    looked for in all others, and a match is then checked sample by sample.
    """
    rows = [row for row, x in enumerate(signals) if 2 * KEY_BITS < x.shape[1] <= LONGEST_WINDOW]
    lengths = np.array([signals[row].shape[1] for row in rows], int)
    if len(rows) < 2 or lengths.sum() > MOST_SAMPLES:
        return np.empty((0, 2), int)
    samples, starts = np.concatenate([signals[row][0] for row in rows]), lengths.cumsum() - lengths
    keys = _sign_keys(samples)
    wanted = np.zeros(2**TABLE_BITS, bool)
    wanted[keys[starts] % 2**TABLE_BITS] = True
    places = np.flatnonzero(wanted[keys % 2**TABLE_BITS])
    matches = pd.DataFrame({"key": keys[places], "place": places}).groupby("key")
    matches = matches.head(MOST_CANDIDATES * 16).merge(
        pd.DataFrame({"key": keys[starts], "second": range(len(rows))}).groupby("key").head(2)
    )
    matches["first"] = np.searchsorted(starts, matches["place"], "right") - 1
    matches = matches[matches["first"] != matches["second"]].groupby("second").head(MOST_CANDIDATES)
    pairs = []
    for place, first, second in matches[["place", "first", "second"]].to_numpy().tolist():
        shared = min(starts[first] + lengths[first] - place, lengths[second])
        if shared > KEY_BITS and _same(
            samples[place:][:shared], samples[starts[second] :][:shared]
        ):
            pairs.append((rows[first], rows[second]))
    return np.array(pairs, int).reshape(-1, 2)


def follow_each_other(table: pd.DataFrame) -> bool:
    """Whether most columns change less from row to row than they would in a random order."""
    ranks = table.select_dtypes("number").rank()
    ranks = ranks.loc[:, ranks.nunique() > 2]
    if len(ranks) < FEWEST_ROWS or ranks.empty:
        return False
    return bool(((ranks.diff() ** 2).mean() / (2 * ranks.var())).median() < SERIAL_RATIO)


def _sign_keys(samples: np.ndarray) -> np.ndarray:
    """For each position, the signs of the next KEY_BITS second differences as one integer."""
    keys = (np.diff(samples, 2) > 0).astype(np.uint32)
    for width in 2 ** np.arange(int(np.log2(KEY_BITS))):
        keys = keys[:-width] | keys[width:] << np.uint32(width)
    return keys


def _same(first: np.ndarray, second: np.ndarray) -> bool:
    """Equal in their finest detail, but for gain, offset and rounding."""
    first, second = (np.diff(part.astype(float), 2) for part in (first, second))
    return bool((first @ second) ** 2 > 0.9999 * (first @ first) * (second @ second))
