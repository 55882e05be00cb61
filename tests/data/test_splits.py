import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from rarefault.data import Dataset, Windowing, folds

recording = st.tuples(st.sampled_from("abc"), st.integers(0, 4), st.integers(1024, 9000))


def numbered(recordings):
    """Recordings in which no two samples are equal, so that any overlap shows."""
    labels, groups, lengths = zip(*recordings, strict=True)
    signals = [row * 10_000.0 + np.arange(length) for row, length in enumerate(lengths)]
    return Dataset.from_arrays(signals, list(labels), groups=list(groups), rate=1000)


def samples(data):
    windows, _ = Windowing.fit(data).cut(data, overlap=0.75, keep_offset=True)
    return set(windows.ravel())


@pytest.mark.slow
@given(st.lists(recording, min_size=1, max_size=10), st.integers(2, 5), st.integers(0, 99))
def test_no_sample_is_on_both_sides_and_no_class_is_lost(recordings, count, seed):
    data = numbered(recordings)
    for fold in folds(data, count, seed):
        assert not samples(fold.train) & samples(fold.test)
        assert set(fold.train.labels) == set(data.labels)
        assert list(fold.test.labels) == list(data.labels[fold.test_rows])


@pytest.mark.slow
@given(st.lists(recording, min_size=2, max_size=14), st.integers(2, 5), st.integers(0, 99))
@example([("a", 2, 1024), ("a", 0, 1024), ("b", 0, 1024), ("b", 1, 1024)], 2, 0)
@example([(label, (n + 1) // 2 % 3, 1024) for n, label in enumerate("aabbcc")], 2, 0)
def test_a_class_with_several_groups_is_split_by_group(recordings, count, seed):
    data = numbered(recordings)
    several = data.info.groupby("label")["group"].nunique().gt(1)
    for fold in folds(data, count, seed):
        assert {label: how == "group" for label, how in fold.how.items()} == several.to_dict()
        train, test = (
            side.info[side.info["label"].map(several)] for side in (fold.train, fold.test)
        )
        assert not set(train["group"]) & set(test["group"])


def test_each_class_gets_the_strictest_split_it_allows():
    lengths = [2000, 2000, 2000, 2000, 9000, 1024]
    data = numbered(zip("aabbcd", [0, 1, 2, 2, 3, 4], lengths, strict=True))
    found = folds(data)
    assert found[0].how == {"a": "group", "b": "recording", "c": "time", "d": "not measurable"}
    tested = np.concatenate([fold.test_rows for fold in found])
    assert np.bincount(tested, minlength=6).tolist() == [1, 1, 1, 1, 3, 0]


def test_a_split_by_time_leaves_a_gap():
    for fold in folds(numbered([("a", 0, 9000)])):
        train, test = (np.concatenate(side.signals, axis=1)[0] for side in (fold.train, fold.test))
        assert np.abs(train[:, None] - test[[0, -1]]).min() > 100


def test_duplicate_rows_stay_together():
    table = pd.DataFrame({"x": np.repeat(np.arange(20), 3)})
    for fold in folds(Dataset.from_arrays(table, table["x"] % 2)):
        assert not set(fold.train.table["x"]) & set(fold.test.table["x"])


def test_synthetic_examples_are_on_neither_side():
    made = np.arange(40) >= 20
    data = Dataset.from_arrays(np.arange(40.0)[:, None], np.arange(40) % 2, synthetic=made)
    found = folds(data)
    assert len(found) == 3
    assert max(side.table[0].max() for fold in found for side in (fold.train, fold.test)) == 19
