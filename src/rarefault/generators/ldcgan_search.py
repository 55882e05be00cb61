"""Finding a generator's closest output to a real window, which the paper's measures need."""

from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import optax
from jax import Array


class Search(eqx.Module):
    """Gradient descent on the code, from the nearest of `starts` or the generator's own guess."""

    generator: Any
    weights: Any  # Of each value in a row, so that errors count as they do in z-scores.
    starts: Any  # Codes, or None.
    steps: int = eqx.field(static=True)
    memory: float = eqx.field(static=True)  # Adam's second momentum.

    def __call__(self, label: Array, rows: Array) -> Array:
        def error(code: Array) -> Array:
            return jnp.square((self.generator.decode(label, code) - rows) * self.weights).sum()

        def step(state: Any, _: None) -> tuple[Any, None]:
            code, moments = state
            change, moments = optimiser.update(jax.grad(error)(code), moments)
            return (code + change, moments), None

        optimiser = optax.adam(optax.cosine_decay_schedule(0.2, self.steps), b2=self.memory)
        guess = self._first_guess(label, rows)
        (code, _), _ = jax.lax.scan(step, (guess, optimiser.init(guess)), length=self.steps)
        return self.generator.decode(label, code)

    def _first_guess(self, label: Array, rows: Array) -> Array:
        if self.starts is None:
            return self.generator.first_guess(rows)
        made = self.generator.decode(jnp.tile(label[0], (len(self.starts), 1)), self.starts)
        return self.starts[(jnp.square(made).sum(1) - 2 * rows @ made.T).argmin(1)]
