"""How many examples `transplant` adds to each class, unless the user says."""

import numpy as np

from rarefault.data import Form

BALANCED = 0.9  # The smallest class's share of the largest.
# The largest class of signals gets as much again, within these counts and this many values.
FEWEST_ADDED, USUAL_ADDED, MOST_ADDED, ADDED_VALUES = 8, 200, 2000, 2**22


def usual_counts(sizes: np.ndarray, form: Form, values_each: int) -> np.ndarray:
    """Counts that give all classes one size, from their `sizes` in examples.

    Signals are also added to the largest class. If only faults were varied, a classifier would
    take any new speed or tempo for a fault.
    """
    largest = sizes.max()
    if form.tabular:
        return sizes if sizes.min() >= BALANCED * largest else largest - sizes
    affordable = max(FEWEST_ADDED, ADDED_VALUES // values_each)
    added = min(np.clip(largest, USUAL_ADDED, MOST_ADDED), affordable)
    return np.round(largest - sizes + added).astype(int)
