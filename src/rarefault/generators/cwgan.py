"""CWGAN, the convolutional Wasserstein GAN. See docs/papers/cwgan.md."""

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

from rarefault import nn
from rarefault.classifiers.cnn import ConvBody
from rarefault.classifiers.neural import Network
from rarefault.generators.neural import NeuralGenerator
from rarefault.generators.transforms import Affine
from rarefault.generators.whitening import colouring_filter
from rarefault.nn.losses import cross_entropy, gradient_penalty, mean_discrepancy

STRIDE, CODE_SIZE, RHYTHMS = 16, 16, 4


@dataclass(frozen=True)
class Settings:
    steps: int
    critic_updates: int = 1
    batch: int = 32
    lr: float = 2e-3
    dlr: float = 2e-3
    fm: float = 10.0
    cls: float = 0.1
    width: int = 32
    gp: float = 1.0
    wave: bool = True
    pre: int = 300
    bands: int = 32
    feat: int = 24
    cal: bool = True


class Encoder(eqx.Module):
    first: nn.Conv

    def __init__(self, rng: Rng, channels: int, features: int) -> None:
        self.first = nn.Conv(rng, channels, features, 2 * STRIDE, STRIDE)

    def __call__(self, x: Array) -> Array:
        return jnp.tanh(self.first(x) / 4)


class Decoder(eqx.Module):
    last: nn.ConvTransposed

    def __init__(self, rng: Rng, channels: int, features: int) -> None:
        self.last = nn.ConvTransposed(rng, features, channels, 2 * STRIDE, STRIDE)

    def __call__(self, features: Array) -> Array:
        return self.last(4 * features)


def _filtered(x: Array, response: Array) -> Array:
    return jnp.fft.irfft(jnp.fft.rfft(x, axis=1) * response, x.shape[1], axis=1)


