"""What the training data looked like, to hold new examples against."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from rarefault.data import Dataset
from rarefault.diagnosis.describer import Describer
from rarefault.diagnosis.distance import MOST_KEPT, Distance
from rarefault.diagnosis.evidence import Evidence
from rarefault.diagnosis.sampling import by_recording, sample_windows, training_windows
from rarefault.storage.stored import Stored

MOST_WINDOWS = 600
WINDOWS_A_RECORDING = 8
NOVEL_MARGIN, LEAST_NOVEL = 1.5, 1.0


@dataclass
class Profile(Stored):
    """Tells whether an example is novel, and quotes the readings behind an answer."""

    describer: Describer
    distance: Distance
    novel_beyond: float
    evidence: Evidence

    @classmethod
    def fit(
        cls,
        data: Dataset,
        target: Dataset | None,
        classes: np.ndarray,
        healthy: np.ndarray,
        rng: np.random.Generator,
    ) -> Self:
        """`healthy` marks classes. Without one, reasons compare with the commonest class."""
        codes = pd.Index(classes, dtype=object).get_indexer(pd.Index(data.info.label, dtype=object))
        normal, name = healthy, "healthy"
        if not normal[codes].any():
            commonest = np.bincount(codes).argmax()
            normal, name = np.arange(len(classes)) == commonest, str(classes[commonest])
        if target is not None:  # It is familiar too, as a class beyond the others.
            data = Dataset.concat([data, target])
            codes = np.r_[codes, np.full(len(target), len(classes))]
        describer = Describer.fit(data)
        most = (MOST_KEPT if data.kind == "table" else MOST_WINDOWS) // len(set(codes))
        X, codes = training_windows(describer.windowing, data, codes, most, rng)
        rows = describer.levels(X)
        distance = Distance.fit(rows, whiten=False, tolerances=describer.tolerances(rows))
        limit = max(NOVEL_MARGIN * np.quantile(distance.spacings, 0.99), LEAST_NOVEL)
        labelled = codes < len(classes)
        evidence = Evidence.fit(describer.readings(X[labelled]), codes[labelled], normal, name)
        return cls(describer, distance, float(limit), evidence)

    def novel(self, data: Dataset) -> np.ndarray:
        X, owners = sample_windows(self.describer.windowing, data, WINDOWS_A_RECORDING)
        distances = self.distance.measure(self.describer.levels(X))
        return by_recording(distances, owners) > self.novel_beyond
