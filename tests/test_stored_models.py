"""Models saved by earlier releases give the same answers.

Run this file as a script to add the models that `stored_models/` lacks. Never replace one there:
a change that breaks this test needs a migration. All are trained on simulated data.
"""

from functools import partial
from pathlib import Path

import numpy as np
import pytest

import rarefault
from rarefault import Diagnoser, generators, io, simulate
from rarefault.data import Windowing
from rarefault.storage.stored import Stored

FOLDER = Path(__file__).with_name("stored_models")
DATA = {
    "vibration": partial(simulate.bearing, seconds=0.5, rate=8000),
    "current": partial(simulate.pmsm, seconds=0.2),
    "transient": partial(simulate.breaker, samples=100),
    "table": simulate.pmsm_table,
    "series": lambda count, seed: simulate.gearbox(days=4 * count, overheat_days=count, seed=seed),
}
DIAGNOSERS = {
    **{f"{kind}-default": {} for kind in DATA},
    **{f"{kind}-detector": {} for kind in DATA},
    **{
        f"table-{name}": {"classifier": name}
        for name in ("linear", "lightgbm", "svm", "mlp", "elm")
    },
    **{f"vibration-{name}": {"classifier": name, "steps": 50} for name in ("cnn", "resnet")},
    "vibration-unseen": {"unseen": ["inner", "outer"]},
    "vibration-target": {},
    "vibration-maan": {"adapt": "maan", "view": "raw", "steps": 50},
    "vibration-ddc": {"adapt": "ddc", "view": "envelope", "steps": 50},
    "vibration-tca": {"adapt": "tca", "view": "envelope"},
}
GENERATORS = [
    *(f"{kind}-synthesizer" for kind in DATA),
    *("table-smote", "table-vae", "table-caae", "transient-gan", "transient-lscgan"),
    *("vibration-cwgan", "series-ldcgan"),
]


def inputs(kind):
    return FOLDER / "inputs" / (f"{kind}.csv" if kind in ("table", "series") else kind)


def answers(name):
    path, kind = FOLDER / f"{name}.rarefault", name.split("-")[0]
    if name in DIAGNOSERS:
        return Diagnoser.load(path).predict_proba(io.load(inputs(kind), kind=kind))
    return np.asarray(Stored.load(path).sample(2))


@pytest.mark.parametrize("name", [*DIAGNOSERS, *GENERATORS])
def test_a_stored_model_gives_its_old_answers(name):
    expected = np.load(FOLDER / f"{name}.npy")
    np.testing.assert_allclose(answers(name), expected, atol=2e-3 * np.abs(expected).max())


def fitted(name):
    kind, variant = name.split("-")
    data = DATA[kind](8 if kind == "table" else 2, seed=0)
    if name in GENERATORS:
        X, owners = Windowing.fit(data, 64).cut(data)
        generator = generators.make(variant, kind, 0)
        if "steps" in generator.get_params():
            generator.set_params(steps=50)
        return generator.fit(X, data.labels[owners])
    if variant in ("detector", "unseen"):
        data = DATA[kind](20 if kind == "table" else 6, seed=0)
        data = data.take(data.labels == "healthy")
    target = DATA[kind](1, seed=2) if variant in ("target", "maan", "ddc", "tca") else None
    return rarefault.fit(data, target=target, **DIAGNOSERS[name])


if __name__ == "__main__":
    for kind, simulator in DATA.items():
        if not inputs(kind).exists():
            io.write_dataset(simulator(1, seed=1), inputs(kind))
    for name in [*DIAGNOSERS, *GENERATORS]:
        if not (FOLDER / f"{name}.npy").exists():
            fitted(name).save(FOLDER / f"{name}.rarefault")
            np.save(FOLDER / f"{name}.npy", answers(name).astype("float32"))
