"""Operations that run alike in JAX, to train, and in NumPy, to answer with nothing to compile."""

from typing import Any, Final

import jax
from jax import Array

LEAK: Final = 0.2


def library_of(x: Any) -> Any:
    """`jax.numpy` or `numpy`, whichever `x` belongs to."""
    return x.__array_namespace__()


def inverse_root(x: Array) -> Array:
    return jax.lax.rsqrt(x) if isinstance(x, Array) else x**-0.5


def relu(x: Array) -> Array:
    return jax.nn.relu(x) if isinstance(x, Array) else x.clip(min=0)


def leaky_relu(x: Array) -> Array:
    return library_of(x).where(x > 0, x, LEAK * x)


def pool(x: Array) -> Array:
    """The larger of each pair of neighbouring samples."""
    xp = library_of(x)
    x = xp.pad(x, ((0, 0), (0, x.shape[1] % 2), (0, 0)), "edge")
    pairs = x.reshape(len(x), -1, 2, x.shape[2])
    return xp.where(pairs[:, :, 0] >= pairs[:, :, 1], pairs[:, :, 0], pairs[:, :, 1])
