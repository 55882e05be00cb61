"""A small convolutional classifier with a wide first kernel."""

import equinox as eqx
from jax import Array
from numpy.random import Generator as Rng

from rarefault import nn
from rarefault.classifiers.neural import NeuralClassifier


class ConvBody(eqx.Module):
    """A filter bank, three halving convolutions and an average over time."""

    layers: nn.Stack
    width: int = eqx.field(static=True)

    def __init__(self, rng: Rng, channels: int, width: int = 64, normalised: bool = True) -> None:
        half = width // 2
        shapes = [
            (channels, half, 64, 16),
            (half, half, 4, 2),
            (half, width, 4, 2),
            (width, width, 4, 2),
        ]
        self.layers = nn.Stack([nn.Conv(rng, *shape) for shape in shapes], normalised)
        self.width = width

    def __call__(self, x: Array) -> Array:
        return self.layers(x).mean(1)


class CNN(NeuralClassifier):
    """The diagnosis CNN of the CWGAN paper's comparison. Use it where windows are plentiful."""

    def _body(self, rng: Rng) -> ConvBody:
        return ConvBody(rng, self._channels)
