"""The file that `augment` writes holds every measured cell, and new rows that fit in with them."""

import numpy as np
import pandas as pd
import pytest

import rarefault

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::rarefault.errors.RarefaultWarning"),
]


def as_text(path, **options):
    return pd.read_csv(path, dtype=str, keep_default_na=False, **options)


def augmented(frame, folder, name="more.csv", **options):
    frame.to_csv(folder / "given.csv", index=False)
    rarefault.augment(folder / "given.csv", folder / name, **options)
    return folder / name


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    a, b = rng.uniform(1, 50, (2, 60)).round(1)
    return pd.DataFrame(
        {
            "a": [f"{value:.2f}" for value in a],
            "b": b,
            "total": (a + b).round(1),
            "lab ref": rng.integers(10**17, 10**18, 60),
            "site": "0042",
            "label": ["healthy"] * 45 + ["1"] * 15,
        }
    )


@pytest.fixture
def series():
    rng, times = np.random.default_rng(0), pd.date_range("2024-03-12", periods=300, freq="10min")
    wind = (8 + rng.normal(0, 0.3, 300).cumsum()).round(2)
    frame = pd.DataFrame({"time": times, "wind": wind, "oil": rng.normal(50, 1, 300).round(1)})
    frame["rise"] = (frame.oil - frame.wind).round(2)
    frame["status"] = np.where(np.arange(300) < 200, "run", "curtailed")
    return frame


@pytest.mark.parametrize("method", ["synthesizer", "smote"])
def test_measured_cells_stay_as_written_and_new_rows_keep_the_sum(table, tmp_path, method):
    written = as_text(augmented(table, tmp_path, method=method))
    pd.testing.assert_frame_equal(written[:60][table.columns], as_text(tmp_path / "given.csv"))
    assert written.synthetic.tolist() == ["False"] * 60 + ["True"] * 30
    made = written[60:][["a", "b", "total"]].astype(float)
    np.testing.assert_allclose(made.total, made.a + made.b)
    assert (written.site == "0042").all()


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_typed_formats_hold_numbers_as_numbers_and_lose_no_digit(table, tmp_path, suffix):
    path = augmented(table, tmp_path, f"more.{suffix}")
    written = (
        pd.read_parquet(path)
        if suffix == "parquet"
        else pd.read_excel(path, dtype=object, engine="openpyxl")
    )
    assert written.a[:60].tolist() == table.a.astype(float).tolist()
    assert written["lab ref"][:60].tolist() == table["lab ref"].astype(str).tolist()
    assert written.label.iloc[-1] == "1"
    rarefault.augment(path, tmp_path / "again.csv", per_class=1)
    again = as_text(tmp_path / "again.csv")
    assert again["lab ref"][:60].tolist() == table["lab ref"].astype(str).tolist()
    assert again.synthetic.str.lower().eq("true").sum() == 32


def test_decimal_commas_become_points(table, tmp_path):
    table = table.astype({"a": float})
    table.to_csv(tmp_path / "given.csv", index=False, sep=";", decimal=",")
    rarefault.augment(tmp_path / "given.csv", tmp_path / "more.csv")
    written = pd.read_csv(tmp_path / "more.csv", dtype={"lab ref": str})
    assert written.a[:60].tolist() == table.a.tolist()
    assert written["lab ref"][:60].tolist() == table["lab ref"].astype(str).tolist()


@pytest.mark.parametrize("method", ["synthesizer", "smote"])
def test_a_series_comes_back_with_its_holes_words_and_order(series, tmp_path, method):
    series = series.astype({"oil": object})
    series.loc[100:119, "wind"] = series.loc[50, "wind"] = series.loc[280:, "wind"] = np.nan
    series.loc[7, "oil"] = "Bad"
    written = as_text(augmented(series[::-1], tmp_path, method=method))
    pd.testing.assert_frame_equal(written[:300][series.columns], as_text(tmp_path / "given.csv"))
    made = written[300:]
    assert len(made) > 200 and (made.synthetic == "True").all()
    assert made.time.min() > written.time[:300].max()


@pytest.mark.parametrize("name", ["more.csv", "more.xlsx", "more.parquet"])
def test_a_series_keeps_the_relations_of_its_channels(series, tmp_path, name):
    data = rarefault.load(augmented(series, tmp_path, name))
    wind, oil, rise = np.hstack(data.take(data.synthetic).signals)
    assert len(wind) == 300 and len(set(rise)) > 100
    np.testing.assert_allclose(rise, oil - wind)


def test_a_counter_never_falls(series, tmp_path):
    series["energy"] = (series.wind**2 * (series.index % 50 < 25)).cumsum().round()
    written = pd.read_csv(augmented(series, tmp_path, method="vae", steps=2, per_class=1))
    energy = written.energy[written.synthetic]
    assert energy.is_monotonic_increasing and energy.nunique() > 10


@pytest.mark.parametrize(
    "spelling",
    [
        {"time": "%d/%m/%Y %H:%M"},
        {"time": "%Y-%m-%dT%H:%M:%S+01:00"},
        {"date": "%d.%m.%Y", "clock": "%H:%M:%S"},
        {"time": "%s"},
    ],
    ids=str,
)
def test_new_times_are_written_so_that_they_read_back(series, tmp_path, spelling):
    times = series.pop("time")
    for name, form in spelling.items():
        unix = (times - pd.Timestamp(0)) // pd.Timedelta("1s")
        series[name] = unix if form == "%s" else times.dt.strftime(form)
    data = rarefault.load(augmented(series, tmp_path))
    assert data.lengths.tolist() == [300, 300]
    assert data.info["start"].diff()[1] == pd.Timedelta(minutes=10 * 302)


def test_a_series_in_long_form_stays_so(series, tmp_path):
    long = series.drop(columns="status").melt("time", var_name="tag").sort_values("time")
    path = augmented(long, tmp_path)
    written, data = as_text(path), rarefault.load(path)
    pd.testing.assert_frame_equal(written[:900][long.columns], as_text(tmp_path / "given.csv"))
    assert written[900:].tag.value_counts().to_dict() == {"wind": 300, "oil": 300, "rise": 300}
    assert data.take(data.synthetic).lengths.tolist() == [300]
