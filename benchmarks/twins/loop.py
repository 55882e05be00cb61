"""The training loop, and drawing its batches."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.optim.lr_scheduler import CosineAnnealingLR
from torch.optim.swa_utils import get_ema_multi_avg_fn

AVERAGE_SHARE = 0.05
Batch = dict[str, Tensor]
Draw = Callable[[], Batch]


class Examples:
    """The training arrays. Every class is drawn equally often."""

    def __init__(self, X: Tensor, codes: Tensor, target: Tensor | None = None) -> None:
        self.X, self.target, self.labels = X, target, F.one_hot(codes).float()
        self.shape, self.classes = X.shape[1:], self.labels.shape[1]
        self.chances = 1 / codes.bincount()[codes]

    def draw(self, count: int, **noise: tuple[int, ...]) -> Batch:
        rows = torch.multinomial(self.chances, count, replacement=True)
        batch = {"x": self.X[rows], "label": self.labels[rows]}
        for name, shape in noise.items():
            batch[name] = torch.randn(count, *shape, device=self.X.device)
        return batch


@dataclass
class Update:
    loss: Callable[[Batch], Tensor]
    optimiser: torch.optim.Optimizer
    repeats: int = 1

    def descend(self, batch: Batch) -> Tensor:
        self.optimiser.zero_grad()
        loss = self.loss(batch)
        # Naming the inputs spares the gradients of the networks that this update leaves alone.
        loss.backward(inputs=self.optimiser.param_groups[0]["params"])
        self.optimiser.step()
        return loss.detach()


@dataclass
class Schedule:
    updates: list[Update]
    draw: Draw
    anneal: bool = True
    averaged: nn.Module | None = None


def adam(network: nn.Module, rate: float, *betas: float) -> torch.optim.Adam:
    """The fused form, which is PyTorch's fastest."""
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    return torch.optim.Adam(weights, rate, betas, fused=True)


def train(schedule: Schedule, steps: int) -> Iterator[list[Tensor]]:
    """Make one step at a time, giving the loss of each of its batches."""
    updates = schedule.updates
    rates = [CosineAnnealingLR(update.optimiser, steps) for update in updates if schedule.anneal]
    latest = list(schedule.averaged.parameters()) if schedule.averaged else []
    averages = [weight.detach().clone() for weight in latest]
    average = get_ema_multi_avg_fn(1 - min(1, 1 / (AVERAGE_SHARE * steps)))
    for step in range(steps):
        progress = {"progress": step / steps}
        yield [
            update.descend(schedule.draw() | progress)
            for update in updates
            for _ in range(update.repeats)
        ]
        for rate in rates:
            rate.step()
        if latest:
            average(averages, latest, step)
    if latest:
        nn.utils.vector_to_parameters(torch.cat([part.flatten() for part in averages]), latest)
