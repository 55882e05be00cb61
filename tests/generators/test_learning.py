"""Each network learns something that its input transform alone could not give."""

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE as ReferenceSMOTE
from scipy.stats import ks_2samp, kurtosis
from sklearn.neighbors import NearestCentroid

import rarefault
from rarefault import generators, nn
from rarefault.classifiers import CNN, ResNet
from rarefault.papers.stand_ins import ShapedNoise

RNG = np.random.default_rng


def two_curves(count=400):
    """Classes on opposite parabolas: y is not correlated with x, but fixed by it."""
    x, labels = RNG(0).uniform(-1, 1, count), np.arange(count) % 2
    y = (x**2 + 0.2) * (2 * labels - 1) + RNG(1).normal(0, 0.02, count)
    return np.c_[x, y], labels


@pytest.mark.parametrize("generator", [rarefault.CAAE(1000), rarefault.VAE(1500)], ids=repr)
@pytest.mark.slow
def test_row_generators_learn_each_class_s_curve(generator):
    generator.set_params(random_state=0).fit(*two_curves())
    for label, sign in ((0, -1), (1, 1)):
        x, y = generator.sample(300, label=label).T
        assert np.median(np.abs(y - sign * (x**2 + 0.2))) < 0.1
        assert x.std() > 0.4


@pytest.mark.slow
def test_caae_s_paper_preset_learns_to_rebuild_and_to_classify(quick_compiling):
    history = rarefault.CAAE(300, "paper", 0).fit(*two_curves()).history_
    assert history["reconstruction"][-20:].mean() < history["reconstruction"][:3].mean() / 5
    assert history["class accuracy"][-20:].mean() > 0.95


@pytest.mark.slow
def test_the_plain_gan_learns_each_class_s_shape():
    labels = np.arange(200) % 2
    shapes = np.array([np.sin(np.arange(32) / 3), np.cos(np.arange(32) / 2)])
    gan = rarefault.GAN(1000, random_state=0).fit(
        shapes[labels] + RNG(0).normal(0, 0.3, (200, 32)), labels
    )
    for label in (0, 1):
        assert np.corrcoef(gan.sample(100, label=label).mean(0), shapes[label])[0, 1] > 0.8


@pytest.mark.slow
def test_cwgan_learns_impacts_and_keeps_each_class_s_level():
    times = np.arange(256) + RNG(0).integers(64, size=(120, 1))
    bursts = np.where(times % 64 < 12, 1, 0.1)
    X = RNG(1).standard_normal((120, 1, 256))
    X[:60], X[60:] = X[:60] * bursts[:60, None] * 1e3, X[60:] * 1e-3
    gan = rarefault.CWGAN(400, random_state=0).fit(X, np.repeat(["impacts", "quiet"], 60))
    for label, real in (("impacts", X[:60]), ("quiet", X[60:])):
        made = gan.sample(60, label=label)
        assert made.std() == pytest.approx(real.std(), rel=0.2)
        peakedness = [np.median(kurtosis(x, axis=2, fisher=False)) for x in (made, real)]
        assert peakedness[0] == pytest.approx(peakedness[1], rel=0.4)


@pytest.mark.slow
def test_lscgan_learns_long_coil_currents_from_17_a_class():
    data = rarefault.simulate.breaker(counts=17)
    X = np.array(data.signals)
    gan = rarefault.LSCGAN(3000, random_state=0).fit(X, data.labels)
    for label in gan.classes_:
        made, real = gan.sample(40, label=label)[:, 0], X[data.labels == label, 0]
        assert made.shape == (40, 10_000)
        assert np.corrcoef(real.mean(0), made)[0, 1:].mean() > 0.99
        assert 0.6 < np.sqrt(made.var(0).mean() / real.var(0).mean()) < 1.5


@pytest.mark.slow
def test_lscgan_s_paper_preset_learns_to_tell_the_classes_apart():
    data = rarefault.simulate.breaker(counts=17, samples=400)
    X, classes = np.array(data.signals)[:, 0], np.unique(data.labels)
    gan = rarefault.LSCGAN(preset="paper", random_state=0).fit(X, data.labels)
    nearest = NearestCentroid().fit(X, data.labels)
    made = np.concatenate([gan.sample(40, label=label) for label in classes])
    # Its transform knows no classes, so without training it would score a fifth.
    assert nearest.score(made, np.repeat(classes, 40)) > 0.6


@pytest.mark.slow
def test_ldcgan_s_paper_preset_learns_how_channels_move_together(tmp_path, quick_compiling):
    X = RNG(0).normal(0, 5, (300, 1, 1)) * np.array([[1], [-1], [2]]) + np.zeros(24)
    X += RNG(1).normal(50, 0.5, X.shape)
    rarefault.LDCGAN(200, "paper", 0).fit(X[:250]).save(tmp_path / "saved")
    gan = rarefault.LDCGAN.load(tmp_path / "saved")
    made = gan.sample(200).mean(2)
    assert np.corrcoef(made.T)[0, 1] < -0.8 and np.corrcoef(made.T)[0, 2] > 0.8
    assert made.std(0).min() > 1  # It has not collapsed.
    gan.search_steps_ = 20
    assert np.square(gan.reconstruct(X[250:]) - X[250:]).mean() < X.var() / 2