class FeatureGenerator(eqx.Module):
    style: nn.MLP
    rhythm: Array
    shaping: nn.Conv
    second: nn.Conv
    loudness: nn.Dense
    carrier: nn.Conv
    tones: Array

    def __init__(self, rng: Rng, classes: int, positions: int, channels, features: int, width: int) -> None:
        self.style = nn.MLP(rng, [classes + CODE_SIZE, 64, 2 * width + channels * 0])
        self.rhythm = np.zeros((classes, positions // 2 + 1, RHYTHMS), "f")
        self.shaping = nn.Conv(rng, RHYTHMS, width, 5)
        self.second = nn.Conv(rng, width, width, 3)
        self.loudness = nn.Dense(rng, width, 2 * features, gain=0.1)
        self.carrier = nn.Conv(rng, channels, features, 2 * STRIDE, STRIDE)
        self.tones = np.zeros((classes, positions * STRIDE // 2 + 1, channels), "f")

    def __call__(self, label: Array, code: Array, beat: Array, hiss: Array, hum: Array) -> Array:
        gain, shift = jnp.split(self.style(jnp.concatenate([4 * label, code], 1))[:, None], 2, -1)
        beat = _filtered(beat, jnp.exp(5 * jnp.tensordot(label, self.rhythm, 1)))
        beat = beat * jax.lax.rsqrt(jnp.square(beat).mean(1, keepdims=True) + 1e-6)
        hidden = nn.leaky_relu(self.shaping(beat) * (1 + gain) + shift)
        loudness, strikes = jnp.split(self.loudness(nn.leaky_relu(self.second(hidden))), 2, -1)
        share = jax.nn.sigmoid(10 * jnp.tensordot(label, self.tones, 1) - 1)
        phases = jnp.fft.rfft(hum, axis=1)
        steady = jnp.fft.irfft(phases / (jnp.abs(phases) + 1e-6) * jnp.sqrt(share), hum.shape[1], axis=1) * np.sqrt(hum.shape[1])
        hiss = _filtered(hiss, jnp.sqrt(1 - share))
        return jnp.tanh((self.carrier(hiss) * jnp.exp(2 * jnp.tanh(loudness)) + strikes + self.carrier(steady)) / 4)


class Source(eqx.Module):
    generator: FeatureGenerator
    decoder: Decoder
    colour: Array
    samples: int = eqx.field(static=True)

    def white(self, label, *noise):
        return self.decoder(self.generator(label, *noise))[:, : self.samples]

    def paint(self, label, white):
        response = jnp.tensordot(label, self.colour, 1)
        return _filtered(white, jax.lax.complex(response[..., 0], response[..., 1]))

    def __call__(self, label, *noise):
        return self.paint(label, self.white(label, *noise))


def statistics(x: Array, bands: int) -> Array:
    def banded(power, count):
        member = np.arange(power.shape[1]) * count // power.shape[1] == np.arange(count)[:, None]
        return jnp.einsum("blc,kl->bkc", power, member / member.sum(1, keepdims=True).clip(1))

    def power(s):
        lines = jnp.fft.rfft(s, axis=1)
        return (lines.real**2 + lines.imag**2) / s.shape[1]

    lines = power(x)
    energy = jnp.square(x).mean(1, keepdims=True) + 1e-8
    x = x * jax.lax.rsqrt(energy)
    rhythm = power(x * x)[:, 1:65]
    moments = [jnp.abs(x), x**4, x**8]
    parts = [jnp.log(banded(lines, bands) + 1e-8), jnp.log(banded(lines, 8) + 1e-8), jnp.log(energy), (rhythm + 1e-8) ** 0.25,
             *(jnp.log(m.mean(1, keepdims=True) + 1e-8) for m in moments), (x**3).mean(1, keepdims=True), x.mean(1, keepdims=True),
             jnp.sqrt(lines / energy + 1e-8).mean(1, keepdims=True), jnp.square(lines / energy).mean(1, keepdims=True) ** .25]
    return jnp.concatenate(parts, 1).reshape(len(x), -1)


class Critic(eqx.Module):
    convolutions: nn.Stack
    dense: nn.MLP
    wave: bool = eqx.field(static=True)

    def __init__(self, rng: Rng, classes: int, channels: int, stats: int, wave) -> None:
        self.wave = wave
        self.convolutions = nn.Stack([nn.Conv(rng, channels, 16, 32, 16), nn.Conv(rng, 16, 32, 8, 4)])
        self.dense = nn.MLP(rng, [32 + stats + classes, 128, 128, classes])

    def __call__(self, label: Array, views: Any) -> Array:
        x, stats = views
        pooled = self.convolutions(x).mean(1) if self.wave else jnp.zeros((len(x), 32))
        return (self.dense(jnp.concatenate([pooled, stats, 4 * label], 1)) * label).sum(1)


def _views(settings, networks, label, x):
    centre, spread = (label @ part for part in networks["norms"])
    return x, jnp.arcsinh((statistics(x, settings.bands) - centre) / spread / 2) * 2


def _fake(networks, batch):
    source = Source(networks["generator"], networks["decoder"], networks["colour"], batch["x"].shape[1])
    return source(*(batch[name] for name in ("label", "code", "beat", "hiss", "hum")))


def preparation_loss(networks: nn.Networks, batch: nn.Batch) -> nn.Losses:
    response = jnp.tensordot(batch["label"], networks["colour"], 1)
    white = _filtered(batch["x"], 1 / jax.lax.complex(response[..., 0], response[..., 1]))
    rebuilt = networks["decoder"](networks["encoder"](white))[:, : white.shape[1]]
    error = jnp.square(rebuilt - white).mean()
    diagnosis = cross_entropy(networks["cnn"](batch["x"]), batch["label"])
    return error + diagnosis, {"reconstruction": error, "cnn": diagnosis}


def critic_loss(settings, networks: nn.Networks, batch: nn.Batch) -> nn.Losses:
    score = partial(networks["critic"], batch["label"])
    real, fake = (_views(settings, networks, batch["label"], x) for x in (batch["x"], _fake(networks, batch)))
    distance = score(real).mean() - score(fake).mean()
    mix = jax.scipy.special.ndtr(batch["mix"])
    loss = settings.gp * gradient_penalty(score, real, fake, mix) - distance
    return loss, {"discriminator": loss, "wasserstein distance": distance}


def generator_loss(settings, networks: nn.Networks, batch: nn.Batch) -> nn.Losses:
    label = batch["label"]
    real, fake = (_views(settings, networks, label, x) for x in (batch["x"], _fake(networks, batch)))
    adversarial = -networks["critic"](label, fake).mean()
    feature_error = mean_discrepancy(real[1], fake[1], label @ label.T)
    fault_error = cross_entropy(networks["cnn"](fake[0]), label)
    loss = adversarial + settings.fm * feature_error + settings.cls * fault_error
    return loss, {"generator": loss, "feature error": feature_error, "fault error": fault_error}


class CWGAN(NeuralGenerator):
    presets: ClassVar = {"tuned": Settings(1000)}

    def _fit_transform(self, X):
        return Affine(np.zeros(1), np.ones(1))

    def _noise(self):
        channels, samples = self.shape_ if len(self.shape_) == 2 else (1, *self.shape_)
        positions = -(-samples // STRIDE)
        return {"code": (CODE_SIZE,), "beat": (positions, RHYTHMS), "hiss": (positions * STRIDE, channels), "hum": (positions * STRIDE, channels)}

    def _blank(self, rng):
        channels, samples = self.shape_ if len(self.shape_) == 2 else (1, *self.shape_)
        classes, features = len(self.classes_), self._settings.feat * channels
        return Source(FeatureGenerator(rng, classes, -(-samples // STRIDE), channels, features, self._settings.width),
                      Decoder(rng, channels, features), np.zeros((classes, samples // 2 + 1, channels, 2), "f"), samples)

    def _sample(self, codes, rng):
        made = nn.apply(self._network(), *self._generator_inputs(codes, rng))
        return (made * self.loud_[codes] + self.off_[codes]).swapaxes(1, 2)

    def _train(self, Z, codes, rng):
        settings, classes = self._settings, len(self.classes_)
        x = nn.channels_last(Z)
        self.off_ = np.array([x[codes == c].mean((0, 1), keepdims=True)[0] for c in range(classes)])
        self.loud_ = np.array([x[codes == c].std((0, 1), keepdims=True)[0] for c in range(classes)])
        x = (x - self.off_[codes]) / (self.loud_[codes] + 1e-30)
        colour = np.array([colouring_filter(x[codes == c]) for c in range(classes)])
        stats = np.asarray(jax.jit(partial(statistics, bands=settings.bands))(x))
        centre = np.array([stats[codes == c].mean(0) for c in range(classes)])
        spread = np.array([stats[codes == c].std(0) for c in range(classes)]) + 1e-3
        blank = self._blank(rng)
        body = ConvBody(rng, x.shape[2], 32, False)
        networks = {"encoder": Encoder(rng, x.shape[2], settings.feat * x.shape[2]), "decoder": blank.decoder,
                    "cnn": Network(body, nn.Dense(rng, 32, classes)), "colour": np.stack([colour.real, colour.imag], -1).astype("f")}
        update = nn.Update(("encoder", "decoder", "cnn"), preparation_loss, optax.adam(1e-2))
        networks, history = nn.train(nn.Schedule("CWGAN", networks, [update], nn.Draw(x, codes), settings.pre, 32, True), rng)
        networks |= {"generator": eqx.tree_at(lambda g: g.carrier, blank.generator, networks["encoder"].first), "critic": Critic(rng, classes, x.shape[2], stats.shape[1], settings.wave), "norms": (centre.astype("f"), spread.astype("f"))}
        updates = [
            nn.Update(("critic",), partial(critic_loss, settings), optax.adam(settings.dlr, 0.5, 0.9), settings.critic_updates),
            nn.Update(("generator",), partial(generator_loss, settings), optax.adam(settings.lr, 0.5, 0.9)),
        ]
        draw = nn.Draw(x, codes, self.noise_ | {"mix": ()})
        networks, self.history_ = nn.train(nn.Schedule("CWGAN", networks, updates, draw, self._steps, settings.batch, True, ("generator",)), rng)
        self.history_ |= history
        source = Source(networks["generator"], networks["decoder"], networks["colour"], x.shape[1])
        if not settings.cal:
            return source
        every = np.repeat(np.arange(classes), 128)
        made = nn.apply(source, *self._generator_inputs(every, rng))
        colour = colour * colour / np.array([colouring_filter(made[every == c]) for c in range(classes)])
        return eqx.tree_at(lambda s: s.colour, source, np.stack([colour.real, colour.imag], -1).astype("f"))
