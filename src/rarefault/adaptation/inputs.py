"""The paper's fused input: a window's samples joined to its spectrum."""

import numpy as np

from rarefault.errors import check_choice

LINE_SHARE = 400 / 1024  # An analyser's 400 lines from 1024 samples.


def fused(X: np.ndarray, inputs: str, given_lines: int = 0, logarithmic: bool = True) -> np.ndarray:
    """(windows, channels, values), unchanged by a sensor's gain or offset.

    With `given_lines`, each window already ends with that many lines of some other spectrum.
    """
    check_choice("input", inputs, ("both", "time", "spectrum"))
    X = X[:, None] if X.ndim == 2 else X
    samples = X.shape[2] - given_lines
    time, spectrum = _standardised(X[..., :samples]), X[..., samples:]
    if not given_lines:
        lines = np.abs(np.fft.rfft(time * np.hanning(samples + 2)[1:-1])) / np.sqrt(samples)
        lines = lines[..., : int(np.ceil(LINE_SHARE * samples))]
        # The floor keeps added noise from deciding how the empty bands look.
        spectrum = _standardised(np.log(lines + 0.1) if logarithmic else lines)
    parts = {"time": [time], "spectrum": [spectrum], "both": [time, spectrum]}
    return np.concatenate(parts[inputs], axis=2)


def _standardised(X: np.ndarray) -> np.ndarray:
    return (X - X.mean(2, keepdims=True)) / (X.std(2, keepdims=True) + 1e-30)
