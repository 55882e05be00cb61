from dataclasses import replace

import numpy as np
import pytest

from rarefault import simulate
from rarefault.errors import InputError
from rarefault.kinds.vibration.combs import CombSearch
from rarefault.kinds.vibration.graft import graft


@pytest.fixture(scope="module")
def data():
    return simulate.bearing({"healthy": 2, "inner": 1}, seconds=3)


def grafted(data, faults=("outer", "ball"), per_class=3):
    return graft(data, faults, per_class, np.random.default_rng(0))


def test_new_recordings_are_marked_and_stay_in_their_hosts_group(data):
    made = grafted(data)
    assert made.labels.tolist() == made.info["fault"].tolist() == ["outer"] * 3 + ["ball"] * 3
    assert made.synthetic.all()
    assert set(made.info["group"]) == set(data.info["group"][data.labels == "healthy"])


@pytest.mark.parametrize(
    ("fault", "order"), [("outer", 3.585), ("inner", 5.415), ("ball", 4.713), ("cage", 0.398)]
)
def test_a_defect_strikes_at_its_order(data, fault, order):
    found = max(CombSearch().strongest(x, 12_000, 1800) for x in grafted(data, [fault]).signals)
    multiple = found.order / order
    assert multiple == pytest.approx(round(multiple) if fault == "cage" else 1, rel=0.025)


def test_the_same_seed_gives_the_same_recordings_and_spares_the_input(data):
    before = data.signals[0].copy()
    np.testing.assert_array_equal(grafted(data).signals, grafted(data).signals)
    np.testing.assert_array_equal(data.signals[0], before)


def test_a_fault_keeps_the_users_word_for_it(data):
    named = replace(data, info=data.info.assign(label=["gut", "gut", "Innenring"]))
    assert grafted(named, ["inner", "cage"], 1).labels.tolist() == ["Innenring", "cage"]


def test_unlabelled_recordings_count_as_healthy(data):
    assert grafted(data.take([0]).without_labels(), ["outer"], 2).labels.tolist() == ["outer"] * 2


@pytest.mark.parametrize("column", ["rpm", "bsf"])
def test_a_missing_fact_is_named(data, column):
    with pytest.raises(InputError, match=f"no `{column}`"):
        grafted(replace(data, info=data.info.drop(columns=column)))


def test_impossible_requests_are_refused(data):
    with pytest.raises(InputError, match="no healthy recording"):
        grafted(data.take(data.labels == "inner"))
    with pytest.raises(InputError, match="inner, outer, ball, cage"):
        grafted(data, ["gear"])
    with pytest.raises(InputError, match="over the limit"):
        grafted(data, per_class=10**12)
