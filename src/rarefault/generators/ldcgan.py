"""L-DCGAN, a DCGAN with LSTM layers, and the DCGAN it is compared with. See docs/papers/ldcgan.md."""

from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from numpy.random import Generator as Rng
from scipy.fft import dct

from rarefault import nn
from rarefault.generators.neural import NeuralGenerator
from rarefault.generators.transforms import Affine
from rarefault.nn.losses import as_fake, as_real, squared_slopes

UNITS = 32


@dataclass(frozen=True)
class Settings:
    steps: int
    momentum: float = 0.5
    mag: float = 0.7
    skip: bool = True
    r1: float = 0.0
    blur: float = 0.0
    lr: float = 1e-3
    dlr: float = 1e-3
    grain: int = 2
    filters: int = 16
    fm: float = 0.0
    batch: int = 32
    rec: float = 0.0
    flat: bool = False


class Trunk(eqx.Module):
    """Two convolution and pooling layers, then two LSTM layers where `recurrent`."""

    convolutions: list[nn.Conv]
    memories: list[nn.LSTM]

    def __init__(self, rng: Rng, channels: int, filters: int, recurrent: bool) -> None:
        self.convolutions = [nn.Conv(rng, channels, filters, 5), nn.Conv(rng, filters, UNITS, 3)]
        self.memories = [nn.LSTM(rng, UNITS, UNITS) for _ in range(2 * recurrent)]

    def __call__(self, x: Array) -> Array:
        for convolution in self.convolutions:
            x = nn.pool(jax.nn.relu(convolution(x)))
        for memory in self.memories:
            x = x + memory(x)
        return x


class SeriesGenerator(eqx.Module):
    entry: nn.Dense
    trunk: Trunk
    dense: nn.Dense
    skip: nn.Dense | None
    grain: nn.Dense

    def __init__(self, rng, classes, code, samples, channels, settings, recurrent):
        self.entry = nn.Dense(rng, classes + code, samples * 8)
        self.trunk = Trunk(rng, 8, settings.filters, recurrent)
        self.dense = nn.Dense(rng, UNITS, 4 * channels, gain=0.3)
        self.grain = nn.Dense(rng, UNITS, 4 * channels, gain=0.1)
        self.skip = nn.Dense(rng, classes + code, samples * channels, gain=0.1) if settings.skip else None

    def __call__(self, label, code, grain):
        given = jnp.concatenate([label, code], 1)
        hidden = self.trunk(self.entry(given).reshape(len(code), -1, 8))
        level, loud = (layer(hidden).reshape(len(code), -1, grain.shape[2])[:, : grain.shape[1]] for layer in (self.dense, self.grain))
        x = level + jax.nn.softplus(2 * loud - 1) * grain
        return x if self.skip is None else x + self.skip(given).reshape(x.shape)


class Discriminator(eqx.Module):
    trunk: Trunk
    dense: nn.Dense

    def __init__(self, rng, classes, samples, channels, settings, recurrent):
        self.trunk = Trunk(rng, 3 * channels, settings.filters, recurrent)
        self.dense = nn.Dense(rng, UNITS, classes)

    def features(self, x):
        return self.trunk(x).mean(1)

    def __call__(self, label, x):
        return (self.dense(self.features(x)) * label).sum(1)


def _views(networks, z):
    x = jnp.einsum("btc,cts->bsc", z, networks["inverse"])
    change = jnp.diff(x, axis=1, prepend=x[:, :1]) / networks["step"]
    bend = jnp.diff(change, axis=1, prepend=change[:, :1])
    return jnp.concatenate([x, jnp.arcsinh(2 * change), jnp.arcsinh(3 * bend)], 2)


def _pair(settings, networks, batch):
    fake = networks["generator"](batch["label"], batch["code"], batch["grain"])
    return [_views(networks, z) + settings.blur * batch["blur"] for z in (batch["x"], fake)]


def discriminator_loss(settings, networks, batch):
    real, fake = _pair(settings, networks, batch)
    judge = networks["discriminator"]
    scores = jnp.split(judge(jnp.tile(batch["label"], (2, 1)), jnp.concatenate([real, fake])), 2)
    loss = as_real(scores[0]) + as_fake(scores[1])
    penalty = settings.r1 * squared_slopes(partial(judge, batch["label"]), real).mean() if settings.r1 else 0
    return loss + penalty, {"discriminator": loss}


