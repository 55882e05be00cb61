"""Losses that several methods share. Scores and logits are before any sigmoid or softmax."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array


def cross_entropy(logits: Array, labels: Array) -> Array:
    """`labels` are one-hot."""
    return -(labels * jax.nn.log_softmax(logits)).sum(-1).mean()


def as_real(scores: Array) -> Array:
    """Binary cross-entropy against "real"."""
    return jax.nn.softplus(-scores).mean()


def as_fake(scores: Array) -> Array:
    """Binary cross-entropy against "fake"."""
    return jax.nn.softplus(scores).mean()


def squared_slopes(score: Callable[[Any], Array], inputs: Any) -> Array:
    """For each example, the squared length of the score's gradient with respect to `inputs`."""
    slopes = jax.tree.leaves(jax.grad(lambda at: score(at).sum())(inputs))
    return jnp.stack([jnp.square(part).reshape(len(part), -1).sum(1) for part in slopes]).sum(0)


def gradient_penalty(score: Callable[[Any], Array], real: Any, fake: Any, mix: Array) -> Array:
    """The Wasserstein critic's penalty, at points `mix` of the way from fake to real."""

    def between(first: Array, second: Array) -> Array:
        return second + mix.reshape(-1, *[1] * (first.ndim - 1)) * (first - second)

    slopes = jnp.sqrt(squared_slopes(score, jax.tree.map(between, real, fake)) + 1e-8)
    return jnp.square(slopes - 1).mean()


def mean_discrepancy(first: Array, second: Array, paired: Array | None = None) -> Array:
    """Squared maximum mean discrepancy between equal batches of rows, under Gaussian kernels.

    With `paired`, a (rows, rows) mask, only those pairs are compared, such as those of one class.
    """
    rows = jnp.concatenate([first, second])
    lengths = jnp.square(rows).sum(1)
    distances = lengths[:, None] + lengths - 2 * rows @ rows.T
    # Comparing a row with itself would favour batches with too little variety.
    others = 1 - jnp.eye(len(first))
    mask = jnp.tile(others if paired is None else others * paired, (2, 2))
    pairs = jnp.maximum(mask.sum(), 1)
    typical = jax.lax.stop_gradient((distances * mask).sum() / pairs) + 1e-6
    kernel = sum(jnp.exp(-distances / (typical * width)) for width in (0.25, 1.0, 4.0))
    signs = jnp.concatenate([jnp.ones(len(first)), -jnp.ones(len(second))])
    return 4 * signs @ (kernel * mask) @ signs / pairs


def reverse_gradient(x: Array, strength: Array) -> Array:
    """The identity on the way forward; multiplies the gradient by `-strength` on the way back."""
    return jax.lax.stop_gradient((1 + strength) * x) - strength * x
