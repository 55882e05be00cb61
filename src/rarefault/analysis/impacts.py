"""Families of impacts in the envelope spectra, which compete for the lines that they explain."""

from typing import Final

import numpy as np

from rarefault.analysis.block import Block
from rarefault.analysis.combs import CLEAR, NOISE, Comb, best_comb, described, heights_at
from rarefault.analysis.records import UNLOCKED, FamilyLevel
from rarefault.machine import Machine, Signature
from rarefault.signal.lines import PADDING, Peaks, find_peaks
from rarefault.signal.speed import FEWEST_TURNS, MATCH, PLACED, near_mains, peak_errors

PRESENT: Final = 5.0  # The height from which a family takes its lines away from the others.
MAIN_LOBE: Final = 2.0  # Bins on each side of a line, under a Hann window.
SLIP_WIDTH: Final = 0.005  # How far random slip spreads a bearing's lines, as a fraction.
WIDEST_MATCH: Final = 0.05  # In orders. In a few turns, every line is near some shaft harmonic.
USUAL_CAGE: Final = 0.4
UNLOCKED_ORDERS: Final = (1.5, 16.0)
UNLOCKED_FAMILIES: Final = 2
NAMED_FIRST: Final = 1.25  # An unknown family must be this much fuller to come before a named one.
CANDIDATE_PEAKS: Final = 40


def impact_families(
    block: Block, machine: Machine, signatures: list[Signature]
) -> list[FamilyLevel]:
    """A family for each signature, and then the best that are not locked to anything known."""
    spectra = block.view.envelope_spectra
    peaks = find_peaks(spectra.power, spectra.heights, CLEAR - 1)
    everything = spectra.heights.copy()
    free = _without_known_lines(block, machine, peaks)
    low, high = UNLOCKED_ORDERS
    middle, reach = (high + low) / 2, (high - low) / (high + low)
    anywhere = Signature(UNLOCKED, "unknown", middle, (1, 2, 3, 4), (), 0, True, False, reach, 1)

    def heights_for(signature: Signature) -> np.ndarray:
        return free if signature.tolerance else everything

    def search(signature: Signature) -> Comb:
        orders = _candidates(block, free, peaks) if signature is anywhere else None
        return best_comb(block, heights_for(signature), signature, orders)

    # In a few turns, a line at an unknown order cannot be told from the shaft's harmonics.
    resolved = block.turns >= FEWEST_TURNS or np.isnan(block.error)
    waiting, found = [*signatures, *[anywhere] * (UNLOCKED_FAMILIES * resolved)], []
    while waiting:
        combs = [search(signature) for signature in dict.fromkeys(waiting)]
        present = [comb for comb in combs if comb.height > PRESENT]
        if not present:
            masked = (everything - free).max() > 2 * CLEAR
            for comb in combs:
                hidden = _hidden(block, comb.signature, everything) if masked else 0.0
                found.append(described(block, heights_for(comb.signature), comb, hidden))
            break
        winner = max(present, key=_precedence)
        found.append(described(block, heights_for(winner.signature), winner))
        waiting.remove(winner.signature)
        explained = _explained(block, winner, signatures, everything)
        free[:, explained] = np.minimum(free[:, explained], NOISE)
        everything[:, explained] = np.minimum(everything[:, explained], NOISE)
    return found


def _precedence(comb: Comb) -> float:
    """Once-a-turn impacts come last, since a bearing's defect can modulate at shaft speed too."""
    if not comb.signature.tolerance:
        return -1 / comb.fullness
    return comb.fullness / (NAMED_FIRST if comb.signature.fault == UNLOCKED else 1)


def _hidden(block: Block, signature: Signature, everything: np.ndarray) -> float:
    """A bearing's family with the lines of the shafts and the mains counted for it."""
    if signature.fault == UNLOCKED or not signature.tolerance:
        return 0.0
    return max(best_comb(block, everything, signature).height, 0.0)


def _without_known_lines(block: Block, machine: Machine, peaks: Peaks) -> np.ndarray:
    """The heights, less every peak on a harmonic of a shaft, a belt or the mains."""
    heights = block.view.envelope_spectra.heights.copy()
    known = near_mains(peaks.bins, block.view.resolution, block.mains)
    if np.isfinite(block.error):
        spacings = block.turns * np.array([*machine.known_tones().values()])[:, None]
        misses = np.abs(peaks.bins - np.rint(peaks.bins / spacings) * spacings)
        # Where a harmonic's place is not known, a peak near it may as well be a bearing's.
        unsure = block.error * peaks.bins if block.measured else 0
        allowed = MATCH * np.hypot(peak_errors(peaks.heights), unsure) * (unsure < PLACED)
        known |= (misses < np.minimum(allowed, WIDEST_MATCH * spacings)).any(0)
    lobe = np.arange(-PADDING * MAIN_LOBE + 1, PADDING * MAIN_LOBE)
    at = np.rint(PADDING * peaks.bins[known, None] + lobe).astype(int).clip(0, heights.shape[1] - 1)
    heights[peaks.rows[known, None], at] = NOISE
    return heights


def _candidates(block: Block, heights: np.ndarray, peaks: Peaks) -> np.ndarray:
    """The orders of which one of the highest remaining peaks is the first or second harmonic."""
    left = heights[peaks.rows, np.rint(PADDING * peaks.bins).astype(int)]
    orders = peaks.bins[np.argsort(-left)[:CANDIDATE_PEAKS]] / block.turns
    orders = np.concatenate([orders, orders / 2, UNLOCKED_ORDERS[1:]])
    return orders[(orders >= UNLOCKED_ORDERS[0]) & (orders <= UNLOCKED_ORDERS[1])]


def _explained(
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
            beside = (harmonics[:, None] + spacing * np.r_[-4:0, 1:5]).ravel()
            centres.append(beside[heights_at(block, heights, beside).max(0) > CLEAR])
    bins = block.turns * np.concatenate(centres)
    widths = MAIN_LOBE + bins * (SLIP_WIDTH if own.tolerance else 0)
    steps = np.zeros(lines + 1, int)
    for sign in (-1, 1):
        np.add.at(
            steps, np.ceil(PADDING * (bins + sign * widths)).astype(int).clip(0, lines), -sign
        )
    return np.cumsum(steps[:-1]) > 0
