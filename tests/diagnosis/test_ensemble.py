import numpy as np
import pytest

from rarefault import Dataset
from rarefault.data.segments import segments
from rarefault.diagnosis import make_recipe
from rarefault.diagnosis.ensemble import best_weights, nested_probabilities
from rarefault.diagnosis.held_out import HeldOut


def held_out(beliefs, codes):
    """`beliefs` is each recipe's probability of the second class."""
    rows = np.arange(len(codes))
    return HeldOut(codes, rows % 3, rows, np.stack([1 - beliefs, beliefs], axis=-1), {})


def test_a_recipe_that_only_guesses_is_dropped():
    rng, codes = np.random.default_rng(0), np.arange(300) % 2
    informed = np.where(codes == (rng.random(300) < 0.9), 0.9, 0.1)
    weights = best_weights(held_out(np.c_[informed, rng.random(300)], codes))
    assert weights[0] == pytest.approx(1, abs=0.3) and weights[1] == 0


def test_picking_among_many_guessers_does_not_flatter_the_score():
    rng, codes = np.random.default_rng(0), np.arange(60) % 2
    trials = [held_out(rng.uniform(0.1, 0.9, (60, 10)), codes) for _ in range(12)]
    scores = [np.mean(nested_probabilities(held).argmax(1) == codes) for held in trials]
    assert np.mean(scores) == pytest.approx(0.5, abs=0.05)


def test_thorough_effort_adds_the_neural_methods():
    recipe = make_recipe("vibration", effort="thorough", has_target=True)
    assert recipe.members[-1].describe() == "cwgan + cnn"
    assert [adapted.method for adapted in recipe.adapted] == ["maan"]


@pytest.mark.parametrize("samples", [1, 7, 50, 500])
def test_segments_cover_a_recording_exactly_once(samples):
    data = Dataset.from_arrays([np.arange(50.0), np.arange(23.0)], rate=1)
    pieces, recordings = segments(data, samples)
    for row, signal in enumerate(data.signals):
        np.testing.assert_array_equal(np.hstack(pieces.take(recordings == row).signals), signal)
