"""Losses that several twins share."""

import torch
import torch.nn.functional as F
from torch import Tensor


def as_real(scores: Tensor) -> Tensor:
    return F.softplus(-scores).mean()


def as_fake(scores: Tensor) -> Tensor:
    return F.softplus(scores).mean()


def squared_slopes(scores: Tensor, *inputs: Tensor) -> Tensor:
    """For each example, the squared length of its score's gradient."""
    slopes = torch.autograd.grad(scores.sum(), inputs, create_graph=True)
    return sum(part.square().flatten(1).sum(1) for part in slopes)


def mean_discrepancy(first: Tensor, second: Tensor, paired: Tensor) -> Tensor:
    rows, mask = torch.cat([first, second]), paired.repeat(2, 2)
    lengths = rows.square().sum(1)
    distances = lengths[:, None] + lengths - 2 * rows @ rows.T
    pairs = mask.sum().clamp(min=1)
    typical = (distances.detach() * mask).sum() / pairs + 1e-6
    kernel = sum(torch.exp(distances / (-width * typical)) for width in (0.25, 1.0, 4.0))
    signs = torch.cat([first.new_ones(len(first)), -first.new_ones(len(second))])
    return 4 * signs @ (kernel * mask) @ signs / pairs
