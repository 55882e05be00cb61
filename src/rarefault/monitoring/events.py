"""What users record: a repair, an asset's retirement, or an alarm as false or confirmed."""

from difflib import get_close_matches

import pandas as pd

from rarefault.errors import InputError, option
from rarefault.monitoring.alarms import episodes
from rarefault.monitoring.clock import DAY, parse_time, spelled, wall_clock
from rarefault.monitoring.history import History

REPAIR, FALSE, CONFIRMED, RETIRED = "repair", "false", "confirmed", "retired"
COLUMNS = ("asset", "point", "event", "time", "until", "label")


def record_repair(history: History, given: str) -> None:
    """`ASSET` or `ASSET@TIME`. Without a time, it follows all that the history holds."""
    asset, time = _asset_and_time(history, given, "repair")
    at = history.last_times()[asset] + 1 if time is None else time[0]
    if at > max(*history.last_times().values(), wall_clock(history.setting("utc"))) + DAY:
        raise InputError(f"{spelled(at)} is yet to come. Record a repair once it is done.")
    history.put("events", COLUMNS, [(asset, "", REPAIR, at, at, "")])


def retire(history: History, given: str) -> None:
    """The asset needs no attention until newer data of it comes."""
    asset, _ = _asset_and_time(history, given, "retire")
    at = history.last_times()[asset] + 1
    history.put("events", COLUMNS, [(asset, "", RETIRED, at, at, "")])


def mark_alarm(history: History, given: str, confirmed: bool) -> None:
    """`ASSET[@TIME][=LABEL]`: the alarm that was reported at that time, or else the latest."""
    keyword = "confirm" if confirmed else "false_alarm"
    label = ""
    if confirmed and "=" in given and given not in history.last_times():
        given, _, label = given.rpartition("=")
    asset, time = _asset_and_time(history, given, keyword)
    alarms = _alarms(history, asset)
    if not alarms:
        raise InputError(f"{asset} has had no alarm, so {option(keyword)} has nothing to mark.")
    start, end = time or (max(rows["time"].iloc[-1] for rows in alarms),) * 2
    chosen = [
        rows for rows in alarms if rows["time"].iloc[0] <= end and rows["time"].iloc[-1] >= start
    ]
    if not chosen:
        began = ", ".join(spelled(rows["time"].iloc[0]) for rows in alarms[-5:])
        raise InputError(f"{asset} had no alarm at {spelled(start)}. Its alarms began at: {began}.")
    for rows in chosen:
        point, (first, last) = rows["point"].iloc[0], rows["time"].iloc[[0, -1]].tolist()
        history.run(
            "DELETE FROM events WHERE asset = ? AND point = ? AND event IN (?, ?) "
            "AND time <= ? AND until >= ?",
            (asset, point, FALSE, CONFIRMED, last, first),
        )
        name = (label.strip() or rows["finding"].iloc[-1]) if confirmed else ""
        history.put(
            "events",
            COLUMNS,
            [(asset, point, CONFIRMED if confirmed else FALSE, first, last, name)],
        )


def undo(history: History, given: str) -> None:
    """`ASSET[@TIME]`: take back the repair or mark at that time, or the latest."""
    asset, time = _asset_and_time(history, given, "undo")
    latest = history.column("SELECT max(until) FROM events WHERE asset = ?", asset)[0]
    start, end = time or (latest, latest)
    query = "DELETE FROM events WHERE asset = ? AND time <= ? AND until >= ?"
    if not history.run(query, (asset, end, start)).rowcount:
        raise InputError(
            f"There is no repair or mark of '{given}' for {option('undo')} to take back."
        )


def _alarms(history: History, asset: str) -> list[pd.DataFrame]:
    """The rows of each alarm. One that goes on after being marked false counts as a new one."""
    query = (
        "SELECT point, time, state, finding FROM states WHERE asset = ? ORDER BY point, time, file"
    )
    ends = history.column(
        "SELECT until FROM events WHERE asset = ? AND event = ? ORDER BY 1", asset, FALSE
    )
    states = history.frame(query, asset)
    parts = states.groupby(["point", pd.Index(ends, "int64").searchsorted(states["time"])])
    return [
        rows.iloc[first : last + 1]
        for _, rows in parts
        for first, last in episodes(rows["state"].to_numpy())
    ]


def _asset_and_time(
    history: History, given: str, keyword: str
) -> tuple[str, tuple[int, int] | None]:
    """The time is an interval, since a date stands for the whole of its day."""
    assets = history.last_times()
    asset, _, when = (
        given.rpartition("@") if "@" in given and given not in assets else (given, "", "")
    )
    if asset not in assets:
        alike = get_close_matches(asset, assets, 5, 0)
        hint = f"The nearest names are: {', '.join(alike)}." if alike else "Run it on data first."
        raise InputError(f"{option(keyword)}: the history has no asset '{asset}'. {hint}")
    if not when:
        return asset, None
    time = parse_time(when, keyword)
    return asset, (time, time + (0 if ":" in when else DAY - 1))
