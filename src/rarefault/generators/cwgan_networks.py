"""CWGAN's networks, on (batch, samples, channels)."""

from typing import Final

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.random import Generator as Rng

from rarefault import nn
from rarefault.generators.spectra import class_filtered, filtered

STRIDE: Final = 16  # Samples for each position in a feature map.
FEATURES: Final = 24  # For each channel: enough to hold STRIDE samples of white noise.
HEADROOM: Final = 4  # Keeps all but the sharpest impacts off the flat ends of the tanh.
CODE_SIZE: Final = 16
OSCILLATORS: Final = 4
WIDTH: Final = 32


class Encoder(eqx.Module):
    convolution: nn.Conv

    def __init__(self, rng: Rng, channels: int) -> None:
        self.convolution = nn.Conv(rng, channels, FEATURES * channels, 2 * STRIDE, STRIDE)

    def __call__(self, x: Array) -> Array:
        return jnp.tanh(self.convolution(x) / HEADROOM)


class Decoder(eqx.Module):
    convolution: nn.ConvTransposed
    samples: int = eqx.field(static=True)

    def __init__(self, rng: Rng, channels: int, samples: int) -> None:
        self.convolution = nn.ConvTransposed(rng, FEATURES * channels, channels, 2 * STRIDE, STRIDE)
        self.samples = samples

    def __call__(self, features: Array) -> Array:
        return self.convolution(HEADROOM * features)[:, : self.samples]


class FeatureGenerator(eqx.Module):
    """Turns noise into features: white noise under a changing envelope, plus steady tones.

    The envelope comes from convolutions on noise and on oscillators of random phase. `frequencies`
    are the oscillators' own, which are fixed, and `tones` holds each spectral line's tonal share.
    """

    style: nn.MLP
    shaping: nn.Conv
    envelope: nn.Stack
    spreading: nn.Dense
    last: Encoder
    frequencies: Array
    depths: Array
    tones: Array

    def __init__(self, rng: Rng, classes: int, channels: int, samples: int) -> None:
        self.style = nn.MLP(rng, [classes + CODE_SIZE, 64, 2 * WIDTH])
        self.shaping = nn.Conv(rng, 3 * OSCILLATORS, WIDTH, 3)
        self.envelope = nn.Stack([nn.Conv(rng, WIDTH, WIDTH, 3)])
        self.spreading = nn.Dense(rng, WIDTH, STRIDE, gain=0.1)
        self.last = Encoder(rng, channels)
        self.frequencies, self.depths = (
            nn.constant((classes, OSCILLATORS)),
            nn.constant((classes, OSCILLATORS)),
        )
        self.tones = nn.constant((classes, samples // 2 + 1, channels))

    def __call__(
        self, label: Array, code: Array, drive: Array, white: Array, tonal: Array
    ) -> Array:
        samples = white.shape[1]
        # Gains on `tones` and `depths` let them cross their whole range in a short training.
        share = jax.nn.sigmoid(10 * jnp.tensordot(label, self.tones, 1) - 1)
        lines = jnp.fft.rfft(tonal, axis=1)
        even = lines * jax.lax.rsqrt((lines.real**2 + lines.imag**2 + 1e-12) / samples)
        steady = jnp.fft.irfft(even * jnp.sqrt(share), samples, axis=1)
        envelope = self._envelope(label, code, drive)[:, :samples, None]
        return self.last(filtered(white, jnp.sqrt(1 - share + 1e-6)) * envelope + steady)

    def _envelope(self, label: Array, code: Array, drive: Array) -> Array:
        frequencies = label @ jax.lax.stop_gradient(self.frequencies)
        times = STRIDE * np.arange(drive.shape[1], dtype=np.float32)[:, None]
        angles = 2 * np.pi * (frequencies[:, None] * times + 10 * code[:, None, :OSCILLATORS])
        waves = jnp.concatenate([jnp.sin(angles), jnp.cos(angles), drive / 2], -1)
        gain, shift = jnp.split(self.style(jnp.concatenate([4 * label, code], 1))[:, None], 2, -1)
        shaped = self.envelope(nn.leaky_relu(self.shaping(waves) * (1 + gain) + shift))
        swing = (5 * (label @ self.depths)[:, None] * jnp.cos(angles)).sum(-1, keepdims=True)
        return jnp.exp(3 * jnp.tanh((self.spreading(shaped) + swing) / 2)).reshape(len(code), -1)


class Source(eqx.Module):
    """All that sampling needs: noise to features, to a white signal, to its class's spectrum."""

    generator: FeatureGenerator
    decoder: Decoder
    filters: Array

    def __call__(self, label: Array, *noise: Array) -> Array:
        white = self.decoder(self.generator(label, *noise))
        return class_filtered(white, label, self.filters).swapaxes(1, 2)


class Critic(eqx.Module):
    """Scores a window, and its statistics, as an example of its class."""

    convolutions: nn.Stack
    dense: nn.MLP

    def __init__(self, rng: Rng, classes: int, channels: int, statistics: int) -> None:
        layers = [nn.Conv(rng, channels, 16, 2 * STRIDE, STRIDE), nn.Conv(rng, 16, WIDTH, 8, 4)]
        self.convolutions = nn.Stack(layers)
        self.dense = nn.MLP(rng, [WIDTH + statistics + classes, 128, 128, classes])

    def __call__(self, label: Array, views: tuple[Array, Array]) -> Array:
        x, statistics = views
        seen = jnp.concatenate([self.convolutions(x).mean(1), statistics, 4 * label], 1)
        return (self.dense(seen) * label).sum(1)
