"""CWGAN's input transform: a filter a class that evens out its loudness and spectrum."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

LINES_AVERAGED = 16  # With fewer examples than this, neighbouring lines make up the number.


def colouring_filter(X: np.ndarray) -> np.ndarray:
    """The (lines, channels) response that gives white noise the spectrum of these windows.

    It has minimum phase, so that an impulse rings after it strikes, as in a machine.
    """
    samples = X.shape[1]
    power = np.square(np.abs(np.fft.rfft(X, axis=1))).mean(0) / samples
    power = uniform_filter1d(power, -(-LINES_AVERAGED // len(X)) | 1, axis=0, mode="mirror")
    cepstrum = np.fft.irfft(np.log(power.clip(min=0) + 1e-8) / 2, samples, axis=0)
    lags = np.arange(samples)[:, None]
    causal = np.where((lags == 0) | (2 * lags == samples), 1, 2 * (2 * lags < samples))
    return np.exp(np.fft.rfft(cepstrum * causal, axis=0))
