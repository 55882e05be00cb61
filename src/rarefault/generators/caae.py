"""CAAE, the coupled adversarial auto-encoder. See docs/papers/caae.md."""

from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import equinox as eqx
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from numpy.random import Generator as Rng

from rarefault import nn
from rarefault.errors import InputError
from rarefault.generators.neural import NeuralGenerator
from rarefault.generators.scaling import NormalScores
from rarefault.generators.transforms import Affine, Chain, Components
from rarefault.nn.losses import as_fake, as_real, cross_entropy

CODE_SIZE = 8
MOST_VALUES = 2048  # In one example; the dense layers grow with it.


@dataclass(frozen=True)
class Settings:
    steps: int
    tuned: bool  # Normal scores, annealing, weight averaging and discriminators that see the class.
    momentum: float
    code_noise: float  # Added to encoded rows, so that few columns can still fill the prior.
    prior_share: float  # Of the decoded rows that the sample discriminator sees.
    filters: int = 8
    width: int = 64
    dnorm: bool = True
    rec: float = 1.0
    cls: float = 1.0
    lat: float = 1.0
    mag: float = 1.0
    ns: bool = True


class Encoder(eqx.Module):
    """Three convolutions along the row and two dense layers; also the sample discriminator."""

    convolutions: nn.Stack
    dense: nn.MLP

    def __init__(self, rng: Rng, columns: int, outputs: int, settings: Settings, norm=True) -> None:
        filters = settings.filters
        layers = [nn.Conv(rng, inputs, filters, 3) for inputs in (1, filters, filters)]
        self.convolutions = nn.Stack(layers, normalised=norm)
        self.dense = nn.MLP(rng, [columns * filters, settings.width, outputs], normalised=norm)

    def __call__(self, rows: Array) -> Array:
        return self.dense(self.convolutions(rows[:, :, None]).reshape(len(rows), -1))


class Decoder(eqx.Module):
    dense: nn.Stack
    convolutions: nn.Stack
    last: nn.ConvTransposed

    def __init__(self, rng: Rng, columns: int, classes: int, settings: Settings) -> None:
        filters, width = settings.filters, settings.width
        dense = [nn.Dense(rng, CODE_SIZE + classes, width), nn.Dense(rng, width, columns * filters)]
        self.dense = nn.Stack(dense, normalised=True)
        layers = [nn.ConvTransposed(rng, filters, filters, 3) for _ in range(2)]
        self.convolutions = nn.Stack(layers, normalised=True)
        self.last = nn.ConvTransposed(rng, filters, 1, 3)

    def __call__(self, label: Array, code: Array) -> Array:
        hidden = self.dense(jnp.concatenate([code, label], 1))
        maps = hidden.reshape(len(code), -1, self.last.kernel.shape[-1])
        return self.last(self.convolutions(maps))[:, :, 0]


def _encode(settings: Settings, networks: nn.Networks, batch: nn.Batch) -> Array:
    return networks["encoder"](batch["x"]) + settings.code_noise * batch["jitter"]


def _reconstruction(decoded: Array, rows: Array) -> Array:
    return 0.8 * jnp.square(decoded - rows).mean() + 0.2 * jnp.abs(decoded - rows).mean()


def _judge_codes(settings: Settings, networks: nn.Networks, batch: nn.Batch, code: Array) -> Any:
    """Scores of prior and encoded codes, judged in one batch so that they share its statistics."""
    labels = jnp.tile(batch["label"], (2, 1)) * settings.tuned
    both = jnp.concatenate([jnp.concatenate([batch["code"], code]), labels], 1)
    return jnp.split(networks["latent"](both), 2)


def _judge_rows(settings: Settings, networks: nn.Networks, batch: nn.Batch, decoded: Array) -> Any:
    """Real-or-fake scores and class logits, each as (real rows, decoded rows)."""
    realism, classes = jnp.split(networks["sample"](jnp.concatenate([batch["x"], decoded])), 2, 1)
    scores = (realism * jnp.tile(batch["label"], (2, 1))).sum(1) if settings.tuned else realism[:, 0]
    return jnp.split(scores, 2), jnp.split(classes, 2)


def _decode(settings: Settings, networks: nn.Networks, batch: nn.Batch) -> tuple[Array, int]:
    """Decoded rows: first some from the prior, then reconstructions from the given row on."""
    first = round(settings.prior_share * len(batch["x"]))
    code = jnp.concatenate([batch["code"][:first], _encode(settings, networks, batch)[first:]])
    return networks["decoder"](batch["label"], code), first


