"""The words that go with an answer. They never speak for another answer."""

import numpy as np

from rarefault.diagnosis.decision import Decision
from rarefault.diagnosis.health import Assessment

UNKNOWN = "it resembles none of the known faults"


def with_health_check(
    reasons: list[str],
    picks: np.ndarray,
    classified: np.ndarray,
    assessment: Assessment,
    decision: Decision,
) -> list[str]:
    """`reasons` are the classifier's. They stand only where its own answer does."""
    healthy, abnormal = decision.healthy, decision.abnormal
    unknown = UNKNOWN if (~healthy & ~abnormal).any() else ""
    agreed = classified.argmax(1) == picks
    combined = []
    for row, (pick, reason) in enumerate(zip(picks, reasons, strict=True)):
        checked = assessment.reasons[row]
        if healthy[pick]:
            parts = [checked or reason]
        elif assessment.scores[row] <= 1:
            parts = [reason]
        elif abnormal[pick]:
            parts = [checked, unknown]
        elif assessment.findings[row] or not agreed[row]:
            parts = [checked, reason if agreed[row] else ""]
        else:
            parts = [reason or checked]
        combined.append(joined(parts))
    return combined


def joined(parts: list[str]) -> str:
    return "; ".join(dict.fromkeys(clause for part in parts if part for clause in part.split("; ")))
