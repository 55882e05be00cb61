"""MAAN."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from twins.layers import MLP, Conv, Stack, batch_norm, pool
from twins.loop import Batch, Examples, Schedule, Update

BATCH_SIZE, SAMPLES, STRIDE = 32, 1024, 16
WIDTHS = (16, 16, 16, 24, 24, 32, 32, 64, 64)
GLOBAL_WEIGHT, LOCAL_WEIGHT, DELAY = 0.25, 0.25, 0.2
SPEED_CHANGE, LINE_NOISE = 0.04, 0.35


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = 1 if inputs == outputs else 2
        self.first, self.second = Conv(inputs, outputs, 3, stride), Conv(outputs, outputs, 3)
        self.norms = nn.ModuleList([batch_norm(outputs), batch_norm(outputs)])
        self.shortcut = nn.Identity() if stride == 1 else Conv(inputs, outputs, 1, stride)

    def forward(self, x: Tensor) -> Tensor:
        change = self.norms[1](self.second(F.relu(self.norms[0](self.first(x)))))
        return F.relu(change + self.shortcut(x))


class Body(nn.Module):
    def __init__(self, channels: int, values: int) -> None:
        super().__init__()
        self.stem = Stack([Conv(channels, WIDTHS[0], 32, STRIDE)], normalised=True)
        self.places = nn.Parameter(torch.zeros(math.ceil(values / STRIDE), WIDTHS[0]))
        self.blocks = nn.Sequential(*(Block(*pair) for pair in pairwise(WIDTHS)))

    def forward(self, x: Tensor) -> Tensor:
        return self.blocks(pool(self.stem(x) + 10 * self.places.T)).mean(2)


class LinearByClass(nn.Module):
    """A dense layer for each class, all in one product."""

    def __init__(self, classes: int, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(classes, inputs, outputs))
        self.bias = nn.Parameter(torch.zeros(classes, outputs))

    def forward(self, x: Tensor) -> Tensor:
        return torch.baddbmm(self.bias[:, None], x, self.weight)


class Twin(nn.Module):
    def __init__(self, examples: Examples) -> None:
        super().__init__()
        self.examples, sizes = examples, [WIDTHS[-1], 32, 32, 1]
        head = nn.Linear(WIDTHS[-1], examples.classes)
        self.classifier = nn.ModuleDict({"body": Body(*examples.shape), "head": head})
        self.add_module("global", MLP(sizes))
        self.local = MLP(sizes, dense=partial(LinearByClass, examples.classes))

    def schedules(self) -> Iterator[Schedule]:
        optimiser = torch.optim.AdamW(
            self.parameters(), 3e-3, (0.5, 0.999), weight_decay=0.05, fused=True
        )
        yield Schedule([Update(self.loss, optimiser)], self.draw)

    def draw(self) -> Batch:
        batch, target = self.examples.draw(BATCH_SIZE), self.examples.target
        unlabelled = target[torch.randint(len(target), (BATCH_SIZE,), device=target.device)]
        batch["x"], batch["target"] = varied(torch.cat([batch["x"], unlabelled])).chunk(2)
        return batch

    def loss(self, batch: Batch) -> Tensor:
        features = self.classifier.body(torch.cat([batch["x"], batch["target"]]))
        logits = self.classifier.head(features)
        probabilities = logits.detach().softmax(1)
        progress = max(batch["progress"] - DELAY, 0) / (1 - DELAY)
        ramp = 2 / (1 + math.exp(-10 * progress)) - 1
        opposed = features.view_as(features)
        opposed.register_hook(lambda gradient: -ramp * gradient)
        overall = domain_loss(self.get_submodule("global")(opposed))
        local = domain_loss(self.local(probabilities.T[:, :, None] * opposed))
        class_loss = F.cross_entropy(logits[:BATCH_SIZE], batch["label"])
        return class_loss + GLOBAL_WEIGHT * overall + LOCAL_WEIGHT * local


def domain_loss(scores: Tensor) -> Tensor:
    source, target = scores.squeeze(-1).chunk(2, dim=-1)
    return (F.softplus(source) + F.softplus(-target)).sum() / (2 * BATCH_SIZE)


def varied(windows: Tensor) -> Tensor:
    """Shift the samples and flip their sign; move the spectral lines and add noise to them."""
    count, lines, device = len(windows), windows.shape[2] - SAMPLES, windows.device
    shift, flip, change = torch.rand(3, count, 1, 1, device=device)
    shifted = (torch.arange(SAMPLES, device=device) + (SAMPLES * shift).long()) % SAMPLES
    speed = 1 + SPEED_CHANGE * (2 * change - 1)
    moved = (torch.arange(lines, device=device) * speed + 0.5).long().clamp(max=lines - 1)
    places = torch.cat([shifted, SAMPLES + moved], 2).expand_as(windows)
    time, spectrum = windows.gather(2, places).split([SAMPLES, lines], 2)
    noise = LINE_NOISE * torch.randn_like(spectrum)
    return torch.cat([time * (flip - 0.5).sign(), spectrum + noise], 2)
