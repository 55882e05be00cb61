"""Which harmonic families a vibration model looks for, and at which orders in each recording."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rarefault.data import Dataset
from rarefault.kinds.vibration.combs import CombSearch
from rarefault.kinds.vibration.features import ASSUMED_RATE, ASSUMED_RPM
from rarefault.machine.faults import STRUCK_AT
from rarefault.storage.stored import Stored

CLEAR_IN_SEARCH = 1.3  # Higher than at a known order, as noise gets many more tries.
CLEARLY_STRONGER = 0.3
SEARCHED_SEGMENTS = 3
MOST_FAMILIES = 16


def rates(data: Dataset) -> np.ndarray:
    """A stand-in for a missing rate keeps recordings comparable with each other."""
    return np.nan_to_num(data.numbers("rate"), nan=ASSUMED_RATE)


@dataclass
class FaultOrders(Stored):
    """The shaft, the bearing's defects, and orders learned from the training faults.

    `orders` and `rpm` stand in for what a recording does not state. An order is NaN where training
    had several bearings. Without `rpm`, the machine is taken to turn at one unknown speed.
    """

    names: list[str]
    orders: list[float]
    rpm: float | None
    steady: bool
    search: CombSearch = field(default_factory=CombSearch)
    turns: float = 30  # In a segment: enough to part the orders, and few enough for a steady speed.
    fewest_windows: int = 8
    segments_a_recording: int = 8

    @classmethod
    def stated_in(cls, data: Dataset) -> "FaultOrders":
        speeds = data.numbers("rpm")[(data.numbers("rpm") > 0) & (data.numbers("rate") > 0)]
        if not len(speeds):
            return cls(["shaft"], [np.nan], None, True)
        found = cls(["shaft"], [1.0], float(np.median(speeds)), _alike(speeds))
        for name in STRUCK_AT:
            orders = _stated(data, name)
            if len(known := orders[~np.isnan(orders)]):
                found.names.append(name)
                found.orders.append(float(np.median(known)) if _alike(known) else np.nan)
        return found

    def with_learned(self, pieces: Dataset, meanings: dict[Any, str]) -> "FaultOrders":
        """Add each fault's own order where none of these explains it.

        That covers missing or wrong orders, and faults on another shaft.
        """
        found = self
        for label, rows in pieces.info.groupby("label", sort=False).indices.items():
            meaning = meanings.get(label)
            if meaning == "healthy" or len(found.names) >= MOST_FAMILIES:
                continue
            searched = pieces.take(rows[:: math.ceil(len(rows) / SEARCHED_SEGMENTS)])
            if order := found._unexplained(searched):
                name = meaning if meaning in STRUCK_AT.keys() - found.names else "learned"
                found = replace(
                    found, names=[*found.names, str(name)], orders=[*found.orders, order]
                )
        return found

    def speeds(self, data: Dataset) -> np.ndarray:
        if self.rpm is None:
            return np.full(len(data), ASSUMED_RPM)
        return np.where(data.numbers("rpm") > 0, data.numbers("rpm"), self.rpm)

    def orders_in(self, data: Dataset) -> tuple[np.ndarray, np.ndarray]:
        """Each family's order and its sidebands' spacing, as (recordings, families)."""
        orders = np.tile(self.orders, (len(data), 1))
        spacings = np.zeros_like(orders)
        if self.rpm is None:
            return orders, spacings
        for column, name in enumerate(self.names):
            if name in STRUCK_AT:
                stated = _stated(data, name)
                orders[:, column] = np.where(np.isnan(stated), orders[:, column], stated)
        spacings[:, np.equal(self.names, "inner")] = 1
        if "cage" in self.names:
            spacings[:, np.equal(self.names, "ball")] = orders[:, [self.names.index("cage")]]
        if not self.steady:
            orders[~(data.numbers("rpm") > 0)] = np.nan
        return orders, spacings

    def _unexplained(self, pieces: Dataset) -> float | None:
        """The order of the clearest family, if it is clear and is not one of these."""
        facts = list(zip(pieces.signals, rates(pieces), self.speeds(pieces), strict=True))
        best, row = max((self.search.strongest(*segment), row) for row, segment in enumerate(facts))
        if best.score < CLEAR_IN_SEARCH:
            return None
        orders, spacings = self.orders_in(pieces)
        known = max(
            family.score for family in self.search.near(*facts[row], orders[row], spacings[row])
        )
        return float(best.order) if best.score > known + CLEARLY_STRONGER else None


def _stated(data: Dataset, defect: str) -> np.ndarray:
    column, impacts = STRUCK_AT[defect]
    orders = impacts * data.numbers(column)
    return np.where(orders > 0, orders, np.nan)


def _alike(values: np.ndarray) -> bool:
    return bool(np.allclose(values, np.median(values), rtol=CombSearch.tolerance))
