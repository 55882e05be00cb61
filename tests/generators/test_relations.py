"""What holds between the columns of every measured row holds in new rows."""

import numpy as np
import pandas as pd
import pytest

import rarefault
from rarefault import generators
from rarefault.generators.relations.table import Relations

RELATIONS = {
    "sum": lambda t: np.isclose(t.total, t.a + t.b),
    "unit": lambda t: (t.fahrenheit - (1.8 * t.t_max + 32)).abs() < 0.0501,
    "product": lambda t: (t.power - t.volts * t.amps).abs() < 0.501,
    "ratio": lambda t: np.isclose(t.share, t.a / t.total),
    "ordering": lambda t: t.t_min < t.t_max,
    "largest": lambda t: t.peak == t[["x", "y"]].max(axis=1),
    "one-hot": lambda t: t[["oil_a", "oil_b", "oil_c"]].sum(axis=1) == 1,
    "implied": lambda t: t.rated == t.model.map({1: 660, 2: 2000, 3: 850}),
    "threshold": lambda t: ~((t.volts > 235) & (t.high == 0) | (t.volts < 233) & (t.high == 1)),
}


def linked(count=150):
    rng = np.random.default_rng(0)
    t = pd.DataFrame({"total": 0.0, "a": rng.uniform(1, 50, count).round(1)})
    t["b"] = rng.uniform(1, 70, count).round(2)
    t["total"] = (t.a + t.b).round(2)
    t["share"] = t.a / t.total
    t["t_min"] = rng.normal(50, 8, count).round(1)
    t["t_max"] = (t.t_min + 0.1 + rng.exponential(0.5, count)).round(1)
    t["fahrenheit"] = (1.8 * t.t_max + 32).round(1)
    t["volts"], t["amps"] = rng.normal(230, 8, count).round(1), rng.uniform(5, 20, count).round(2)
    t["power"], t["high"] = (t.volts * t.amps).round(), (t.volts > 234).astype(int)
    t["x"], t["y"] = rng.normal(size=(2, count)).round(3)
    t["peak"] = t[["x", "y"]].max(axis=1)
    t[["oil_a", "oil_b", "oil_c"]] = np.eye(3, dtype=int)[rng.integers(3, size=count)]
    t["model"] = rng.integers(1, 4, count)
    t["rated"] = t.model.map({1: 660, 2: 2000, 3: 850})
    return t


def broken(table):
    return [name for name, holds in RELATIONS.items() if not np.all(holds(table))]


@pytest.mark.slow
@pytest.mark.parametrize("method", ["synthesizer", "smote", "adasyn", "oversample", "vae", "gan"])
def test_new_rows_keep_every_relation(method, quick_compiling):
    table, generator = linked(), generators.make(method, "table", 0)
    if "steps" in generator.get_params():
        generator.set_params(steps=2)
    made = generator.fit(table).sample(300)
    assert broken(table) == broken(made) == []
    assert (made.drop(columns=["x", "y", "peak"]) >= 0).all(axis=None)


def test_without_the_rules_each_relation_breaks_and_with_them_columns_keep_their_spread(tmp_path):
    table = linked()
    generator = rarefault.Synthesizer(random_state=0).fit(table)
    generator.save(tmp_path / "saved")
    made = rarefault.Synthesizer.load(tmp_path / "saved").sample(1000)
    assert broken(made) == []
    np.testing.assert_allclose(made.std(), table.std(), rtol=0.1)
    assert ((made.mean() - table.mean()).abs() < 0.15 * table.std()).all()
    generator.relations_ = None
    assert broken(generator.sample(1000)) == list(RELATIONS)


def test_empty_cells_and_categories_do_not_hide_a_relation():
    table, rng = linked(), np.random.default_rng(1)
    table = table[["a", "b", "total", "model"]].mask(rng.random((150, 4)) < [0.1, 0.2, 0, 0])
    table["maker"] = table.model.map({1: "north", 2: "south", 3: "north"})
    table["note"] = np.where(np.arange(150) < 3, 1.0, np.nan)
    made = rarefault.Synthesizer(random_state=0).fit(table).sample(500)
    assert made.b.isna().mean() > 0.1
    assert (made.total - made.a - made.b).abs().max() < 1e-9
    assert ((made.maker == "south") == (made.model == 2)).all()


@pytest.mark.parametrize("shape", [(30, 4), (500, 60), (40, 300)])
def test_closely_correlated_columns_have_no_formula(shape):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(shape[0], 1)) + rng.normal(0, 0.02, shape)
    assert Relations.find(X.round(4), np.zeros(shape[1], bool)) is None
