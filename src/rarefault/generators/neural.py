"""What the neural generators share: presets, input transforms, stored weights and sampling."""

from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator as Rng

from rarefault import nn
from rarefault.errors import InputError, check_choice
from rarefault.generators.base import Generator


class NeuralGenerator(Generator):
    """A method gives its `presets`, input transform, generating network and schedule.

    `steps` overrides the preset's training length. `history_` holds the losses at every step.
    """

    presets: ClassVar[dict[str, Any]]

    def __init__(
        self, steps: int | None = None, preset: str = "tuned", random_state: Any = None
    ) -> None:
        self.steps = steps
        self.preset = preset
        self.random_state = random_state

    def _fit_transform(self, X: np.ndarray) -> Any:
        """An object with `forward(X, rng)` and `inverse(Z)`."""
        raise NotImplementedError

    def _noise(self) -> dict[str, tuple[int, ...]]:
        """The shapes of the normal noise that the generator takes after the one-hot label."""
        raise NotImplementedError

    def _blank(self, rng: Rng) -> Any:
        """The untrained generator."""
        raise NotImplementedError

    def _train(self, Z: np.ndarray, codes: np.ndarray, rng: Rng) -> Any:
        """The trained generator."""
        raise NotImplementedError

    def _fit(self, X: np.ndarray, codes: np.ndarray, rng: Rng) -> None:
        check_choice("preset", self.preset, self.presets)
        self.transform_ = self._fit_transform(X)
        Z = self.transform_.forward(X, rng)
        if np.isnan(Z).any():
            raise InputError(
                f"This {type(self).__name__} cannot learn from empty cells (NaN). "
                "CAAE with its default preset can, and so can Synthesizer."
            )
        self.learned_shape_ = Z.shape[1:]
        self.noise_ = self._noise()
        self.weights_ = nn.weights_of(self._train(Z, codes, rng))

    def _sample(self, codes: np.ndarray, rng: Rng) -> np.ndarray:
        made = nn.apply(self._network(), *self._generator_inputs(codes, rng))
        return self.transform_.inverse(made.astype(float).reshape(-1, *self.learned_shape_))

    def _generator_inputs(self, codes: np.ndarray, rng: Rng) -> list[np.ndarray]:
        labels = np.eye(len(self.classes_), dtype=np.float32)[codes]
        return [labels, *nn.normal_noise(rng, len(codes), self.noise_).values()]

    def _network(self) -> Any:
        return nn.restore(self._blank(np.random.default_rng(0)), self.weights_)

    @property
    def _settings(self) -> Any:
        return self.presets[self.preset]

    @property
    def _steps(self) -> int:
        return self._settings.steps if self.steps is None else self.steps
