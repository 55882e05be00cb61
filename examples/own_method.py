"""Put your own generator and classifier through the same leak-free comparison as the others."""

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

import rarefault


class Jitter:
    """Fills each class up to the largest with noisy copies."""

    def fit_resample(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        X, rng, counts = np.asarray(X), np.random.default_rng(0), np.bincount(y)
        picks = [rng.choice(np.flatnonzero(y == c), counts.max() - n) for c, n in enumerate(counts)]
        rows = np.concatenate(picks)
        copies = X[rows] + 0.05 * X.std(0) * rng.standard_normal(X[rows].shape)
        return np.r_[X, copies], np.r_[y, y[rows]]


coils = rarefault.simulate.breaker({"healthy": 20, "aged_coil": 4, "low_voltage": 4}, samples=400)
results = rarefault.compare(
    coils, "comparison", methods=[Jitter()], classifiers=[KNeighborsClassifier(1)], folds=2
)
print(results["conclusion"])
