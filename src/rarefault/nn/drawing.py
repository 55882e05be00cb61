"""Drawing training batches and their noise."""

from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator as Rng


@dataclass
class Draw:
    """Draws `x`, its one-hot `label` and standard normal arrays of the shapes in `noise`.

    Examples come in proportion to `weights`; without them, every class comes equally often.
    """

    X: np.ndarray
    codes: np.ndarray
    noise: dict[str, tuple[int, ...]] = field(default_factory=dict)
    weights: np.ndarray | None = None

    def __post_init__(self) -> None:
        counts = np.bincount(self.codes)
        self.X, self.one_hot = (
            np.ascontiguousarray(self.X, np.float32),
            np.eye(len(counts), dtype="f"),
        )
        self.ladder = np.cumsum(1 / counts[self.codes] if self.weights is None else self.weights)

    def __call__(self, rng: Rng, count: int) -> dict[str, np.ndarray]:
        rows = np.searchsorted(self.ladder, rng.random(count) * self.ladder[-1])
        examples = {"x": self.X[rows], "label": self.one_hot[self.codes[rows]]}
        return examples | normal_noise(rng, count, self.noise)


def normal_noise(rng: Rng, count: int, shapes: dict[str, tuple[int, ...]]) -> dict[str, np.ndarray]:
    return {
        name: rng.standard_normal((count, *shape), np.float32) for name, shape in shapes.items()
    }


def channels_last(X: np.ndarray) -> np.ndarray:
    """Users' arrays as the layers take them. A table's row counts as one channel."""
    return X[:, :, None] if X.ndim == 2 else X.swapaxes(1, 2)
