"""The training machine's description and speed, for recordings that do not state their own."""

import math
from dataclasses import dataclass, replace
from typing import Any, Final, Self

import numpy as np
import pandas as pd

from rarefault.data import Dataset
from rarefault.errors import InputError, option
from rarefault.kinds.base import UsualFacts
from rarefault.machine.facts import NUMBER_COLUMNS, TEXT_COLUMNS
from rarefault.machine.kinematics import GEOMETRY, ORDERS
from rarefault.signal.speed import NAMEPLATE_ERROR, estimate_speed

BEARING_COLUMNS: Final = (*ORDERS, *GEOMETRY, "bearing")
SEARCHED_SECONDS: Final = 4
SEARCHED_RATIO: Final = 3  # Another speed is looked for within this factor of the training ones.


@dataclass
class MachineFacts(UsualFacts):
    columns: dict[str, Any]  # Those on which all training recordings agree.
    speeds: tuple[float, float] | None  # The lowest and the highest, in rpm.

    @classmethod
    def fit(cls, data: Dataset) -> Self:
        names = data.info.columns.intersection([*NUMBER_COLUMNS, *TEXT_COLUMNS]).difference(["rpm"])
        stated = {name: data.info[name].dropna().unique().tolist() for name in names}
        if any(len(stated.get(name, ())) > 1 for name in BEARING_COLUMNS):
            stated = {name: own for name, own in stated.items() if name not in BEARING_COLUMNS}
        rpm = data.numbers("rpm")[data.numbers("rpm") > 0]
        speeds = (float(rpm.min()), float(rpm.max())) if len(rpm) else None
        return cls({name: own[0] for name, own in stated.items() if len(own) == 1}, speeds)

    def complete(self, data: Dataset, problems: np.ndarray) -> Dataset:
        info = data.info.copy()
        own_bearing = info.reindex(columns=BEARING_COLUMNS).notna().any(axis=1)
        own_bearing |= bool(data.machine and data.machine.bearings)
        for name, usual in self.columns.items():
            cells = info[name] if name in info else pd.Series(np.nan, info.index)
            kept = own_bearing if name in BEARING_COLUMNS else cells.notna()
            if not kept.all():
                info[name] = cells.astype(object).where(kept, usual).infer_objects()
        rpm, rates = data.numbers("rpm").copy(), data.numbers("rate")
        if self.speeds and not (data.machine and data.machine.rpm):
            for row in np.flatnonzero(np.isnan(rpm) & (rates > 0) & (problems == "")).tolist():
                try:
                    rpm[row] = _speed(data.signals[row], rates[row], *self.speeds)
                except InputError as error:
                    problems[row] = str(error)
            info["rpm"] = rpm
        return replace(data, info=info)


def _speed(signal: np.ndarray, rate: float, lowest: float, highest: float) -> float:
    """As measured among the training speeds; else their one speed, unless another shows."""
    start = signal[:, : int(SEARCHED_SECONDS * rate)]

    def between(low: float, high: float) -> float:
        return estimate_speed(start, rate, (low + high) / 2, tolerance=(high - low) / (high + low))

    if not np.isfinite(start).all():  # The check of the sensors will say so.
        return math.nan
    found = between(lowest * (1 - NAMEPLATE_ERROR), highest * (1 + NAMEPLATE_ERROR))
    if math.isfinite(found):
        return found
    other = between(lowest / SEARCHED_RATIO, highest * SEARCHED_RATIO)
    if math.isfinite(other):
        usual = f"{lowest:.0f}" + f" to {highest:.0f}" * (round(highest) > round(lowest))
        raise InputError(
            f"its speed is not stated, and seems to be {other:.0f} rpm, where training had "
            f"{usual}. Give {option('rpm')}."
        )
    return (lowest + highest) / 2 if highest < lowest * (1 + NAMEPLATE_ERROR) else math.nan
