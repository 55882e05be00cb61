"""The default recipe of format 1: spectra blended with combs in the envelope spectrum."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import softmax

from rarefault.data import Dataset, Windowing
from rarefault.data.segments import by_recording
from rarefault.kinds.recipe import Recipe
from rarefault.kinds.verdict import Verdict
from rarefault.kinds.vibration.format_1.blend import Blend
from rarefault.kinds.vibration.format_1.fault_orders import FaultOrders
from rarefault.kinds.vibration.format_1.reasons import reasons_for
from rarefault.kinds.vibration.format_1.segments import cut_segments, measure


class Format1Recipe(Recipe):
    unseen: tuple[str, ...]
    random_state: int | None
    windowing_: Windowing
    meanings_: list[str]
    orders_: FaultOrders
    blend_: Blend
    verdict_: Verdict | None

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

    def _cut(self, data: Dataset) -> Dataset:
        return cut_segments(data, self.windowing_, self.orders_)
