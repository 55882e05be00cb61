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
from rarefault.generators.neural import NeuralGenerator, Preset
from rarefault.generators.transforms import Affine, ArcLength, Chain, Components, Saturation
from rarefault.nn.losses import squared_slopes

CODE_SIZE, WIDTH = 16, 128
WARM_UP_STEPS = 50
FAKE, REAL = 0.0, 1.0  # The least-squares targets: a, and b = c.


@dataclass(frozen=True)
class Settings(Preset):
    slope_penalty: float = 0.1  # Keeps the discriminator from learning the examples by heart.


def discriminator_loss(settings: Settings, networks: nn.Networks, batch: nn.Batch) -> nn.Losses:
    judge = partial(networks["discriminator"], batch["label"])
    fake = networks["generator"](batch["label"], batch["code"])
    loss = (jnp.square(judge(batch["x"]) - REAL) + jnp.square(judge(fake) - FAKE)).mean() / 2
    penalty = settings.slope_penalty * squared_slopes(judge, batch["x"]).mean()
    return loss + penalty, {"discriminator": loss}


def generator_loss(networks: nn.Networks, batch: nn.Batch) -> nn.Losses:
    fake = networks["generator"](batch["label"], batch["code"])
    loss = jnp.square(networks["discriminator"](batch["label"], fake) - REAL).mean() / 2
    return loss, {"generator": loss}


class LSCGAN(NeuralGenerator):
    """Least-squares conditional GAN. Use it for one-shot waveforms, such as coil currents."""

    presets: ClassVar = {
        "tuned": Settings(30_000),
        "paper": Settings(500, tuned=False, slope_penalty=0.0),
    }

    def _fit_transform(self, X: np.ndarray, rng: Rng) -> Chain:
        if not self._settings.tuned:
            return super()._fit_transform(X, rng)
        return Chain.fit(X, rng, Saturation.fit, Affine.z_score, ArcLength.fit, Components.fit)

    def _noise(self) -> dict[str, tuple[int, ...]]:
        return {"code": (CODE_SIZE,)}

    def _blank(self, rng: Rng) -> Conditional:
        return Conditional(rng, len(self.classes_), [CODE_SIZE, WIDTH, WIDTH, self._size])

    def _schedule(self, Z: np.ndarray, codes: np.ndarray, rng: Rng) -> nn.Schedule:
        settings = self._settings
        networks = {
            "generator": self._blank(rng),
            "discriminator": Conditional(rng, len(self.classes_), [self._size, WIDTH, WIDTH, 1]),
        }
        optimiser = optax.adam(1e-3, b1=0.5, b2=0.99) if settings.tuned else optax.sgd(1e-4)
        updates = [
            nn.Update(("discriminator",), partial(discriminator_loss, settings), optimiser),
            nn.Update(("generator",), generator_loss, optimiser),
        ]
        draw = nn.Draw(Z.reshape(len(Z), -1), codes, self.noise_)
        warm_up = nn.Schedule("LSCGAN", networks, updates[:1], draw, WARM_UP_STEPS)
        warmed, _ = nn.train(warm_up, rng)
        schedule = replace(warm_up, networks=warmed, updates=updates, steps=self._steps)
        return schedule.steadied("generator") if settings.tuned else schedule

    def _finished(self, networks: nn.Networks, Z: np.ndarray, codes: np.ndarray, rng: Rng) -> Any:
        self.widening_ = self._widening(networks["generator"], Z, codes, rng)
        return networks["generator"]

    def _restored(self, Z: np.ndarray, codes: np.ndarray) -> np.ndarray:
        return super()._restored(self.widening_.inverse(Z), codes)
