"""The default recipe for vibration: spectra blended with bearing physics."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import softmax

from rarefault.data import Dataset, Windowing, encode_labels
from rarefault.data.segments import at_most, by_recording
from rarefault.kinds.recipe import Recipe
from rarefault.kinds.verdict import Verdict
from rarefault.kinds.vibration.adaptation import adapt
from rarefault.kinds.vibration.blend import Blend
from rarefault.kinds.vibration.fault_orders import FaultOrders, rates
from rarefault.kinds.vibration.features import ASSUMED_RPM
from rarefault.kinds.vibration.graft import graft
from rarefault.kinds.vibration.reasons import PLACES, reasons_for
from rarefault.kinds.vibration.segments import cut_segments, measure
from rarefault.signal.whitened_envelopes import envelope_spectrum

GRAFTS = 8
# Means and covariances have settled by these many segments, so more would only take time.
MOST_A_CLASS, MOST_OF_TARGET = 256, 1024
PLOTTED_POINTS, FEWEST_PLOTTED_ORDERS = 1500, 12


class VibrationRecipe(Recipe):
    """Use it for any rotating machine. It does best with `rpm` and the bearing's orders.

    `unseen` names bearing defects (inner, outer, ball, cage) to recognise without recordings of
    them. `verdict_` says what became of adapting to a target.
    """

    unseen: tuple[str, ...]
    random_state: int | None
    windowing_: Windowing
    meanings_: list[str]
    orders_: FaultOrders
    blend_: Blend
    verdict_: Verdict | None

    def __init__(self, unseen: Sequence[str] = (), random_state: int | None = None) -> None:
        self.unseen = tuple(unseen)
        self.random_state = random_state

    def fit(self, data: Dataset, target: Dataset | None = None) -> Self:
        rng = np.random.default_rng(self.random_state)
        both = data if target is None else Dataset.concat([data, target.without_labels()])
        self.windowing_ = Windowing.fit(both)
        everything = data
        if self.unseen:
            everything = Dataset.concat([data, graft(data, self.unseen, GRAFTS, rng)])
        self.classes_, codes = encode_labels(everything.labels, len(everything))
        meanings = everything.meanings()
        self.meanings_ = [meanings.get(label, "") for label in self.classes_]

        stated = FaultOrders.stated_in(data)
        pieces = cut_segments(everything, self.windowing_, stated)
        pieces = pieces.take(at_most(codes[pieces.info["recording"]], MOST_A_CLASS, rng))
        self.orders_ = stated.with_learned(pieces, meanings)
        known = measure(pieces, self.windowing_, self.orders_)
        known = replace(
            known, codes=codes[known.recordings], groups=_groups(everything)[known.recordings]
        )
        real, grafted = known[known.recordings < len(data)], known[known.recordings >= len(data)]

        self.blend_ = Blend.fit(real, grafted, self.meanings_, self.orders_.names)
        self.verdict_ = None
        if target is not None:
            pieces = self._cut(target.without_labels())
            pieces = pieces.take(at_most(np.zeros(len(pieces)), MOST_OF_TARGET, rng))
            unlabelled = measure(pieces, self.windowing_, self.orders_)
            self.blend_, self.verdict_ = adapt(self.blend_, real, unlabelled)
        return self

    @property
    def verdict(self) -> Verdict | None:
        return self.verdict_

    def examine(self, data: Dataset) -> tuple[np.ndarray, Callable[[np.ndarray], list[str]]]:
        segments = measure(self._cut(data), self.windowing_, self.orders_)
        evidence = by_recording(self.blend_.evidence(segments), segments.recordings)
        return softmax(evidence, axis=1), partial(reasons_for, self, segments)

    def probabilities(self, data: Dataset) -> np.ndarray:
        return self.examine(data)[0]

    def reasons(self, data: Dataset, picks: np.ndarray) -> list[str]:
        return self.examine(data)[1](picks)

    def describe(self) -> str:
        grafts = f", with grafted {', '.join(self.unseen)} defects" if self.unseen else ""
        return f"spectra and envelope harmonics{grafts}"

    def envelope(
        self, data: Dataset, row: int
    ) -> tuple[np.ndarray, np.ndarray, dict[str, list[float]]]:
        """A recording's envelope spectrum to plot: the axis, the heights and the places to mark.

        The axis is in shaft orders, or in Hz for a model that was given no speed.
        """
        pieces = self._cut(data.take([row]))
        orders = zip(self.orders_.names, self.orders_.orders_in(pieces)[0][0], strict=True)
        marked = [(name, order) for name, order in orders if name != "shaft" and order > 0]
        harmonics = self.orders_.search.harmonics
        highest = max([FEWEST_PLOTTED_ORDERS, *((harmonics - 0.5) * order for _, order in marked)])
        axis = np.linspace(0, highest, PLOTTED_POINTS)
        facts = zip(pieces.signals, rates(pieces), self.orders_.speeds(pieces), strict=True)
        heights = np.mean([envelope_spectrum(*segment, axis) for segment in facts], axis=0)
        scale = ASSUMED_RPM / 60 if self.orders_.rpm is None else 1
        marks: dict[str, list[float]] = {}
        for name, order in marked:
            multiples = scale * order * np.arange(1, harmonics)
            marks.setdefault(PLACES[name], []).extend(multiples.tolist())
        return scale * axis, heights, marks

    def _cut(self, data: Dataset) -> Dataset:
        return cut_segments(data, self.windowing_, self.orders_)


def _groups(data: Dataset) -> np.ndarray:
    """A number for each group; a recording without one is its own."""
    stated = pd.factorize(data.info["group"])[0] if "group" in data.info else np.full(len(data), -1)
    return np.where(stated < 0, len(data) + np.arange(len(data)), stated)
