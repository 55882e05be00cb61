"""The best comb of harmonics near a signature, in any of a block's envelope spectra."""

from typing import Final, NamedTuple

import numpy as np

from rarefault.analysis.block import Block
from rarefault.analysis.records import UNLOCKED, FamilyLevel
from rarefault.machine import Signature
from rarefault.signal.lines import PADDING, family_height
from rarefault.signal.speed import MATCH

CLEAR: Final = 5.0  # The height of a line that is named as evidence.
NOISE: Final = np.float32(np.log(2))  # The median height of noise.
SIDEBAND_WEIGHT: Final = 0.5
# An inverter's supply modulates a motor at 2 and 6 times its frequency, which for 2 to 8 poles lies
# at these orders plus the slip.
DRIVE_ORDERS: Final = (2, 4, 6, 8, 12)
LARGEST_SLIP: Final = 0.05
WANDER: Final = 0.006  # A steady speed is no surer than this.
MODULATION_LINES: Final = 6  # Mere modulation can have this many, so a long comb must have more.


class Comb(NamedTuple):
    signature: Signature
    height: float  # After allowing for the search.
    fullness: float  # The mean log height, by which combs compete for the same lines.
    row: int
    order: float
    spacing: float  # Of its sidebands.
    lines: np.ndarray  # The heights of its harmonics, and then of any sidebands.
    on_harmonic: bool = False  # Its lines are the shaft's harmonics too.


def best_comb(
    block: Block, heights: np.ndarray, signature: Signature, orders: np.ndarray | None = None
) -> Comb:
    """Search the tolerance of the signature and the speed, or else these `orders`."""
    harmonics = np.array(signature.harmonics)
    reach = signature.tolerance + (block.error if orders is None else 0)
    span = signature.order * reach * harmonics[-1] * block.turns  # In bins, each way.
    if orders is None:
        steps = int(PADDING * span + 0.5)
        orders = signature.order * (1 + reach / max(steps, 1) * np.arange(-steps, steps + 1))
    # Where the speed is not known, the sidebands' spacing is off as much as the order is.
    spacings = signature.sidebands * (orders / signature.order) ** (not block.measured)
    wanted = harmonics[:, None] * orders
    if signature.sidebands:
        wanted = np.concatenate([wanted, _sidebands(orders, spacings)])
    lines = heights_at(block, heights, wanted)
    fullness = np.log1p(lines)
    # On a log scale, one strong line cannot stand in for a row of them.
    weights = np.where(np.arange(len(wanted)) < len(harmonics), 1, SIDEBAND_WEIGHT)
    row, best = divmod(int((weights.astype(np.float32) @ fullness).argmax()), len(orders))
    count = len(harmonics)
    ignored = min(count // 2, MODULATION_LINES) if count > 4 else min(count - 1, 1)
    height = family_height(lines[row, : len(harmonics), best], ignored)
    if signature.sidebands:
        height = max(height, family_height(lines[row, :, best], ignored + 1)) - np.log(2)
    height -= np.log(len(heights) * (1 + 2 * span))
    own, beside = fullness[row, :count, best], fullness[row, count:, best]
    # Between two signatures of almost one order, the sidebands decide, and then the nearer.
    tie_break = beside.mean() - np.log(CLEAR) if signature.sidebands else 0
    tie_break -= (
        ((orders[best] / signature.order - 1) / reach) ** 2 / 4 if signature.tolerance else 0
    )
    return Comb(
        signature,
        float(height),
        max(own.mean() + tie_break / 10, 1e-3),
        row,
        orders[best],
        spacings[best],
        lines[row, :, best],
    )


def heights_at(block: Block, heights: np.ndarray, orders: np.ndarray) -> np.ndarray:
    """(rows, *orders.shape). What lies outside the spectrum counts as noise."""
    at = block.lines_at(orders)
    found = heights.take(at, axis=1, mode="clip")
    if (outside := (at <= 0) | (at >= heights.shape[1])).any():
        found[:, outside] = NOISE
    return found


def described(block: Block, comb: Comb, hidden: float = 0.0) -> FamilyLevel:
    view, signature, row = block.view, comb.signature, comb.row
    spectra, shaft = view.envelope_spectra, block.rpm / 60
    orders = comb.order * np.array(signature.harmonics)
    beside = _sidebands(comb.order, comb.spacing).ravel()[: 4 * bool(comb.spacing)]
    clear = orders[comb.lines[: len(orders)] > CLEAR]
    clear_beside = beside[comb.lines[len(orders) :] > CLEAR]
    # A long comb spreads its power over many low lines.
    counted = orders[comb.lines[: len(orders)] > CLEAR * min(4 / len(orders), 1)]
    at = block.lines_at(counted if len(counted) else orders[:1]).clip(
        max=spectra.power.shape[1] - 1
    )
    channel, band = divmod(row, len(view.bands))
    plain = heights_at(block, view.spectrum.heights[channel : channel + 1], clear)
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
        maybe_locked=comb.on_harmonic or _maybe_locked(block, comb, len(clear_beside)),
        hidden=float(hidden),
    )


def _maybe_locked(block: Block, comb: Comb, sidebands: int) -> bool:
    """Whether a family could be a harmonic of the shaft, or of a variable-speed drive.

    A named family is in doubt only if it lacks its sidebands, and a harmonic fits it better.
    """
    signature = comb.signature
    from_harmonic = abs(comb.order / max(round(comb.order), 1) - 1)
    error = max(block.error * (MATCH if block.measured else 1), WANDER)
    if signature.fault == UNLOCKED:
        driven = any(
            -error < comb.order / order - 1 < LARGEST_SLIP + error for order in DRIVE_ORDERS
        )
        return driven or not from_harmonic > error
    from_own = abs(comb.order / signature.order - 1) - signature.tolerance
    return bool(signature.sidebands and not sidebands and from_harmonic < min(from_own, error))


def _sidebands(orders: np.ndarray | float, spacings: np.ndarray | float) -> np.ndarray:
    """The nearest on each side of the first two harmonics, as (4, orders)."""
    return np.array([[1], [1], [2], [2]]) * orders + np.array([[-1], [1], [-1], [1]]) * spacings
