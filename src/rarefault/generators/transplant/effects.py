"""What a fault changes, without what any two neighbouring examples differ by."""

import numpy as np

from rarefault.signal.numerics import TINY, centred

SIGNIFICANT = 3.0  # Standard errors.
EXCESS = 3.0  # How many times the usual energy an example's own part must have.


def denoised(differences: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """A class's (examples, channels, samples) differences from their references, shrunk.

    `usual` has those of the healthy examples. Left in, the noise of a few examples would be
    repeated in every new one, and a classifier would learn it as the fault.
    """
    levels = _shrunk(differences.mean(-1, keepdims=True), usual.mean(-1, keepdims=True))
    return levels + _shrunk(centred(differences), centred(usual))


def _shrunk(differences: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """The non-negative garrote: on the mean sample by sample, and on the rest by channel."""
    noise, mean = np.square(usual).mean(0), differences.mean(0)
    rest = differences - mean
    shared = 1 - SIGNIFICANT**2 * noise / len(differences) / (mean**2 + TINY)
    own = 1 - EXCESS * noise.sum(-1) / (np.median(np.square(rest).sum(-1), 0) + TINY)
    return mean * shared.clip(min=0) + rest * own.clip(min=0)[:, None]
