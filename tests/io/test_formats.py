import pickle
import sys
import tracemalloc

import h5py
import numpy as np
import pandas as pd
import pytest
import pyuff
import soundfile
from nptdms import ChannelObject, TdmsWriter
from scipy.io import savemat

from rarefault import InputError, io, limits
from rarefault.io.formats import arrays
from rarefault.io.tabular import sheets

SAMPLES = np.random.default_rng(0).integers(-500, 500, (300, 2)) / 1024
FRAME = pd.DataFrame(
    {"Time (ms)": np.arange(300) / 2, "x [g]": SAMPLES[:, 0], "y [g]": SAMPLES[:, 1]}
)
LVM = (
    "LabVIEW Measurement\t\nSeparator\tTab\nDecimal_Separator\t,\nX_Columns\tOne\n"
    "***End_of_Header***\t\n\t\nChannels\t2\t\t\nY_Unit_Label\tg\tg\t\nDelta_X\t0,0005\t0,0005\t\n"
    "***End_of_Header***\t\t\t\nX_Value\tx\ty\tComment\n"
)


def write_tdms(path):
    facts = {"wf_increment": 1 / 2000, "unit_string": "g"}
    with TdmsWriter(path) as file:
        file.write_segment(
            [ChannelObject("run", n, x, facts) for n, x in zip("xy", SAMPLES.T, strict=True)]
        )


