"""Whether a recording is one of the known faults, and not merely nearest to it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rarefault.kinds.baseline import Measurements, Resemblance
from rarefault.kinds.vibration.baseline import VibrationBaseline
from rarefault.kinds.vibration.centroids import MEAN, Centroids, Labelled, weighted_mean
from rarefault.kinds.vibration.indicators import Indicators
from rarefault.kinds.vibration.levels import Layout, by_segment, recording_index
from rarefault.kinds.vibration.measuring import physics
from rarefault.kinds.vibration.signatures import required_signatures
from rarefault.kinds.vibration.views import latitude, usual_views
from rarefault.machine import FAULT_TABLE


@dataclass
class VibrationResemblance(Resemblance):
    """It is, if it shows that fault's physics, or if its spectrum is close to that fault's."""

    baseline: VibrationBaseline
    meanings: list[str]
    indicators: Indicators
    centroids: Centroids
    turns: float  # In the training faults' segments.
    separations: np.ndarray  # Between the centres.
    reaches: np.ndarray  # For each class, how far its groups lie from each other.
    limit: float = 1.0  # The distance within which one bearing's other loads and days lie.
    steepness: float = 6.0

    @classmethod
    def fit(cls, baseline: VibrationBaseline, known: Labelled, meanings: list[str]) -> Self:
        for code, meaning in enumerate(meanings):
            if meaning in FAULT_TABLE and code not in known.codes:
                measured, machine = next(physics(known.measurements))
                required_signatures(meaning, machine, measured.rate, "The healthy data")
        centroids = Centroids.fit(known, Layout.fit(known.measurements), usual_views())
        between = weighted_mean(centroids.distances_of(centroids.centres), centroids.weights)
        faulty = np.not_equal(meanings, "healthy")[known.codes]
        turns = known.measurements["segment_turns"][
            faulty if faulty.any() else slice(None)
        ].median()
        gaps = np.nan_to_num(np.abs(centroids.speeds[:, None] - centroids.speeds))
        own = np.not_equal.outer(centroids.groups, centroids.groups)
        own &= np.equal.outer(centroids.codes, centroids.codes)
        own &= np.logical_and.outer(*[centroids.groups != MEAN] * 2)
        nearest = np.where(own, between / latitude(gaps, turns), np.inf).min(axis=1)
        reaches = np.zeros(len(meanings))
        np.maximum.at(reaches, centroids.codes, np.where(own.any(axis=1), nearest, 0))
        indicators = Indicators.fit(known, meanings, baseline.families)
        return cls(baseline, meanings, indicators, centroids, float(turns), between, reaches)

    def of(self, measurements: Measurements) -> np.ndarray:
        seen, shares = self.indicators.seen(measurements), self.indicators.shares
        clear = seen.strengths * (seen.strengths > 1)
        clearest = clear / np.maximum(clear.max(axis=1, keepdims=True), 1)
        # The last indicator is any other family, which no class can claim.
        expected = shares[:, :-1] > self.indicators.unknown_share
        physical = np.sqrt((clearest[:, None, :-1] * expected).max(axis=-1))
        physical = np.maximum(physical, self._by_meaning(measurements))

        # How usual it is for a class to show just these families, beside a class that is unknown.
        unknown = np.log(self.indicators.unknown_share)
        absent = ((seen.strengths < 1) * (1 - seen.missed)) @ np.log1p(-shares).T
        same, other = self._by_spectrum(measurements)
        spectral = np.maximum(same, other * np.exp(absent))
        in_bearing = [FAULT_TABLE[name].part == "bearing" for name in self.indicators.names]
        named = seen.clear[:, : len(in_bearing)] & in_bearing
        foreign = (named[:, None] & (shares[:, : len(in_bearing)] < np.exp(unknown) / 5)).any(-1)
        return np.maximum(physical, np.where(foreign, 0, spectral))

    def _by_meaning(self, measurements: Measurements) -> np.ndarray:
        """1 for a class that is said to be the fault which the baseline finds."""
        found = np.zeros((len(measurements), len(self.meanings)))
        for row, departures in enumerate(self.baseline.departures(measurements)):
            fits = next((d.fits for d in departures if d.score > 1 and d.fits), {})
            best = max(fits.values(), default=1)
            found[row] = [(fits.get(name, 0) / best) ** self.steepness for name in self.meanings]
        return found

    def _by_spectrum(self, measurements: Measurements) -> tuple[np.ndarray, np.ndarray]:
        """Whether it is a bearing that training had, and whether it is as close as another was."""
        centroids, owners = self.centroids, recording_index(measurements)
        distances = weighted_mean(centroids.distances(measurements), centroids.weights)
        gaps = centroids.gaps(measurements)
        turns = np.minimum(by_segment(measurements, "segment_turns"), self.turns)[:, None]
        relative = distances / latitude(gaps, turns)
        same, other = np.zeros((2, len(measurements), len(self.meanings)))
        for code in np.unique(centroids.codes):
            own = np.flatnonzero(centroids.codes == code)
            nearest = own[relative[:, own].argmin(axis=1)]
            distance, share = (a[np.arange(len(a)), nearest] for a in (distances, relative))
            # Drift seldom points at another class, so a segment that has drifted keeps its lead.
            leads = (distances - distance[:, None]) / (self.separations[nearest] + 1e-9)
            lead = leads[:, centroids.codes != code].min(axis=1, initial=1).clip(min=0)
            for found, limit in ((same, self.limit * (1 + lead)), (other, 2 * self.reaches[code])):
                close = limit**self.steepness / (
                    limit**self.steepness + share**self.steepness + 1e-30
                )
                np.maximum.at(found[:, code], owners, close)
        return same, other
