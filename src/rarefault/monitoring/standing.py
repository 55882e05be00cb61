"""Where an asset stands now: one row of the visit list."""

from collections import Counter
from dataclasses import KW_ONLY, dataclass, replace

import numpy as np
import pandas as pd

from rarefault.analysis.findings import UNNAMED as UNNAMED_FAULTS
from rarefault.machine import FAULT_TABLE
from rarefault.monitoring.alarms import ALARMS, ALERT, ALERT_SCORE, DANGER, LEARNING, NORMAL
from rarefault.monitoring.assessment import (
    BAD_SENSOR,
    NO_FINDING,
    STOPPED,
    UNNAMED,
    UNREADABLE,
    Assessment,
)
from rarefault.monitoring.clock import span_text, spelled
from rarefault.monitoring.events import FALSE, REPAIR, RETIRED
from rarefault.monitoring.silence import is_silent
from rarefault.monitoring.tracks import Track
from rarefault.monitoring.trends import RISING, Trend, trend

SILENT = "silent"
# From the most urgent down.
ACTIONS = {
    DANGER: "Visit now, and decide whether it may run on.",
    ALERT: "Plan a visit, and measure more often until then.",
    BAD_SENSOR: "Check the sensor, its mounting and its cable, or leave its channel out.",
    UNREADABLE: "Mend the data, as the problem says.",
    SILENT: "Find out why no data arrives.",
    STOPPED: "Check that it is meant to be stopped.",
    LEARNING: "None yet. Its baseline is still being learned.",
    NORMAL: "None.",
    RETIRED: "None.",
}
MEASURE_AGAIN = "Measure again soon. Its last score is over the limit."
URGENCY = list(ACTIONS)
NO_VISIT = (LEARNING, NORMAL, RETIRED)
RECENT = 50  # rows that show which fault it is


@dataclass(frozen=True)
class Standing:
    asset: str
    state: str
    since: int  # For an alarm, when it began, as an alert or as danger.
    _: KW_ONLY
    finding: str = ""
    trend: str = ""
    action: str
    last_seen: int
    score: float = np.nan
    point: str
    danger_in: str = ""  # The same as the next two, in words and from `last_seen`.
    danger_from: int | None = None
    danger_by: int | None = None
    reason: str = ""
    problem: str = ""
    note: str = ""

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
    texts = {
        name: " ".join(
            f"{one.point}: " * (len(each) > 1) + text
            for one in each
            if (text := getattr(one, name))
        )
        for name in ("problem", "note")
    }
    worst, seen = min(each, key=lambda one: one.rank), max(one.last_seen for one in each)
    events = tracks[0].events
    if (events["time"][events["event"] == RETIRED] > seen).any():
        return Standing(
            worst.asset, RETIRED, seen, action=ACTIONS[RETIRED], last_seen=seen, point=""
        )
    return replace(worst, last_seen=seen, problem=texts["problem"], note=texts["note"])


def _of_point(track: Track, now: int) -> Standing:
    life, found = track.life, track.latest
    last, times = life.iloc[-1], life["time"].to_numpy()
    shown = life["state"].mask(life["state"] == "", life["condition"]).to_numpy(object, copy=True)
    cleared = track.events["until"][track.events["event"] == FALSE].max()
    if pd.notna(cleared):
        shown[np.isin(shown, ALARMS) & (times <= cleared)] = NORMAL
    state, alarmed = shown[-1], shown[-1] in ALARMS
    began = np.flatnonzero(~np.isin(shown, ALARMS if alarmed else [state])).max(initial=-1) + 1
    seen, since, problem = int(times[-1]), int(times[began]), last["problem"]
    if is_silent(track.rows["time"].to_numpy(), now):
        problem = f"No data has arrived since {spelled(seen)}."
        state, since = (state, since) if alarmed else (SILENT, seen)
    plain = Standing(
        track.asset,
        state,
        since,
        action=ACTIONS[state],
        last_seen=seen,
        point=track.point,
        problem=problem,
        note=" ".join(found.notes),
    )
    if not (alarmed or state == NORMAL):
        return plain
    judged = life[life["score"].notna()].iloc[-1]
    course = course_of(found, times, began if alarmed else len(times))
    forgiven = judged["state"] in ALARMS and not alarmed
    standing = replace(
        plain,
        finding=_finding(life["finding"].to_numpy()[began:]) if alarmed else NO_FINDING,
        trend=course.direction,
        action=_action(state, _finding(found.findings[began:]), course, found.suspect),
        score=judged["score"],
        reason="Its alarm was marked false." if forgiven else judged["reason"],
    )
    if not (alarmed or forgiven) and judged["score"] > ALERT_SCORE:
        return replace(standing, action=MEASURE_AGAIN)
    if state != ALERT or problem or not (wait := course.until_danger):
        return standing
    soonest, latest = (seen + int(time) for time in wait)
    return replace(standing, danger_in=span_text(*wait), danger_from=soonest, danger_by=latest)


def course_of(found: Assessment, times: np.ndarray, began: int) -> Trend:
    """The trend up to the last of `times`, in an alarm since row `began` if there is such a row.

    The time until danger comes from those checks alone that can give danger.
    """
    trends = []
    for scores in (found.scores, found.severities):
        if scores is not None:
            judged = ~np.isnan(scores := scores[: len(times)])
            trends.append(trend(times[judged], scores[judged], int(judged[began:].sum())))
    return trends[-1] if trends[-1].direction == RISING else Trend(trends[0].direction)


def _after_repair(track: Track, now: int) -> Standing:
    repaired = int(track.events["time"][track.events["event"] == REPAIR].max())
    times = track.rows["time"].to_numpy()
    silent = is_silent(times, now - (repaired - times[-1]))
    state, problem = (SILENT, "No data has arrived since the repair.") if silent else (LEARNING, "")
    return Standing(
        track.asset,
        state,
        repaired,
        action=ACTIONS[state],
        last_seen=int(times[-1]),
        point=track.point,
        reason="The repair begins a new baseline.",
        problem=problem,
    )


def _finding(findings: np.ndarray) -> str:
    """The name given most often of late. Among equals it is the latest."""
    named = findings[(findings != "") & (findings != UNNAMED)][::-1][:RECENT]
    return Counter(named).most_common(1)[0][0] if len(named) else UNNAMED


def _action(state: str, fault: str, course: Trend, suspect: bool) -> str:
    rising = course.direction == RISING
    if state == NORMAL and suspect:
        return "Check that it was healthy during its baseline. See the note."
    if state == NORMAL:
        return "None yet, but its score is rising." if rising else ACTIONS[state]
    first = "Visit soon, as it is getting worse." if state == ALERT and rising else ACTIONS[state]
    if fault in FAULT_TABLE:
        return f"{first} {FAULT_TABLE[fault].action}"
    return f"{first} {UNNAMED_FAULTS[fault][1]}" if fault in UNNAMED_FAULTS else first
