"""Adapting a vibration model to unlabelled recordings, and judging that without their labels."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from rarefault.data.segments import class_weights
from rarefault.kinds.verdict import Verdict
from rarefault.kinds.vibration.blend import Blend
from rarefault.kinds.vibration.centroids import Centroids
from rarefault.kinds.vibration.segments import Segments

CONFIDENT = 0.6
ROUNDS = 2
FOREIGN_CONTRADICTIONS = 0.15
FOREIGN_WEIGHT = 2.0
# Signs of harm, as shares.
MOST_FORGOTTEN = MOST_NEW_CONTRADICTIONS = 0.03
MOST_MOVED = 0.25
SIZEABLE_CLASS = 0.05


def adapt(blend: Blend, source: Segments, target: Segments) -> tuple[Blend, Verdict]:
    """The model to use on the target, and the verdict."""
    far = np.median(blend.centroids.distances(target).min(axis=1)) > blend.centroids.far
    excess = _contradicted(blend, target) - _contradicted(blend, source)
    if far or excess > FOREIGN_CONTRADICTIONS:
        return _for_another_machine(blend, target)
    return _for_another_condition(blend, source, target)


def _for_another_machine(blend: Blend, target: Segments) -> tuple[Blend, Verdict]:
    """The source's spectra say little here, so the indicators name the target's own."""
    cautious = replace(blend, indicators=blend.indicators.on_machine(target), weight=FOREIGN_WEIGHT)
    named = _named(cautious, target)
    if len(named) < len(target) / 2:
        return blend, Verdict(
            False,
            True,
            "not adapted: the target is unlike the labelled recordings, and its indicators do "
            "not tell its classes apart. Treat answers on it with caution",
        )
    centroids = Centroids.fit(named, blend.centroids.classes, blend.drift)
    return replace(cautious, centroids=centroids), Verdict(
        True,
        True,
        "adapted: the target seems to be another machine, so its spectra were learned afresh from "
        f"the {len(named) / len(target):.0%} of it whose indicators are clear",
    )


def _for_another_condition(
    blend: Blend, source: Segments, target: Segments
) -> tuple[Blend, Verdict]:
    """Self-training: the confident answers on the target join the labelled recordings."""
    adapted = blend
    for _ in range(ROUNDS):
        both = source + _named(adapted, target)
        centroids = Centroids.fit(both, blend.centroids.classes, blend.drift)
        adapted = replace(blend, centroids=centroids)
    if harm := _harm(blend, adapted, source, target):
        return blend, Verdict(False, True, f"not adapted: adapting {harm}")
    changed = np.mean(_picks(adapted, target) != _picks(blend, target))
    return adapted, Verdict(
        True,
        True,
        f"adapted: the target's spectra were added, which changed {changed:.0%} of its answers "
        "with no sign of harm",
    )


def _harm(before: Blend, after: Blend, source: Segments, target: Segments) -> str:
    if _recall(before, source) - _recall(after, source) > MOST_FORGOTTEN:
        return "made the model worse on the labelled recordings"
    if _contradicted(after, target) - _contradicted(before, target) > MOST_NEW_CONTRADICTIONS:
        return "gave more answers that the envelope spectra contradict"
    earlier, later = _picks(before, target), _picks(after, target)
    had, has = (
        np.bincount(picks, minlength=before.centroids.classes) for picks in (earlier, later)
    )
    if ((had > SIZEABLE_CLASS * len(target)) & (has < had / 2)).any():
        return "let other classes swallow one that the target seems to hold"
    moved = np.mean(earlier != later)
    return f"moved {moved:.0%} of the target to other classes" if moved > MOST_MOVED else ""


def _recall(blend: Blend, source: Segments) -> float:
    return float(class_weights(source.codes) @ (_picks(blend, source) == source.codes))


def _picks(blend: Blend, segments: Segments) -> np.ndarray:
    return blend.evidence(segments).argmax(axis=1)


def _named(blend: Blend, target: Segments) -> Segments:
    """The segments with a confident answer, labelled with it, as one new group."""
    said = softmax(blend.evidence(target), axis=1)
    named = replace(target, codes=said.argmax(axis=1), groups=np.full(len(target), -1))
    return named[said.max(axis=1) > CONFIDENT]


def _contradicted(blend: Blend, segments: Segments) -> float:
    """How often the indicators speak against the class whose spectrum is nearest."""
    nearest = blend.centroids.distances(segments).argmin(axis=1)
    physical = blend.indicators.evidence(segments)
    shortfall = physical.max(axis=1) - physical[np.arange(len(nearest)), nearest]
    return float(
        class_weights(physical.argmax(axis=1))
        @ (shortfall > np.log(blend.indicators.contradiction))
    )