def latent_loss(settings: Settings, networks: nn.Networks, batch: nn.Batch) -> nn.Losses:
    prior, encoded = _judge_codes(settings, networks, batch, _encode(settings, networks, batch))
    loss = as_real(prior) + as_fake(encoded)
    return loss, {"latent discriminator": loss}


def encoder_loss(settings: Settings, networks: nn.Networks, batch: nn.Batch) -> nn.Losses:
    code = _encode(settings, networks, batch)
    adversarial = as_real(_judge_codes(settings, networks, batch, code)[1])
    loss = settings.lat * adversarial + _reconstruction(networks["decoder"](batch["label"], code), batch["x"])
    return loss, {"encoder": loss}


def sample_loss(settings: Settings, networks: nn.Networks, batch: nn.Batch) -> nn.Losses:
    decoded, _ = _decode(settings, networks, batch)
    (real, fake), (logits, _) = _judge_rows(settings, networks, batch, decoded)
    loss = as_real(real) + as_fake(fake) + cross_entropy(logits, batch["label"])
    accuracy = (logits.argmax(1) == batch["label"].argmax(1)).mean()
    return loss, {"sample discriminator": loss, "class accuracy": accuracy}


def decoder_loss(settings: Settings, networks: nn.Networks, batch: nn.Batch) -> nn.Losses:
    decoded, first = _decode(settings, networks, batch)
    (_, fake), (_, logits) = _judge_rows(settings, networks, batch, decoded)
    error = _reconstruction(decoded[first:], batch["x"][first:])
    loss = settings.rec * error + as_real(fake) + settings.cls * cross_entropy(logits, batch["label"])
    return loss, {"decoder": loss, "reconstruction": error}


class CAAE(NeuralGenerator):
    """Coupled adversarial auto-encoder. Use it for rows of features.

    One adversary holds the encoder's codes to a normal prior, and another makes decoded rows look
    real and of their class. New rows are decoded from the prior.
    """

    presets: ClassVar = {
        "tuned": Settings(2000, tuned=True, momentum=0.5, code_noise=0.1, prior_share=0.5),
        "paper": Settings(10_000, tuned=False, momentum=0.9, code_noise=0.0, prior_share=0.0),
    }

    def _fit_transform(self, X: np.ndarray) -> Any:
        if X[0].size > MOST_VALUES:
            raise InputError(
                f"CAAE suits rows of up to {MOST_VALUES} values, and these have {X[0].size}. "
                "Use CWGAN for vibration, LSCGAN for transients or LDCGAN for series."
            )
        if not self._settings.tuned:
            return Affine.unit_range(X)
        if self.columns_ is None:
            return Affine.z_score(X)
        scores = NormalScores.fit(X, self.columns_.categorical) if self._settings.ns else Affine.z_score(X)
        return Chain([scores, Components.fit(scores.forward(X, np.random.default_rng(0)), self._settings.mag)])

    def _noise(self) -> dict[str, tuple[int, ...]]:
        return {"code": (CODE_SIZE,)}

    def _blank(self, rng: Rng) -> Decoder:
        return Decoder(rng, int(np.prod(self.learned_shape_)), len(self.classes_), self._settings)

    def _schedule(self, Z: np.ndarray, codes: np.ndarray, rng: Rng) -> nn.Schedule:
        settings, rows, classes = self._settings, Z.reshape(len(Z), -1), len(self.classes_)
        networks = {
            "encoder": Encoder(rng, rows.shape[1], CODE_SIZE, settings),
            "decoder": self._blank(rng),
            "latent": nn.MLP(rng, [CODE_SIZE + classes, 32, 32, 32, 1], normalised=settings.dnorm),
            "sample": Encoder(rng, rows.shape[1], 2 * classes, settings, settings.dnorm),
        }
        fast, slow = (optax.adam(rate, b1=settings.momentum) for rate in (0.002, 0.001))
        updates = [
            nn.Update(("latent",), partial(latent_loss, settings), slow),
            nn.Update(("encoder",), partial(encoder_loss, settings), fast, repeats=2),
            nn.Update(("sample",), partial(sample_loss, settings), slow),
            nn.Update(("decoder",), partial(decoder_loss, settings), fast, repeats=4),
        ]
        draw = nn.Draw(rows, codes, self.noise_ | {"jitter": (CODE_SIZE,)})
        averaged = ("decoder",) if settings.tuned else ()
        return nn.Schedule("CAAE", networks, updates, draw, self._steps, 64, settings.tuned, averaged)

    def _train(self, Z: np.ndarray, codes: np.ndarray, rng: Rng) -> Decoder:
        networks, self.history_ = nn.train(self._schedule(Z, codes, rng), rng)
        every_class = np.arange(2048) % len(self.classes_)
        return nn.settle(networks["decoder"], *self._generator_inputs(every_class, rng))
