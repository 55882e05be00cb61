"""The best comb of harmonics near a signature, in any of a block's envelope spectra."""

from typing import Final, NamedTuple

import numpy as np

from rarefault.analysis.block import Block
from rarefault.analysis.records import FamilyLevel
from rarefault.machine import Signature
from rarefault.signal.lines import PADDING, family_height
from rarefault.signal.speed import MATCH

CLEAR: Final = 5.0  # The height of a line that is named as evidence.
NOISE: Final = np.float32(np.log(2))  # The median height of noise.
LINES_NEEDED: Final = 3  # A longer comb is judged by as many of its lowest lines.


class Comb(NamedTuple):
    signature: Signature
    height: float  # After allowing for the search.
    fullness: float  # The mean log height, by which combs compete for the same lines.
    row: int
    order: float
    spacing: float  # Of its sidebands.


def best_comb(
    block: Block, heights: np.ndarray, signature: Signature, orders: np.ndarray | None = None
) -> Comb:
    """Search the tolerance of the signature and the speed, or else these `orders`."""
    harmonics = np.array(signature.harmonics)
    reach = signature.tolerance + block.error
    if orders is None:
        span = signature.order * reach * harmonics.max() * block.turns  # In bins, each way.
        steps = int(PADDING * span + 0.5)
        orders = signature.order * (1 + reach * np.arange(-steps, steps + 1) / max(steps, 1))
    else:
        span = signature.order * signature.tolerance * harmonics.max() * block.turns
    lines = heights_at(block, heights, orders[:, None] * harmonics)
    ignored = max(len(harmonics) - LINES_NEEDED, min(len(harmonics) - 1, 1))
    found = family_height(lines, ignored)
    fullness = np.log1p(lines).mean(-1)
    spacings = signature.sidebands * (
        1 + 0 * orders if block.measured else orders / signature.order
    )
    if signature.sidebands:
        beside = heights_at(block, heights, _sidebands(orders, spacings))
        both = family_height(np.concatenate([lines, beside], axis=-1), ignored + 1)
        found = np.maximum(found, both) - np.log(2)
    row, best = np.unravel_index((fullness * np.maximum(found, 0.1)).argmax(), found.shape)
    height = found[row, best] - np.log(len(heights) * (1 + 2 * span))
    return Comb(signature, height, fullness[row, best], int(row), orders[best], spacings[best])


def heights_at(block: Block, heights: np.ndarray, orders: np.ndarray) -> np.ndarray:
    """(rows, *orders.shape). What lies outside the spectrum counts as noise."""
    at = block.lines_at(orders)
    inside = (at > 0) & (at < heights.shape[1])
    return np.where(inside, heights.take(at, axis=1, mode="clip"), NOISE)


def described(block: Block, heights: np.ndarray, comb: Comb, hidden: float = 0.0) -> FamilyLevel:
    view, signature, row = block.view, comb.signature, comb.row
    spectra, shaft = view.envelope_spectra, block.rpm / 60
    orders = comb.order * np.array(signature.harmonics)
    beside = _sidebands(np.array([comb.order]), np.array([comb.spacing]))[0][
        : 4 * (comb.spacing > 0)
    ]
    clear, clear_beside = (
        where[heights_at(block, heights[row : row + 1], where)[0] > CLEAR]
        for where in (orders, beside)
    )
    at = block.lines_at(clear if len(clear) else orders[:1]).clip(max=heights.shape[1] - 1)
    channel, band = divmod(row, len(view.bands))
    plain = heights_at(block, view.spectrum.heights[channel : channel + 1], clear)
    speed_error = block.error * (MATCH if block.measured else 1)
    low, high = view.bands[band] * view.resolution
    return FamilyLevel(
        signature.fault,
        signature.component,
        impacts=True,
        height=max(float(comb.height), 0.0),
        order=float(comb.order),
        frequency=float(comb.order * shaft),
        level=float(10 * np.log10(max((spectra.power[row, at] / spectra.floor[row, at]).max(), 1))),
        depth=float(np.sqrt(spectra.power[row, at].sum())),
        lines=tuple((clear * shaft).tolist()),
        sidebands=tuple((clear_beside * shaft).tolist()),
        channel=channel,
        band=(float(low), float(high)),
        in_spectrum=bool((plain > 2 * CLEAR).sum() > 1),
        maybe_locked=not abs(comb.order / max(round(comb.order), 1) - 1) > speed_error,
        hidden=float(hidden),
    )


def _sidebands(orders: np.ndarray, spacings: np.ndarray) -> np.ndarray:
    """The nearest on each side of the first two harmonics."""
    return np.outer(orders, [1, 1, 2, 2]) + np.outer(spacings, [-1, 1, -1, 1])
