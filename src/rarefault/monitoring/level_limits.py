"""Limits on a measuring point's own vibration levels, at a like speed and load."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from rarefault.monitoring.alarms import limits_score
from rarefault.monitoring.charts import ACCEPTED_MARGIN
from rarefault.monitoring.trends import CLEAR, sen_line

# In dB, for the overall level and for an octave. However steady the baseline, less is no alert.
LEAST_RISE = (2.0, 10.0)
DANGER_RISE = (12.0, 30.0)
LEAST_GAP = 6.0  # dB from alert to danger
FALSE_ALARMS = 0.001  # a recording, for one level
LIKE_SPEED, LIKE_LOAD = 0.05, 0.1  # as shares
SPEED_LAW = 2  # A healthy level may rise with this power of the speed, as a rotor's forces do.
UNLIKE = 6.0  # dB, for the resonances that another speed or load may meet
FEWEST, ENOUGH = 3, 8  # recordings that give a speed its own limits, and that fix them


@dataclass(frozen=True)
class Limits:
    """In dB, as (recordings, levels). They are NaN for a level that cannot be judged."""

    usual: np.ndarray
    alert: np.ndarray
    danger: np.ndarray
    borrowed: np.ndarray  # For each recording, whether they come from another speed or load.

    def scores(self, levels: np.ndarray) -> np.ndarray:
        below = (levels - self.usual) / (self.alert - self.usual)
        return np.nan_to_num(limits_score(levels, self.alert, self.danger, below))


@dataclass(frozen=True)
class LevelHistory:
    """The usable recordings of one life, in order of time."""

    levels: np.ndarray  # (recordings, levels) in dB, with NaN where one was not measured
    overall: np.ndarray  # Which levels are a channel's whole, and not an octave.
    rpm: np.ndarray  # NaN where it is not known, and likewise the load.
    load: np.ndarray

    def limits(self, teachers: np.ndarray, quiet: np.ndarray, accepted: list[slice]) -> Limits:
        """Limits from the `teachers`, which are the baseline's rows.

        A speed that they lack is held to wide limits from the nearest one. It gets its own from
        its first recordings that are within those, are `quiet` by every other check, and follow
        no departure. After an `accepted` run, the limits take in what that run showed.
        """
        shape = self.levels.shape
        found = Limits(np.empty(shape), np.empty(shape), np.empty(shape), np.empty(shape[0], bool))
        known, figures, calm = teachers.tolist(), {}, True
        gap = np.where(self.overall, *DANGER_RISE)
        for row in range(shape[0]):
            rows, borrowed, allowance = self._references(row, np.array(known))
            if (key := rows.tobytes()) not in figures:
                figures[key] = self._usual_and_margin(rows)
            usual, margin = figures[key]
            # Tones move from one octave to the next with the speed.
            usual = np.where(borrowed & ~self.overall, np.nan, usual)
            alert = usual + margin + allowance
            for run in accepted:
                if row >= run.stop > run.start:
                    rises = ACCEPTED_MARGIN * np.fmax.reduce(self.levels[run] - found.usual[run])
                    alert = np.maximum(alert, usual + np.nan_to_num(rises))
            found.usual[row], found.alert[row], found.borrowed[row] = usual, alert, borrowed
            found.danger[row] = np.maximum(usual + gap + allowance, alert + LEAST_GAP)
            within = bool(quiet[row]) and not (self.levels[row] > alert).any()
            young = borrowed or (len(rows) < ENOUGH and rows.min() > teachers[-1])
            if row > teachers[-1] and young and within and calm:
                known.append(row)
            calm = within
        return found

    def unlike(self, teachers: np.ndarray) -> np.ndarray:
        """Which recordings are at a speed or load that none of the teachers has."""
        rows = range(len(self.levels))
        return np.array([self._distances(row, teachers)[0].min() > 1 for row in rows])

    def _distances(self, row: int, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From the known recordings, where up to 1 is alike; and the log of the ratio of speeds."""
        faster = np.nan_to_num(np.log(self.rpm[row] / self.rpm[known]))
        loads = np.append(self.load[known], self.load[row])
        heavier = np.nan_to_num((loads[-1] - loads[:-1]) / (np.fmax.reduce(np.abs(loads)) or 1))
        return np.maximum(np.abs(faster) / LIKE_SPEED, np.abs(heavier) / LIKE_LOAD), faster

    def _references(self, row: int, known: np.ndarray) -> tuple[np.ndarray, bool, float]:
        """The recordings to compare with, whether they are unlike it, and the dB it may add."""
        distances, faster = self._distances(row, known)
        reach = max(np.sort(distances)[:FEWEST][-1], 1)
        near = distances <= reach
        law = 20 / np.log(10) * SPEED_LAW * max(float(np.median(faster[near])), 0)
        return known[near], reach > 1, law + UNLIKE * (reach > 1)

    def _usual_and_margin(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The median, and Student's prediction limit from the mean absolute deviation."""
        levels, count = self.levels[rows], max(len(rows), 2)
        usual = np.median(levels, axis=0)
        # One spike in the baseline must not widen the limit for ever.
        deviations = np.sort(np.abs(levels - usual), axis=0)
        if count >= ENOUGH:
            deviations[-1] = np.minimum(deviations[-1], 2 * deviations[-2])
        spread = np.sqrt(np.pi / 2) * deviations.sum(axis=0) / (count - 1)
        quantile = -stdtrit(max(count, ENOUGH) - 1, FALSE_ALARMS) * np.sqrt(1 + 1 / count)
        return usual, np.maximum(quantile * spread, np.where(self.overall, *LEAST_RISE))

    def steady_start(self, teachers: np.ndarray) -> np.ndarray:
        """The teachers, or only their first half if the level clearly climbs through them."""
        rows, borrowed, _ = self._references(teachers[0], teachers)
        rows = rows[:: -(-len(rows) // 100)]
        for level in self.levels[rows][:, self.overall].T:
            slope, _, statistic = sen_line(rows, level)
            # A machine that warms up has levelled off by the later half.
            slope = min(slope, sen_line(rows[len(rows) // 2 :], level[len(rows) // 2 :])[0])
            if not borrowed and statistic > CLEAR and slope * np.ptp(rows) > LEAST_RISE[0]:
                return teachers[: max(len(teachers) // 2, FEWEST)]
        return teachers
