"""The readings that an instrument can give: its steps, and the limits where it saturates."""

from dataclasses import dataclass

import numpy as np

from rarefault.storage.stored import Stored

MOST_DECIMALS = 6
SATURATED_SHARE = 0.005


@dataclass
class Scale(Stored):
    """One column's or channel's resolution and limits."""

    low: float
    high: float
    origin: float
    steps: float  # To a unit; 0 where values are continuous.

    @classmethod
    def fit(cls, values: np.ndarray) -> "Scale":
        levels, counts = np.unique(values.astype(float), return_counts=True)
        if len(levels) == 1:
            return cls(levels[0], levels[0], 0, 0)
        piled_up = counts > max(1, SATURATED_SHARE * values.size)
        floor = 0 if levels[0] >= 0 else -np.inf
        low = levels[0] if piled_up[0] else floor
        high = levels[-1] if piled_up[-1] else np.inf
        return cls(low, high, *_resolution(levels, repeated=counts.mean() > 4))

    def read(self, values: np.ndarray) -> np.ndarray:
        """What the instrument would show for these values."""
        if self.steps:
            values = np.round((values - self.origin) * self.steps) / self.steps + self.origin
        return values.clip(self.low, self.high)


def _resolution(levels: np.ndarray, repeated: bool) -> tuple[float, float]:
    """The coarsest grid that holds nearly all levels: a converter's steps, or decimal places."""
    gap, span = np.quantile(np.diff(levels), 0.1, method="lower"), levels[-1] - levels[0]
    grids = [(0.0, 10.0**decimals) for decimals in range(MOST_DECIMALS + 1)]
    if repeated:
        grids.append((levels[0], round(span / gap) / span))
    for origin, steps in sorted(grids, key=lambda grid: round(np.log(grid[1]), 2)):
        positions = (levels - origin) * steps
        if gap * steps > 0.9 and (np.abs(positions - positions.round()) < 0.02).mean() > 0.98:
            return origin, steps
    return 0, 0
