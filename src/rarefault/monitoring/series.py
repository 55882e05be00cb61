"""Judging a series row by row: each channel's level, its relation to the others and its unrest."""

import re

import numpy as np
import pandas as pd

from rarefault.monitoring.alarms import RELEASE, ratio_score
from rarefault.monitoring.assessment import BAD_SENSOR, STOPPED, UNREADABLE, Assessment
from rarefault.monitoring.channels import FEWEST_READINGS, Channels
from rarefault.monitoring.charts import MOST_WIDENING, chart, wander
from rarefault.monitoring.learning import BaselineRule
from rarefault.monitoring.relations import Relations
from rarefault.monitoring.smoothing import changes, held, moving_median, without_spikes

LEVEL, RELATION, UNREST = range(3)
LEAST_SHIFT = 2.0  # deviations of single rows. However long it lasts, less is no alarm.
LOAD_MARGIN = 2.0  # times the baseline's extreme
MOST_NAMED = 3
SPEED = re.compile(r"rpm|(shaft|motor|rotor)?[ _]?speed", re.I)
STANDSTILL = 0.05  # of the baseline's lowest speed


def assess_series(readings: pd.DataFrame, rule: BaselineRule, accepted: list[slice]) -> Assessment:
    """`readings` has a column for each channel, and its times as its index."""
    found = Assessment.blank(len(readings))
    empty = readings.isna().all(axis=1).to_numpy()
    found.flag(empty, UNREADABLE, "The row has no readings.")
    found.baseline = baseline = rule.length(readings.index.to_numpy(), ~empty, timed=True)
    if baseline is None:
        return found
    later = found.after_baseline
    enough = readings[:baseline].count() >= FEWEST_READINGS
    if late := list(readings.columns[~enough & readings.notna().any()]):
        found.notes.append(f"Not watched, for lack of readings in the baseline: {_list(late)}.")
    if not enough.any():
        found.flag(later, UNREADABLE, "The baseline has too few readings.")
        return found
    found.teachers = np.flatnonzero(~later & ~empty)
    watch = _Watch(readings.loc[:, enough], baseline)
    stopped = watch.stopped()
    ratios = watch.ratios(accepted, stopped)
    found.scores = ratio_score(ratios.max(axis=(0, 2)))
    found.reasons = watch.reasons(ratios)
    found.curves = watch.curves(ratios)
    found.notes += watch.notes()
    watch.flag_sensors(found)
    found.flag(empty, UNREADABLE, "The row has no readings.")
    found.flag(stopped, STOPPED, "The machine is stopped.")
    found.scores[empty | stopped | ~later] = np.nan
    return found


