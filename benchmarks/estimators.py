"""The seconds that each public estimator and measure takes from Python, on simulated machines.

    python benchmarks/estimators.py [NAME...]

Each runs at a small size and at twenty times that. A cell gives `fit` + answering, or `fit` +
sampling, as many examples as were learnt from. Networks train for 100 steps, since the cost of a
step does not grow with the data; `training.py` times whole runs. Start-up is left out.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import harness
import numpy as np
from harness import Row
from sklearn.base import clone

from rarefault import Dataset, adaptation, classifiers, generators, simulate
from rarefault.data import Windowing
from rarefault.evaluation import paper_measures
from rarefault.papers.maan import feature_map

TIMES, STEPS = (1, 20), 100
Examples = tuple[np.ndarray, np.ndarray]


def windows(data: Dataset) -> Examples:
    X, owners = Windowing.fit(data).cut(data)
    return np.asarray(X), data.labels.astype(str)[owners]


def wide_table(times: int) -> Examples:
    """Spectra as rows: many columns that move together."""
    X, y = windows(simulate.bearing(2 * times, seconds=2.7))
    return np.abs(np.fft.rfft(X[:, 0]))[:, :500], y


DATA: dict[str, Callable[[int], Examples]] = {
    "table": lambda times: windows(simulate.pmsm_table(500 * times)),
    "wide-table": wide_table,
    "vibration": lambda times: windows(simulate.bearing(2 * times, seconds=5.4)),
    "current": lambda times: windows(simulate.pmsm(4 * times, seconds=4.1)),
    "transient": lambda times: windows(simulate.breaker(10 * times, samples=4000)),
    "series": lambda times: windows(simulate.gearbox(100, turbines=times, overheat_days=20)),
}


def line_up(kind: str) -> Iterator[Any]:
    yield from (generators.make(name, kind, 0) for name in generators.suited_to(kind))
    for name in classifiers.CLASSIFIERS:
        if kind == ("vibration" if name in classifiers.ON_WINDOWS else "table"):
            yield classifiers.make(name, 0)
    if kind == "vibration":
        yield from (adaptation.make(name, 0) for name in ("tca", "ddc", "maan"))


def seconds(work: Callable[[], object]) -> str:
    start = time.perf_counter()
    work()
    return f"{time.perf_counter() - start:.2f}"


def fit_and_use(estimator: Any, X: np.ndarray, y: np.ndarray) -> str:
    adapts = type(estimator).__name__ in adaptation.ADAPTERS.values()
    fitting = seconds(lambda: estimator.fit(X, y, **({"X_target": X[::-1]} if adapts else {})))
    generates = isinstance(estimator, generators.Generator)
    use = partial(estimator.sample, len(X)) if generates else partial(estimator.predict, X)
    return f"{fitting} + {seconds(use)}"


def of_estimators(name: str) -> Iterator[Row]:
    sizes = [DATA[name](times) for times in TIMES]
    for estimator in line_up(name.removeprefix("wide-")):
        if "steps" in estimator.get_params():
            estimator.set_params(steps=STEPS)
        fit_and_use(clone(estimator), *sizes[0])
        cells = {shape(X): fit_and_use(clone(estimator), X, y) for X, y in sizes}
        yield {name: type(estimator).__name__} | cells


def of_measures() -> Iterator[Row]:
    sizes = [DATA["vibration"](times) for times in TIMES]
    measures: dict[str, Callable[[np.ndarray, np.ndarray], object]] = {
        "Fréchet distance, in pairs": lambda X, y: paper_measures.frechet_distance(X, X[::-1]),
        "similarity matrices": lambda X, y: paper_measures.similarity_matrices(X, y, X, y),
        "reconstruction scores": lambda X, y: paper_measures.reconstruction_scores(X, X[::-1]),
        "t-SNE of 64 features": lambda X, y: feature_map(X[:, 0, :64]),
    }
    for name, measure in measures.items():
        yield {"measure": name} | {shape(X): seconds(partial(measure, X, y)) for X, y in sizes}


def shape(X: np.ndarray) -> str:
    return " × ".join(f"{size:,}" for size in X.shape)


def main() -> None:
    for name in harness.parser_of(__doc__, [*DATA, "measures"]).parse_args().names:
        harness.print_table(of_measures() if name == "measures" else of_estimators(name))


if __name__ == "__main__":
    main()
