"""Which harmonic families a vibration model looks for, and at which orders in each recording."""

from dataclasses import dataclass, field
from typing import Final

import numpy as np

from rarefault.data import Dataset
from rarefault.kinds.vibration.features import ASSUMED_RATE, ASSUMED_RPM
from rarefault.kinds.vibration.format_1.combs import CombSearch
from rarefault.storage.stored import Stored

# The column that gives each defect's order, and its impacts in one turn of that order.
STRUCK_AT: Final = {
    "outer": ("bpfo", 1),
    "inner": ("bpfi", 1),
    "ball": ("bsf", 2),
    "cage": ("ftf", 1),
}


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


def _stated(data: Dataset, defect: str) -> np.ndarray:
    column, impacts = STRUCK_AT[defect]
    orders = impacts * data.numbers(column)
    return np.where(orders > 0, orders, np.nan)
