import json

import numpy as np
import pandas as pd
import pytest

import rarefault
from rarefault import io, nn, simulate
from rarefault.data import Dataset, folds, forms
from rarefault.kinds import Kind


@pytest.fixture
def gases(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "ID": [f"T{number}" for number in range(70)],
            "state": ["正常"] * 60 + ["007"] * 10,
            "H2 (ppm)": rng.lognormal(3, 1, 70).round(1),
            "starts": rng.poisson(20, 70),
            "oil": rng.choice(["mineral", "ester"], 70),
        }
    )
    frame.to_csv(tmp_path / "gases.csv", index=False)
    return tmp_path / "gases.csv"


@pytest.fixture(scope="module")
def bearings():
    return simulate.bearing({"healthy": 3, "outer": 1}, seconds=0.5)


def new(data):
    return data.take(data.synthetic)


@pytest.mark.parametrize("method", ["auto", "synthesizer", "smote"])
def test_a_table_is_written_as_read_and_filled_to_balance(cli, gases, tmp_path, method):
    output = tmp_path / "more.csv"
    done = cli("augment", gases, "-o", output, "--label", "state", "--method", method, "--json")
    given, written = (pd.read_csv(path, dtype={"state": str}) for path in (gases, output))
    assert json.loads(done.out)["classes"][1] == {"label": "007", "measured": 10, "synthetic": 50}
    assert written.columns.tolist() == [*given, "synthetic"]
    pd.testing.assert_frame_equal(written[~written.synthetic][given.columns], given)
    assert written[written.synthetic].state.tolist() == ["007"] * 50
    assert written[written.synthetic].ID.isna().all()


def test_synthetic_rows_read_back_marked_and_never_reach_a_fold(gases, tmp_path):
    rarefault.augment(gases, tmp_path / "more.csv", label="state", per_class=30)
    data = rarefault.load(tmp_path / "more.csv", label="state")
    assert data.synthetic.sum() == 60
    assert {len(fold.train) + len(fold.test) for fold in folds(data)} == {70}


def test_earlier_synthetic_rows_and_unlabelled_ones_are_kept_but_not_learnt_from():
    X = np.r_[np.random.default_rng(0).random((20, 2)), np.full((20, 2), 100)]
    marks = [False] * 30 + [True] * 10
    data = Dataset.from_arrays(X, ["a"] * 20 + [None] * 10 + ["a"] * 10, synthetic=marks)
    table = rarefault.augment(data, per_class=50).table
    assert len(table) == 90
    assert table[40:].max(axis=None) < 1


@pytest.mark.parametrize("labels", [None, ["a", "b"] * 10])
def test_balanced_or_unlabelled_data_is_doubled(labels):
    data = Dataset.from_arrays(np.random.default_rng(0).random((20, 2)), labels)
    assert rarefault.augment(data).synthetic.tolist() == [False] * 20 + [True] * 20


def test_recordings_are_balanced_by_duration_and_keep_their_facts(bearings, tmp_path):
    rarefault.augment(bearings, tmp_path / "more", method="synthesizer")
    data = rarefault.load(tmp_path / "more")
    made = new(data)
    assert np.allclose(data.signals[0], bearings.signals[0])
    assert made.labels.tolist() == ["outer", "outer"]
    assert [signal.shape for signal in made.signals] == [(1, 6000)] * 2
    assert (made.numbers("bpfo") == bearings.numbers("bpfo")[0]).all()
    assert set(made.info["group"]) == {"synthetic"}


@pytest.mark.slow
def test_length_and_speed_can_be_chosen(bearings):
    made = new(rarefault.augment(bearings, per_class=1, seconds=1.5, at_rpm=1500))
    assert [signal.shape[1] for signal in made.signals] == [18_000] * 2
    assert made.numbers("rpm").tolist() == [1500, 1500]
    envelope = np.abs(np.fft.rfft(np.square(made.signals[1][0])))
    impacts = (90 + envelope[90:200].argmax()) / 1.5
    assert impacts == pytest.approx(made.numbers("bpfo")[1] * 1500 / 60, rel=0.03)


@pytest.mark.slow
def test_the_default_transplants_unless_there_is_one_class_or_a_length(cli, bearings, tmp_path):
    io.write_dataset(bearings, tmp_path / "rig")
    io.write_dataset(bearings.without_labels(), tmp_path / "bare")

    def method(folder, *options):
        arguments = [tmp_path / folder, "-o", tmp_path / "more", "--per-class", 1, *options]
        return json.loads(cli("augment", *arguments, "--json").out)["method"]

    assert method("rig") == "transplant"
    assert method("bare") == method("rig", "--seconds", 0.2) == "synthesizer"


def test_other_methods_add_single_windows(bearings):
    made = new(rarefault.augment(bearings, method="oversample", per_class=3))
    assert [signal.shape for signal in made.signals] == [(1, 1024)] * 6


