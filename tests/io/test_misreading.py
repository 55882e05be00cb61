"""Files that could be read wrongly with no sign of it."""

import struct

import numpy as np
import pandas as pd
import pytest
import pyuff
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from nptdms import ChannelObject, TdmsWriter
from scipy.io import savemat

from rarefault import InputError, io
from rarefault.errors import RarefaultWarning
from rarefault.io.formats.axes import timed_by
from rarefault.io.formats.channel import Channel
from rarefault.io.tabular import sheets

COUNTS = np.random.default_rng(0).integers(-500, 500, 300)
WAVE = COUNTS / 1024
TIME = np.arange(300) / 2000
LATE = TIME + (np.arange(300) >= 200)  # A second is missing after sample 200.


def uff(path, directions=(1,), **fields):
    for direction in directions:
        function = {
            **{"id1": "NONE", "func_type": 1, "rsp_node": 7, "rsp_dir": direction},
            **{"ref_node": 0, "ref_dir": 0, "abscissa_spacing": 1, "orddenom_spec_data_type": 0},
            **{"x": TIME, "data": WAVE * direction, "abscissa_spec_data_type": 17},
        }
        pyuff.UFF(str(path)).write_sets(pyuff.prepare_58(**function | fields), "add")


def tdms(path, groups=("run",), **facts):
    with TdmsWriter(path) as file:
        for number, group in enumerate(groups, 1):
            stated = {"wf_increment": 1 / 2000} | facts
            file.write_segment([ChannelObject(group, "acc", WAVE * number, stated)])


def lvm(path, *segments):
    text = "LabVIEW Measurement\t\nSeparator\tTab\nX_Columns\tOne\n***End_of_Header***\t\n"
    for segment in segments:
        facts = {"Samples": 300, "Y_Unit_Label": "g", "Delta_X": 0.0005} | segment
        rows = zip(facts.pop("x", TIME), WAVE, strict=True)
        text += "\t\nChannels\t1\t\n" + "".join(f"{key}\t{facts[key]}\t\n" for key in facts)
        text += "***End_of_Header***\t\t\nX_Value\tacc\tComment\n"
        text += "".join(f"{x:.6f}\t{y}\n" for x, y in rows)
    path.write_text(text)


def comtrade(path, cells=COUNTS, ratio="1,1,P", rates="1\n2000,300", time=TIME, names=("S", "IA")):
    start = "01/01/2024,00:00:00.000000"
    header = f"{names[0]},1,1999\n1,1A,0D\n1,{names[1]},,,A,{1 / 1024},0,0,-999,999,{ratio}\n"
    path.write_bytes(f"{header}50\n{rates}\n{start}\n{start}\nASCII\n1\n".encode("gbk"))
    rows = enumerate(zip(time, cells, strict=False), 1)
    path.with_suffix(".dat").write_text(
        "".join(f"{n},{t * 1e6:.0f},{x:>6}\n" for n, (t, x) in rows)
    )


def lines(path, heading, row, empty):
    rows = [row.format(value) for value in WAVE]
    path.write_text("\n".join([heading, *rows[:200], empty, *rows[200:]]))


def wav(path, stated=None, after=b""):
    soundfile.write(path, WAVE, 2000)
    content = path.read_bytes()
    if stated is not None:
        lengths = struct.pack("<I", min(stated + 36, 2**32 - 1)), struct.pack("<I", stated)
        content = content[:4] + lengths[0] + content[8:40] + lengths[1] + content[44:]
    path.write_bytes(content + after)


def clock(path, seconds):
    stamps = pd.Timestamp("2024-01-01 23:59:59.9") + pd.to_timedelta(seconds, unit="s")
    pd.DataFrame({"time": stamps.strftime("%H:%M:%S.%f"), "x": WAVE}).to_csv(path, index=False)


