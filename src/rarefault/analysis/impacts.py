"""Families of impacts in the envelope spectra, which compete for the lines that they explain."""

from dataclasses import replace
from typing import Final

import numpy as np

from rarefault.analysis.block import Block
from rarefault.analysis.combs import CLEAR, NOISE, Comb, best_comb, described, heights_at
from rarefault.analysis.known_lines import SLIP_WIDTH, explained_by, known_peaks, without
from rarefault.analysis.records import UNLOCKED, FamilyLevel
from rarefault.machine import Machine, Signature
from rarefault.signal.lines import PADDING, Peaks, find_peaks
from rarefault.signal.speed import FEWEST_TURNS

PRESENT: Final = 5.0  # The height from which a family takes its lines away from the others.
UNLOCKED_ORDERS: Final = (1.5, 16.0)
UNLOCKED_FAMILIES: Final = 2
NAMED_FIRST: Final = 1.25  # A doubtful family must be this much fuller to come before another.
LEFTOVER: Final = 0.4
CANDIDATE_PEAKS: Final = 40


def impact_families(
    block: Block, machine: Machine, signatures: list[Signature]
) -> list[FamilyLevel]:
    """A family for each signature, and then the best that are not locked to anything known."""
    spectra = block.view.envelope_spectra
    peaks = find_peaks(spectra.power, spectra.heights, CLEAR - 1)
    of_shaft, of_others = known_peaks(block, machine, peaks)
    everything = spectra.heights.copy()
    with_shaft = without(everything, peaks, of_others)
    free = without(with_shaft, peaks, of_shaft)
    high_harmonics = of_shaft & (peaks.heights > 2 * CLEAR) & (peaks.bins > 2.5 * block.turns)
    low, high = UNLOCKED_ORDERS
    middle, reach = (high + low) / 2, (high - low) / (high + low)
    anywhere = Signature(UNLOCKED, "unknown", middle, (1, 2, 3, 4), (), 0, True, False, reach, 1)

    def search(signature: Signature) -> Comb:
        if signature is anywhere:
            return best_comb(block, free, signature, _candidates(block, free, peaks))
        if not signature.tolerance:
            return best_comb(block, everything, signature)
        comb = best_comb(block, free, signature)
        if high_harmonics.any() and resolved:
            # Many bearings have a fault frequency within a percent of a shaft harmonic.
            other = best_comb(block, with_shaft, signature)
            if other.height > 4 * max(comb.height, PRESENT) and _stands_alone(
                block, with_shaft, other
            ):
                return other._replace(on_harmonic=True)
        return comb

    def family(comb: Comb) -> FamilyLevel:
        hidden = _hidden(block, comb.signature, everything, with_shaft) if masked else 0.0
        level = described(block, comb, hidden)
        # What is left beside a far stronger family is its skirts and far harmonics.
        leftover = comb.signature is anywhere and found and level.depth < LEFTOVER * found[0].depth
        return replace(level, height=0.0) if leftover else level

    masked = (of_others & (peaks.heights > 2 * CLEAR) & (peaks.bins > 1.5 * block.turns)).any()
    # In a few turns, a line at an unknown order cannot be told from the shaft's harmonics.
    resolved = block.turns >= FEWEST_TURNS or np.isnan(block.error)
    waiting = [*signatures, *[anywhere] * (UNLOCKED_FAMILIES * resolved)]
    found: list[FamilyLevel] = []
    absent: dict[Signature, Comb] = {}  # Taking lines away cannot raise these.
    while waiting:
        combs = [absent.get(signature) or search(signature) for signature in dict.fromkeys(waiting)]
        absent = {comb.signature: comb for comb in combs if comb.height <= 0}
        present = [comb for comb in combs if comb.height > PRESENT]
        if not present:
            return found + [family(comb) for comb in combs]
        winner = max(present, key=lambda comb: _precedence(comb, present))
        found.append(family(winner))
        waiting.remove(winner.signature)
        explained = explained_by(block, winner, signatures, everything)
        for heights in (everything, with_shaft, free):
            heights[:, explained] = np.minimum(heights[:, explained], NOISE)
    return found


def _precedence(comb: Comb, rivals: list[Comb]) -> float:
    """Once-a-turn impacts come late, since a bearing's defect can modulate at shaft speed too."""
    if not comb.signature.tolerance:
        return -1 / comb.fullness
    unknown = comb.signature.fault == UNLOCKED
    for rival in rivals:
        if rival.signature.fault == UNLOCKED or rival.height < comb.height / 4:
            continue
        ratio = comb.order / rival.order
        if not rival.signature.tolerance:
            harmonic = abs(ratio - round(ratio)) < SLIP_WIDTH / 2 * ratio
            if harmonic and rival.fullness > comb.fullness / NAMED_FIRST and not comb.on_harmonic:
                return -np.inf  # It is some of the harmonics of once-a-turn impacts.
        elif unknown and np.isclose(ratio, [1, 0.5], 0.01).any():
            return -np.inf  # It is a named family again, or one with lines between its own.
    return comb.fullness / (NAMED_FIRST if unknown or comb.on_harmonic else 1)


def _hidden(block: Block, signature: Signature, everything: np.ndarray, rest: np.ndarray) -> float:
    """The height that a bearing's family loses to the lines of the mains and of other parts."""
    if signature.fault == UNLOCKED or not signature.tolerance:
        return 0.0
    whole, left = (best_comb(block, heights, signature).height for heights in (everything, rest))
    return max(whole - max(left, 0), 0.0)


def _stands_alone(block: Block, heights: np.ndarray, comb: Comb) -> bool:
    """Whether a family on shaft harmonics is well above the shaft's other harmonics near it."""
    harmonics = comb.order * np.array(comb.signature.harmonics)
    between = max(round(comb.order) // 2, 2) * np.array([-1, 1])  # Past most of its sidebands.
    beside = heights_at(block, heights, np.rint(harmonics[:, None]) + between)
    return bool(comb.fullness > np.log1p(beside[comb.row]).mean() + np.log(2))


def _candidates(block: Block, heights: np.ndarray, peaks: Peaks) -> np.ndarray:
    """The orders of which one of the highest remaining peaks is the first or second harmonic."""
    left = heights[peaks.rows, np.rint(PADDING * peaks.bins).astype(int)]
    orders = peaks.bins[np.argsort(-left)[:CANDIDATE_PEAKS]] / block.turns
    orders = np.concatenate([orders, orders / 2, UNLOCKED_ORDERS[1:]])
    return orders[(orders >= UNLOCKED_ORDERS[0]) & (orders <= UNLOCKED_ORDERS[1])]
