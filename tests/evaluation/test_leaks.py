import numpy as np
import pandas as pd
import pytest

from rarefault.data import Dataset
from rarefault.evaluation import shortcuts

LABELS = np.repeat(["healthy", "inner", "outer"], 40)


def table(**columns):
    noise = np.random.default_rng(0).normal(size=(len(LABELS), 3))
    return pd.DataFrame(noise, columns=["a", "b", "c"]).assign(**columns)


def recordings(labels, lengths=4096, **facts):
    rng = np.random.default_rng(0)
    signals = [rng.normal(size=length) for length in np.broadcast_to(lengths, len(labels))]
    return Dataset.from_arrays(signals, labels, **{"rate": 1000, **facts})


def test_clean_data_has_no_shortcut():
    informative = np.random.default_rng(1).normal(np.repeat([0, 2, 4], 40))
    assert shortcuts(Dataset.from_arrays(table(d=informative, constant=1), LABELS)) == []
    assert shortcuts(recordings(LABELS[::10], rate=[1000, 2000] * 6, rpm=1500)) == []


def test_duplicates_are_counted_and_kept_on_one_side():
    rows = np.r_[np.arange(120), 3, 50, 50]
    (found,) = shortcuts(Dataset.from_arrays(table().iloc[rows], LABELS[rows]))
    assert "3 of 123 rows" in found


def test_duplicates_in_different_groups_cross_the_split():
    twice = pd.concat([table(), table()])
    data = Dataset.from_arrays(twice, np.tile(LABELS, 2), groups=np.repeat(["A", "B"], 120))
    assert any("240 held-out rows also occur in the training" in text for text in shortcuts(data))


@pytest.mark.parametrize(
    ("fact", "options"),
    [
        ("sampling rate", {"rate": [4000] * 4 + [1000] * 8}),
        ("length", {"lengths": [8000, 8100, 8200, 8300] + [4096] * 8}),
        ("shaft speed", {"rpm": [900] * 4 + [1500] * 8}),
    ],
)
def test_a_fact_tied_to_the_label_is_named(fact, options):
    (found,) = shortcuts(recordings(LABELS[::10], **options))
    assert f"The {fact} is tied to the label: it sets 'healthy' apart" in found


@pytest.mark.parametrize(
    ("column", "told"),
    [
        (np.repeat(["none", "rebuild", "replace"], 40), "the label"),
        (np.repeat([0, 100, 200], 40) + np.arange(120) / 120, "the label"),
        (np.r_[np.full(40, np.nan), np.arange(80) % 7], "'healthy'"),
    ],
)
def test_a_column_that_gives_the_label_away_is_named(column, told):
    (found,) = shortcuts(Dataset.from_arrays(table(repair=column), LABELS))
    assert f"Column 'repair' alone gives {told} away" in found


def test_a_class_with_a_single_recording_or_group_is_named():
    labels = ["healthy", "healthy", "inner", "outer", "outer"]
    recording, group = shortcuts(recordings(labels, groups=["A", "B", "C", "D", "D"]))
    assert "single recording stands for 'inner'" in recording
    assert "single group stands for 'outer'" in group


def test_synthetic_examples_and_unlabelled_data_raise_no_alarm():
    rows = np.r_[np.arange(120), 3]
    padded = Dataset.from_arrays(table().iloc[rows], LABELS[rows], synthetic=np.arange(121) == 120)
    assert shortcuts(padded) == shortcuts(Dataset.from_arrays(table())) == []
