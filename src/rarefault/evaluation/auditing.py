"""Is this synthetic data any good?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rarefault.data import Dataset
from rarefault.evaluation.leaks import listed
from rarefault.evaluation.resemblance import paper_matrices, paper_table
from rarefault.evaluation.samples import Samples, draw_samples
from rarefault.evaluation.verdict import run_checks, verdict


@dataclass(frozen=True)
class Audit:
    """`passed` is None where there is too little data for a verdict."""

    passed: bool | None
    verdict: str
    checks: pd.DataFrame
    paper_measures: pd.DataFrame
    paper_matrices: dict[str, pd.DataFrame]
    samples: Samples

    @classmethod
    def of(cls, real: Dataset, synthetic: Dataset, seed: int = 0) -> "Audit":
        rng = np.random.default_rng(seed)
        samples = draw_samples(real, synthetic, rng)
        checks = run_checks(samples, rng)
        papers = paper_table(samples, rng), paper_matrices(samples, rng)
        passed, text = verdict(checks)
        if absent := [label for label in samples.real if label not in samples.synthetic]:
            text += f" It has no examples of {listed(absent)}."
        return cls(passed, text, checks, *papers, samples)
