"""A new fault is one entry, and a new kind is one class. docs/architecture.md shows both."""

import numpy as np
import pytest

import rarefault
from rarefault import Dataset, io, simulate
from rarefault.kinds import Kind
from rarefault.machine import FAULT_TABLE, Fault, Machine, Pattern

pytestmark = pytest.mark.slow


def test_a_new_fault_is_simulated_analysed_and_diagnosed(monkeypatch, tmp_path):
    pattern = Pattern("shaft", multiple=2.7, impacts=True)
    monkeypatch.setitem(FAULT_TABLE, "rattle", Fault("shaft", "rattle", (pattern,), "Tighten it."))
    pump = Machine(rpm=1500)
    healthy = simulate.rotating({"healthy": 3}, description=pump, seconds=1)
    new = simulate.rotating({"healthy": 1, "rattle": 1}, description=pump, seconds=2, seed=1)
    io.write_dataset(new, tmp_path / "new")

    findings = rarefault.analyze(tmp_path / "new", tmp_path / "analysis")
    assert findings["finding"].tolist() == ["none", "rattle"]
    assert "Tighten it." in (tmp_path / "analysis/report.html").read_text(encoding="utf-8")
    rarefault.fit(healthy, tmp_path / "model", unseen=["rattle"])
    answers = rarefault.predict(tmp_path / "model", tmp_path / "new")
    assert answers["prediction"].tolist() == ["healthy", "rattle"]
    assert answers["finding"].tolist() == ["", "rattle"]


class Flow(Kind):
    name = "flow"
    usual_window = 200

    def readings(self, X, rate, channels):
        return {"mean flow": X[:, 0].mean(-1), "pulsation": X[:, 0].std(-1)}


def flows(seed, **counts):
    shapes = {"healthy": (10, 1), "blocked": (6, 1), "surging": (10, 3)}
    rng, labels = np.random.default_rng(seed), np.repeat(list(counts), list(counts.values()))
    X = [rng.normal(*shapes[label], (1, 600)) for label in labels]
    return Dataset.from_arrays(X, labels, kind="flow", rate=100)


def test_a_new_kind_is_read_fitted_reported_and_augmented(cli, tmp_path):
    io.write_dataset(flows(0, healthy=20, blocked=3), tmp_path / "known")
    io.write_dataset(flows(1, healthy=1, blocked=1, surging=1), tmp_path / "new")
    assert cli("fit", tmp_path / "known", "--kind", "flow", "-o", tmp_path / "model").code == 0
    answers = rarefault.predict(tmp_path / "model", tmp_path / "new", report=tmp_path / "report")
    assert answers["prediction"].tolist() == ["healthy", "blocked", "abnormal"]
    assert "pulsation" in answers["reason"][2]

    more = rarefault.augment(tmp_path / "known", kind="flow")
    made = more.take(more.synthetic & (more.labels == "blocked"))
    assert np.mean(made.signals) == pytest.approx(6, abs=0.5)
    assert rarefault.audit(flows(0, healthy=20, blocked=3), more)
