"""Each recording's departure from its kind's baseline, worked out once and kept in the history."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from rarefault.data.held_out import where_possible
from rarefault.errors import InputError, option
from rarefault.kinds import Departures, Kind
from rarefault.monitoring.cells import unpack
from rarefault.monitoring.history import History
from rarefault.monitoring.learning import FEWEST_RECORDINGS, USUAL_RECORDINGS
from rarefault.parallel import source_digest

# For one recording. Persistence makes a false alert far rarer, unless neighbours drift together, as
# the spectra of a machine that runs in do.
FALSE_ALARMS, FALSE_VIBRATION_ALARMS = 0.01, 0.001
BATCH = 200  # recordings whose measurements are in memory at once
KEPT = ["departure", "finding", "reason"]


@dataclass(frozen=True)
class Examiner:
    history: History
    kind: Kind
    rows: pd.DataFrame  # One life, from the table `recordings`. Its `KEPT` columns are updated.

    def departures(
        self, teachers: np.ndarray, judged: np.ndarray, accepted: list[slice]
    ) -> tuple[pd.DataFrame, str]:
        """The `KEPT` columns of the rows `judged`, and any warnings about the baseline.

        A recording that cannot be judged has no departure, and its reason says why. One that an
        earlier release measured, and whose file is gone, keeps the departure that it had.
        """
        current = (self.rows["method"] == self.kind.measure_version).to_numpy()
        due, teachers, warnings = judged[current[judged]], teachers[current[teachers]], ""
        if len(teachers) < FEWEST_RECORDINGS:
            reason = (
                "This release measures differently, and the files of the baseline are gone. "
                f"Restore them, or begin a new baseline with {option('repair')}."
            )
            self.rows.loc[due, KEPT] = (np.nan, "", reason)
        else:
            ends = [0, *(run.stop for run in accepted), len(self.rows)]
            for run, (start, stop) in zip([None, *accepted], pairwise(ends), strict=True):
                own = due[(due >= start) & (due < stop)]
                if run:  # From a false alarm on, a sample of it is part of the baseline.
                    marked = due[(due >= run.start) & (due < run.stop)]
                    teachers = np.r_[teachers, marked[:: -(len(marked) // USUAL_RECORDINGS + 1)]]
                self._update(teachers, own if run else np.r_[teachers[0], own])
            warnings = self.rows["reason"][teachers[0]]
        gone = {"finding": "", "reason": "An earlier release measured it, and its file is gone."}
        return self.rows.loc[judged, KEPT].fillna(gone), warnings

    def _update(self, teachers: np.ndarray, judged: np.ndarray) -> None:
        taught = self.rows.iloc[teachers]
        described = [source_digest(), taught[["id", "stamp", "facts"]].to_numpy().tolist()]
        basis = hashlib.sha256(json.dumps(described).encode()).hexdigest()[:16]
        if not len(due := judged[self.rows["basis"].to_numpy()[judged] != basis]):
            return
        results = dict(self._examine(taught, due))
        updates = pd.DataFrame(list(results.values()), list(results), KEPT)
        self.rows.loc[updates.index, KEPT] = updates
        self.history.run_many(
            "UPDATE recordings SET departure = ?, finding = ?, reason = ?, basis = ? WHERE id = ?",
            updates.assign(basis=basis, id=self.rows["id"]).itertuples(index=False),
        )

    def _examine(self, taught: pd.DataFrame, due: np.ndarray) -> Iterator[tuple[int, tuple]]:
        """The first teacher's reason is where the warnings about the baseline are kept."""
        facts = pd.DataFrame([json.loads(facts) for facts in taught["facts"]])
        try:
            healthy, rng = self._measurements(taught["id"]), np.random.default_rng(0)
            rate = FALSE_VIBRATION_ALARMS if self.kind.rotating else FALSE_ALARMS
            baseline = self.kind.fit_baseline(healthy, facts, rate, rng).for_trends()
        except InputError as error:
            yield from ((row, (np.nan, "", f"The baseline cannot be used: {error}")) for row in due)
            return
        if due[0] == taught.index[0]:
            yield due[0], (np.nan, "", " ".join(baseline.calibration().warnings))
            due = due[1:]
        for batch in (due[start : start + BATCH] for start in range(0, len(due), BATCH)):
            measured = self._measurements(self.rows["id"].iloc[batch])

            def examine(some: pd.DataFrame) -> Departures:
                return baseline.examine(some.reset_index(drop=True))

            for some, found in where_possible(examine, measured, np.arange(len(batch))):
                if isinstance(found, InputError):
                    yield from ((row, (np.nan, "", str(found))) for row in batch[some])
                else:
                    cells = zip(found.scores.tolist(), found.findings, found.reasons, strict=True)
                    yield from zip(batch[some], cells, strict=True)

    def _measurements(self, ids: pd.Series) -> pd.DataFrame:
        query = "SELECT cells, arrays FROM measurements WHERE recording = ?"
        return pd.DataFrame([unpack(*self.history.run(query, (one,)).fetchone()) for one in ids])
