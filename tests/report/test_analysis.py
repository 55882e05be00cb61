import json

import numpy as np
import pandas as pd
import pytest

import rarefault
from rarefault import simulate
from rarefault.analysis import Analysis, Finding
from rarefault.analysis.recordings import Analyst
from rarefault.data import Dataset
from rarefault.report import Link, Note, Table
from rarefault.report.analysis import PLOTTED, analysis_report, recording_plots


def plotted(recording):
    [analysis] = Analyst().analyses(recording)
    return {plot.title: plot for plot in recording_plots(recording, analysis)}


@pytest.fixture
def peak(unpacked):
    """The position and height of the highest point of a plot's first curve."""

    def of(plot):
        x, y = (unpacked(plot.traces[0][axis]) for axis in "xy")
        return x[y.argmax()], y.max()

    return of


def test_the_velocity_spectrum_is_in_true_units(peak):
    times = np.arange(24_000) / 12_000
    x = np.sin(2 * np.pi * 100 * times) + np.random.default_rng(0).normal(0, 0.01, len(times))
    in_g = Dataset.from_arrays([x], rate=12_000, rpm=6000, unit="g")
    assert peak(plotted(in_g)["Velocity spectrum"]) == pytest.approx((100, 11.04), rel=0.01)
    unitless = plotted(Dataset.from_arrays([x], rate=12_000))
    assert peak(unitless["Low-frequency spectrum"]) == pytest.approx((100, 0.707), rel=0.01)


@pytest.mark.parametrize("run_up", [0, 0.2])
def test_the_first_cursor_stands_on_the_defects_line(run_up, peak, unpacked):
    data = simulate.rotating({"outer": 1}, rate=12_800, run_up=run_up, severity=2, seed=2)
    figures = plotted(data)
    envelope = next(iter(figures.values()))
    order, rpm = data.info.loc[0, ["bpfo", "true_rpm"]]
    assert peak(envelope)[0] == pytest.approx(order * (1 if run_up else rpm / 60), rel=0.02)
    assert unpacked(envelope.traces[1]["x"])[0] == pytest.approx(peak(envelope)[0], rel=0.01)
    assert ("Spectrogram" in figures) == bool(run_up)


def test_a_long_recording_is_plotted_where_its_fault_shows(peak):
    data = simulate.bearing({"healthy": 1}, seconds=20, rate=6000)
    rng, orders = np.random.default_rng(0), {"bpfo": 3.5848}
    late = simulate.impacts(
        "outer", 12_000, rate=6000, rpm=1800, orders=orders, resonance=1500, rng=rng
    )
    data.signals[0][0, 84_000:96_000] += 0.2 * late
    position, height = peak(plotted(data)["Envelope spectrum"])
    assert position == pytest.approx(107.5, rel=0.02) and height > 10


def test_of_many_recordings_each_fault_is_plotted_and_few_are_read_again():
    def found(fault, severity):
        return Analysis((Finding(fault, "", severity, 0.9, "velocity", 30, 1, 10),))

    results = [Analysis()] * 300 + [found("rub", "slight")] + [found("outer", "severe")] * 300
    results.append(Analysis(problem="dead sensor"))
    table = pd.DataFrame({"file": [f"{row}.wav" for row in range(602)], "finding": ""})
    read = []

    def load(row):
        read.append(row)
        return Dataset.from_arrays([np.zeros(9)], rate=100)

    report = analysis_report(results, table, load)
    assert len(read) == PLOTTED and read[-3:] == [300, 601, 0]
    [listing] = report.sections[0].blocks
    names = [badge.text for badge in listing.frame["finding"]]
    assert names == ["outer"] * 300 + ["rub", "not judged"] + ["none"] * 300
    links = {cell.anchor for cell in listing.frame["file"] if isinstance(cell, Link)}
    assert links == {section.anchor for section in report.sections[1:]}


def test_only_a_recording_that_was_fully_checked_is_green():
    def opening(analysis):
        table, empty = (
            pd.DataFrame({"finding": ["none"]}),
            Dataset.from_arrays([[0]], kind="current"),
        )
        return analysis_report([analysis], table, lambda row: empty).opening

    assert opening(Analysis())[0] == Note("No fault was found.", "good")
    faint = Finding("outer", "", "slight", 0.3, "envelope", 107, 3.6, 9)
    note = opening(Analysis(faint=(faint,)))[0]
    assert note.tone == "plain" and "outer-race defect" in note.text
    partly = opening(Analysis(unchecked={"inner": "no orders", "outer": "no orders"}))
    assert partly[0].tone == "plain" and isinstance(partly[-1], Table)
    assert partly[-1].frame.to_numpy().tolist() == [["inner, outer", "no orders"]]


@pytest.mark.slow
def test_the_page_of_mixed_and_broken_recordings_opens_in_a_browser(tmp_path, open_report):
    name = "<img src=x onerror=alert(1)>"
    shaking = simulate.rotating({"inner+unbalance": 1}, seconds=1, rate=12_800)
    motor = simulate.induction({"rotor_bar": 1}, seconds=6, rate=1000)
    signals = [shaking.signals[0][0], motor.signals[0].T, np.zeros(5000), np.full(5000, np.nan)]
    for number, signal in enumerate(signals):
        np.save(tmp_path / f"{number}.npy", signal)
    info = pd.concat([shaking.info, motor.info, *[shaking.info] * 3]).drop(columns="group")
    info = info.assign(file=[f"{number}.npy" for number in range(5)], asset=name)
    info.to_csv(tmp_path / "recordings.csv", index=False)
    rarefault.analyze(tmp_path / "recordings.csv", tmp_path / "out")

    page = open_report(tmp_path / "out/report.html")
    assert page.get_by_role("cell", name=name).count() == 5 and page.locator("img").count() == 0
    for link in page.get_by_role("link").all():
        link.click()
    assert page.locator("details:not([open])").count() == 0
    drawn = page.locator(".legendtext").all_text_contents()
    assert {"inner-race defect", "unbalance", "broken rotor bar"} <= set(drawn)
    rows = json.loads((tmp_path / "out/results.json").read_bytes())["recordings"]
    assert all(page.get_by_text(row["problem"]).count() for row in rows[2:])