GAPS = {
    "empty rows.csv": lambda path: lines(path, "x,y", "{0},{0}", ","),
    "empty lines.csv": lambda path: lines(path, "x", "{0}", ""),
    "seconds.csv": lambda path: pd.DataFrame({"time_s": LATE, "x": WAVE}).to_csv(path, index=False),
    "clock.csv": lambda path: clock(path, LATE),
    "no unit.npy": lambda path: np.save(path, np.column_stack([LATE, WAVE])),
    "a.mat": lambda path: savemat(path, {"time": LATE, "x": WAVE, "fs": 2000}),
    "a.uff": lambda path: uff(path, x=LATE, abscissa_spacing=0),
    "a.lvm": lambda path: lvm(path, {"x": LATE}),
    "a.cfg": lambda path: comtrade(path, rates="0\n0,300", time=LATE),
}


@pytest.mark.parametrize("name", GAPS)
def test_the_sides_of_a_gap_are_never_joined(tmp_path, monkeypatch, name):
    monkeypatch.setattr(sheets, "BLOCK_CELLS", 200)
    GAPS[name](tmp_path / name)
    with pytest.raises(InputError, match="gap after sample 200"):
        io.load(tmp_path / name, rate=2000)


@given(
    rate=st.floats(100, 100_000),
    decimals=st.integers(2, 9),
    buffer=st.sampled_from([1, 100]),
    lost=st.integers(3, 500),
)
def test_a_rounded_or_buffered_clock_is_no_gap_but_lost_samples_are(rate, decimals, buffer, lost):
    def gap(numbers):
        axis = Channel("time", np.round(numbers // buffer * buffer / rate, decimals), "s")
        return timed_by(Channel("x", np.zeros(len(numbers))), [axis]).gap_after

    assert gap(np.arange(2000)) == 0
    if buffer == 1 and rate < 10**decimals / 4:
        assert gap(np.delete(np.arange(2000), np.s_[700 : 700 + lost])) == 700


@pytest.mark.parametrize("cell", ["99999", ""])
def test_a_missing_comtrade_value_is_not_a_spike(tmp_path, cell):
    comtrade(tmp_path / "a.cfg", [*COUNTS[:9], cell, *COUNTS[10:]])
    with pytest.raises(InputError, match="sample 10 of channel IA is missing"):
        io.load(tmp_path / "a.cfg")


READABLE = {
    "msec.uff": lambda path: uff(path, x=TIME * 1000, abscissa_axis_units_lab="msec"),
    "uneven.uff": lambda path: uff(path, abscissa_spacing=0),
    "backwards.uff": lambda path: uff(path, [-1]),
    "ms.tdms": lambda path: tdms(path, wf_increment=0.5, wf_xunit_string="ms"),
    "secondary.cfg": lambda path: comtrade(path, COUNTS / 8, "40,5,S"),
    "primary.cfg": lambda path: comtrade(path, COUNTS, "40,5,P"),
    "stamps.cfg": lambda path: comtrade(path, rates="0\n0,300"),
    "station.cfg": lambda path: comtrade(path, names=("变电站", "IA")),
    "unclosed.wav": lambda path: wav(path, 0),
    "last updated.wav": lambda path: wav(path, 200),
    "streamed.wav": lambda path: wav(path, 2**32 - 1),
    "tagged.wav": lambda path: wav(path, after=b"TAG" + b"pump".ljust(125)),
    "with notes.wav": lambda path: wav(path, after=b"LIST\4\0\0\0INFO"),
    "empty time cell.csv": lambda path: pd.DataFrame(
        {"time_s": pd.Series(TIME).drop(7), "x": pd.Series(WAVE)}
    ).to_csv(path, index=False),
    "midnight.csv": lambda path: clock(path, TIME),
}


@pytest.mark.parametrize("name", READABLE)
def test_every_way_of_stating_a_signal_gives_the_same_one(tmp_path, name):
    READABLE[name](tmp_path / name)
    data = io.load(tmp_path / name)
    np.testing.assert_allclose(data.signals[0], [WAVE], atol=1e-6)
    assert data.numbers("rate") == [2000]


def test_an_empty_line_after_every_row_is_no_gap(tmp_path):
    (tmp_path / "a.csv").write_bytes("".join(f"{x}\r\r\n" for x in WAVE).encode())
    np.testing.assert_array_equal(io.load(tmp_path / "a.csv", rate=10).signals[0], [WAVE])


def test_channel_names_take_the_stated_encoding(tmp_path):
    comtrade(tmp_path / "a.cfg", names=("S", "电流"))
    assert io.load(tmp_path / "a.cfg", encoding="gbk").channels == ("电流",)


NOT_TIME = {
    "rev.uff": lambda path: uff(path, abscissa_axis_units_lab="rev"),
    "order.uff": lambda path: uff(path, abscissa_spec_data_type=20),
    "named.tdms": lambda path: tdms(path, wf_xname="Frequency"),
    "hertz.tdms": lambda path: tdms(path, wf_xunit_string="Hz"),
    "a.lvm": lambda path: lvm(path, {"X_Dimension": "Frequency"}),
    "a.csv": lambda path: pd.DataFrame({"f (Hz)": TIME, "x": WAVE}).to_csv(path, index=False),
    "a.mat": lambda path: savemat(path, {"amplitude": WAVE, "freq": TIME}),
}


@pytest.mark.parametrize("name", NOT_TIME)
def test_what_does_not_run_over_time_is_refused_even_with_a_rate(tmp_path, name):
    NOT_TIME[name](tmp_path / name)
    with pytest.raises(InputError, match="not a time signal"):
        io.load(tmp_path / name, rate=2000)


WHOLE = {
    "a.wav": wav,
    "rf64.wav": lambda path: soundfile.write(path, WAVE, 2000, format="RF64"),
    "a.uff": lambda path: uff(path, [1, 2, 3]),
    "a.tdms": tdms,
    "a.dat": lambda path: comtrade(path.with_suffix(".cfg")),
}


@pytest.mark.parametrize("name", WHOLE)
def test_a_file_that_is_cut_short_says_so(tmp_path, name):
    path = tmp_path / name
    WHOLE[name](path)
    assert io.load(path).signals[0].shape[1] == 300
    path.write_bytes(path.read_bytes()[:-300])
    with pytest.raises(InputError, match="cut short"):
        io.load(path)


def test_a_short_lvm_file_is_read_with_a_warning(tmp_path):
    lvm(tmp_path / "a.lvm", {"Samples": 900})
    with pytest.warns(RarefaultWarning, match="after 300 of the 900"):
        io.load(tmp_path / "a.lvm")


def test_a_shafts_frequency_is_not_taken_for_the_rate(tmp_path):
    savemat(tmp_path / "a.mat", {"x": WAVE, "fs": 24.91})
    with pytest.raises(InputError, match=r"no sampling rate .* is 24\.91"):
        io.load(tmp_path / "a.mat")
    assert io.load(tmp_path / "a.mat", rate=51200).numbers("rate") == [51200]
    savemat(tmp_path / "a.mat", {"x": WAVE, "sample_rate": 25})
    assert io.load(tmp_path / "a.mat").numbers("rate") == [25]


def test_uff_channels_are_matched_by_node_and_direction(tmp_path):
    uff(tmp_path / "a.uff", [1, 2, 3])
    uff(tmp_path / "b.uff", [3, 1, -2])
    data = io.load(tmp_path)
    assert data.channels == ("7 X", "7 Y", "7 Z")
    np.testing.assert_allclose(data.signals, [np.outer([1, 2, 3], WAVE)] * 2, atol=1e-6)


@pytest.mark.parametrize(
    "second",
    [{"x": TIME + 0.15}, {"Time": "10:00:00.15"}],
    ids=["by the X values", "by the clock"],
)
def test_lvm_segments_that_run_on_are_joined(tmp_path, second):
    first = {"Date": "2024/01/31", "Time": "10:00:00.0"}
    lvm(tmp_path / "a.lvm", first, first | second)
    np.testing.assert_array_equal(io.load(tmp_path / "a.lvm").signals[0], [np.tile(WAVE, 2)])


@pytest.mark.parametrize(
    "second",
    [
        {"x": TIME + 600},
        {"x": TIME + 0.15, "Y_Unit_Label": "m/s^2"},
        {"x": TIME / 5 + 0.15, "Delta_X": 0.0001},
    ],
    ids=["a pause", "another unit", "another rate"],
)
def test_other_lvm_segments_are_recordings_of_their_own(tmp_path, second):
    lvm(tmp_path / "a.lvm", {}, second)
    with pytest.raises(InputError, match="segment 1/acc, segment 2/acc"):
        io.load(tmp_path / "a.lvm")
    data = io.load(tmp_path / "a.lvm", channel="segment 2")
    assert data.lengths.tolist() == [300]
    assert data.numbers("rate") == [1 / second.get("Delta_X", 0.0005)]


def test_a_rounded_lvm_step_does_not_shift_the_rate(tmp_path):
    lvm(tmp_path / "a.lvm", {"x": np.arange(300) / 51200, "Delta_X": "0.000020"})
    assert io.load(tmp_path / "a.lvm").numbers("rate")[0] == pytest.approx(51200, rel=2e-4)


def test_channels_of_one_name_are_chosen_by_their_group(tmp_path):
    tdms(tmp_path / "a.tdms", ["before", "after"])
    with pytest.raises(InputError, match="before/acc, after/acc"):
        io.load(tmp_path / "a.tdms", channel="acc")
    for choice in ({"channel": "after/acc"}, {"ignore": "before"}):
        np.testing.assert_array_equal(io.load(tmp_path / "a.tdms", **choice).signals[0], [2 * WAVE])


@pytest.mark.parametrize(
    ("name", "options", "right"),
    [
        ("empty_samples.csv", {"rate": 1000}, "gap after sample 1000"),
        ("fs_is_shaft_speed.mat", {}, "no sampling rate"),
        ("fs_is_shaft_speed.mat", {"rate": 51200}, (51200, 51200, [4.732])),
        ("zxy.uff", {"channel": "*X,*Y,*Z"}, (10000, 3000, [1, 2, 3])),
        ("msec.uff", {}, (10000, 3000, [1, 2, 3])),
        ("revolutions.uff", {}, "not a time signal"),
        ("spectrum.tdms", {}, "not a time signal"),
        ("cut.uff", {}, "cut short"),
        ("cut.wav", {}, "cut short"),
        ("two_rates.lvm", {}, "segment 1/acc, segment 2/acc"),
        ("missing_value.cfg", {}, "sample 501 of channel IA is missing"),
        ("primary.cfg", {}, (2000, 2000, [100] * 3)),
        ("secondary.cfg", {}, (2000, 2000, [100] * 3)),
        ("unclosed.wav", {}, (12000, 12000, [0.01251])),
        ("gbk_station.cfg", {}, (2000, 2000, [100] * 3)),
        ("timestamps_only.cfg", {}, (2000, 2000, [100] * 3)),
    ],
)
def test_awkward_files(shared, name, options, right):
    """`right` is the message, or else the rate, the length and each channel's peak."""
    if isinstance(right, str):
        with pytest.raises(InputError, match=right):
            io.load(shared / "awkward" / name, **options)
    else:
        data = io.load(shared / "awkward" / name, **options)
        assert (data.numbers("rate")[0], data.lengths[0]) == right[:2]
        np.testing.assert_allclose(np.abs(data.signals[0]).max(axis=1), right[2], rtol=1e-3)


def test_an_lvm_header_runs_no_code(tmp_path):
    """lvm-read passed these values to `eval` up to version 1.23."""
    lvm(tmp_path / "a.lvm", {"X0": f"open({str(tmp_path / 'sprung')!r}, 'w')"})
    with pytest.raises(InputError, match="cannot be read"):
        io.load(tmp_path / "a.lvm")
    assert not (tmp_path / "sprung").exists()


def test_an_lvm_file_with_commas_and_a_comment_on_one_row(tmp_path):
    lvm(tmp_path / "a.lvm", {})
    text = (tmp_path / "a.lvm").read_text().replace("\t", ",").replace("Tab", "Comma")
    (tmp_path / "a.lvm").write_text(text.rstrip() + ",stopped here\n")
    np.testing.assert_array_equal(io.load(tmp_path / "a.lvm").signals[0], [WAVE])
