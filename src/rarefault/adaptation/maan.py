"""MAAN, the multimodal adversarial adaptation network. See docs/papers/maan.md."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.random import Generator as Rng

from rarefault import nn
from rarefault.adaptation.deep import Pass, SourceOnly

GLOBAL_WEIGHT, LOCAL_WEIGHT = 0.05, 0.25
DISCRIMINATOR_WIDTH = 32
UNEVEN = 0.3  # As with a quarter of the classes absent. Twice this is trusted in full.


class MAAN(SourceOnly):
    """Moves a classifier to an unlabelled machine or load: `fit(X, y, X_target=...)`.

    One discriminator tells the domains apart overall, and one for each class does so among the
    examples that seem to be of that class. The features learn to defeat them all.
    """

    _uses_target = True

    def _adversaries(self, rng: Rng, width: int) -> nn.Networks:
        sizes = [width, DISCRIMINATOR_WIDTH, DISCRIMINATOR_WIDTH, 1]
        each_class = [nn.MLP(rng, sizes) for _ in self.classes_]
        stacked = jax.tree.map(lambda *weights: np.stack(weights), *each_class)
        return {"global": nn.MLP(rng, sizes), "local": stacked}

    def _alignment(self, networks: nn.Networks, seen: Pass) -> nn.Losses:
        features = nn.losses.reverse_gradient(seen.features, seen.ramp)
        weights = _source_weights(seen) if self.presets[self.preset].tuned else 1.0
        overall = _domain_loss(networks["global"](features), weights)
        by_class = seen.probabilities.T[:, :, None] * features
        scores = jax.vmap(nn.MLP.__call__)(networks["local"], by_class)
        local = _domain_loss(scores, weights).sum()
        return GLOBAL_WEIGHT * overall + LOCAL_WEIGHT * local, {"global": overall, "local": local}


def _domain_loss(scores: Array, source_weights: Array | float) -> Array:
    """Cross-entropy, with the source labelled 0 and the target 1."""
    source, target = jnp.split(scores[..., 0], 2, axis=-1)
    return (source_weights * jax.nn.softplus(source) + jax.nn.softplus(-target)).mean(-1) / 2


def _source_weights(seen: Pass) -> Array:
    """Weights that give the source the class shares that the target seems to have.

    Unweighted, a mostly healthy target is spread over every fault class to match the source.
    Shares count only as far as they are more uneven than a batch would be by chance; otherwise
    a class that the network overlooks at first would never be found.
    """
    count, classes = seen.source_labels.shape
    shares = seen.probabilities[count:].mean(0)
    unevenness = classes * jnp.square(shares).sum() - 1 - (classes - 1) / count
    trust = jnp.clip(unevenness / UNEVEN - 1, 0, 1)
    weights = seen.source_labels @ (1 + trust * (classes * shares - 1))
    return weights / (weights.mean() + 1e-6)
