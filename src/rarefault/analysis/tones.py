"""Lines of the plain spectrum: the velocity at given orders, and the sidebands of a gear mesh."""

from typing import Final

import numpy as np

from rarefault.analysis.block import Block
from rarefault.analysis.combs import CLEAR
from rarefault.analysis.records import FamilyLevel
from rarefault.machine import Machine, Signature
from rarefault.signal.lines import PADDING, family_height
from rarefault.signal.numerics import TINY

SIDEBANDS: Final = np.r_[-6:0, 1:7]
LOPSIDED: Final = 3.0
RESOLVED_BINS: Final = 3.0  # Sidebands must be this far apart to be told from their carrier.


def tones_at(block: Block, orders: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The RMS of each channel at these orders, and of the noise there; NaN past the spectrum."""
    view = block.view
    at = _highest_near(block, orders, view.spectrum.power, min(block.error, 0.01))
    inside = np.where(block.lines_at(orders) < view.spectrum.power.shape[1], view.scale, np.nan)
    power, floor = (
        np.take_along_axis(a, at, 1) for a in (view.spectrum.power, view.spectrum.floor)
    )
    return inside * np.sqrt(power / 2), inside * np.sqrt(floor / 2)


def sideband_family(block: Block, machine: Machine, signature: Signature) -> FamilyLevel | None:
    """The sidebands around a carrier's harmonics, on the channel where they are strongest.

    Their `depth` is the sum of their amplitudes over the sum of the carriers'. It is None where
    the carrier is past the spectrum, or the sidebands are not resolved.
    """
    spectrum = block.view.spectrum
    top = spectrum.power.shape[1] / (PADDING * block.turns)
    carriers = np.array([o for o in signature.orders if o + 7 * signature.sidebands < top])
    if not len(carriers) or signature.sidebands * block.turns < RESOLVED_BINS:
        return None
    # The carrier shows the speed more exactly than the shaft's low harmonics do.
    total = spectrum.power.sum(0, keepdims=True)
    near = _highest_near(block, carriers, total, 3 * block.error if block.measured else block.error)
    strongest = total[0, near[0]].argmax()
    speed = near[0, strongest] / (PADDING * block.turns * carriers[strongest])
    orders = carriers[:, None] + signature.sidebands * SIDEBANDS
    at = block.lines_at(orders * speed).clip(1, spectrum.power.shape[1] - 1)
    foreign = _of_other_parts(block, machine, signature, carriers, orders)
    heights = np.where(foreign, 0, spectrum.heights[:, at])
    amplitudes = np.sqrt(spectrum.power[:, at])
    # A line with nothing opposite is more likely some other tone than a sideband.
    sidebands = (np.minimum(amplitudes, LOPSIDED * amplitudes[..., ::-1]) * (heights > CLEAR)).sum(
        (1, 2)
    )
    at_carriers = block.lines_at(carriers * speed).clip(1, spectrum.power.shape[1] - 1)
    depths = sidebands / (np.sqrt(spectrum.power[:, at_carriers]).sum(1) + TINY)
    # Eccentricity gives every gear a pair or two, so it takes more than four.
    found = family_height(heights, ignored=4).max(1) - np.log(heights[..., 0].size)
    channel = int((depths * (found > min(CLEAR, found.max() - 1))).argmax())
    shaft = speed * block.rpm / 60
    return FamilyLevel(
        signature.fault,
        signature.component,
        impacts=False,
        height=max(float(found[channel]), 0.0),
        order=signature.order,
        frequency=float(signature.order * shaft),
        level=float(20 * np.log10(max(depths[channel], 1e-5))),
        depth=float(depths[channel]),
        sidebands=tuple((orders[heights[channel] > CLEAR] * shaft).tolist()),
        channel=channel,
    )


def _of_other_parts(
    block: Block, machine: Machine, own: Signature, carriers: np.ndarray, orders: np.ndarray
) -> np.ndarray:
    """Which sidebands lie on another part's tone, or on a nearer sideband of the other gear."""
    others = [
        tone * np.arange(1, 4) for tone in machine.known_tones().values() if tone != own.order
    ]
    for mate in machine.fault_signatures():
        if mate.carrier and mate.order == own.order and mate.sidebands > own.sidebands:
            others.append((carriers[:, None] + mate.sidebands * SIDEBANDS).ravel())
    return (np.abs(orders[..., None] - np.concatenate(others)) * block.turns < 1.5).any(-1)


def _highest_near(block: Block, orders: np.ndarray, power: np.ndarray, error: float) -> np.ndarray:
    """For each row and order, the position of the highest line within the speed's error."""
    centres = block.lines_at(orders)
    reaches = np.maximum(np.rint(centres * error), 1)
    offsets = np.arange(-int(reaches.max()), int(reaches.max()) + 1)
    at = centres[:, None] + offsets.clip(-reaches[:, None], reaches[:, None]).astype(int)
    at = at.clip(1, power.shape[1] - 1)
    return at[np.arange(len(orders)), power[:, at].argmax(-1)]
