"""Weighing the spectral view against the physical one, inside the training data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from rarefault.diagnosis.sampling import class_weights
from rarefault.diagnosis.vibration_signature import Signatures
from rarefault.diagnosis.vibration_stretches import Stretches
from rarefault.diagnosis.vibration_symptoms import Symptoms
from rarefault.storage.stored import Stored

# The first of each holds unless held-out groups show that another is clearly better.
DRIFTS = (1.0, 0.3)
WEIGHTS = (16.0, 8.0, 4.0, 2.0)
CLEARLY_BETTER = 0.03
FOLDS = 3


@dataclass
class Blend(Stored):
    """Both views of a stretch. `weight` is how much the spectral one counts."""

    signatures: Signatures
    symptoms: Symptoms
    drift: float
    weight: float

    @classmethod
    def fit(
        cls, real: Stretches, grafted: Stretches, meanings: Sequence[str], rhythms: Sequence[str]
    ) -> "Blend":
        """Grafted defects teach only symptoms: their resonances are guesses."""
        symptoms = Symptoms.fit(real + grafted, meanings, rhythms)
        drift, weight = _settings(real, symptoms)
        return cls(Signatures.fit(real, len(meanings), drift), symptoms, drift, weight)

    def evidence(self, stretches: Stretches) -> np.ndarray:
        return _blended(self.weight * self.signatures.evidence(stretches), self.symptoms, stretches)


def _blended(spectral: np.ndarray, symptoms: Symptoms, stretches: Stretches) -> np.ndarray:
    """A new bearing can sound just like another class, so no likeness outweighs a clear rhythm."""
    possible = np.where(symptoms.ruled_out(stretches), -np.inf, spectral)
    return np.minimum(spectral, possible.max(axis=1, keepdims=True)) + symptoms.evidence(stretches)


def _settings(real: Stretches, symptoms: Symptoms) -> tuple[float, float]:
    """The drift and the weight that do best on groups that the signatures have not heard."""
    folds = _folds(real)
    tested, classes = folds >= 0, len(symptoms.shares)
    settings = [(drift, weight) for drift in DRIFTS for weight in WEIGHTS]
    if not tested.any():
        return settings[0]
    spectral = {drift: _held_out(real, folds, classes, drift) for drift in DRIFTS}
    truth = np.eye(classes)[real.codes[tested]]
    best, least = settings[0], np.inf
    for drift, weight in settings:
        said = softmax(_blended(weight * spectral[drift], symptoms, real), axis=1)[tested]
        loss = class_weights(real.codes[tested]) @ ((said - truth) ** 2).sum(axis=1)
        if loss < least - CLEARLY_BETTER:
            best, least = (drift, weight), loss
    return best


def _folds(real: Stretches) -> np.ndarray:
    """Each stretch's fold; -1 in a class with a single group, which is never held out."""
    folds = np.full(len(real), -1)
    for code in np.unique(real.codes):
        groups, positions = np.unique(real.groups[real.codes == code], return_inverse=True)
        if len(groups) > 1:
            folds[real.codes == code] = positions % FOLDS
    return folds


def _held_out(real: Stretches, folds: np.ndarray, classes: int, drift: float) -> np.ndarray:
    evidence = np.zeros((len(real), classes))
    for fold in np.unique(folds[folds >= 0]):
        signatures = Signatures.fit(real[folds != fold], classes, drift)
        evidence[folds == fold] = signatures.evidence(real[folds == fold])
    return evidence