class _Watch:
    def __init__(self, readings: pd.DataFrame, baseline: int) -> None:
        self.names = readings.columns.to_numpy(object)
        self.values, self.baseline = readings.to_numpy(float), baseline
        self.channels = channels = Channels.fit(self.values[:baseline])
        self.Z = channels.standardised(self.values)
        self.levels = without_spikes(self.Z, baseline)
        self.unrest = moving_median(np.abs(changes(self.levels)))
        self.expected, residuals = np.zeros_like(self.Z), np.zeros_like(self.Z)
        self.explained = np.zeros(len(self.names), bool)
        if (inputs := ~channels.counter & ~channels.resting).sum() > 1:
            Z, doubts = self.Z[:, inputs], channels.doubts(self.values)[:, inputs]
            relations = Relations.fit(Z[:baseline])
            self.explained[inputs] = relations.explained & ~channels.setting[inputs]
            self.expected[:, inputs] = expected = relations.expected(Z)
            self.expected *= self.explained
            residuals[:, inputs] = relations.departures(Z, expected, doubts)
        self.residuals = without_spikes(held(residuals, ~np.isnan(self.values)), baseline)

    def stopped(self) -> np.ndarray:
        """Rows in which a channel that is named as the speed shows a standstill never seen."""
        speeds = np.array([bool(SPEED.fullmatch(name)) for name in self.names])
        slow = np.abs(self.values[:, speeds]) < STANDSTILL * self.channels.low[speeds]
        return slow.any(axis=1)

    def ratios(self, accepted: list[slice], stopped: np.ndarray) -> np.ndarray:
        """Departures as multiples of their limits, as (the three sorts, rows, channels)."""
        channels, rows = self.channels, self.baseline
        resolution = channels.step / channels.scale
        span = (channels.high - channels.low) / channels.scale
        level_floor = np.where(channels.setting, 2 * span, LEAST_SHIFT).clip(min=1)
        # Its relation watches such a channel closely, so its level may follow a heavier load.
        reach = np.abs(self.levels[:rows]).max(axis=0)
        level_floor = np.maximum(level_floor, LOAD_MARGIN * reach * self.explained)
        # A setpoint that never moved may be set anew, and a flag raised. Any other move of a
        # channel that rested at zero is a flow or a current where there was none.
        raised_flag = channels.resting & (self.levels == 1 / channels.scale)
        has_level = ~channels.counter & (~channels.resting | (channels.low == 0))
        usual_unrest = np.abs(changes(self.levels[:rows])).mean(axis=0)
        charted = {
            LEVEL: (np.where(raised_flag, 0, self.levels), has_level, level_floor),
            RELATION: (self.residuals, self.explained, LEAST_SHIFT * self.residuals[:rows].std(0)),
            UNREST: (self.unrest, np.ones_like(has_level), np.maximum(usual_unrest, resolution)),
        }
        count = sum(watched.sum() for _, watched, _ in charted.values())
        ratios = np.zeros((len(charted), *self.Z.shape), np.float32)
        for sort, (indicators, watched, floor) in charted.items():
            running = np.where(stopped[:, None], 0, indicators[:, watched])
            ratios[sort][:, watched] = chart(
                running, rows, floor[watched] + 1e-9, count, accepted, rises_only=sort == UNREST
            )
        # A wake from rest has no measure of its size, so alone it is an alert and no more.
        ratios[..., channels.resting] = ratios[..., channels.resting].clip(max=2)
        return ratios

    def reasons(self, ratios: np.ndarray) -> np.ndarray:
        channels, worst = self.channels, ratios.max(axis=0)
        reasons = np.full(len(worst), "All channels are within their limits.", object)
        reset = channels.resting & (self.levels != 0)
        for row in np.flatnonzero(reset.any(axis=1)):
            reasons[row] += f" Changed since the baseline: {_list(self.names[reset[row]])}."
        for row in np.flatnonzero(worst.max(axis=1) > RELEASE):
            leading = np.argsort(-worst[row], kind="stable")[:MOST_NAMED]
            named = [leading[0], *(column for column in leading[1:] if worst[row, column] > 1)]
            clauses = [self._clause(row, c, ratios[:, row, c].argmax()) for c in named]
            reasons[row] = "; ".join(clauses) + "."
        return reasons

    def _clause(self, row: np.intp, column: np.intp, sort: np.intp) -> str:
        name, mean, scale = (
            self.names[column],
            self.channels.mean[column],
            self.channels.scale[column],
        )
        if sort == UNREST:
            return f"{name} changes faster than in the baseline"
        if sort == RELATION:
            excess = (self.levels[row, column] - self.expected[row, column]) * scale
            side = "above" if excess > 0 else "below"
            return f"{name} is {abs(excess):.3g} {side} what the other channels predict"
        return (
            f"{name} is {mean + self.levels[row, column] * scale:.5g}, against a usual {mean:.5g}"
        )

    def curves(self, ratios: np.ndarray) -> dict[str, pd.DataFrame]:
        """The channels that depart most now, or else did so before."""
        worst, channels = ratios.max(axis=0), self.channels
        weight = np.maximum(worst[-1], worst.max(axis=0).clip(max=RELEASE)) + worst.mean(0) / 100
        curves = {}
        for column in np.argsort(-weight, kind="stable")[:MOST_NAMED]:
            usual = channels.mean[column] + channels.scale[column] * self.expected[:, column]
            curves[self.names[column]] = pd.DataFrame(
                {"value": self.values[:, column], "expected": usual}
            )
        return curves

    def notes(self) -> list[str]:
        drifting = wander(self.levels[: self.baseline])[1] == MOST_WIDENING
        drifting &= ~self.channels.counter & ~self.channels.setting
        listed = {
            "These drift during the baseline, so only a large change in them is an alarm": drifting,
            "These only count up or down, and are watched for their rate": self.channels.counter,
        }
        return [
            f"{text}: {_list(self.names[some])}." for text, some in listed.items() if some.any()
        ]

    def flag_sensors(self, found: Assessment) -> None:
        for failed, text in (
            (self.channels.stuck(self.values), "The reading is stuck in {}."),
            (self.channels.lost(self.values), "There are no more readings of {}."),
        ):
            for row in np.flatnonzero(failed.any(axis=1)).tolist():
                found.flag(row, BAD_SENSOR, text.format(_list(self.names[failed[row]])))


def _list(names: np.ndarray | list[str], most: int = 8) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
