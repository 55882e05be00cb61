from dataclasses import replace

import numpy as np
import pytest

import rarefault
from rarefault import adaptation
from rarefault.adaptation import deep
from rarefault.adaptation.inputs import fused
from rarefault.diagnosis import AdaptedRecipe, Ensemble, VibrationRecipe
from rarefault.kinds import Verdict

STEPS = 300


def windows(labels, seed, hum=0.0):
    """Each class rings at its own pitch. A target machine adds a hum at another class's pitch."""
    rng, times = np.random.default_rng(seed), np.arange(256)

    def tone(pitch):
        return np.sin(pitch * times + rng.uniform(0, 7, (len(labels), 1)))

    X = tone(0.5 + 0.7 * labels[:, None]) + rng.standard_normal((len(labels), 256)) / 2
    return (X + hum * tone(1.1))[:, None]


EVEN = np.arange(300) % 3


def adapted(method, target_labels, hum):
    model = adaptation.make(method, 0, steps=STEPS)
    model.fit(windows(EVEN, 0), EVEN, X_target=windows(target_labels, 1, hum))
    return model, model.score(windows(target_labels, 2, hum), target_labels)


def test_aligning_recovers_what_a_new_machine_s_hum_hides(monkeypatch):
    # The hum makes every window sound like one class, so the guard would leave this target alone.
    monkeypatch.setattr(deep, "is_lopsided", lambda *rows: False)
    scores = {method: adapted(method, EVEN, hum=2)[1] for method in ("none", "maan", "ddc")}
    assert scores["none"] < 0.93 < min(scores["maan"], scores["ddc"])


@pytest.mark.parametrize("counts", [(270, 15, 15), (150, 150, 0)])
def test_a_lopsided_target_is_left_as_it_is(counts):
    model, score = adapted("maan", np.repeat([0, 1, 2], counts), hum=0.2)
    assert not model.adapted_
    assert score > 0.95


def test_tca_draws_the_domains_together_and_keeps_the_classes():
    source, target = windows(EVEN, 0), windows(EVEN, 1, hum=0.5)

    def gap(model):
        first, second = model.embed(source), model.embed(target)
        return np.linalg.norm(first.mean(0) - second.mean(0)) / np.linalg.norm(first.std(0))

    adapted = rarefault.TCA(random_state=0).fit(source, EVEN, X_target=target)
    assert gap(adapted) < gap(rarefault.TCA(random_state=0).fit(source, EVEN)) / 3
    assert adapted.score(target, EVEN) > 0.85


def test_the_input_is_the_paper_s_and_ignores_gain_and_offset():
    X = np.random.default_rng(0).standard_normal((2, 1, 1024))
    sizes = [fused(X, inputs).shape[2] for inputs in ("time", "spectrum", "both")]
    assert sizes == [1024, 400, 1424]
    np.testing.assert_allclose(fused(1e3 * X + 50, "both"), fused(X, "both"), atol=1e-6)


@pytest.mark.parametrize(
    ("answers", "harmless", "words"),
    [
        (EVEN, True, "no sign of harm"),
        (EVEN * 0, False, "probably harmful: 100% of the target falls in one class"),
        ((EVEN + 1) % 3, False, "doubtful"),
        (np.arange(300) // 3 % 3, False, "probably harmful: similar"),
    ],
)
def test_the_verdict_sees_collapse_swaps_and_splits(answers, harmless, words):
    source, target = (fused(windows(EVEN, seed), "spectrum")[:, 0] for seed in (0, 1))
    verdict = adaptation.judge(source, EVEN, target, answers)
    assert (verdict.adapted, verdict.harmless) == (True, harmless)
    assert verdict.words.startswith(words)


@pytest.fixture(scope="module")
def rigs():
    counts = dict.fromkeys(["healthy", "inner", "outer"], 4)
    orders = {"bpfo": 4.6, "bpfi": 6.4, "bsf": 2.9, "ftf": 0.42}
    source = rarefault.simulate.bearing(counts=counts, seconds=1.5)
    other = {"rate": 20_000, "rpm": 1200, "resonance": 6000, "orders": orders, "seconds": 1.5}
    return source, *(rarefault.simulate.bearing(counts=counts, seed=s, **other) for s in (1, 2))


def test_the_envelope_view_carries_to_another_machine_and_target_labels_are_not_read(rigs):
    source, target, test = rigs
    shuffled = replace(target, info=target.info.assign(label=np.roll(target.labels, 5)))
    recipes = [
        AdaptedRecipe(steps=100, random_state=0).fit(source, given)
        for given in (target.without_labels(), shuffled)
    ]
    first, second = (recipe.probabilities(test) for recipe in recipes)
    np.testing.assert_array_equal(first, second)
    assert "envelope" in recipes[0].describe()
    assert np.mean(recipes[0].classes_[first.argmax(1)] == test.labels) > 0.9


def test_the_envelope_view_names_what_it_lacks(rigs):
    source, target, _ = rigs
    target = replace(target, info=target.info.drop(columns="rpm"))
    with pytest.raises(rarefault.InputError, match="needs `rpm`"):
        AdaptedRecipe("tca", "envelope").fit(source, target)
    assert "raw" in AdaptedRecipe("tca").fit(source, target).describe()


@pytest.mark.parametrize("kept", [True, False])
def test_a_blend_keeps_an_adapted_recipe_only_if_it_seems_harmless(rigs, monkeypatch, kept):
    monkeypatch.setattr(adaptation, "judge", lambda *evidence: Verdict(True, kept, ""))
    blend = Ensemble([VibrationRecipe(random_state=0)], [AdaptedRecipe("tca")], random_state=0)
    assert ("TCA" in blend.fit(*rigs[:2]).describe()) == kept
