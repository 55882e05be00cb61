import numpy as np
import pytest

import rarefault
from rarefault import simulate


@pytest.mark.parametrize(
    ("machine", "name", "arguments", "expected"),
    [
        ("bearing", "out", ["--counts", 1], lambda: simulate.bearing(1)),
        (
            "rotating",
            "out",
            ["--seconds", 0.1, "--tacho"],
            lambda: simulate.rotating(seconds=0.1, tacho=True),
        ),
        ("induction", "out", ["--seconds", 0.5], lambda: simulate.induction(seconds=0.5)),
        ("fleet", "out", ["--assets", 2, "--days", 3], lambda: simulate.fleet(2, days=3)),
        ("pmsm", "out", ["--counts", 1], lambda: simulate.pmsm(1)),
        ("breaker", "out", ["--counts", 1], lambda: simulate.breaker(1)),
        ("gearbox", "out.csv", ["--days", 2], lambda: simulate.gearbox(2)),
    ],
)
def test_what_is_written_loads_as_what_was_simulated(
    tmp_path, cli, machine, name, arguments, expected
):
    assert "simulated" in cli("simulate", machine, "-o", tmp_path / name, *arguments).out
    loaded, data = rarefault.load(tmp_path / name), expected()
    assert (loaded.kind, loaded.labels.tolist()) == (data.kind, data.labels.tolist())
    assert np.allclose(loaded.signals, data.signals, atol=1e-5)
    assert loaded.numbers("rate") == pytest.approx(data.numbers("rate"))


def test_the_motor_table_keeps_its_runs_as_groups(tmp_path, cli):
    cli("simulate", "pmsm-table", "-o", tmp_path / "rows.csv", "--counts", "healthy=20,short_5=3")
    data = rarefault.load(tmp_path / "rows.csv")
    assert list(data.table) == ["ia", "ib", "i_negative", "torque"]
    assert data.info.groupby("label")["group"].nunique().to_dict() == {"healthy": 3, "short_5": 1}


@pytest.mark.slow
def test_geometry_sets_the_orders(tmp_path, cli):
    cli("simulate", "bearing", "-o", tmp_path / "out", "--counts", 1, "--geometry", 8, 10, 50)
    assert rarefault.load(tmp_path / "out").numbers("bpfo") == pytest.approx(8 / 2 * (1 - 10 / 50))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--days", 3], "'days' does not apply to bearing"), (["--counts", "many"], "healthy=20")],
)
def test_mistakes_are_named(tmp_path, cli, arguments, message):
    outcome = cli("simulate", "bearing", "-o", tmp_path / "out", *arguments)
    assert outcome.code == 2 and message in outcome.err
