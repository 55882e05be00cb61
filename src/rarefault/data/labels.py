"""Users' labels as class codes."""

from typing import Any

import numpy as np
import pandas as pd

from rarefault import limits
from rarefault.errors import InputError


def encode_labels(y: Any, examples: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each example's position among them."""
    # A list may mix numbers and text, which NumPy would turn into text.
    mixed = isinstance(y, list | tuple) and len({type(label) for label in y}) > 1
    labels = np.asarray(y, object if mixed else None)
    if labels.shape not in ((examples,), (examples, 1)):
        raise InputError(
            f"There are {examples} examples, but the labels have shape {labels.shape}."
        )
    codes, classes = pd.factorize(labels.ravel(), sort=True)
    if (codes < 0).any():
        raise InputError(f"Example {codes.argmin() + 1} has no label. Label it or leave it out.")
    limits.check(len(classes), limits.CLASSES, "Classes", "Is this the right label column?")
    return np.asarray(classes), codes
