"""Layers on (batch, channels, samples), named as rarefault names them so that weights copy over."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

LEAK = 0.2


class Conv(nn.Conv1d):
    """With "same" padding at any stride; `nn.Conv1d` offers it at stride 1 only."""

    def forward(self, x: Tensor) -> Tensor:
        (width,), (stride,) = self.kernel_size, self.stride
        padding = max(width - (x.shape[2] % stride or stride), 0)
        if padding % 2:
            x = F.pad(x, (0, 1))
        return F.conv1d(x, self.weight, self.bias, stride, padding // 2)


def batch_norm(channels: int) -> nn.BatchNorm1d:
    return nn.BatchNorm1d(channels, track_running_stats=False)


def pool(x: Tensor) -> Tensor:
    return F.max_pool1d(x, 2, ceil_mode=True)


class Stack(nn.Module):
    def __init__(self, layers: Sequence[nn.Module], normalised: bool = False) -> None:
        super().__init__()
        self.layers = nn.ModuleList(layers)
        self.norms = nn.ModuleList(batch_norm(len(layer.bias)) for layer in layers if normalised)

    def forward(self, x: Tensor) -> Tensor:
        for number, layer in enumerate(self.layers):
            x = F.leaky_relu(self.norms[number](layer(x)) if self.norms else layer(x), LEAK)
        return x


class MLP(nn.Module):
    def __init__(
        self,
        sizes: Sequence[int],
        normalised: bool = False,
        dense: Callable[[int, int], nn.Module] = nn.Linear,
    ) -> None:
        super().__init__()
        self.hidden = Stack([dense(*pair) for pair in pairwise(sizes[:-1])], normalised)
        self.head = dense(sizes[-2], sizes[-1])

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.hidden(x))


class Conditional(nn.Module):
    def __init__(self, classes: int, sizes: Sequence[int]) -> None:
        super().__init__()
        self.layers = MLP([sizes[0] + classes, *sizes[1:]])

    def forward(self, label: Tensor, rows: Tensor) -> Tensor:
        return self.layers(torch.cat([rows, label * (rows.shape[1] ** 0.5 / 2)], 1))


def copy_weights(network: nn.Module, weights: dict[str, Tensor]) -> None:
    """Load rarefault's weights. Any that is missing, left over or of another shape is an error."""
    state = dict(weights)
    for name, layer in network.named_modules():
        match layer:
            case nn.Linear():
                state[f"{name}.weight"] = state[f"{name}.weight"].T
            case nn.Conv1d() | nn.ConvTranspose1d():
                state[f"{name}.weight"] = state.pop(f"{name}.kernel").permute(2, 1, 0)
            case nn.BatchNorm1d():
                state[f"{name}.weight"] = state.pop(f"{name}.scale")
                state[f"{name}.bias"] = state.pop(f"{name}.shift")
            case nn.LSTM():
                _copy_memories(name, layer, state)
    network.load_state_dict(state)


def _copy_memories(name: str, lstm: nn.LSTM, state: dict[str, Tensor]) -> None:
    """PyTorch's second bias, held fixed, stands for the 1 that rarefault adds to forget gates."""
    open_forget_gate = torch.tensor([0.0, 1, 0, 0]).repeat_interleave(lstm.hidden_size)
    for depth in range(lstm.num_layers):
        state[f"{name}.weight_ih_l{depth}"] = state.pop(f"{name}.{depth}.entry.weight").T
        state[f"{name}.bias_ih_l{depth}"] = state.pop(f"{name}.{depth}.entry.bias")
        state[f"{name}.weight_hh_l{depth}"] = state.pop(f"{name}.{depth}.recurrent").T
        state[f"{name}.bias_hh_l{depth}"] = open_forget_gate
        getattr(lstm, f"bias_hh_l{depth}").requires_grad_(False)
