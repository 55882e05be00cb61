"""Control charts on moving means, with limits from the baseline's own behaviour."""

import numpy as np
from scipy.special import stdtrit

from rarefault.monitoring.smoothing import moving_mean

WINDOWS = (4, 16, 64)  # rows
BLOCKS = 5
FALSE_ALARMS = 1e-3  # a row, over all charts, if the baseline's noise were all there is
DRIFT = 3.0  # The level may move on by this many deviations of the baseline's block means.
MOST_WIDENING = 5.0
RECOVERY = 2.0
ACCEPTED_MARGIN = 1.25  # over what an alarm reached that was marked false


def chart(
    indicators: np.ndarray,
    baseline: int,
    floor: np.ndarray,
    charts: int,
    accepted: list[slice],
    *,
    rises_only: bool = False,
) -> np.ndarray:
    """Each column's distance from its baseline mean, as a multiple of its limit.

    No limit is under `floor`. `charts` is the number of columns watched in all. After each
    `accepted` run of rows, the limits take in what that run showed.
    """
    deviations = indicators - indicators[:baseline].mean(axis=0)
    windows = [rows for rows in WINDOWS if rows * BLOCKS <= baseline] or [1]
    chance = FALSE_ALARMS / (2 * charts * len(windows))
    drift, widening = wander(deviations[:baseline])
    ratios, shorter = np.zeros_like(deviations), None
    for rows in windows:
        means = moving_mean(deviations, rows)
        healthy = means[rows - 1 : baseline]
        # Student's, with the degrees of freedom of a variance from overlapping means.
        quantile = -stdtrit(1.5 * (baseline / rows - 1), chance)
        noise = np.maximum(quantile * healthy.std(axis=0), np.abs(healthy).max(axis=0))
        limit = np.maximum((noise + DRIFT * drift) * widening, floor)
        if shorter is not None:  # A long mean must not keep an alarm up after its cause is gone.
            means = means.clip(RECOVERY * shorter.clip(max=0), RECOVERY * shorter.clip(min=0))
        shorter = means
        sizes = means.clip(min=0) if rises_only else np.abs(means)
        limits = np.tile(limit, (len(sizes), 1)) if accepted else limit
        for run in accepted:
            reached = ACCEPTED_MARGIN * sizes[run].max(axis=0)
            limits[run.stop :] = np.maximum(limits[run.stop :], reached)
        np.maximum(ratios, sizes / limits, out=ratios)
    return ratios


def wander(healthy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The deviation of each column's block means, and the factor by which it widens the limits.

    Where most of the variance lies between blocks, as for a temperature that drifts, the baseline
    has seen only a part of the healthy range.
    """
    means = np.array([block.mean(axis=0) for block in np.array_split(healthy, BLOCKS)])
    drift = means.std(axis=0, ddof=1)
    between = means.var(axis=0) / np.maximum(healthy.var(axis=0), 1e-12)
    return drift, 1 / np.maximum(1 - between, 1 / MOST_WIDENING)
