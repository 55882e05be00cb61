"""Joining spells of a series into one."""

import numpy as np


def joined(spells: np.ndarray, ramp: int) -> np.ndarray:
    """One (channels, rows) series from (spells, channels, rows), in units of a usual step.

    Each spell is followed by the one that starts nearest to its end. Whatever of the gap exceeds a
    usual step is spread over `ramp` rows, within the range that the two reach there.
    """
    starts, unused = spells[..., 0], np.arange(len(spells)) > 0
    fading = np.linspace(1, 0, ramp + 1)[1 : spells.shape[-1] + 1]
    made = [spells[0]]
    while unused.any():
        gaps = made[-1][:, -1] - starts
        nearest = np.where(unused, np.vecdot(gaps, gaps), np.inf).argmin()
        unused[nearest] = False
        spell, gap = spells[nearest].copy(), gaps[nearest, :, None]
        start = spell[:, : len(fading)]
        reached = np.hstack([made[-1][:, -1:], start])
        start += (gap - gap.clip(-1, 1)) * fading
        start[:] = start.clip(reached.min(1, keepdims=True), reached.max(1, keepdims=True))
        made.append(spell)
    return np.hstack(made)
