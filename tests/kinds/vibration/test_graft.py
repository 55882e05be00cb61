from dataclasses import replace

import numpy as np
import pytest

from rarefault import analysis, simulate
from rarefault.errors import InputError
from rarefault.kinds.vibration.graft import graft
from rarefault.kinds.vibration.measuring import machines


@pytest.fixture(scope="module")
def data():
    return simulate.bearing({"healthy": 2, "inner": 1}, seconds=3)


def grafted(data, faults=("outer", "ball"), per_class=3):
    return graft(data, faults, per_class, np.random.default_rng(0))


def measured(data):
    return [analysis.measure(x, 12_000, machines(data)[0]) for x in data.signals]


def test_new_recordings_are_marked_and_stay_in_their_hosts_group(data):
    made = grafted(data)
    assert made.labels.tolist() == made.info["fault"].tolist() == ["outer"] * 3 + ["ball"] * 3
    assert made.synthetic.all()
    assert set(made.info["group"]) == set(data.info["group"][data.labels == "healthy"])


@pytest.mark.parametrize("fault", ["outer", "inner", "ball", "cage", "gear"])
def test_impacts_come_at_the_faults_own_order(data, fault):
    families = [family for one in measured(grafted(data, [fault])) for family in one.families]
    clearest = max(families, key=lambda family: family.height)
    assert (clearest.fault, clearest.height > 30) == (fault, True)


@pytest.mark.parametrize(("fault", "order"), [("unbalance", 1), ("misalignment", 2)])
def test_a_rotor_fault_raises_its_own_line_most(data, fault, order):
    healthy = measured(data.take([0]))[0]
    for one in measured(grafted(data.take([0]), [fault])):
        added = (one.tones - healthy.tones)[0]
        assert one.orders[added.argmax()] == order
        assert added.max() > healthy.tones[0, added.argmax()] / 2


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
        grafted(data, ["stator"])
    with pytest.raises(InputError, match="over the limit"):
        grafted(data, per_class=10**12)
