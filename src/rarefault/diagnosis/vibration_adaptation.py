"""Adapting a vibration model to unlabelled recordings, and judging that without their labels."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from rarefault.diagnosis.sampling import class_weights
from rarefault.diagnosis.vibration_blend import Blend
from rarefault.diagnosis.vibration_signature import FAR, Signatures
from rarefault.diagnosis.vibration_stretches import Stretches
from rarefault.diagnosis.vibration_symptoms import CONTRADICTION

CONFIDENT = 0.6
ROUNDS = 2
FOREIGN_CONTRADICTIONS = 0.15
FOREIGN_WEIGHT = 2.0
# Signs of harm, as shares.
MOST_FORGOTTEN = MOST_NEW_CONTRADICTIONS = 0.03
MOST_MOVED = 0.25
SIZEABLE_CLASS = 0.05


def adapt(blend: Blend, source: Stretches, target: Stretches) -> tuple[Blend, str]:
    """The model to use on the target, and the verdict in words."""
    far = np.median(blend.signatures.distances(target).min(axis=1)) > FAR
    excess = _contradicted(blend, target) - _contradicted(blend, source)
    if far or excess > FOREIGN_CONTRADICTIONS:
        return _for_another_machine(blend, target)
    return _for_another_condition(blend, source, target)


def _for_another_machine(blend: Blend, target: Stretches) -> tuple[Blend, str]:
    """The source's spectra say little here, so the symptoms name the target's own."""
    cautious = replace(blend, symptoms=blend.symptoms.on_machine(target), weight=FOREIGN_WEIGHT)
    named = _named(cautious, target)
    if len(named) < len(target) / 2:
        return blend, (
            "not adapted: the target sounds unlike the labelled recordings, and its symptoms do "
            "not tell its classes apart. Treat answers on it with caution"
        )
    signatures = Signatures.fit(named, blend.signatures.classes, blend.drift)
    return replace(cautious, signatures=signatures), (
        "adapted: the target sounds like another machine, so its spectra were learned afresh from "
        f"the {len(named) / len(target):.0%} of it whose symptoms are clear"
    )


def _for_another_condition(blend: Blend, source: Stretches, target: Stretches) -> tuple[Blend, str]:
    """Self-training: the confident answers on the target join the labelled recordings."""
    adapted = blend
    for _ in range(ROUNDS):
        both = source + _named(adapted, target)
        signatures = Signatures.fit(both, blend.signatures.classes, blend.drift)
        adapted = replace(blend, signatures=signatures)
    if harm := _harm(blend, adapted, source, target):
        return blend, f"not adapted: adapting {harm}"
    changed = np.mean(_picks(adapted, target) != _picks(blend, target))
    return adapted, (
        f"adapted: the target's spectra were added, which changed {changed:.0%} of its answers "
        "with no sign of harm"
    )


def _harm(before: Blend, after: Blend, source: Stretches, target: Stretches) -> str:
    if _recall(before, source) - _recall(after, source) > MOST_FORGOTTEN:
        return "made the model worse on the labelled recordings"
    if _contradicted(after, target) - _contradicted(before, target) > MOST_NEW_CONTRADICTIONS:
        return "gave more answers that the envelope spectra contradict"
    earlier, later = _picks(before, target), _picks(after, target)
    had, has = (
        np.bincount(picks, minlength=before.signatures.classes) for picks in (earlier, later)
    )
    if ((had > SIZEABLE_CLASS * len(target)) & (has < had / 2)).any():
        return "let other classes swallow one that the target seems to hold"
    moved = np.mean(earlier != later)
    return f"moved {moved:.0%} of the target to other classes" if moved > MOST_MOVED else ""


def _recall(blend: Blend, source: Stretches) -> float:
    return float(class_weights(source.codes) @ (_picks(blend, source) == source.codes))


def _picks(blend: Blend, stretches: Stretches) -> np.ndarray:
    return blend.evidence(stretches).argmax(axis=1)


def _named(blend: Blend, target: Stretches) -> Stretches:
    """The stretches with a confident answer, labelled with it, as one new group."""
    said = softmax(blend.evidence(target), axis=1)
    named = replace(target, codes=said.argmax(axis=1), groups=np.full(len(target), -1))
    return named[said.max(axis=1) > CONFIDENT]


def _contradicted(blend: Blend, stretches: Stretches) -> float:
    """How often the symptoms speak against the class whose spectrum is nearest."""
    nearest = blend.signatures.distances(stretches).argmin(axis=1)
    physical = blend.symptoms.evidence(stretches)
    shortfall = physical.max(axis=1) - physical[np.arange(len(nearest)), nearest]
    return float(class_weights(physical.argmax(axis=1)) @ (shortfall > CONTRADICTION))
