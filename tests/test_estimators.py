"""One set of checks for every estimator: scikit-learn's that apply, and ours."""

import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import Pipeline
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import check_estimator

import rarefault
from rarefault import adaptation, classifiers, generators, nn
from rarefault.generators import cwgan, lscgan


def brief(estimator):
    lengths = {"steps": 2, "trees": 10, "rounds": 20}
    return estimator.set_params(**{n: lengths[n] for n in lengths.keys() & estimator.get_params()})


def name(estimator):
    return type(estimator).__name__


GENERATORS = [brief(generators.make(method, "table", 0)) for method in generators.METHODS]
CLASSIFIERS = [
    *(brief(classifiers.make(method, 0)) for method in classifiers.CLASSIFIERS),
    *(brief(adaptation.make(method, 0)) for method in adaptation.ADAPTERS),
]
every_generator = pytest.mark.parametrize("generator", GENERATORS, ids=name)


@pytest.fixture(autouse=True)
def brief_first_stages(monkeypatch, quick_compiling):
    monkeypatch.setattr(cwgan, "PREPARATION_STEPS", 2)
    monkeypatch.setattr(lscgan, "WARM_UP_STEPS", 2)


@pytest.fixture
def untrained(monkeypatch):
    """For tests that look only at the interface, so that no network compiles."""
    monkeypatch.setattr(nn, "train", lambda schedule, rng: (schedule.networks, {}))
    monkeypatch.setattr(nn, "settle", lambda network, *inputs: network)


def awkward():
    """500 columns, one of them constant, and text labels at 1:1000 with classes of one and two."""
    X = np.random.default_rng(0).lognormal(size=(1003, 500))
    X[:, 7] = 3.5
    return X, np.repeat(["正常", "NA", "007"], [1000, 2, 1])


