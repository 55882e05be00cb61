"""L-DCGAN."""

import math
from collections.abc import Iterator
from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from twins.layers import Conditional, Conv, pool
from twins.loop import Batch, Examples, Schedule, Update, adam
from twins.losses import as_fake, as_real, mean_discrepancy, squared_slopes

WINDOW = CHANNELS, SAMPLES = 3, 72
BATCH_SIZE, CODE_SIZE, UNITS, WIDTH = 32, 16, 32, 128
POSITIONS, NOISE_CHANNELS = 24, 8
ADAM = (1e-3, 0.5, 0.99)
TRUNK_WEIGHT, SLOPE_PENALTY, REBUILDING_WEIGHT = 0.3, 0.1, 3.0
DISCREPANCY_WEIGHT = 3.0


class Trunk(nn.Module):
    """From (batch, channels, samples) to (batch, positions, units)."""

    def __init__(self, channels: int, stride: int) -> None:
        super().__init__()
        first = Conv(channels, UNITS // 2, 3 * stride, stride)
        self.convolutions = nn.ModuleList([first, Conv(UNITS // 2, UNITS, 3)])
        self.memories = nn.LSTM(UNITS, UNITS, num_layers=2, batch_first=True)

    def forward(self, x: Tensor) -> Tensor:
        for convolution in self.convolutions:
            x = pool(F.relu(convolution(x)))
        return self.memories(x.mT)[0]


class Generator(nn.Module):
    def __init__(self, classes: int, size: int) -> None:
        super().__init__()
        self.mapping = Conditional(classes, [CODE_SIZE, WIDTH, WIDTH, CODE_SIZE])
        self.entry = nn.Linear(classes + CODE_SIZE, POSITIONS * NOISE_CHANNELS)
        self.trunk = Trunk(NOISE_CHANNELS, 1)
        self.dense = nn.Linear(POSITIONS // 4 * UNITS, size)
        self.shortcut = nn.Buffer(torch.zeros(CODE_SIZE, size))

    def forward(self, label: Tensor, code: Tensor) -> Tensor:
        sequence = self.entry(torch.cat([label, code], 1)).unflatten(1, (POSITIONS, -1)).mT
        return code @ self.shortcut + self.dense(self.trunk(sequence).flatten(1))

    def bend(self, label: Tensor, noise: Tensor) -> Tensor:
        return noise + self.mapping(label, noise) / 2

    def first_guess(self, rows: Tensor) -> Tensor:
        return rows @ self.shortcut.T / (self.shortcut.square().sum(1) + 1e-12)


class Discriminator(nn.Module):
    def __init__(self, classes: int, size: int) -> None:
        super().__init__()
        self.trunk = Trunk(CHANNELS, math.ceil(SAMPLES / POSITIONS))
        self.dense = nn.Linear(UNITS, classes)
        self.shortcut = Conditional(classes, [size, WIDTH, WIDTH, 1])

    def forward(self, label: Tensor, window: Tensor, rows: Tensor) -> Tensor:
        score = (self.dense(self.trunk(window).mean(1)) * label).sum(1)
        return TRUNK_WEIGHT * score + self.shortcut(label, rows).squeeze(1)


class Twin(nn.Module):
    def __init__(self, examples: Examples) -> None:
        super().__init__()
        (size,), classes = examples.shape, examples.classes
        self.generator, self.discriminator = Generator(classes, size), Discriminator(classes, size)
        self.axes = nn.Buffer(torch.zeros(size, SAMPLES, CHANNELS))
        self.draw = partial(examples.draw, BATCH_SIZE, noise=(CODE_SIZE,), blur=WINDOW)

    def schedules(self) -> Iterator[Schedule]:
        updates = [
            Update(self.discriminator_loss, adam(self.discriminator, *ADAM)),
            Update(self.generator_loss, adam(self.generator, *ADAM)),
        ]
        yield Schedule(updates, self.draw, averaged=self.generator)

    def discriminator_loss(self, batch: Batch) -> Tensor:
        label, real = batch["label"], batch["x"]
        with torch.no_grad():
            fake = self.generator(label, self.generator.bend(label, batch["noise"]))
        rows = torch.cat([real, fake])
        windows = self.windows(rows) + batch["blur"].repeat(2, 1, 1)
        real_scores, fake_scores = self.discriminator(label.repeat(2, 1), windows, rows).chunk(2)
        real = real.detach().requires_grad_()
        slopes = squared_slopes(self.discriminator.shortcut(label, real), real)
        return as_real(real_scores) + as_fake(fake_scores) + SLOPE_PENALTY * slopes.mean()

    def generator_loss(self, batch: Batch) -> Tensor:
        generator, label, real = self.generator, batch["label"], batch["x"]
        codes = torch.cat([generator.bend(label, batch["noise"]), generator.first_guess(real)])
        fake, rebuilt = generator(label.repeat(2, 1), codes).chunk(2)
        scores = self.discriminator(label, self.windows(fake) + batch["blur"], fake)
        error = self.windows(rebuilt - real).square().mean()
        paired = label @ label.T * (1 - torch.eye(len(label), device=label.device))
        discrepancy = mean_discrepancy(real, fake, paired)
        return as_real(scores) + REBUILDING_WEIGHT * error + DISCREPANCY_WEIGHT * discrepancy

    def windows(self, rows: Tensor) -> Tensor:
        return torch.tensordot(rows, self.axes, 1).mT
