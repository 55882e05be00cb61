"""A plain GAN of dense layers: the baseline of the CWGAN paper."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import equinox as eqx
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from numpy.random import Generator as Rng

from rarefault import nn
from rarefault.generators.neural import NeuralGenerator
from rarefault.generators.transforms import Affine
from rarefault.nn.losses import as_fake, as_real

CODE_SIZE, WIDTH = 64, 128


@dataclass(frozen=True)
class Settings:
    steps: int


class Conditional(eqx.Module):
    """Dense layers on a row joined to its one-hot label."""

    layers: nn.MLP

    def __init__(self, rng: Rng, classes: int, sizes: Sequence[int]) -> None:
        self.layers = nn.MLP(rng, [sizes[0] + classes, *sizes[1:]])

    def __call__(self, label: Array, rows: Array) -> Array:
        # A long row would drown a label of ones.
        return self.layers(jnp.concatenate([rows, label * np.sqrt(rows.shape[1]) / 2], 1))


def discriminator_loss(networks: nn.Networks, batch: nn.Batch) -> nn.Losses:
    judge, label = networks["discriminator"], batch["label"]
    fake = networks["generator"](label, batch["code"])
    loss = as_real(judge(label, batch["x"])) + as_fake(judge(label, fake))
    return loss, {"discriminator": loss}


def generator_loss(networks: nn.Networks, batch: nn.Batch) -> nn.Losses:
    fake = networks["generator"](batch["label"], batch["code"])
    loss = as_real(networks["discriminator"](batch["label"], fake))
    return loss, {"generator": loss}


class GAN(NeuralGenerator):
    """Goodfellow's GAN with the label given to both networks. Use it as a baseline."""

    presets: ClassVar = {"tuned": Settings(2000)}

    def _fit_transform(self, X: np.ndarray) -> Affine:
        return Affine.z_score(X)

    def _noise(self) -> dict[str, tuple[int, ...]]:
        return {"code": (CODE_SIZE,)}

    def _blank(self, rng: Rng) -> Conditional:
        sizes = [CODE_SIZE, WIDTH, WIDTH, int(np.prod(self.shape_))]
        return Conditional(rng, len(self.classes_), sizes)

    def _train(self, Z: np.ndarray, codes: np.ndarray, rng: Rng) -> Conditional:
        rows, optimiser = Z.reshape(len(Z), -1), optax.adam(5e-4, b1=0.5)
        networks = {
            "generator": self._blank(rng),
            "discriminator": Conditional(rng, len(self.classes_), [rows.shape[1], WIDTH, WIDTH, 1]),
        }
        updates = [
            nn.Update(("discriminator",), discriminator_loss, optimiser),
            nn.Update(("generator",), generator_loss, optimiser),
        ]
        draw = nn.Draw(rows, codes, self.noise_)
        networks, self.history_ = nn.train(nn.Schedule("GAN", networks, updates, draw, self._steps), rng)
        return networks["generator"]