@pytest.mark.slow
@pytest.mark.parametrize("estimator", GENERATORS + CLASSIFIERS, ids=name)
def test_scikit_learn_s_checks(estimator, untrained):
    # The legacy checks want rows of two columns told apart, which is not what these are for.
    on_rows = "steps" not in estimator.get_params()
    results = check_estimator(estimator, legacy=on_rows, on_skip=None, on_fail=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert not failed


class Witness(DummyClassifier):
    """Keeps what a pipeline gives it."""

    def fit(self, X, y):
        self.seen = X, y
        return super().fit(X, y)


@pytest.mark.slow
@every_generator
def test_generators_balance_an_awkward_table_in_a_pipeline_and_reload(generator, tmp_path):
    X, y = awkward()
    pipeline = Pipeline([("generate", clone(generator)), ("classify", Witness())]).fit(X, y)
    first, (new_X, new_y) = pipeline["generate"], pipeline["classify"].seen
    wanted = 1 if name(generator) == "Undersampler" else 1000
    assert dict(zip(*np.unique(new_y, return_counts=True), strict=True)) == dict.fromkeys(y, wanted)
    assert new_X.shape == (3 * wanted, 500)
    assert (new_X >= 0).all()
    assert (new_X[:, 7] == 3.5).all()

    first.save(tmp_path / "saved")
    loaded = type(first).load(tmp_path / "saved")
    np.testing.assert_array_equal(first.sample(5, label="NA"), loaded.sample(5, label="NA"))
    with pytest.raises(rarefault.InputError, match="no class 'worn'"):
        first.sample(1, label="worn")
    with pytest.raises(rarefault.InputError, match="over the limit"):
        first.sample(10**9)


@pytest.mark.parametrize(
    "generator",
    [
        *(g for g in GENERATORS if "steps" not in g.get_params()),
        pytest.param(rarefault.VAE(500, random_state=0), marks=pytest.mark.slow),
    ],
    ids=name,
)
def test_a_pipeline_with_a_generator_finds_a_rare_class_that_one_without_misses(generator):
    rng, y = np.random.default_rng(0), np.repeat([0, 1, 1], [1000, 20, 500])
    X = rng.normal(size=(len(y), 2)) + 1.2 * y[:, None]

    def recall(step):
        pipeline = Pipeline([("generate", step), ("classify", LogisticRegression())])
        return pipeline.fit(X[:1020], y[:1020]).score(X[1020:], y[1020:])

    assert recall("passthrough") < 0.2
    assert recall(clone(generator)) > 0.6


@pytest.mark.slow
@every_generator
def test_the_seed_decides_the_samples_of_three_signals_with_a_dead_channel(generator, untrained):
    X = np.random.default_rng(0).normal(100, 5, (3, 2, 45)).astype("float32")
    X[:, 1] = -2
    generator = clone(generator)
    if "kind" in generator.get_params():
        generator.set_params(kind=None)
    made, again, other = (generator.set_params(random_state=s).fit(X).sample(70) for s in (0, 0, 1))
    assert np.array_equal(made, again) and not np.array_equal(made, other)
    assert (made.shape, made.dtype) == ((70, 2, 45), X.dtype)
    assert np.abs(made[:, 0].mean() - 100) < 10
    np.testing.assert_allclose(made[:, 1], -2, atol=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("method", [rarefault.CWGAN, rarefault.GAN, rarefault.VAE])
def test_the_papers_own_settings_generate(method):
    X = np.random.default_rng(0).normal(100, 5, (8, 2, 40))
    generator = method(2, "paper", 0).fit(X, np.arange(8) % 2)
    assert np.abs(generator.sample(50, label=1).mean() - 100) < 10
    assert len(generator.history_.popitem()[1]) == 2


@pytest.mark.slow
def test_maan_s_paper_settings_align_any_target():
    X = np.random.default_rng(0).standard_normal((8, 1, 64))
    model = rarefault.MAAN(2, preset="paper", random_state=0).fit(X, np.arange(8) % 2, X[:1])
    assert model.history_.keys() == {"class", "global", "local"}
    assert model.embed(X).shape == (8, 512)


@pytest.mark.slow
@pytest.mark.parametrize("classifier", CLASSIFIERS, ids=name)
def test_classifiers_fit_an_awkward_table_repeatably_and_reload(classifier, tmp_path, monkeypatch):
    if name(classifier) in ("DDC", "MAAN"):  # Without a target, they train as SourceOnly does.
        monkeypatch.setattr(nn, "train", lambda schedule, rng: (schedule.networks, {}))
    X, y = (part[-20:] for part in awkward())
    first, again = (clone(classifier).fit(X, y) for _ in range(2))
    first.save(tmp_path / "saved")
    answers = [c.predict_proba(X) for c in (first, again, type(first).load(tmp_path / "saved"))]
    np.testing.assert_array_equal(answers[0], answers[1])
    np.testing.assert_array_equal(answers[0], answers[2])
    np.testing.assert_allclose(answers[0].sum(1), 1, atol=1e-3)
    np.testing.assert_allclose(first.predict_proba(X[:1]), answers[0][:1], atol=1e-4)
    assert set(first.predict(X)) <= set(y)


@pytest.mark.parametrize("classifier", CLASSIFIERS, ids=name)
def test_classifiers_match_a_frame_s_columns_by_name(classifier, untrained, tmp_path):
    y = np.arange(40) % 2
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 8)), columns=list("abcdefgh"))
    X["a"] += 5 * y
    clone(classifier).fit(X, y).save(tmp_path / "saved")
    model, backwards = type(classifier).load(tmp_path / "saved"), X.iloc[:, ::-1]
    assert model.feature_names_in_.tolist() == list("abcdefgh")
    np.testing.assert_allclose(model.predict_proba(backwards), model.predict_proba(X), atol=1e-6)
    assert not np.allclose(model.predict_proba(backwards.to_numpy()), model.predict_proba(X))
    with pytest.raises(rarefault.InputError, match=r"Missing: a\. Unknown: A\."):
        model.predict(X.rename(columns={"a": "A"}))
    assert not hasattr(model.fit(X.to_numpy(), y), "feature_names_in_")


def test_a_target_s_columns_are_matched_by_name_and_a_generator_notes_its_own():
    X = pd.DataFrame(np.random.default_rng(0).normal([0, 5, 9], 1, (40, 3)), columns=list("abc"))
    first, second = (
        rarefault.TCA(random_state=0).fit(X, X.a > 0, X_target=target).predict_proba(X)
        for target in (X + 1, X[["c", "a", "b"]] + 1)
    )
    np.testing.assert_allclose(first, second, atol=1e-6)
    assert generators.SMOTE().fit(X).feature_names_in_.tolist() == list("abc")


@pytest.mark.parametrize("estimator", GENERATORS + CLASSIFIERS, ids=name)
def test_what_is_not_real_numbers_is_refused(estimator):
    X, y = np.random.default_rng(0).normal(size=(6, 40)), np.arange(6) % 2
    for wrong, message in [
        (X * 1j, "Complex"),
        ((X * 1j).tolist(), "Complex"),
        (pd.DataFrame(X * 1j), "Complex"),
        (X.astype(str), "holds text"),
        (csr_array(X), "sparse"),
        (np.arange(12).reshape(6, 2).astype("datetime64[D]"), "holds times"),
    ]:
        with pytest.raises(rarefault.InputError, match=message):
            clone(estimator).fit(wrong, y)
