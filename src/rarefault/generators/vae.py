"""A conditional variational auto-encoder: a baseline of the CAAE paper."""

from dataclasses import dataclass
from typing import Any, ClassVar

import jax.numpy as jnp
import numpy as np
import optax
from numpy.random import Generator as Rng

from rarefault import nn
from rarefault.generators.gan import Conditional
from rarefault.generators.neural import NeuralGenerator
from rarefault.generators.scaling import NormalScores
from rarefault.generators.transforms import Affine

CODE_SIZE, WIDTH = 8, 64
ERROR_VARIANCE = 0.05  # The decoder's assumed error, which weighs reconstruction against the prior.


@dataclass(frozen=True)
class Settings:
    steps: int


def evidence_loss(networks: nn.Networks, batch: nn.Batch) -> nn.Losses:
    mean, log_variance = jnp.split(networks["encoder"](batch["label"], batch["x"]), 2, 1)
    decoded = networks["decoder"](batch["label"], mean + jnp.exp(log_variance / 2) * batch["code"])
    error = jnp.square(decoded - batch["x"]).sum(1).mean() / (2 * ERROR_VARIANCE)
    divergence = (jnp.exp(log_variance) + mean**2 - 1 - log_variance).sum(1).mean() / 2
    return error + divergence, {"reconstruction": error, "divergence": divergence}


class VAE(NeuralGenerator):
    """A dense conditional VAE, with the same code size and input scaling as CAAE."""

    presets: ClassVar = {"tuned": Settings(4000)}

    def _fit_transform(self, X: np.ndarray) -> Any:
        if self.columns_ is None:
            return Affine.z_score(X)
        return NormalScores.fit(X, self.columns_.categorical)

    def _noise(self) -> dict[str, tuple[int, ...]]:
        return {"code": (CODE_SIZE,)}

    def _blank(self, rng: Rng) -> Conditional:
        sizes = [CODE_SIZE, WIDTH, WIDTH, int(np.prod(self.shape_))]
        return Conditional(rng, len(self.classes_), sizes)

    def _train(self, Z: np.ndarray, codes: np.ndarray, rng: Rng) -> Conditional:
        rows = Z.reshape(len(Z), -1)
        encoder = Conditional(rng, len(self.classes_), [rows.shape[1], WIDTH, WIDTH, 2 * CODE_SIZE])
        networks = {"encoder": encoder, "decoder": self._blank(rng)}
        update = nn.Update(("encoder", "decoder"), evidence_loss, optax.adam(0.002))
        draw = nn.Draw(rows, codes, self.noise_)
        schedule = nn.Schedule("VAE", networks, [update], draw, self._steps, anneal=True)
        networks, self.history_ = nn.train(schedule, rng)
        return networks["decoder"]
