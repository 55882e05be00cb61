"""LSCGAN, the least-squares conditional GAN. See docs/papers/lscgan.md."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

import jax.numpy as jnp
import numpy as np
import optax
from numpy.random import Generator as Rng

from rarefault import nn
from rarefault.generators.gan import Conditional
from rarefault.generators.neural import NeuralGenerator
from rarefault.generators.scaling import NormalScores
from rarefault.generators.transforms import Affine, Chain, Components
from rarefault.nn.losses import squared_slopes

WARM_UP_STEPS = 50
FAKE, REAL = 0.0, 1.0  # The least-squares targets: a, and b = c.


@dataclass(frozen=True)
class Settings:
    steps: int
    tuned: bool
    code: int = 16
    width: int = 128
    mag: float = 0.5
    lr: float = 1e-3
    blur: float = 0.0
    ns: bool = False
    most: int = 256


@dataclass
class Flat:
    inner: Any
    shape: Any
    def forward(self, X, rng): return self.inner.forward(X.reshape(len(X), -1), rng)
    def inverse(self, Z): return self.inner.inverse(Z).reshape(-1, *self.shape)


def discriminator_loss(settings: Settings, networks: nn.Networks, batch: nn.Batch) -> nn.Losses:
    judge = partial(networks["discriminator"], batch["label"])
    fake = networks["generator"](batch["label"], batch["code"])
    blur = settings.blur * batch["blur"]
    loss = (jnp.square(judge(batch["x"] + blur) - REAL) + jnp.square(judge(fake + blur) - FAKE)).mean() / 2
    return loss, {"discriminator": loss}


def generator_loss(settings: Settings, networks: nn.Networks, batch: nn.Batch) -> nn.Losses:
    fake = networks["generator"](batch["label"], batch["code"]) + settings.blur * batch["blur"]
    loss = jnp.square(networks["discriminator"](batch["label"], fake) - REAL).mean() / 2
    return loss, {"generator": loss}


class LSCGAN(NeuralGenerator):
    """Least-squares conditional GAN. Use it for one-shot waveforms, such as coil currents."""

    presets: ClassVar = {"tuned": Settings(4000, tuned=True), "paper": Settings(500, tuned=False)}

    def _fit_transform(self, X: np.ndarray) -> Any:
        rng = np.random.default_rng(0)
        scaling = Affine.z_score(X)
        if self._settings.ns:
            scaling = Flat(NormalScores.fit(X.reshape(len(X), -1)), X.shape[1:])
        if not self._settings.tuned:
            return scaling
        return Chain([scaling, Components.fit(scaling.forward(X, rng), self._settings.mag, self._settings.most)])

    def _noise(self) -> dict[str, tuple[int, ...]]:
        return {"code": (self._settings.code,)}

    def _blank(self, rng: Rng) -> Conditional:
        width = self._settings.width
        sizes = [self._settings.code, width, width, int(np.prod(self.learned_shape_))]
        return Conditional(rng, len(self.classes_), sizes)

    def _schedule(self, Z: np.ndarray, codes: np.ndarray, rng: Rng) -> nn.Schedule:
        settings, rows = self._settings, Z.reshape(len(Z), -1)
        optimiser = optax.adam(settings.lr, b1=0.5, b2=0.99) if settings.tuned else optax.sgd(1e-4)
        sizes = [rows.shape[1], settings.width, settings.width, 1]
        networks = {
            "generator": self._blank(rng),
            "discriminator": Conditional(rng, len(self.classes_), sizes),
        }
        updates = [
            nn.Update(("discriminator",), partial(discriminator_loss, settings), optimiser),
            nn.Update(("generator",), partial(generator_loss, settings), optimiser),
        ]
        draw = nn.Draw(rows, codes, self.noise_ | {"blur": rows.shape[1:]})
        averaged = ("generator",) if settings.tuned else ()
        return nn.Schedule("LSCGAN", networks, updates, draw, self._steps, 64, settings.tuned, averaged)

    def _train(self, Z: np.ndarray, codes: np.ndarray, rng: Rng) -> Conditional:
        schedule = self._schedule(Z, codes, rng)
        warm_up = replace(schedule, updates=schedule.updates[:1], steps=WARM_UP_STEPS, anneal=False, averaged=())
        warmed, _ = nn.train(warm_up, rng)
        networks, self.history_ = nn.train(replace(schedule, networks=warmed), rng)
        return networks["generator"]
