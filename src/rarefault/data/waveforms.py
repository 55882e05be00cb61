"""Telling one waveform a row from a table of features."""

from typing import Any

import numpy as np
import pandas as pd

FEWEST_SAMPLES, FEWEST_ROWS, MOST_ROWS = 128, 4, 500
CHANCE = 3  # Times what chance gives.


def are_waveforms(X: Any) -> bool:
    """Whether the rows are samples of steady signals, and not features.

    Such rows start at any phase, so no column has a mean or a spread of its own. Yet neighbouring
    columns are related, as they are in any signal but white noise.
    """
    if isinstance(X, pd.DataFrame):
        numbered = X.columns.astype(str).str.fullmatch(r"[A-Za-z_ ]*\d+").all()
        if not numbered or X.select_dtypes("number").shape != X.shape:
            return False
    elif not isinstance(X, np.ndarray) or X.ndim != 2:
        return False
    if len(X) < FEWEST_ROWS or X.shape[1] < FEWEST_SAMPLES:
        return False
    values = np.asarray(X, float)
    spreads = values.std(0)
    # Columns of exactly one spread are features that someone has standardised.
    if not np.isfinite(spreads).all() or np.ptp(spreads) <= 1e-3 * spreads.max():
        return False
    values = values[:: -(-len(values) // MOST_ROWS)]
    values = values - values.mean(1, keepdims=True)
    values /= values.std(1, keepdims=True) + 1e-300
    alike = all(
        len(values) * part.mean(0).var() < CHANCE * part.var() for part in (values, np.abs(values))
    )
    echoes = np.array([(values[:, lag:] * values[:, :-lag]).mean(1) for lag in range(1, 9)])
    return bool(alike and values.shape[1] * np.mean(echoes**2) > CHANCE)
