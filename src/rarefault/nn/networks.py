"""Trained networks: their weights as plain arrays, and running them compiled."""

from collections.abc import Callable
from typing import Any, Final, TypeVar

import equinox as eqx
import jax
import numpy as np

from rarefault.nn.compilation import use_cache

Network = TypeVar("Network")
BATCH: Final = 128


def weights_of(network: Any) -> dict[str, np.ndarray]:
    """Arrays named by their place in the network, such as `body.layers.0.kernel`."""
    return {_name(path): np.asarray(leaf) for path, leaf in jax.tree.leaves_with_path(network)}


def restore(blank: Network, weights: dict[str, np.ndarray]) -> Network:
    """A network of the same form as `blank`, with these weights."""

    def stored(path: Any, leaf: Any) -> Any:
        # A blank BatchNorm has None where a settled one has statistics.
        return weights.get(_name(path)) if leaf is None else weights[_name(path)]

    return jax.tree.map_with_path(stored, blank, is_leaf=lambda leaf: leaf is None)


def apply(function: Callable[..., Any], *inputs: np.ndarray) -> np.ndarray:
    """Run a network, or one of its methods, in batches of one size, so that it compiles once."""
    use_cache()
    count, outputs = len(inputs[0]), []
    for start in range(0, count, BATCH):
        rows = np.arange(start, start + BATCH).clip(max=count - 1)
        outputs.append(_call(function, *(part[rows].astype(np.float32) for part in inputs)))
    return np.concatenate(outputs)[:count]


@eqx.filter_jit
def _call(function: Callable[..., Any], *inputs: np.ndarray) -> Any:
    return function(*inputs)


def _name(path: Any) -> str:
    return jax.tree_util.keystr(path, simple=True, separator=".")
