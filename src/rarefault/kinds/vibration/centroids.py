"""The typical spectra of each class, and how far a segment lies from them."""

from dataclasses import dataclass
from typing import Final, NamedTuple, Self

import numpy as np
import pandas as pd

from rarefault.kinds.baseline import Measurements
from rarefault.kinds.vibration.conditions import SAME_SPEED, speed_spreads, speeds
from rarefault.kinds.vibration.layout import Layout
from rarefault.kinds.vibration.levels import Levels, recording_index
from rarefault.kinds.vibration.views import Metric, View
from rarefault.storage.stored import Stored

MOST_CENTRES: Final = 12  # Of a class, beside its mean.
MEAN: Final = -1  # The group of a class's overall mean.


class Labelled(NamedTuple):
    """Recordings with a number for each one's class and group."""

    measurements: Measurements
    codes: np.ndarray
    groups: np.ndarray

    @classmethod
    def of(cls, measurements: Measurements, codes: np.ndarray, info: pd.DataFrame) -> "Labelled":
        """A recording without a group is its own."""
        stated = pd.factorize(info["group"])[0] if "group" in info else np.full(len(info), -1)
        own = len(info) + np.arange(len(info))
        return cls(measurements, codes, np.where(stated < 0, own, stated))

    def take(self, rows: np.ndarray) -> "Labelled":
        chosen = self.measurements.iloc[rows].reset_index(drop=True)
        return Labelled(chosen, self.codes[rows], self.groups[rows])


@dataclass
class Centroids(Stored):
    """A class has a centre for each group at each speed, since two bearings may sound unlike."""

    layout: Layout
    metrics: list[Metric]
    centres: list[np.ndarray]  # For each metric, (centres, channels, bands).
    doubts: list[np.ndarray]  # For each metric, what each centre's own noise adds to a distance.
    codes: np.ndarray
    groups: np.ndarray
    speeds: np.ndarray  # In dB; NaN where it is not known.

    @classmethod
    def fit(
        cls, known: Labelled, layout: Layout, views: list[View], scatter: np.ndarray | None = None
    ) -> Self:
        """`scatter` weighs each class's covariance, which is added to the assumed drift.

        A view is used if every class has it. Short clips, for one, have no harmonics.
        """
        sources = recording_index(known.measurements)
        codes, groups = known.codes[sources], known.groups[sources]
        speed = speeds(known.measurements)[sources]
        found = [(view, view.levels(layout, known.measurements)) for view in views]
        found = [
            (view, levels)
            for view, levels in found
            if levels.usual_bands.any() and set(codes[levels.known]) == set(codes)
        ]
        spectrum = next(levels for view, levels in found if view.name == "power").values
        members, owned = [], []
        for code in np.unique(codes):
            rows = np.flatnonzero(codes == code)
            for group, unit in _units(rows, groups[rows], speed[rows], spectrum):
                members.append(unit)
                owned.append((code, group, np.median(speed[unit])))

        metrics, centres, doubts = [], [], []
        for view, levels in found:
            spread = None if scatter is None else _scatter(levels, codes, scatter)
            metrics.append(Metric.fit(view, layout, known.measurements, spread))
            # A group that lacks this view takes its class's mean.
            parts = [
                levels[unit[levels.known[unit]] if levels.known[unit].any() else rows]
                for unit, (code, *_) in zip(members, owned, strict=True)
                for rows in [np.flatnonzero((codes == code) & levels.known)]
            ]
            centres.append(np.array([part.values.mean(axis=0) for part in parts], np.float32))
            noise = np.array([part.noise.mean(axis=0) / len(part.noise) for part in parts])
            doubts.append(metrics[-1].of_noise(noise) * _noise_share(levels, codes))
        of_class, of_group, of_speed = map(np.array, zip(*owned, strict=True))
        return cls(layout, metrics, centres, doubts, of_class, of_group, of_speed)

    @property
    def weights(self) -> np.ndarray:
        return np.array([metric.view.weight for metric in self.metrics])

    def gaps(self, measurements: Measurements) -> np.ndarray:
        """In speed, between each segment and each centre, in dB."""
        gaps = np.nan_to_num(np.abs(speeds(measurements)[:, None] - self.speeds))
        return (gaps + speed_spreads(measurements)[:, None])[recording_index(measurements)]

    def distances(self, measurements: Measurements) -> np.ndarray:
        """(segments, centres, views), and NaN in a view that a segment lacks."""
        values = [metric.view.levels(self.layout, measurements).values for metric in self.metrics]
        return self._distances(values)

    def separations(self, weights: np.ndarray) -> np.ndarray:
        """Between each two centres, with these weights on the views."""
        return weighted_mean(self._distances(self.centres), weights)

    def _distances(self, values: list[np.ndarray]) -> np.ndarray:
        parts = zip(self.metrics, values, self.centres, self.doubts, strict=True)
        found = [
            np.array([metric.between(own.astype(np.float32), c) for c in centres]).T - doubts
            for metric, own, centres, doubts in parts
        ]
        return np.stack(found, axis=-1).clip(min=0)


def weighted_mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Over the last axis, leaving out NaN."""
    return np.nan_to_num(values) @ weights / (~np.isnan(values) @ weights)


def _units(
    rows: np.ndarray, groups: np.ndarray, speed: np.ndarray, spectrum: np.ndarray
) -> list[tuple[int, np.ndarray]]:
    """The group and the segments of each of a class's centres."""
    keys = np.c_[groups, np.nan_to_num(np.rint(speed / SAME_SPEED))]
    _, first, units = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    if len(first) == 1:
        return [(groups[0], rows)]
    if len(first) > MOST_CENTRES:
        # Farthest-first traversal covers every mode, and the other units join the nearest.
        means = pd.DataFrame(spectrum[rows].reshape(len(rows), -1)).groupby(units).mean().to_numpy()
        nearest, seeds, seed = np.full(len(means), np.inf), np.zeros(len(means), int), 0
        for _ in range(MOST_CENTRES):
            distances = np.square(means - means[seed]).sum(axis=1)
            seeds[distances < nearest] = seed
            nearest = np.minimum(nearest, distances)
            seed = int(nearest.argmax())
        units = seeds[units]
    return [(MEAN, rows), *((groups[first[u]], rows[units == u]) for u in np.unique(units))]


def _noise_share(levels: Levels, codes: np.ndarray) -> float:
    """Segments of a tonal or filtered signal differ less than those of Gaussian noise would."""
    own = levels[levels.known & (codes == np.bincount(codes[levels.known]).argmax())]
    if len(own.values) < 2 or not own.noise.any():
        return 1.0
    shares = own.values.var(axis=0, ddof=1) / own.noise.mean(axis=0)
    return min(float(np.nanmedian(shares)), 1.0)


def _scatter(levels: Levels, codes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A covariance for each channel, which keeps the model's size linear in the channels."""
    total = 0
    for code in np.unique(codes):
        own = np.nan_to_num(levels.values[(codes == code) & levels.known])
        residuals = (own - own.mean(axis=0)).swapaxes(0, 1)
        total += weights[code] * residuals.swapaxes(1, 2) @ residuals / len(own)
    return np.asarray(total)
