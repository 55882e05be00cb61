import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import rarefault
from rarefault import io, simulate
from rarefault.data import Dataset
from rarefault.errors import InputError

pytestmark = pytest.mark.slow

HOSTILE = "<script>正常"
SIMULATORS = {
    "vibration": lambda seed: simulate.bearing({"healthy": 4, "outer": 4}, seconds=0.35, seed=seed),
    "current": lambda seed: simulate.pmsm({"short_10": 12}, seconds=0.2, seed=seed),
    "transient": lambda seed: simulate.breaker({"sticking_core": 20}, samples=400, seed=seed),
    "series": lambda seed: simulate.gearbox(days=15, seed=seed),
}


def rows(seed, count=80):
    """Two classes whose columns are skewed and closely related."""
    rng = np.random.default_rng(seed)
    y = np.repeat([HOSTILE, "worn"], count)
    load = rng.normal(3 * (y == "worn"))
    X = np.exp(load[:, None] + 0.15 * rng.normal(size=(len(y), 4)))
    return pd.DataFrame(X, columns=list("abcd")), y


def failed(results):
    return {row["check"] for row in results["overview"] if row["result"] == "FAIL"}


X, y = rows(0)
FAKES = {
    "copier": ((X, y), {"copying"}),
    "noised copier": ((X * np.random.default_rng(5).normal(1, 0.01, X.shape), y), {"copying"}),
    "class mean": ((X.groupby(y).transform("mean"), y), {"detection", "coverage"}),
    "noise": (
        (X * 0 + np.random.default_rng(5).normal(size=X.shape), y),
        {"detection", "coverage"},
    ),
    "swapped labels": ((rows(1)[0], y[::-1]), {"detection", "usefulness"}),
}


@pytest.mark.parametrize("fake", FAKES)
def test_a_poor_generator_fails_for_the_right_reason(fake):
    synthetic, reasons = FAKES[fake]
    results = rarefault.audit((X, y), synthetic)
    assert results["passed"] is False
    assert reasons <= failed(results)
    assert "does not pass" in results["verdict"]


def test_fresh_rows_pass_even_with_categories_and_empty_cells():
    def untidy(X, y):
        return X.assign(a=X.a.where(X.b > 1), site=np.where(X.c > 2, "north", "south")), y

    assert rarefault.audit(untidy(X, y), untidy(*rows(1)))["passed"] is True


@pytest.mark.parametrize(
    ("kind", "measure"),
    [
        ("vibration", "Fréchet distance F"),
        ("current", "similarity 1/F"),
        ("transient", "spread"),
        ("series", "oil: SSIM"),
    ],
)
def test_fresh_signals_pass_with_their_papers_measures(kind, measure):
    results = rarefault.audit(SIMULATORS[kind](0), SIMULATORS[kind](1))
    assert results["passed"] is True
    row = next(row for row in results["paper_measures"] if row["measure"] == measure)
    assert row["synthetic"] == pytest.approx(row["real"], rel=0.6)
    assert len(results["paper_matrices"]) == (6 if kind == "transient" else 0)


def test_shifted_recordings_in_another_unit_fail_only_as_copies(tmp_path):
    real = simulate.bearing({"outer": 4}, seconds=0.35)
    real = replace(real, info=real.info.assign(unit="g"))
    signals = [9.80665 * np.roll(signal, 300) for signal in real.signals]
    copies = replace(real, signals=signals, info=real.info.assign(unit="m/s2"))
    assert failed(rarefault.audit(real, copies, tmp_path)) == {"copying"}
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(plot in page for plot in ("Examples", "Spectrum", "Autocorrelation", "Principal"))


def test_too_few_examples_give_no_verdict_unless_they_are_copied():
    few = rows(0, count=2)
    assert rarefault.audit(few, rows(1, count=20))["passed"] is None
    assert failed(rarefault.audit(few, few)) == {"copying"}


def test_the_command_judges_only_the_marked_rows_of_augmented_data(cli, tmp_path):
    new = Dataset.from_arrays(*rows(1), synthetic=True)
    mixed = Dataset.concat([Dataset.from_arrays(X, y, synthetic=False), new.take(y == HOSTILE)])
    io.write_dataset(mixed, path := tmp_path / "mixed.csv")

    outcome = cli("audit", path, path, "-o", tmp_path / "audit")

    assert outcome.code == 0
    assert outcome.out.startswith("The synthetic data passes")
    assert "It has no examples of 'worn'" in outcome.out
    results = json.loads((tmp_path / "audit/results.json").read_bytes())
    assert {row["class"] for row in results["checks"]} == {HOSTILE, None}
    page = (tmp_path / "audit/report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;正常" in page
    assert "<script>" not in page


@pytest.mark.parametrize(
    ("synthetic", "message"),
    [
        ((X, np.where(y == "worn", "new", y)), "no class 'new'"),
        ((X.drop(columns="c"), y), "lacks these columns: c"),
        (SIMULATORS["series"](0), "of kind series"),
    ],
)
def test_data_that_cannot_be_compared_is_refused(synthetic, message, tmp_path):
    with pytest.raises(InputError, match=message):
        rarefault.audit((X, y), synthetic, tmp_path / "audit")
    assert not (tmp_path / "audit").exists()
