"""Models saved by earlier releases give the same answers.

Run this file as a script, with the names of models to add. Never replace one that is there:
a change that breaks this test needs a migration. All are trained on simulated data.
"""

import pkgutil
import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Final, get_origin

import numpy as np
import pytest

import rarefault
from rarefault import Diagnoser, generators, io, simulate
from rarefault.data import Windowing
from rarefault.storage import tags
from rarefault.storage.fields import declared
from rarefault.storage.model_file import FORMAT_VERSION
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
STORED = sorted(
    file.relative_to(FOLDER).with_suffix("").as_posix() for file in FOLDER.rglob("*.rarefault")
)
ANSWERING = {"signal", "machine", "data", "analysis", "nn", "classifiers", "kinds"}
ANSWERING |= {"generators", "adaptation", "diagnosis"}


def inputs(kind):
    return FOLDER / "inputs" / (f"{kind}.csv" if kind in ("table", "series") else kind)


def answers(name):
    path, kind = FOLDER / f"{name}.rarefault", Path(name).name.split("-")[0]
    if Path(name).name in DIAGNOSERS:
        return Diagnoser.load(path).predict_proba(io.load(inputs(kind), kind=kind))
    return np.asarray(Stored.load(path).sample(2))


def expected(name):
    old = np.load(FOLDER / f"{name}.npy")
    return {"b": old, "atol": 2e-3 * np.abs(old).max(), "rtol": 1e-7}


@pytest.mark.parametrize("name", STORED)
def test_a_stored_model_gives_its_old_answers(name):
    old = expected(name)
    np.testing.assert_allclose(answers(name), old["b"], atol=old["atol"])


@pytest.mark.parametrize("name", STORED)
def test_a_stored_model_can_be_saved_again(name, tmp_path):
    Stored.load(FOLDER / f"{name}.rarefault").save(tmp_path / "once")
    Stored.load(tmp_path / "once").save(tmp_path / "twice")
    assert (tmp_path / "once").read_bytes() == (tmp_path / "twice").read_bytes()


def retuned(value):
    """Another value of the same type, or None for what is not a number or a row of numbers."""
    if isinstance(value, tuple) and value and None not in (items := tuple(map(retuned, value))):
        return items if type(value) is tuple else None
    if isinstance(value, float) or (isinstance(value, np.ndarray) and value.dtype.kind == "f"):
        return value * 1.3
    return value + 1 if type(value) is int else None


def retune_everything(monkeypatch):
    """Change every constant that is not `Final`, and the default of every stored field."""
    modules = [
        import_module(found.name)
        for found in pkgutil.walk_packages(rarefault.__path__, "rarefault.")
        if found.name.split(".")[1] in ANSWERING
    ]
    final = {
        (name, id(getattr(module, name)))
        for module in modules
        for name, hint in vars(module).get("__annotations__", {}).items()
        if Final in (hint, get_origin(hint))
    }
    changed = []
    for owner in [*modules, *map(tags.class_of, tags.places())]:
        for name, value in list(vars(owner).items()):
            tunable = name.isupper() or (isinstance(owner, type) and name in declared(owner))
            if tunable and (name, id(value)) not in final and (new := retuned(value)) is not None:
                monkeypatch.setattr(owner, name, new)
                changed.append(name)
    return changed


@pytest.mark.slow
def test_retuning_leaves_saved_models_unmoved(monkeypatch):
    assert {"speed_exponent", "SMOOTHING"} <= set(retune_everything(monkeypatch))
    moved = [name for name in STORED if not np.allclose(answers(name), **expected(name))]
    assert not moved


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
    # Format 1 is in the folder itself. Later formats have a folder each, of what they changed.
    (FOLDER / f"format-{FORMAT_VERSION}").mkdir(exist_ok=True)
    for name in sys.argv[1:]:
        stored = f"format-{FORMAT_VERSION}/{name}"
        if not (FOLDER / f"{stored}.npy").exists():
            fitted(name).save(FOLDER / f"{stored}.rarefault")
            np.save(FOLDER / f"{stored}.npy", answers(stored).astype("float32"))
