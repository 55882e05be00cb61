"""The trainer that the deep adaptation methods share. Each adds only a loss."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Self

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from numpy.random import Generator as Rng

from rarefault import nn
from rarefault.adaptation.inputs import fused
from rarefault.classifiers.neural import SETTLING_EXAMPLES, NeuralClassifier
from rarefault.classifiers.resnet import STAGE_WIDTHS, ResNetBody
from rarefault.errors import check_choice


@dataclass(frozen=True)
class Settings:
    steps: int
    widths: tuple[int, ...]
    tuned: bool
    gw: float = 0.05
    lw: float = 0.25
    lr: float = 3e-3
    pada: float = 0.0
    places: bool = True
    batch: int = 32
    mute: float = 0.0
    smooth: float = 0.0
    jit: float = 0.0
    stretch: float = 0.0


@dataclass(frozen=True)
class Pass:
    """A batch of source examples and then as many target ones, after the network."""

    features: Array
    probabilities: Array
    source_labels: Array
    ramp: Array  # The paper's λ, which rises from 0 to 1 as training goes on.


class SourceOnly(NeuralClassifier):
    """MAAN's network and input, trained on the source alone: the baseline for any adaptation.

    `inputs` is "both", "time" or "spectrum". `given_lines` says that each window ends with that
    many lines of a spectrum of your own, to be used in place of its Fourier spectrum.
    """

    presets: ClassVar = {
        "tuned": Settings(600, STAGE_WIDTHS, tuned=True),
        "paper": Settings(2000, (64, 128, 256, 512), tuned=False),
    }
    _uses_target = False

    def __init__(
        self,
        steps: int | None = None,
        inputs: str = "both",
        given_lines: int = 0,
        preset: str = "tuned",
        balanced: bool = True,
        random_state: Any = None,
    ) -> None:
        super().__init__(steps, balanced, random_state)
        self.inputs = inputs
        self.given_lines = given_lines
        self.preset = preset

    def fit(self, X: Any, y: Any, X_target: Any = None) -> Self:
        """`X_target` holds unlabelled windows of the same shape; without it, nothing adapts."""
        check_choice("preset", self.preset, self.presets)
        X, codes, weights, rng = self._training_set(X, y)
        target = self._like_training(X_target) if self._uses_target and X_target is not None else None
        self._train(self._adaptation(X, codes, weights, target, rng), rng)
        return self

    def _adversaries(self, rng: Rng, width: int) -> nn.Networks:
        return {}

    def _alignment(self, networks: nn.Networks, seen: Pass) -> nn.Losses:
        """The loss that draws the two domains together."""
        raise NotImplementedError

    def _adaptation(
        self, X: np.ndarray, codes: np.ndarray, weights: np.ndarray, target: Any, rng: Rng
    ) -> nn.Schedule:
        settings, classifier = self.presets[self.preset], self._blank(rng)
        networks = {"classifier": classifier} | self._adversaries(rng, classifier.body.width)
        optimiser = optax.adamw(settings.lr, weight_decay=0.05) if settings.tuned else optax.sgd(0.01, 0.9)
        draw: Callable[[Rng, int], nn.Batch] = nn.Draw(self._inputs(X), codes, weights=weights)
        if target is not None:
            draw = partial(_with_target, draw, self._inputs(target).astype(np.float32))
        if self.inputs == "both":
            draw = partial(_muted, draw, X.shape[-1] - self.given_lines, settings)
        update = nn.Update(tuple(networks), self._loss, optimiser)
        steps = settings.steps if self.steps is None else self.steps
        return nn.Schedule(type(self).__name__, networks, [update], draw, steps, settings.batch, settings.tuned)

    def _loss(self, networks: nn.Networks, batch: nn.Batch) -> nn.Losses:
        classifier, labels = networks["classifier"], batch["label"]
        features = classifier.body(_both_domains(batch, jnp))
        logits = classifier.head(features)
        smooth = self.presets[self.preset].smooth
        loss = nn.losses.cross_entropy(logits[: len(labels)], labels * (1 - smooth) + smooth / labels.shape[1])
        if "target" not in batch:
            return loss, {"class": loss}
        ramp = 2 / (1 + jnp.exp(-10 * batch["progress"])) - 1
        probabilities = jax.lax.stop_gradient(jax.nn.softmax(logits))
        alignment, figures = self._alignment(networks, Pass(features, probabilities, labels, ramp))
        return loss + alignment, {"class": loss} | figures

    def _seen_in_training(self, draw: Callable[[Rng, int], nn.Batch], rng: Rng) -> np.ndarray:
        return _both_domains(draw(rng, SETTLING_EXAMPLES // 2), np)

    def _inputs(self, X: np.ndarray) -> np.ndarray:
        tuned = self.presets[self.preset].tuned
        return nn.channels_last(fused(X, self.inputs, self.given_lines, tuned))

    def _body(self, rng: Rng) -> ResNetBody:
        settings = self.presets[self.preset]
        values = self._inputs(np.zeros((1, *self.shape_))).shape[1]
        return ResNetBody(rng, self._channels, settings.widths, values * settings.places)


def _muted(draw, samples, settings, rng, count):
    batch = draw(rng, count)
    for name in batch.keys() & {"x", "target"}:
        x = batch[name]
        x[rng.random(count) < settings.mute, :samples] = 0
        if settings.stretch:
            lines = x.shape[1] - samples
            at = (np.arange(lines) * (1 + settings.stretch * rng.uniform(-1, 1, (count, 1)))).round().astype(int).clip(max=lines - 1)
            x[:, samples:] = np.take_along_axis(x[:, samples:], at[..., None], 1)
        if settings.jit:
            x[:, samples:] += settings.jit * rng.standard_normal(x[:, samples:].shape, np.float32)
    return batch


def _with_target(draw: nn.Draw, target: np.ndarray, rng: Rng, count: int) -> nn.Batch:
    return draw(rng, count) | {"target": target[rng.integers(len(target), size=count)]}


def _both_domains(batch: nn.Batch, library: Any) -> Any:
    """One batch, so that both domains share their normalisation."""
    return library.concatenate([batch["x"], batch["target"]]) if "target" in batch else batch["x"]
