"""What CWGAN and the GAN that it is compared with share."""

import numpy as np
from numpy.random import Generator as Rng

from rarefault.generators.neural import NeuralGenerator
from rarefault.generators.transforms import Affine, Chain

MEASURED_WINDOWS = 128  # Of a class, for its spectrum.


class LevelledGenerator(NeuralGenerator):
    """Each class gets the same level, so that the quiet ones are learned as well."""

    levels_: list[Affine]

    def _fit_transform(self, X: np.ndarray, rng: Rng) -> Chain:
        return Chain([])

    def _prepare(self, X: np.ndarray, codes: np.ndarray, rng: Rng) -> np.ndarray:
        Z = super()._prepare(X, codes, rng).copy()
        self.levels_ = [Affine.z_score(Z[codes == code]) for code in range(len(self.classes_))]
        for code, level in enumerate(self.levels_):
            Z[codes == code] = level.forward(Z[codes == code], rng)
        return Z

    def _restored(self, Z: np.ndarray, codes: np.ndarray) -> np.ndarray:
        for code, level in enumerate(self.levels_):
            Z[codes == code] = level.inverse(Z[codes == code])
        return super()._restored(Z, codes)
