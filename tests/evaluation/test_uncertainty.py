import numpy as np
import pandas as pd
import pytest

from rarefault.data import Dataset
from rarefault.evaluation.uncertainty import Estimate, independent_blocks


def mean_of(values, blocks):
    without_block = np.array([values[blocks != block].mean() for block in set(blocks)])
    return Estimate(values.mean(), without_block, len(without_block))


def test_blocks_keep_groups_whole_even_across_classes():
    groups, labels = np.repeat(np.arange(50), 4), np.tile(["a", "b"], 100)
    data = Dataset.from_arrays(np.arange(200.0)[:, None], labels, groups=groups)
    blocks = pd.Series(independent_blocks(data, np.arange(200)))
    assert blocks.groupby(groups).nunique().max() == 1
    assert blocks.nunique() == 20


def test_a_lone_recording_is_cut_in_time_and_others_stay_whole():
    signals = np.random.default_rng(0).normal(size=(3, 8192))
    data = Dataset.from_arrays(signals, ["a", "a", "b"], rate=1000)
    blocks = independent_blocks(data, np.repeat([0, 1, 2], 8))
    assert blocks.tolist() == np.repeat(range(6), [8, 8, 2, 2, 2, 2]).tolist()


def test_intervals_cover_the_truth_when_whole_groups_succeed_or_fail_together():
    rng, blocks = np.random.default_rng(0), np.repeat(np.arange(15), 40)
    covered = []
    for _ in range(300):
        right = rng.random(len(blocks)) < rng.beta(1.6, 0.4, 15)[blocks]  # with a mean of 0.8
        low, high = mean_of(right, blocks).share_interval()
        covered.append(low <= 0.8 <= high)
    assert 0.92 <= np.mean(covered) <= 0.99


def test_a_perfect_score_on_few_blocks_is_still_uncertain():
    low, high = mean_of(np.ones(600), np.arange(600) % 6).share_interval()
    assert low < 0.6
    assert high == pytest.approx(1)


def test_two_groups_of_many_classes_can_beat_chance_but_two_of_two_cannot():
    assert Estimate(0.9, np.array([0.8, 1.0]), trials=26).beats(1 / 13)
    assert not Estimate(1.0, np.ones(2), trials=4).beats(1 / 2)


def test_a_gain_needs_enough_blocks_and_more_for_more_comparisons():
    few, many = (mean_of(np.full(60, 0.1), np.arange(60) % count) for count in (4, 20))
    assert few.gain_interval()[0] < 0 < many.gain_interval(6)[0] < many.gain_interval()[0]
