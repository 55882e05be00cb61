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


def _domain_loss(scores: Array, weights) -> Array:
    source, target = jnp.split(scores, 2, axis=-2)
    return ((weights[:, None] * jax.nn.softplus(source)).mean() + nn.losses.as_real(target)) / 2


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
        s = self.presets[self.preset]
        features = nn.losses.reverse_gradient(seen.features, seen.ramp)
        shares = jnp.split(seen.probabilities, 2)[1].mean(0)
        weights = seen.source_labels @ shares ** s.pada
        weights = weights / weights.mean()
        overall = _domain_loss(networks["global"](features), weights)
        weighted = seen.probabilities.T[:, :, None] * features
        by_class = _domain_loss(jax.vmap(nn.MLP.__call__)(networks["local"], weighted), weights) * len(self.classes_)
        loss = s.gw * overall + s.lw * by_class
        return loss, {"global": overall, "local": by_class}
