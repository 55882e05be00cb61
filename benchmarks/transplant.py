"""Does `augment` help three scikit-learn classifiers on simulated machines of every kind?

    python benchmarks/transplant.py [--seeds 3] [--method transplant] [WORD...]

Each cell is the mean balanced accuracy on new simulated examples, with class weights alone and then
with the method's examples. The classifiers learn from each kind's own features of single windows.
Words choose the scenarios whose names hold them.
"""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import rarefault
from rarefault import Dataset, simulate
from rarefault.data import Windowing
from rarefault.data.segments import sample_windows
from rarefault.kinds import kind_of

Split = tuple[Dataset, Dataset]
CLASSIFIERS = {
    "forest": partial(RandomForestClassifier, 60, random_state=0),
    "logistic": partial(LogisticRegression, max_iter=300),
    "svm": partial(SVC, C=10),
}
SPEEDS = (900, 1300, 1800)
WINDOWS = 3  # Of each recording.


def scarce(make: Callable[..., Dataset], faults: str, healthy: int, each: int, seed: int) -> Split:
    """Faults at whichever conditions come first, and tests at all of them."""
    known = {"healthy": healthy} | dict.fromkeys(faults.split(), each)
    return make(known, seed=2 * seed), make(
        dict.fromkeys(known, max(12, healthy // 2)), seed=2 * seed + 1
    )


def faults_at_one_speed(seed: int) -> Split:
    make = partial(simulate.bearing, seconds=0.5)
    faults = make(dict.fromkeys(("inner", "outer", "ball"), 2), rpm=SPEEDS[seed % 3], seed=seed)
    healthy = make({"healthy": 9}, rpm=SPEEDS, seed=seed + 100)
    return Dataset.concat([healthy, faults]), make(12, rpm=SPEEDS, seed=seed + 200)


def machine(seed: int) -> Split:
    faults = "unbalance misalignment looseness outer"
    description = simulate.random_machine(seed, faults.split())
    make = partial(simulate.rotating, description=description, seconds=0.5, rate=8192)
    return scarce(make, faults, 10, 2, seed)


def overheating(seed: int) -> Split:
    return simulate.gearbox(40, overheat_days=2, seed=seed), simulate.gearbox(
        60, overheat_days=30, seed=seed
    )


SHORTS, COILS = "short_5 short_10 short_15", "low_voltage aged_coil long_travel sticking_core"
SCENARIOS: dict[str, Callable[[int], Split]] = {
    "bearings at one speed": partial(
        scarce, partial(simulate.bearing, seconds=0.5), "inner outer ball", 8, 2
    ),
    "bearings, faults at one of three speeds": faults_at_one_speed,
    "shaft faults": machine,
    "PMSM currents": partial(scarce, partial(simulate.pmsm, seconds=0.6), SHORTS, 12, 1),
    "induction currents": partial(
        scarce, partial(simulate.induction, seconds=2), "rotor_bar stator", 12, 2
    ),
    "breaker coils": partial(scarce, partial(simulate.breaker, samples=400), COILS, 60, 3),
    "PMSM table": partial(scarce, simulate.pmsm_table, SHORTS, 400, 8),
    "gearbox temperatures": overheating,
}


def scores(train: Dataset, test: Dataset, windowing: Windowing) -> list[float]:
    def rows(data: Dataset) -> tuple[np.ndarray, np.ndarray]:
        if data.form.tabular:
            return data.table.to_numpy(float), data.labels
        X, recordings = sample_windows(windowing, data, 200 if data.form.timed else WINDOWS)
        features = kind_of(data.kind).features(X, windowing.rate)
        return np.nan_to_num(features), data.labels[recordings]

    known, (unknown, truth) = rows(train), rows(test)
    models = [
        make_pipeline(StandardScaler(), make(class_weight="balanced")).fit(*known)
        for make in CLASSIFIERS.values()
    ]
    return [balanced_accuracy_score(truth, model.predict(unknown)) for model in models]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--method", default="transplant")
    args = parser.parse_args()
    for name, scenario in SCENARIOS.items():
        if args.words and not any(word in name for word in args.words):
            continue
        runs = []
        for seed in range(args.seeds):
            train, test = scenario(seed)
            more, windowing = rarefault.augment(train, method=args.method), Windowing.fit(train)
            runs.append([scores(data, test, windowing) for data in (train, more)])
        means = pd.DataFrame(np.mean(runs, axis=0), columns=list(CLASSIFIERS))
        cells = [f"{model} {before:.3f} -> {after:.3f}" for model, (before, after) in means.items()]
        print(f"{name:40}", *cells, sep="  ", flush=True)


if __name__ == "__main__":
    main()
