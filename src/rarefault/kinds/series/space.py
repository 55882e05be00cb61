"""A series, as it is compared with its healthy past."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from rarefault.data import Dataset
from rarefault.errors import InputError
from rarefault.kinds.baseline import Measurements
from rarefault.kinds.sensors import are_dead, resting_shares
from rarefault.kinds.series.channels import as_rates
from rarefault.kinds.series.extractor import SeriesExtractor
from rarefault.kinds.series.features import MEASURES, involving, series_features
from rarefault.kinds.series.heating import Heating
from rarefault.kinds.spaces import FeatureSpace, Placed, unseen_spread

GOLDEN = (5**0.5 - 1) / 2
MOST_WINDOWS = 1000
HEAT_TOLERANCE = 0.02  # Of a temperature's usual range.
MOST_PERSISTENCE = 0.9


@dataclass
class SeriesSpace(FeatureSpace):
    """Each window's levels, spreads, trends and correlations, and any unexplained heat."""

    extractor: SeriesExtractor
    names: list[list[str]]  # Of the plain features, and of the heats, each of which is a view.
    leeway: np.ndarray  # The tolerances of the first view.
    moving: np.ndarray  # The channels that are seldom at rest, and so show a standstill.
    least_effect: float = 0.1  # Of a temperature's range. A driver with less may be missing.

    @classmethod
    def fit(
        cls, healthy: Measurements, rng: np.random.Generator
    ) -> tuple[Self, np.ndarray, np.ndarray]:
        """The space, with the healthy windows and the recording that each came from."""
        data = _recordings(healthy)
        space = cls(SeriesExtractor.fit(data), [], np.empty(0), np.empty(0))
        X, examples = space.windows(healthy, whole=False)
        kept = np.linspace(0, len(X) - 1, min(len(X), MOST_WINDOWS), dtype=int)
        X, examples = X[kept], examples[kept]
        space.extractor.specialise(X, rng)
        space.moving = np.flatnonzero(resting_shares(X).mean(0) < 0.5)
        views = space._named_views(X)
        space.names = [list(view) for view in views]
        rates = as_rates(X, space.extractor.counters)
        space.leeway = _leeway(np.column_stack(list(views[0].values())), rates)
        return space, X, examples

    def relearned(self, X: np.ndarray, rng: np.random.Generator) -> Self:
        """The same, with the heating of the same channels learned from these windows alone."""
        heating = self.extractor.heating
        heating = heating and heating.relearned(self.extractor.without_counters(X), rng)
        return replace(self, extractor=replace(self.extractor, heating=heating))

    def windows(self, measurements: Measurements, *, whole: bool) -> tuple[np.ndarray, np.ndarray]:
        """If `whole`, they cover all rows: the last overlaps, and a short one is mirrored."""
        data, windowing = _recordings(measurements), self.extractor.windowing
        windows, examples, length = [], [], windowing.length
        for row, rate in enumerate(data.numbers("rate")):
            signal = windowing.conform(data, row, rate)
            if whole:
                signal = np.pad(
                    signal, ((0, 0), (0, max(length - signal.shape[1], 0))), "symmetric"
                )
            count = -(-signal.shape[1] // length) if whole else signal.shape[1] // length
            # Windows in step with the day would show the healthy data at one time of day only.
            slots = np.arange(count) + (0 if whole else np.arange(count) * GOLDEN % 1)
            starts = np.minimum(slots * length, signal.shape[1] - length).astype(int)
            windows += [signal[:, start : start + length] for start in starts]
            examples += [row] * count
        return np.array(windows, float), np.array(examples)

    def place(self, measurements: Measurements) -> Placed:
        return self.placed(*self.windows(measurements, whole=True))

    def placed(self, X: np.ndarray, examples: np.ndarray) -> Placed:
        dead, X = are_dead(X), self.extractor.filled(X)
        named = self._named_views(X)
        views = [np.column_stack(list(view.values())) for view in named]
        views[0][involving(dead)] = np.nan
        if heating := self.extractor.heating:
            self._require_drivers(heating, dead.max(0))
            # At a standstill any cold is to be expected.
            idle = resting_shares(X[:, self.moving]).any(1, keepdims=True)
            excess = np.where(idle, views[1].clip(min=0), views[1])
            excess[dead[:, heating.followers]] = np.nan
            views[1:] = self.extractor.with_cold_discounted(excess).T[..., None]
        readings = dict(zip(self.names[0], views[0].T, strict=True))
        return Placed(views, readings | (named[1] if heating else {}), examples)

    def name(self, view: int, column: int) -> str:
        return self.names[1][view - 1] if view else self.names[0][column]

    def tolerances(self, views: list[np.ndarray]) -> list[np.ndarray]:
        if heating := self.extractor.heating:
            return [self.leeway, *HEAT_TOLERANCE * heating.span[heating.followers]]
        return [self.leeway]

    def expected(self, signal: np.ndarray) -> dict[int, np.ndarray]:
        extractor, heating = self.extractor, self.extractor.heating
        if heating is None:
            return {}
        X = extractor.without_counters(extractor.filled(signal[None]))
        expected = X[0, heating.followers] - heating.excess(X)[0]
        return dict(zip(heating.followers.tolist(), expected, strict=True))

    def describe(self) -> str:
        residuals = self.extractor.residuals
        return "levels and relations of all channels" + f"; residuals of {residuals}" * bool(
            residuals
        )

    def _require_drivers(self, heating: Heating, dead: np.ndarray) -> None:
        effects = np.abs(heating.slopes_ / heating.span[heating.followers, 0]).max(1)
        for at in heating.drivers[dead[heating.drivers] & (effects > self.least_effect)]:
            name = self.extractor.channels[at]
            raise InputError(f"it has no readings of {name}, which the temperatures depend on.")

    def _named_views(self, X: np.ndarray) -> list[dict[str, np.ndarray]]:
        extractor = self.extractor
        plain = series_features(as_rates(X, extractor.counters), extractor.names)
        return [plain, extractor.readings(X)] if extractor.heating else [plain]


def _recordings(measurements: Measurements) -> Dataset:
    info = pd.DataFrame({"rate": measurements["rate"].to_numpy(float), "file": "it"})
    channels = tuple(measurements["channels"].iloc[0].split("\n"))
    return Dataset("series", info, measurements["rows"].tolist(), channels=channels)


def _leeway(features: np.ndarray, X: np.ndarray) -> np.ndarray:
    """What features may do that the healthy windows have not shown.

    One that wanders from window to window, as the weather does, has not shown its range yet: it
    gets its long-run deviation. A flag, a setpoint or a channel that rests may take any of its
    values at any time.
    """
    centred = features - features.mean(0)
    variances = (centred**2).mean(0)
    carried = (centred[1:] * centred[:-1]).sum(0) / (len(centred) * variances + 1e-300)
    carried = (carried - 1 / np.sqrt(len(centred))).clip(0, MOST_PERSISTENCE)
    wander = np.sqrt(variances * 2 * carried / (1 - carried))
    spans, sizes = np.ptp(X, axis=(0, 2)), np.abs(X).max((0, 2))
    rests = resting_shares(X).mean(0) * np.where(spans > 0, spans, sizes.clip(min=1))
    own = len(MEASURES) * X.shape[1]
    sizes = np.r_[np.tile(sizes, len(MEASURES)), np.full(features.shape[1] - own, 10)]
    leeway = wander + unseen_spread(features, sizes)
    leeway[:own] += np.tile(rests, len(MEASURES))
    # A correlation is of chance where a channel hardly moves.
    leeway[own:] += 0.3
    return leeway
