"""Alarm limits from the statistics of held-out healthy examples."""

import numpy as np
import pandas as pd

from rarefault.data.held_out import alarm_threshold

FOLDS = 5
# Before any data, the logarithm of a distance counts as having this deviation in so many examples.
PRIOR_SPREAD, PRIOR_EXAMPLES = 0.3, 4
# A few examples that lie so many times beyond the limit of the others do not set the limit.
STRAY, MOST_STRAYS = 2.0, 0.05


def dealt(examples: np.ndarray, info: pd.DataFrame, noun: str) -> tuple[np.ndarray, str]:
    """The fold of each row, and what is held out. Neighbours in time stay together."""
    if "group" in info:
        groups = pd.factorize(info["group"].to_numpy()[examples], use_na_sentinel=False)[0]
        if groups.any():
            return groups % FOLDS, "group"
    units, how = np.unique_inverse(examples)[1], noun
    if noun == "time" or not units.any():
        units, how = np.arange(len(examples)), "time"
    return units * FOLDS // (units.max() + 1), how


def limits_of(statistics: np.ndarray, least: np.ndarray, rate: float) -> tuple[np.ndarray, int]:
    """A limit for each column, of which a new healthy row exceeds any with a chance of `rate`.

    That is a conformal quantile where there are enough rows. Otherwise it is a log-normal
    prediction limit, and beyond every row. The number of rows set aside as strays comes second.
    """
    scales = np.maximum(_predicted_limit(statistics, rate), least)
    scores = (statistics / scales).max(1)
    predicted = float(_predicted_limit(scores, rate))
    kept = scores[
        scores <= max(STRAY * predicted, np.quantile(scores, 1 - MOST_STRAYS, method="higher"))
    ]
    limit = alarm_threshold(kept, rate) or max(predicted, kept.max())
    return np.maximum(scales * limit, least), len(scores) - len(kept)


def _predicted_limit(values: np.ndarray, rate: float) -> np.ndarray:
    from scipy.special import stdtrit

    count, logs = len(values), np.log(values + 1e-6)
    middle, upper = np.quantile(logs, (0.5, 0.84), axis=0)
    spread = np.maximum(upper - middle, 1.48 * np.median(np.abs(logs - middle), axis=0))
    # Rows that are mostly equal, as whole numbers are, give no spread that could be extrapolated.
    spread = np.where(middle > np.log(2e-6), spread, 0)
    freedom = count - 1 + PRIOR_EXAMPLES
    variance = ((count - 1) * spread**2 + PRIOR_EXAMPLES * PRIOR_SPREAD**2) / freedom
    return np.exp(middle + stdtrit(freedom, 1 - rate) * np.sqrt(variance * (1 + 1 / count)))
