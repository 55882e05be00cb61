"""The lines of an envelope spectrum that are already accounted for."""

from typing import Final

import numpy as np

from rarefault.analysis.block import Block
from rarefault.analysis.combs import CLEAR, NOISE, Comb, heights_at
from rarefault.machine import Machine, Signature
from rarefault.signal.lines import PADDING, Peaks
from rarefault.signal.speed import MATCH, PLACED, near_mains, peak_errors

MAIN_LOBE: Final = 2.0  # Bins on each side of a line, under a Hann window.
SHOWS_SIDELOBES: Final = 60.0  # The height of a line some 23 dB over the floor.
SLIP_WIDTH: Final = 0.005  # How far random slip spreads a bearing's lines, as a fraction.
WIDEST_MATCH: Final = 0.05  # In orders. In a few turns, every line is near some shaft harmonic.
LEADING: Final = (1, 2, 6)  # The harmonics that a tone, or an inverter, shows first.
RECORDER_PERIOD: Final = 16  # In samples.
USUAL_CAGE: Final = 0.4
LARGEST_SIDEBAND: Final = 3.0  # Over the height of the family that it is put down to.


def known_peaks(block: Block, machine: Machine, peaks: Peaks) -> tuple[np.ndarray, np.ndarray]:
    """Which peaks lie on a harmonic of the first shaft, and which on one of the mains or a part."""
    families = [
        (near_mains(peaks.bins, block.view.resolution, [supply]), supply / block.view.resolution)
        for supply in block.mains
    ]
    # Interleaved converters and block-wise processing repeat at a simple fraction of the rate.
    spacing = block.view.signal.shape[1] / RECORDER_PERIOD
    families.append((np.abs(peaks.bins - np.rint(peaks.bins / spacing) * spacing) < 0.5, spacing))
    # Where a harmonic's place is not known, a peak near it may as well be a bearing's.
    unsure = block.error * peaks.bins if block.measured else 0
    allowed = MATCH * np.hypot(peak_errors(peaks.heights), unsure) * (unsure < PLACED)
    of_shaft = others = np.zeros(len(peaks.bins), bool)
    for order in machine.known_tones().values() if np.isfinite(block.error) else ():
        spacing = order * block.turns
        misses = np.abs(peaks.bins - np.rint(peaks.bins / spacing) * spacing)
        near = misses < np.minimum(allowed, WIDEST_MATCH * spacing)
        if order == 1:
            of_shaft = near
        elif order < 1:
            # A slow part's harmonics lie so close that only a run of them is surely its own.
            numbers = np.rint(peaks.bins / spacing)
            in_run = np.isin(numbers - 1, numbers[near]) | np.isin(numbers + 1, numbers[near])
            families.append((near & (in_run | (numbers <= max(LEADING))), spacing))
        else:
            families.append((near, spacing))
    for near, spacing in families:
        # High harmonics of something that does not show itself would match peaks by chance.
        if np.isin(np.rint(peaks.bins[near & (peaks.heights > CLEAR)] / spacing), LEADING).any():
            others = others | near
    return of_shaft, others


def without(heights: np.ndarray, peaks: Peaks, dropped: np.ndarray) -> np.ndarray:
    heights = heights.copy()
    for reach, chosen in ((1, dropped), (2, dropped & (peaks.heights > SHOWS_SIDELOBES))):
        lobe = np.arange(1 - PADDING * MAIN_LOBE * reach, PADDING * MAIN_LOBE * reach)
        at = np.rint(PADDING * peaks.bins[chosen, None] + lobe).astype(int)
        heights[peaks.rows[chosen, None], at.clip(0, heights.shape[1] - 1)] = NOISE
    return heights


def explained_by(
    block: Block, comb: Comb, signatures: list[Signature], heights: np.ndarray
) -> np.ndarray:
    """A mask of the lines that a family accounts for.

    Those are its harmonics, and whatever shows of their modulation by the shaft and the cage.
    """
    own = comb.signature
    lines = heights.shape[1]
    harmonics = comb.order * np.arange(int(lines / (PADDING * block.turns * comb.order)) + 2)
    centres = [harmonics[1:]]
    if own.tolerance:
        cages = [s.order for s in signatures if s.component == own.component and s.order < s.shaft]
        cage = cages[0] if cages else USUAL_CAGE * own.shaft
        spacings = (own.shaft, cage * (comb.order / own.order if cages else 1))
        for spacing in spacings:
            beside = harmonics[:, None, None] + spacing * np.outer(np.arange(1, 5), [-1, 1])
            shown = heights_at(block, heights, np.abs(beside)).max(0)
            # Modulation gives sidebands on both sides, and the nearer ones before the farther.
            paired = shown[:, :1].min(-1) > CLEAR - 1
            paired = paired & (shown.max(-1) < LARGEST_SIDEBAND * comb.lines.max())
            centres.append(
                beside[np.logical_and.accumulate(paired & (shown.max(-1) > CLEAR), 1)].ravel()
            )
    bins = block.turns * np.concatenate(centres)
    widths = MAIN_LOBE + bins * (SLIP_WIDTH if own.tolerance else min(block.error, SLIP_WIDTH))
    steps = np.zeros(lines + 1, int)
    for sign in (-1, 1):
        np.add.at(
            steps, np.ceil(PADDING * (bins + sign * widths)).astype(int).clip(0, lines), -sign
        )
    return np.cumsum(steps[:-1]) > 0