def test_the_plain_gan_and_shaped_noise_have_each_class_s_spectrum_and_level(monkeypatch):
    monkeypatch.setattr(nn, "train", lambda schedule, rng: (schedule.networks, {}))
    white = RNG(0).standard_normal((2, 100, 1, 65))
    X = np.concatenate([1e3 * (white[0, ..., 1:] + white[0, ..., :-1]), np.diff(white[1])])
    for generator in (rarefault.GAN(random_state=0), ShapedNoise(0)):
        generator.fit(X, np.repeat([0, 1], 100))
        for label, level, memory in ((0, 1e3, 0.5), (1, 1, -0.5)):
            made = generator.sample(200, label=label)
            assert made.var() == pytest.approx(2 * level**2, rel=0.2)
            neighbours = np.mean(made[..., 1:] * made[..., :-1]) / made.var()
            assert neighbours == pytest.approx(memory, abs=0.1)


@pytest.mark.parametrize("method", [rarefault.LDCGAN, rarefault.DCGAN])
@pytest.mark.slow
def test_series_generators_learn_two_regimes_and_reconstruct_new_windows(method):
    levels = RNG(0).choice([20.0, 60.0], (300, 1, 1))
    X = levels + RNG(1).standard_normal((300, 2, 24)).cumsum(2) / 2
    gan = method(1500, random_state=0).fit(X[:200])
    new, network = X[200:], gan._network()
    rows = gan.transform_.forward(new, RNG(0))
    guess = nn.apply(network.decode, np.ones((100, 1)), network.first_guess(rows))
    unsearched = np.square(gan.transform_.inverse(guess) - new).mean()
    error = np.square(gan.reconstruct(new) - new).mean()
    assert error < 0.3 * new.var(axis=2).mean() < unsearched

    made = gan.sample(300).mean((1, 2))
    assert np.mean(np.abs(made - 40) < 10) < 0.2
    assert 0.3 < np.mean(made > 40) < 0.7
    # With its trained layers at zero, the generator's linear path fills the gap between regimes.
    gan.weights_ = {name: w * (name == "shortcut") for name, w in gan.weights_.items()}
    assert np.mean(np.abs(gan.sample(300).mean((1, 2)) - 40) < 10) > 0.3


@pytest.mark.parametrize("classifier", [CNN(100), CNN(100, preset="paper"), ResNet(100)], ids=repr)
@pytest.mark.slow
def test_window_classifiers_find_a_rare_tone(classifier):
    labels = np.r_[np.zeros(180, int), np.ones(20, int), np.arange(100) % 2]
    phases = np.arange(256) * (0.5 + labels[:, None]) + RNG(0).uniform(0, 7, (300, 1))
    X = (np.sin(phases) + RNG(1).standard_normal((300, 256)) / 2)[:, None]
    classifier.set_params(random_state=0).fit(X[:200], labels[:200])
    assert classifier.score(X[200:], labels[200:]) > 0.9


def test_smote_draws_as_imbalanced_learn_s_does():
    X, y = RNG(0).standard_normal((3030, 2)), np.repeat([0, 1], [3000, 30])
    X /= X.std(0)
    ours, theirs = (
        m(random_state=0).fit_resample(X, y)[0][3030:] for m in (generators.SMOTE, ReferenceSMOTE)
    )
    assert min(ks_2samp(ours[:, k], theirs[:, k]).pvalue for k in (0, 1)) > 0.01


def test_adasyn_favours_the_border():
    X = np.r_[np.linspace(-5, 1, 300), np.linspace(0, 10, 30)][:, None]
    y = np.repeat([0, 1], [300, 30])
    assert np.median(generators.ADASYN(0).fit(X, y).sample(200, label=1)) < 2
    assert np.median(generators.SMOTE(0).fit(X, y).sample(200, label=1)) > 4


@pytest.mark.parametrize("generator", [rarefault.CAAE(100), generators.SMOTE()], ids=repr)
@pytest.mark.slow
def test_a_table_keeps_its_names_types_zeros_and_gaps(generator, quick_compiling):
    rng = RNG(0)
    table = pd.DataFrame(
        {
            "gas": rng.lognormal(0, 3, 300) * (rng.random(300) < 0.5),
            "starts": rng.poisson(3, 300),
            "oil": rng.choice(["mineral", "ester"], 300),
            "moisture": np.where(rng.random(300) < 0.3, np.nan, rng.normal(size=300)),
        }
    )
    made = generator.set_params(random_state=0).fit(table).sample(500)
    pd.testing.assert_series_equal(made.dtypes, table.dtypes)
    assert made["gas"].min() == 0
    assert made["moisture"].dropna().isin(table["moisture"]).mean() < 0.5
    assert set(made["oil"]) == {"mineral", "ester"}
    assert 0.1 < made["moisture"].isna().mean() < 0.5


@pytest.mark.parametrize(
    ("generator", "X", "message"),
    [
        (rarefault.CAAE(), np.ones((3, 1, 10_000)), "Use CWGAN for vibration, LSCGAN"),
        (rarefault.CWGAN(), pd.DataFrame({"oil": ["a", "b"]}), "Use CAAE"),
        (rarefault.LSCGAN(), np.full((3, 1, 8), np.nan), "NaN"),
        (rarefault.LDCGAN(preset="best"), np.ones((3, 1, 8)), "Choose from: tuned, paper"),
    ],
)
def test_unsuitable_input_points_to_the_remedy(generator, X, message):
    with pytest.raises(rarefault.InputError, match=message):
        generator.fit(X)