def write_hdf5_mat(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["run/acc"], file["run/Fs"] = SAMPLES.T, [[2000.0]]
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def write_lvm(path):
    rows = FRAME.assign(**{"Time (ms)": np.arange(300) / 2000})
    path.write_text(LVM + rows.to_csv(sep="\t", decimal=",", header=False, index=False), newline="")


def write_uff(path):
    place = dict.fromkeys(["rsp_node", "rsp_dir", "ref_node", "ref_dir", "abscissa_spacing"], 1)
    axis = {"x": np.arange(300) / 2000, "abscissa_spec_data_type": 17, "orddenom_spec_data_type": 0}
    for name, values in zip("xy", SAMPLES.T, strict=True):
        response = pyuff.prepare_58(
            id1=name, func_type=1, data=values, ordinate_axis_units_lab="g", **place, **axis
        )
        pyuff.UFF(str(path)).write_sets(response, "add")


def write_comtrade(path):
    channels = [f"{n},{name},,,g,{1 / 1024},0,0,-999,999,1,1,p" for n, name in enumerate("xy", 1)]
    start = "01/01/2024,00:00:00.000000"
    header = ["rig,1,1999", "2,2A,0D", *channels, "50", "1", "2000,300", start, start, "ASCII", "1"]
    path.with_suffix(".cfg").write_text("\n".join(header))
    rows = np.column_stack([np.arange(1, 301), np.arange(300) * 500, SAMPLES * 1024])
    np.savetxt(path.with_suffix(".dat"), rows, "%d", ",")


WITH_RATE = {
    "a.csv": lambda path: FRAME.to_csv(path, index=False),
    "a.txt": lambda path: FRAME.to_csv(path, sep=";", decimal=",", encoding="utf-16"),
    "a.xlsx": lambda path: FRAME.to_excel(path, index=False),
    "a.parquet": FRAME.to_parquet,
    "a.npz": lambda path: np.savez(path, signal=SAMPLES, rate=2000),
    "a.mat": lambda path: savemat(path, {"s": {"x": SAMPLES.T, "sr": 2000, "rate": 25}}),
    "v73.mat": write_hdf5_mat,
    "a.wav": lambda path: soundfile.write(path, SAMPLES, 2000),
    "a.flac": lambda path: soundfile.write(path, SAMPLES, 2000),
    "a.tdms": write_tdms,
    "a.lvm": write_lvm,
    "a.uff": write_uff,
    "a.cfg": write_comtrade,
    "a.dat": write_comtrade,
}
WITHOUT_RATE = {
    "a.npy": lambda path: np.save(path, SAMPLES),
    "time.npy": lambda path: np.save(path, FRAME.to_numpy()),
    "2004.02.12": lambda path: np.savetxt(path, SAMPLES),
    "numpy.txt": lambda path: np.savetxt(path, FRAME, header="time x y"),
    "pandas.csv": pd.DataFrame(SAMPLES).to_csv,
    "scope.csv": lambda path: path.write_text(
        "Model,TDS\nPoints,300\n\n" + FRAME.to_csv(index=False).replace(" (ms)", ""), newline=""
    ),
}


@pytest.mark.parametrize("name", WITH_RATE)
def test_samples_and_rate_come_from_the_file(tmp_path, name):
    WITH_RATE[name](tmp_path / name)
    data = io.load(tmp_path / name)
    np.testing.assert_array_equal(data.signals[0], SAMPLES.T)
    assert data.numbers("rate") == [2000]
    if name.endswith((".mat", ".npz")):  # These have no header, so their rate is a guess.
        assert io.load(tmp_path / name, rate=1000).numbers("rate") == [1000]
    else:
        with pytest.raises(InputError, match="2000 Hz by its own account, not 1000"):
            io.load(tmp_path / name, rate=1000)


@pytest.mark.parametrize("name", WITHOUT_RATE)
def test_a_rate_is_asked_for_where_the_file_has_none(tmp_path, name):
    WITHOUT_RATE[name](tmp_path / name)
    np.testing.assert_array_equal(io.load(tmp_path / name, rate=10).signals[0], SAMPLES.T)
    with pytest.raises(InputError, match="no sampling rate"):
        io.load(tmp_path / name, kind="vibration")


@pytest.mark.parametrize("name", ["a.csv", "a.tdms", "a.lvm", "a.cfg", "a.uff"])
def test_names_and_units_come_from_the_file(tmp_path, name):
    WITH_RATE[name](tmp_path / name)
    data = io.load(tmp_path / name)
    assert (data.channels, data.info["unit"][0]) == (("x", "y"), "g")


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.npz", "a.mat", "v73.mat", "a.flac"])
def test_half_a_file_is_refused(tmp_path, name):
    path = tmp_path / name
    WITH_RATE[name](path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=f"{name}: it cannot be read"):
        io.load(path)


@pytest.mark.parametrize("header", ["", "acceleration\n"])
def test_one_column_with_decimal_commas_is_not_two_channels(tmp_path, header):
    (tmp_path / "a.csv").write_text(
        header + "".join(f"{x}\n" for x in SAMPLES[:, 0]).replace(".", ",")
    )
    np.testing.assert_array_equal(io.load(tmp_path / "a.csv", rate=10).signals[0], SAMPLES.T[:1])


def test_several_variables_need_a_choice(tmp_path):
    path = tmp_path / "7.mat"
    savemat(path, {"X9_DE_time": SAMPLES[:, 0], "X9_FE_time": SAMPLES[:, 1], "X9RPM": 1797})
    with pytest.raises(InputError, match=r"X9_DE_time, X9_FE_time\. Choose with `channel="):
        io.load(path, rate=10)
    data = io.load(path, rate=10, channel="*_fe_time,X9_DE_time")
    np.testing.assert_array_equal(data.signals[0], SAMPLES.T[::-1])
    assert data.numbers("rpm") == [1797]


def test_stacked_examples(tmp_path):
    X = SAMPLES.reshape(4, 3, 50)
    np.savez(tmp_path / "a.npz", X=X, label=list("aabb"), unit=["u1", "u2"] * 2)
    data = io.load(tmp_path / "a.npz", kind="transient", channel="2,3")
    np.testing.assert_array_equal(data.signals, X[:, 1:])
    assert (list(data.labels), list(data.info["group"])) == (list("aabb"), ["u1", "u2"] * 2)
    np.savez(tmp_path / "a.npz", X=SAMPLES[:4], y=[0, 0, 1, 1])
    np.testing.assert_array_equal(io.load(tmp_path / "a.npz").table, SAMPLES[:4])


class Trap:
    """Makes a file when it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_no_reader_unpickles(tmp_path):
    trap = Trap(tmp_path / "sprung")
    np.save(tmp_path / "a.npy", np.array([trap]))
    np.savez(tmp_path / "a.npz", X=np.array([trap]))
    (tmp_path / "a.mat").write_bytes(pickle.dumps(trap))
    for name in ("a.npy", "a.npz", "a.mat"):
        with pytest.raises(InputError, match=r"cannot be read|holds pickled objects"):
            io.load(tmp_path / name, rate=10)
    write_lvm(tmp_path / "a.lvm")
    (tmp_path / "a.lvm.pkl").write_bytes(pickle.dumps(trap))
    io.load(tmp_path / "a.lvm")
    assert not trap.path.exists()


def test_files_that_unpack_past_the_limit_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100_000)
    np.savez_compressed(tmp_path / "a.npz", x=np.zeros(20_000))
    savemat(tmp_path / "a.mat", {"s": {"x": np.zeros(20_000)}}, do_compression=True)
    for name in ("a.npz", "a.mat"):
        with pytest.raises(InputError, match=r"unpacked bytes: 160,\d+ is over the limit"):
            io.load(tmp_path / name, rate=10)


@pytest.mark.parametrize("order", "CF")
def test_a_long_npy_file_is_never_held_in_double_precision(tmp_path, monkeypatch, order):
    monkeypatch.setattr(arrays, "BLOCK_BYTES", 2**16)
    samples = np.asarray(np.tile(SAMPLES, (1000, 1)), order=order)
    np.save(tmp_path / "a.npy", samples)
    tracemalloc.start()
    values = arrays.read_array(tmp_path / "a.npy")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_array_equal(values, samples)
    assert peak < 0.6 * samples.nbytes


def test_a_long_text_file_is_read_in_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "BLOCK_CELLS", 200)
    FRAME.to_csv(tmp_path / "a.csv", index=False)
    np.testing.assert_array_equal(io.load(tmp_path / "a.csv").signals[0], SAMPLES.T)


def test_a_missing_extra_gives_its_install_command(tmp_path, monkeypatch):
    write_tdms(tmp_path / "a.tdms")
    monkeypatch.setitem(sys.modules, "nptdms", None)
    with pytest.raises(InputError, match=r"pip install .*\[tdms\]"):
        io.load(tmp_path / "a.tdms")


@pytest.mark.parametrize(
    ("name", "shape", "rate", "first"),
    [
        ("2004.02.12.10.32.39", (4, 20480), np.nan, -0.049),
        ("3001.mat", (1, 120801), np.nan, 1.8379673),
        ("Base_*", (14, 3000), np.nan, 8310),
        ("Digital_Input.tdms", (1, 20000), 2000, 0),
        ("FAULT_GER*", (16, 256), np.nan, 165.523562),
        ("HB1_*", (8, 407), 9.78, 445),
        ("InnerRace*", (1, 146484), 48828, -0.1762558),
        ("Sample_UFF58b_bin.uff", (1, 79292), 65536, -0.01475526),
        ("TEK14.txt", (1, 5000), np.nan, -0.22),
        ("big_endian.tdms", (2, 3500), 1000, 0),
        ("multi_time_column.lvm", (2, 3), 51200, -0.035229),
        ("raw1.tdms", (7, 2000), 50000, -0.18402661),
        ("sample_ascii.cfg", (4, 40), 1200, (-83 * 0.1138916015625 + 0.05694580078125) * 933),
        ("sample_float32.cff", (1, 301), 100, 2.809693),
        ("short.lvm", (2, 10), 25600, 0.914018),
        ("test-8000Hz*", (3, 5), 8000, -1),
        ("time-history*", (1, 13), 20000, -3.81956),
        ("with_empty_fields.lvm", (3, 7), 1000, -0.011923),
    ],
)
@pytest.mark.filterwarnings("ignore:.*is cut short")  # One was shortened by its publisher.
def test_files_as_found(shared, name, shape, rate, first):
    data = io.load(next((shared / "formats").glob(name)), kind="transient")
    assert data.signals[0].shape == shape
    assert data.signals[0][0, 0] == pytest.approx(first, rel=1e-5)
    assert data.numbers("rate")[0] == pytest.approx(rate, rel=1e-4, nan_ok=True)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("sample_dataset58_psd.uff", "spectrum"), ("testfile1.mat", "no variable is a signal")],
)
def test_files_that_are_no_signal_say_why(shared, name, cause):
    with pytest.raises(InputError, match=cause):
        io.load(shared / "formats" / name)
