"""The words that go with an answer. They never speak for another answer."""

import numpy as np

from rarefault.diagnosis.decision import Decision
from rarefault.diagnosis.health import Assessment
from rarefault.machine import FAULT_TABLE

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


def findings_for(answers: np.ndarray, assessment: Assessment) -> list[str]:
    """The physical names. Of faults that show alike, it is the one that is answered."""
    findings = np.where(assessment.scores > 1, assessment.findings, "").tolist()
    return [
        answer
        if answer in FAULT_TABLE and finding in FAULT_TABLE[answer].may_look_like
        else finding
        for answer, finding in zip(answers.tolist(), findings, strict=True)
    ]


def joined(parts: list[str]) -> str:
    return "; ".join(dict.fromkeys(clause for part in parts if part for clause in part.split("; ")))
