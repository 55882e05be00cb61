"""Where an asset stands now: one row of the visit list."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rarefault.analysis.findings import UNNAMED as UNNAMED_FAULTS
from rarefault.machine import FAULT_TABLE
from rarefault.monitoring.alarms import ALARMS, ALERT, DANGER, LEARNING, NORMAL
from rarefault.monitoring.assessment import BAD_SENSOR, NO_FINDING, STOPPED, UNNAMED, UNREADABLE
from rarefault.monitoring.clock import span_text, spelled
from rarefault.monitoring.events import FALSE, REPAIR
from rarefault.monitoring.silence import is_silent
from rarefault.monitoring.tracks import Track
from rarefault.monitoring.trends import RISING, Trend, trend

SILENT = "silent"
# From the most urgent down.
ACTIONS = {
    DANGER: "Visit now, and decide whether it may run on.",
    ALERT: "Plan a visit, and measure more often until then.",
    BAD_SENSOR: "Check the sensor, its mounting and its cable.",
    UNREADABLE: "Mend the data, as the problem says.",
    SILENT: "Find out why no data arrives.",
    STOPPED: "Check that it is meant to be stopped.",
    LEARNING: "None yet. Its baseline is still being learned.",
    NORMAL: "None.",
}
URGENCY = list(ACTIONS)
RECENT = 50  # rows that show which fault it is


@dataclass(frozen=True)
class Standing:
    asset: str
    state: str
    since: int  # For an alarm, when it began, as an alert or as danger.
    finding: str
    trend: str
    action: str
    last_seen: int
    score: float
    point: str
    danger_in: str  # The same as the next two, in words and from `last_seen`.
    danger_from: int | None
    danger_by: int | None
    reason: str
    problem: str
    note: str

    @property
    def rank(self) -> tuple[int, float, str]:
        """A key that sorts the most urgent first."""
        return URGENCY.index(self.state), -np.nan_to_num(self.score), self.asset


def standing_of(tracks: list[Track], now: int) -> Standing:
    """That of the asset's most urgent point, with the problems and notes of all of them.

    Points that have sent nothing since a repair count only if none has.
    """
    each = [_of_point(track, now) for track in tracks if len(track.life)]
    each = each or [_after_repair(track, now) for track in tracks]
    whole = vars(min(each, key=lambda one: one.rank)) | {
        "last_seen": max(one.last_seen for one in each)
    }
    for name in ("problem", "note"):
        texts = [(one.point, getattr(one, name)) for one in each if getattr(one, name)]
        whole[name] = " ".join(
            f"{point}: {text}" if len(each) > 1 else text for point, text in texts
        )
    return Standing(**whole)


def _of_point(track: Track, now: int) -> Standing:
    life = track.life
    last, times = life.iloc[-1], life["time"].to_numpy()
    shown = life["state"].mask(life["state"] == "", life["condition"]).to_numpy(object, copy=True)
    cleared = track.events["until"][track.events["event"] == FALSE].max()
    if pd.notna(cleared):
        shown[np.isin(shown, ALARMS) & (times <= cleared)] = NORMAL
    state, alarmed = shown[-1], shown[-1] in ALARMS
    began = np.flatnonzero(~np.isin(shown, ALARMS if alarmed else [state])).max(initial=-1) + 1
    since, problem = times[began], last["problem"]
    if is_silent(track.rows["time"].to_numpy(), now):
        problem = f"No data has arrived since {spelled(times[-1])}."
        state, since = (state, since) if alarmed else (SILENT, times[-1])
    judged = life[life["score"].notna()]
    lasting = int((judged["time"] >= since).sum()) * alarmed
    course = trend(judged["time"].to_numpy(), judged["score"].to_numpy(), lasting)
    wait = course.until_danger if state == ALERT and not problem else None
    finding = _finding(life["finding"][began:]) if alarmed else NO_FINDING * (state == NORMAL)
    reason = judged["reason"].iloc[-1] if alarmed else last["reason"] * (state != SILENT)
    if state == NORMAL and last["state"] in ALARMS:
        reason = "Its alarm was marked false, and its limits now take that in."
    return Standing(
        *(
            track.asset,
            state,
            int(since),
            finding,
            course.direction if alarmed or state == NORMAL else "",
        ),
        _action(state, _finding(pd.Series(track.latest.findings[began:])), course),
        int(times[-1]),
        judged["score"].iloc[-1] if len(judged) and (alarmed or state == NORMAL) else np.nan,
        track.point,
        span_text(*wait) if wait else "",
        *((int(times[-1] + wait[0]), int(times[-1] + wait[1])) if wait else (None, None)),
        *(reason, problem, " ".join(track.latest.notes)),
    )


def _after_repair(track: Track, now: int) -> Standing:
    repaired = int(track.events["time"][track.events["event"] == REPAIR].max())
    seen = int(track.rows["time"].iloc[-1])
    silent = is_silent(track.rows["time"].to_numpy(), now - (repaired - seen))
    state, problem = (SILENT, "No data has arrived since the repair.") if silent else (LEARNING, "")
    reason = "The repair begins a new baseline."
    return Standing(
        *(track.asset, state, repaired, "", "", ACTIONS[state], seen, np.nan, track.point),
        *("", None, None, reason, problem, ""),
    )


def _finding(findings: pd.Series) -> str:
    """The name given most often of late."""
    named = findings[~findings.isin(["", UNNAMED])][-RECENT:]
    return named[::-1].value_counts().idxmax() if len(named) else UNNAMED


def _action(state: str, fault: str, course: Trend) -> str:
    if state == NORMAL and course.direction == RISING:
        return "None yet, but its score is rising."
    if state not in ALARMS:
        return ACTIONS[state]
    first = (
        "Visit soon, as it is getting worse."
        if (state, course.direction) == (ALERT, RISING)
        else ACTIONS[state]
    )
    if fault in FAULT_TABLE:
        return f"{first} {FAULT_TABLE[fault].action}"
    return f"{first} {UNNAMED_FAULTS[fault][1]}" if fault in UNNAMED_FAULTS else first
