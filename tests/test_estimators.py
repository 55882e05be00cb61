"""One set of checks for every estimator: scikit-learn's that apply, and ours."""

import numpy as np
import pytest
from imblearn.pipeline import Pipeline
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.utils.estimator_checks import check_estimator

import rarefault
from rarefault import adaptation, classifiers, generators, nn
from rarefault.generators import cwgan, lscgan


def brief(estimator):
    return estimator.set_params(steps=2) if "steps" in estimator.get_params() else estimator


def name(estimator):
    return type(estimator).__name__


GENERATORS = [brief(generators.make(method, "table", 0)) for method in generators.METHODS]
CLASSIFIERS = [
    *(brief(classifiers.make(method, 0)) for method in classifiers.CLASSIFIERS),
    *(brief(adaptation.make(method, 0)) for method in adaptation.ADAPTERS),
    rarefault.Diagnoser(),
]
every_generator = pytest.mark.parametrize("generator", GENERATORS, ids=name)


@pytest.fixture(autouse=True)
def brief_first_stages(monkeypatch, quick_compiling):
    monkeypatch.setattr(cwgan, "PREPARATION_STEPS", 2)
    monkeypatch.setattr(lscgan, "WARM_UP_STEPS", 2)


def awkward():
    """500 columns, one of them constant, and text labels at 1:1000 with classes of one and two."""
    X = np.random.default_rng(0).lognormal(size=(1003, 500))
    X[:, 7] = 3.5
    return X, np.repeat(["正常", "NA", "007"], [1000, 2, 1])


@pytest.mark.parametrize("estimator", GENERATORS + CLASSIFIERS, ids=name)
def test_scikit_learn_s_checks(estimator, monkeypatch):
    # The legacy checks want rows of two columns told apart, which is not what these are for.
    on_rows = "steps" not in estimator.get_params() and name(estimator) != "TCA"
    if not on_rows:
        # The checks fit dozens of times and look only at the interface, so no network compiles.
        monkeypatch.setattr(nn, "train", lambda schedule, rng: (schedule.networks, {}))
        monkeypatch.setattr(nn, "settle", lambda network, *inputs: network)
    results = check_estimator(estimator, legacy=on_rows, on_skip=None, on_fail=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert not failed


@every_generator
def test_generators_balance_an_awkward_table_repeatably_and_reload(generator, tmp_path):
    X, y = awkward()
    first = clone(generator)
    new_X, new_y = first.fit_resample(X, y)
    wanted = 1 if name(generator) == "Undersampler" else 1000
    assert dict(zip(*np.unique(new_y, return_counts=True), strict=True)) == dict.fromkeys(y, wanted)
    assert new_X.shape == (3 * wanted, 500)
    assert (new_X >= 0).all()
    assert (new_X[:, 7] == 3.5).all()

    pipeline = Pipeline([("generate", clone(generator)), ("classify", DummyClassifier())]).fit(X, y)
    np.testing.assert_allclose(pipeline["classify"].class_prior_, 1 / 3)

    first.save(tmp_path / "saved")
    draws = [
        g.sample(5, label="NA") for g in (first, pipeline[0], type(first).load(tmp_path / "saved"))
    ]
    np.testing.assert_array_equal(draws[0], draws[1])
    np.testing.assert_array_equal(draws[0], draws[2])
    with pytest.raises(rarefault.InputError, match="no class 'worn'"):
        first.sample(1, label="worn")
    with pytest.raises(rarefault.InputError, match="over the limit"):
        first.sample(10**9)


@every_generator
def test_generators_take_three_unlabelled_signals_with_a_dead_channel(generator):
    X = np.random.default_rng(0).normal(100, 5, (3, 2, 45)).astype("float32")
    X[:, 1] = -2
    generator = clone(generator)
    if "kind" in generator.get_params():
        generator.set_params(kind=None)
    made = generator.fit(X).sample(70)
    assert (made.shape, made.dtype) == ((70, 2, 45), X.dtype)
    assert np.abs(made[:, 0].mean() - 100) < 10
    np.testing.assert_allclose(made[:, 1], -2, atol=1e-4)


@pytest.mark.parametrize("method", [rarefault.CWGAN, rarefault.LSCGAN, rarefault.LDCGAN])
def test_the_papers_own_settings_generate(method):
    X = np.random.default_rng(0).normal(100, 5, (8, 2, 40))
    generator = method(2, "paper", 0).fit(X, np.arange(8) % 2)
    assert np.abs(generator.sample(50, label=1).mean() - 100) < 10
    if method is rarefault.LDCGAN:
        assert np.square(generator.reconstruct(X) - X).mean() < 2 * X.var()


def test_maan_s_paper_settings_align_any_target():
    X = np.random.default_rng(0).standard_normal((8, 1, 64))
    model = rarefault.MAAN(2, preset="paper", random_state=0).fit(X, np.arange(8) % 2, X[:1])
    assert model.history_.keys() == {"class", "global", "local"}
    assert model.embed(X).shape == (8, 512)


@pytest.mark.parametrize("classifier", CLASSIFIERS, ids=name)
def test_classifiers_fit_an_awkward_table_repeatably_and_reload(classifier, tmp_path):
    X, y = (part[-20:] for part in awkward())
    first, again = (clone(classifier).fit(X, y) for _ in range(2))
    first.save(tmp_path / "saved")
    answers = [c.predict_proba(X) for c in (first, again, type(first).load(tmp_path / "saved"))]
    np.testing.assert_array_equal(answers[0], answers[1])
    np.testing.assert_array_equal(answers[0], answers[2])
    np.testing.assert_allclose(answers[0].sum(1), 1, atol=1e-3)
    np.testing.assert_allclose(first.predict_proba(X[:1]), answers[0][:1], atol=1e-4)
    assert set(first.predict(X)) <= set(y)
