"""`--steps` and `--preset` reach every network, through each command that trains one."""

import json

import pytest

from rarefault import Diagnoser, generators, io, simulate


@pytest.fixture
def trained(monkeypatch):
    """The options of each CAAE that is fitted. SMOTE does its work."""
    seen = []

    class Noted(generators.SMOTE):
        def __init__(self, steps=None, preset="tuned", random_state=None):
            self.steps, self.preset, self.random_state = steps, preset, random_state

        def fit(self, X, y=None):
            seen.append((self.steps, self.preset))
            return super().fit(X, y)

    monkeypatch.setattr(generators, "CAAE", Noted)
    return seen


@pytest.fixture
def table(tmp_path):
    io.write_dataset(simulate.pmsm_table({"healthy": 48, "short_15": 24}), tmp_path / "rows.csv")
    return tmp_path / "rows.csv"


ASKED = ("--steps", 7, "--preset", "paper")


def test_fit_passes_them_on_and_keeps_them(cli, table, trained, tmp_path):
    model = tmp_path / "model"
    chosen = ("--augment", "caae", "--classifier", "linear")
    assert cli("fit", table, "-o", model, *chosen, *ASKED).code == 0
    assert set(trained) == {(7, "paper")}
    assert Diagnoser.load(model).preset == "paper"


def test_augment_passes_them_on(cli, table, trained, tmp_path):
    assert cli("augment", table, "-o", tmp_path / "more.csv", "--method", "caae", *ASKED).code == 0
    assert trained == [(7, "paper")]


@pytest.mark.slow
def test_compare_passes_them_to_the_networks_alone(cli, table, trained, tmp_path):
    chosen = ("--methods", "caae", "--classifiers", "linear", "--folds", 2, "--jobs", 1, "--json")
    outcome = cli("compare", table, "-o", tmp_path / "out", *chosen, *ASKED)
    commands = {row["name"]: row["command"] for row in json.loads(outcome.out)["ranking"]}
    assert set(trained) == {(7, "paper")}
    assert commands.pop("caae + linear").endswith("--steps 7 --preset paper")
    assert commands and not any("--preset" in command for command in commands.values())


@pytest.mark.slow
@pytest.mark.parametrize("command", ["fit", "augment"])
def test_a_preset_without_a_network_is_refused(cli, table, tmp_path, command):
    outcome = cli(command, table, "-o", tmp_path / "out.csv", "--preset", "paper")
    assert outcome.code == 2 and "--preset" in outcome.err
