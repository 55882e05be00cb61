"""LSCGAN."""

from collections.abc import Iterator
from functools import partial

import torch
from torch import Tensor, nn

from twins.layers import Conditional
from twins.loop import Batch, Examples, Schedule, Update, adam
from twins.losses import squared_slopes

BATCH_SIZE, CODE_SIZE, WIDTH = 64, 16, 128
ADAM = (1e-3, 0.5, 0.99)
SLOPE_PENALTY = 0.2


class Twin(nn.Module):
    def __init__(self, examples: Examples) -> None:
        super().__init__()
        (size,), classes = examples.shape, examples.classes
        self.generator = Conditional(classes, [CODE_SIZE, WIDTH, WIDTH, size])
        self.discriminator = Conditional(classes, [size, WIDTH, WIDTH, 1])
        self.draw = partial(examples.draw, BATCH_SIZE, code=(CODE_SIZE,))

    def schedules(self) -> Iterator[Schedule]:
        warm_up = Update(self.discriminator_loss, adam(self.discriminator, *ADAM))
        yield Schedule([warm_up], self.draw, anneal=False)
        updates = [
            Update(self.discriminator_loss, adam(self.discriminator, *ADAM)),
            Update(self.generator_loss, adam(self.generator, *ADAM)),
        ]
        yield Schedule(updates, self.draw, averaged=self.generator)

    def discriminator_loss(self, batch: Batch) -> Tensor:
        label, real = batch["label"], batch["x"].requires_grad_()
        with torch.no_grad():
            fake = self.generator(label, batch["code"])
        real_scores, fake_scores = self.discriminator(label, real), self.discriminator(label, fake)
        loss = ((real_scores - 1).square() + fake_scores.square()).mean() / 2
        return loss + SLOPE_PENALTY * squared_slopes(real_scores, real).mean()

    def generator_loss(self, batch: Batch) -> Tensor:
        fake = self.generator(batch["label"], batch["code"])
        return (self.discriminator(batch["label"], fake) - 1).square().mean() / 2