def generator_loss(settings, networks, batch):
    real, fake = _pair(settings, networks, batch)
    judge = networks["discriminator"]
    features = judge.features(fake)
    loss = as_real((judge.dense(features) * batch["label"]).sum(1))
    total = loss
    if settings.fm:
        total += settings.fm * nn.losses.mean_discrepancy(judge.features(real), features, batch["label"] @ batch["label"].T)
    if settings.rec:
        x = real[..., : batch["x"].shape[2]]
        code = (x.reshape(len(x), -1) - networks["pca"][0]) @ networks["pca"][1]
        rebuilt = _views(networks, networks["generator"](batch["label"], code, 0 * batch["grain"]))
        total += settings.rec * jnp.square(rebuilt[..., : x.shape[2]] - x).mean()
    return total, {"generator": loss}


class LDCGAN(NeuralGenerator):
    presets: ClassVar = {"tuned": Settings(2000)}
    _recurrent = True
    code_size = 16

    def _fit_transform(self, X):
        return Affine.z_score(X)

    def _noise(self):
        return {"code": (self.code_size,), "grain": self.shape_[::-1]}

    def _blank(self, rng):
        return SeriesGenerator(rng, len(self.classes_), self.code_size, *self.shape_[::-1], self._settings, self._recurrent)

    def _sample(self, codes, rng):
        z = nn.apply(self._network(), *self._generator_inputs(codes, rng))
        return self.transform_.inverse(np.einsum("btc,cts->bcs", z, self.inverse_))

    def _train(self, Z, codes, rng):
        settings, (channels, samples) = self._settings, self.shape_
        basis = dct(np.eye(samples), norm="ortho")
        strength = np.sqrt(np.square(Z @ basis).mean(0)) ** settings.mag
        self.inverse_ = np.einsum("tk,ck,sk->cts", basis, strength, basis).astype("f")
        z = np.einsum("bct,cts->bsc", Z, np.linalg.inv(self.inverse_))
        generator = self._blank(rng)
        x = Z.swapaxes(1, 2).reshape(len(Z), -1)
        u, s, v = np.linalg.svd(x - x.mean(0), full_matrices=False)
        k = self.code_size
        pca = x.mean(0).astype("f"), (v[:k].T / s[:k] * np.sqrt(len(x))).astype("f")
        if settings.skip:
            rows = z.reshape(len(z), -1)
            weight = np.concatenate([np.tile(rows.mean(0), (len(self.classes_), 1)), u[:, :k].T @ rows / np.sqrt(len(x))])
            generator = eqx.tree_at(lambda g: g.skip.weight, generator, weight.astype("f"))
        networks = {"generator": generator, "inverse": self.inverse_, "step": np.diff(Z).std((0, 2)).astype("f"), "pca": pca,
                    "discriminator": Discriminator(rng, len(self.classes_), samples, channels, settings, self._recurrent)}
        updates = [
            nn.Update(("discriminator",), partial(discriminator_loss, settings), optax.adam(settings.dlr, settings.momentum)),
            nn.Update(("generator",), partial(generator_loss, settings), optax.adam(settings.lr, settings.momentum)),
        ]
        draw = nn.Draw(z, codes, self.noise_ | {"blur": (samples, 3 * channels)})
        networks, self.history_ = nn.train(nn.Schedule("L-DCGAN", networks, updates, draw, self._steps, settings.batch, True, ("generator",)), rng)
        return networks["generator"]

    def reconstruct(self, X):
        x = self.transform_.forward(X, None).swapaxes(1, 2).astype("f")
        network, inverse = jax.device_put(self._network()), self.inverse_
        label = np.ones((len(x), 1), "f")
        make = lambda code: jnp.einsum("btc,cts->bsc", network(label, code, jnp.zeros_like(x)), inverse)
        optimiser = optax.adam(optax.cosine_decay_schedule(0.3, 200))
        def step(state, _):
            code, o = state
            change, o = optimiser.update(jax.grad(lambda c: jnp.square(make(c) - x).sum())(code), o)
            return (code + change, o), None
        code = jnp.zeros((len(x), self.code_size))
        made = jax.jit(lambda code: make(jax.lax.scan(step, (code, optimiser.init(code)), length=200)[0][0]))(code)
        return self.transform_.inverse(np.asarray(made).swapaxes(1, 2))


class DCGAN(LDCGAN):
    _recurrent = False
