import numpy as np
import pandas as pd
import pytest

from rarefault import InputError, io
from rarefault.errors import RarefaultWarning

TIMES = pd.date_range("2024-03-30 12:00", periods=200, freq="10min", tz="UTC")
OIL = 50 + np.sin(np.arange(200) / 9).round(2)


@pytest.fixture
def rows():
    return pd.DataFrame({"Turbine": "T1", "Date_time": TIMES, "oil": OIL, "power": OIL * 20})


@pytest.fixture
def load(tmp_path):
    def read(frame, **options):
        frame.to_csv(tmp_path / "scada.csv", index=False)
        return io.load(tmp_path / "scada.csv", **options)

    return read


def lengths(data):
    return [signal.shape[1] for signal in data.signals]


def test_a_change_of_offset_is_no_gap(rows, load):
    data = load(rows.assign(Date_time=TIMES.tz_convert("Europe/Paris")))
    assert (data.kind, data.channels, lengths(data)) == ("series", ("oil", "power"), [200])
    assert data.info.loc[0, ["start", "rate"]].tolist() == [TIMES[0], 1 / 600]
    np.testing.assert_array_equal(data.signals[0][0], OIL)


@pytest.mark.parametrize(
    "spelling", ["%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p", "%d.%m.%y %H:%M", "%d %b %Y %H:%M:%S"]
)
def test_date_spellings(rows, load, spelling):
    data = load(rows.assign(Date_time=TIMES.strftime(spelling)))
    assert (data.info["start"][0], lengths(data)) == (TIMES[0].tz_localize(None), [200])


def test_times_as_numbers_or_in_two_columns(rows, load):
    unix = (TIMES - pd.Timestamp(0, tz="UTC")).total_seconds().astype(int)
    split = rows.assign(Date_time=TIMES.date, clock=TIMES.time)
    for frame in (rows.assign(Date_time=unix), rows.assign(Date_time=unix / 86400 + 25569), split):
        data = load(frame)
        assert (str(data.info["start"][0])[:16], lengths(data)) == ("2024-03-30 12:00", [200])


def test_dates_that_are_steady_in_two_orders_need_a_format(rows, load):
    one_day = rows.assign(Date_time=(TIMES + pd.Timedelta(days=3)).strftime("%d/%m/%Y %H:%M"))[:60]
    with pytest.raises(InputError, match=r"02 April 2024 or 04 February 2024.*date_format"):
        load(one_day)
    for stated, day in [("%d/%m/%Y", "04-02"), ("%m/%d/%Y %H:%M", "02-04")]:
        assert load(one_day, date_format=stated).info["start"][0] == pd.Timestamp(
            f"2024-{day} 12:00"
        )
    for stated in ("%Q", "%Y", "yesterday"):
        with pytest.raises(InputError, match="date_format"):
            load(one_day, date_format=stated)


@pytest.mark.parametrize("spelling", ["%d/%m/%Y", "%m/%d/%y", "%y-%m-%d", "%y.%m.%d", "%d-%b-%y"])
def test_the_order_that_gives_a_steady_step_is_taken(rows, load, spelling):
    times = pd.date_range("2012-03-02", periods=200, freq="h")
    data = load(rows.assign(Date_time=times.strftime(f"{spelling} %H:%M")))
    assert (data.info["start"][0], lengths(data)) == (times[0], [200])


def test_a_stated_format_reads_any_spelling(rows, load):
    data = load(rows.assign(Date_time=TIMES.strftime("%Y%m%d_%H%M")), date_format="%Y%m%d_%H%M")
    assert (data.info["start"][0], lengths(data)) == (TIMES[0].tz_localize(None), [200])


def test_a_placeholder_date_is_refused(rows, load):
    with pytest.raises(InputError, match="row 2 has '9999-12-31'"):
        load(rows.assign(Date_time=["9999-12-31", *TIMES[1:].tz_localize(None)]))


def test_no_segment_spans_a_gap_a_label_or_two_turbines(rows, load):
    rows["label"] = ["healthy"] * 150 + ["hot"] * 50
    both = pd.concat([rows.drop(index=range(40, 45)), rows.assign(Turbine="T2")])
    data = load(both.sort_values("Date_time", ascending=False, kind="stable"))
    assert lengths(data) == [40, 105, 50, 150, 50]
    assert list(data.info["asset"]) == ["T1"] * 3 + ["T2"] * 2
    assert list(data.labels) == ["healthy", "healthy", "hot", "healthy", "hot"]
    with pytest.raises(InputError, match="several machines"):
        load(pd.concat([rows, rows.assign(oil=1.5)]).drop(columns="Turbine"), kind="series")


def test_repeated_times_count_once_and_disputed_ones_not_at_all(rows, load):
    with pytest.warns(RarefaultWarning):
        data = load(pd.concat([rows, rows[:10], rows[100:106].assign(oil=70.0)]))
    assert lengths(data) == [100, 94]


def test_sentinels_and_empty_cells_never_reach_the_signal(rows, load, tmp_path):
    rows.loc[20, "oil"] = -9999
    rows.loc[30, "power"] = 999  # a sentinel elsewhere, but here an ordinary reading
    rows.loc[100:109, "power"] = np.nan
    with pytest.warns(RarefaultWarning) as said:
        data = load(rows)
    assert "-9999 in column 'oil'" in str(said[0].message)
    assert lengths(data) == [100, 90]
    assert data.signals[0][0, 20] == pytest.approx(OIL[20], abs=0.02)
    assert data.signals[0][1, 30] == 999
    with pytest.warns(RarefaultWarning):
        (batch,) = io.stream(tmp_path / "scada.csv", kind="series", channels=["POWER", "oil"])
    assert list(batch.info["problem"]) == ["", "10 rows have no reading of power.", ""]
    assert batch.signals[0][:, 0].tolist() == [1000, 50]


def test_dated_rows_that_do_not_carry_on_from_each_other_are_a_table(rows, load):
    assert load(rows.assign(label=["a", "b"] * 100)).kind == "table"
    shuffled = rows.sample(frac=1, random_state=0).assign(Date_time=TIMES)
    assert load(shuffled.assign(label=["a"] * 100 + ["b"] * 100)).kind == "table"