@pytest.mark.slow
def test_a_neural_method_trains_for_the_given_steps_and_keeps_a_checkpoint(
    gases, tmp_path, monkeypatch
):
    folder, train, lengths = tmp_path / "state", nn.train, []
    monkeypatch.setattr(nn, "train", lambda run, rng: lengths.append(run.steps) or train(run, rng))
    data = rarefault.augment(gases, label="state", method="vae", steps=5, checkpoint=folder)
    assert new(data).labels.tolist() == ["007"] * 50
    assert lengths == [5] and any(folder.iterdir())


def test_graft_adds_faults_that_were_never_recorded(cli, bearings, tmp_path):
    io.write_dataset(bearings, tmp_path / "rig")
    options = ["--method", "graft", "--unseen", "inner,ball", "--per-class", 2]
    assert cli("augment", tmp_path / "rig", "-o", tmp_path / "more", *options).code == 0
    made = new(rarefault.load(tmp_path / "more"))
    assert made.labels.tolist() == ["inner", "inner", "ball", "ball"]


def test_transients_stay_whole():
    made = new(rarefault.augment(simulate.breaker(3, samples=500), per_class=2))
    assert [signal.shape for signal in made.signals] == [(1, 500)] * 10


def test_a_series_gets_one_later_segment_of_timestamped_rows(cli, tmp_path):
    io.write_dataset(simulate.gearbox(days=5).without_labels(), tmp_path / "scada.csv")
    done = cli("augment", tmp_path / "scada.csv", "-o", tmp_path / "more.csv", "--seconds", 86400)
    rows = pd.read_csv(tmp_path / "more.csv", parse_dates=["time"])
    times = rows.time[rows.synthetic]
    assert done.code == 0
    assert len(times) == 144
    assert times.min() > rows.time[~rows.synthetic].max()
    assert (times.diff()[1:] == pd.Timedelta("10min")).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--per-class", 10**12], "over the limit"),
        (["--per-class", 0], "above 0"),
        (["--method", "undersample"], "no method"),
        (["--method", "graft"], "--unseen"),
        (["--method", "smote", "--seconds", 1], "cannot choose"),
        (["--steps", 5], "trains no network"),
        (["--seconds", 1], "does not apply"),
        (["--at-rpm", 900], "is for vibration"),
    ],
)
def test_bad_requests_are_refused_and_write_nothing(cli, gases, tmp_path, options, message):
    done = cli("augment", gases, "-o", tmp_path / "more.csv", "--label", "state", *options)
    assert (done.code, message in done.err) == (2, True)
    assert not (tmp_path / "more.csv").exists()


def test_the_input_is_never_replaced(cli, gases):
    before = gases.read_bytes()
    assert cli("augment", gases, "-o", gases, "--label", "state").code == 2
    assert gases.read_bytes() == before


def test_an_unrelated_file_is_not_replaced_but_an_earlier_output_is(cli, gases, tmp_path):
    other = tmp_path / "other.csv"
    other.write_text("a,b\n1,2\n")
    assert cli("augment", gases, "-o", other, "--label", "state").code == 2
    assert other.read_text() == "a,b\n1,2\n"
    for _ in range(2):
        assert cli("augment", gases, "-o", tmp_path / "more.csv", "--label", "state").code == 0


def test_new_operations_last_as_long_as_those_that_they_resemble():
    rng, lengths = np.random.default_rng(0), [100, 110, 120, 130, 390, 400]
    signals = [np.hanning(n) + rng.normal(0, 0.01, n) for n in lengths]
    data = Dataset.from_arrays(signals, ["quick"] * 4 + ["slow"] * 2, kind="transient")
    made = new(rarefault.augment(data, method="synthesizer", per_class=20))
    assert len(set(made.lengths[:20])) > 1 and set(made.lengths[:20]) <= {100, 110, 120, 130}
    assert set(made.lengths[20:]) <= {390, 400}
    transplanted = new(rarefault.augment(data, per_class=20)).lengths
    assert transplanted[:20].max() < 160 and transplanted[20:].min() > 340


@pytest.mark.parametrize(
    "traits", [{}, {"whole": True}, {"timed": True, "usual_window": 64}], ids=str
)
def test_a_new_kind_is_augmented_by_its_traits(traits, monkeypatch):
    monkeypatch.setattr(forms, "_defined", dict(forms._defined))
    type("Toy", (Kind,), {"name": "toy", **traits})
    X = np.random.default_rng(0).normal(5, 2, (4, 1, 1100))
    data = Dataset.from_arrays(X, list("aaab"), kind="toy", rate=100)
    transplanted = new(rarefault.augment(data, per_class=10))
    assert transplanted.kind == "toy" and set(transplanted.labels) == {"a", "b"}
    assert np.hstack(transplanted.signals).std() == pytest.approx(2, rel=0.3)
    made = new(rarefault.augment(data, method="synthesizer"))
    assert made.kind == "toy" and set(made.labels) == {"b"}
    assert made.lengths.sum() == 2200
    assert np.hstack(made.signals).std() == pytest.approx(2, rel=0.3)
