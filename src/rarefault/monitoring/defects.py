"""Checks on what the physics shows in a point's vibration: its defects, and single blows."""

from typing import Any

import numpy as np
import pandas as pd

from rarefault.analysis.records import UNLOCKED
from rarefault.machine import FAULT_TABLE
from rarefault.monitoring.alarms import (
    ALERT_SCORE,
    DANGER_SCORE,
    JUMP,
    RELEASE,
    ratio_score,
    saturated,
)
from rarefault.monitoring.assessment import Assessment
from rarefault.monitoring.screening import Levels

BLOW = 6.0  # dB of one frame over the median
GROWTH = 2.0  # of a defect's evidence, over the upper quartile of the baseline's
PLAIN_ALERT = ALERT_SCORE + JUMP / 2  # An alert if it persists.


def has_blow(level: dict[str, Any]) -> bool:
    """Whether a moment stands out. Such a recording must be repeated before it is an alarm."""
    return bool(np.subtract(level["loudest"], level["overall"]).max() > BLOW)


def are_impacts(findings: np.ndarray) -> np.ndarray:
    """Which findings are of a bearing, whether or not its part is named."""
    parts = [name for name, fault in FAULT_TABLE.items() if fault.part == "bearing"]
    return np.isin(findings, [*parts, UNLOCKED])


def short_of_danger(scores: np.ndarray) -> np.ndarray:
    """A defect can be unmistakable while it is still small, so only its level means danger."""
    return saturated(scores, ALERT_SCORE + JUMP, RELEASE * DANGER_SCORE)


def check_defects(found: Assessment, levels: Levels, accepted: list[slice]) -> None:
    """A bearing defect that `analyze` would report, and of which the baseline showed far less."""
    strengths = pd.DataFrame([level.get("defects", {}) for level in levels]).fillna(0)
    if not len(strengths.columns):
        return
    values = strengths.to_numpy()
    usual = np.quantile(values[found.teachers], 0.75, axis=0)
    limits = np.tile(np.maximum(GROWTH * usual, 1), (len(values), 1))
    for run in accepted:
        limits[run.stop :] = np.maximum(limits[run.stop :], GROWTH * values[run].max(axis=0))
    rows = np.flatnonzero(found.after_baseline & (found.problems == ""))
    ratios = (values / limits)[rows]
    faults, worst = strengths.columns.to_numpy(object)[ratios.argmax(axis=1)], ratios.max(axis=1)
    reasons = [
        f"The evidence of {FAULT_TABLE[fault].title} in the envelope spectrum is {ratio:.2f} times "
        "its limit."
        for fault, ratio in zip(faults, worst, strict=True)
    ]
    scores = short_of_danger(ratio_score(worst))
    found.consider(rows, scores, reasons, np.where(worst > 1, faults, ""))


def check_findings(found: Assessment, levels: Levels, accepted: list[slice]) -> None:
    """Where nobody has said that the start is healthy, a clear fault is an alert from the start."""
    faults = np.array([level.get("finding", "") for level in levels], object)
    clear = np.array([level.get("severity", "slight") != "slight" for level in levels])
    for run in accepted:
        clear[run.stop :] &= ~np.isin(faults[run.stop :], faults[run])
    rows = np.flatnonzero(clear & (found.problems == "") & ~(found.scores > ALERT_SCORE))
    # From the first one on, the baseline's other recordings count against it.
    others = np.flatnonzero(
        np.maximum.accumulate(clear) & np.isnan(found.scores) & (found.problems == "")
    )
    found.consider(others, np.zeros(len(others)), "No clear fault shows.")
    reasons = [levels[row]["evidence"] for row in rows]
    found.consider(rows, np.full(len(rows), PLAIN_ALERT), reasons, faults[rows])
