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
