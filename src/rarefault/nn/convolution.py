"""One-dimensional convolution as slices and one matmul, on (batch, samples, channels).

Inside a compiled loop on a CPU, XLA's own convolution trains many times slower than this.
"""

import jax
from jax import Array

from rarefault.nn.arrays import library_of


def convolve(x: Array, kernel: Array, stride: int = 1) -> Array:
    """Cross-correlate with a (width, inputs, outputs) kernel, padded as `lax` pads for SAME."""
    batch, samples, inputs = x.shape
    width, _, outputs = kernel.shape
    positions, taps = -(-samples // stride), -(-width // stride)
    before = max((positions - 1) * stride + width - samples, 0) // 2
    after = (positions + taps - 1) * stride - samples - before
    # Folding each stride into the channels makes every slice contiguous.
    xp = library_of(x)
    padded = xp.pad(x, ((0, 0), (before, max(after, 0)), (0, 0)))[:, : before + samples + after]
    blocks = padded.reshape(batch, -1, stride * inputs)
    patches = xp.concatenate([blocks[:, tap : tap + positions] for tap in range(taps)], axis=-1)
    flat = patches[..., : width * inputs].reshape(-1, width * inputs)
    return (flat @ kernel.reshape(-1, outputs)).reshape(batch, positions, outputs)


def convolve_transposed(x: Array, kernel: Array, stride: int = 1) -> Array:
    """The transpose of `convolve`, `stride` times as long. Kernel: (width, outputs, inputs)."""
    batch, positions, _ = x.shape
    longer = jax.ShapeDtypeStruct((batch, positions * stride, kernel.shape[1]), x.dtype)
    return jax.linear_transpose(lambda signal: convolve(signal, kernel, stride), longer)(x)[0]
