import numpy as np
import pandas as pd
import pytest

from rarefault.report import Badge, Command, Link, Matrix, Note, Report, Table, Tiles, plots

pytestmark = pytest.mark.slow

LABELS = [
    "</script><script>alert(1)</script>",
    '<a href="page.html">x</a><br><img src=x onerror=alert(1)>',
    "$x$ %{y} &amp; 高温过热 \\b",
]


def point_at(page, x, y):
    """Move the pointer to these values of the page's first plot."""
    across, down = page.locator(".plot").first.evaluate(
        """(box, [x, y]) => {
            const {xaxis, yaxis} = box._fullLayout, {left, top} = box.getBoundingClientRect();
            return [left + xaxis._offset + xaxis.d2p(x), top + yaxis._offset + yaxis.d2p(y)];
        }""",
        [x, y],
    )
    page.mouse.move(across, down, steps=3)


def test_users_text_stays_text_everywhere(tmp_path, open_report):
    label = " ".join(LABELS)
    curves = plots.lines({label: [1, 2, 1], "other": [2, 3, 2]}, label, label, label, caption=label)
    curves.limit(label, 2.5).event(label, 0.5).band(label, 0, 1).cursors(label, [1.5])
    report = Report(label, curves, Note(label), Command(label), Tiles({label: Badge(label)}))
    report.section(
        label,
        label,
        Table(pd.DataFrame({label: [label, Badge(label), Link(label, label)]}), label),
        Matrix(pd.DataFrame([[1.0]], [label], [label]), label),
        plots.bars({label: 0.5}, "bars"),
        plots.heatmap([[1, 2]], "cells", zlabel=label, x=[0, 1], y=[0]),
        anchor=label,
        badge=Badge(label),
    )
    page = open_report(report.write(tmp_path, {}))

    assert page.title() == label
    assert page.locator("img, br, svg a").count() == 0
    drawn = page.locator("svg text").all_text_contents()
    assert drawn.count(label) == 8 and f"{label}: 0.5" in drawn
    written = page.locator("h1, h2, h3, p, pre, dt, dd, th, td, figcaption, summary .badge")
    assert written.all_text_contents().count(label) == 18
    point_at(page, 1, 2)
    assert page.locator(".hovertext .name").text_content() == label


def test_a_spectrum_shows_values_takes_cursors_and_zooms(tmp_path, open_report):
    levels = np.zeros(1001)
    levels[[300, 330]] = 7.25, 3
    plot = plots.spectrum({"x": levels}, "Spectrum", x=np.arange(1001) / 10, wide=True)
    page = open_report(Report("", plot).write(tmp_path, {}))
    box = page.locator(".plot")

    def marks():
        page.locator(".shapelayer path").first.wait_for(state="attached")
        return box.evaluate("box => box.layout.shapes.map(shape => shape.x0)")

    point_at(page, 30, 7.25)
    assert page.locator(".hovertext").text_content() == "(30, 7.25)"
    page.mouse.down(), page.mouse.up()
    assert marks()[:3] == [30, 60, 90]

    point_at(page, 33, 3)
    page.wait_for_timeout(400)  # Sooner, it would be a double click.
    page.keyboard.down("Shift"), page.mouse.down(), page.mouse.up(), page.keyboard.up("Shift")
    page.get_by_text("Δ 3.000").wait_for()
    assert marks() == [21, 24, 27, 30, 33, 36, 39]

    page.wait_for_timeout(400)
    point_at(page, 20, 4), page.mouse.down(), point_at(page, 40, 4), page.mouse.up()
    assert box.evaluate("box => box.layout.xaxis.range") == pytest.approx([20, 40], abs=0.3)


def test_a_table_sorts_filters_and_leads_to_a_folded_section(tmp_path, open_report):
    names = [Link(f"pump {number}", f"asset-{number}") for number in range(30)]
    report = Report("", Table(pd.DataFrame({"asset": names, "level": np.r_[np.nan, 28:-1:-1] - 5})))
    times = pd.date_range("2025-03-01", periods=3, tz="Europe/Paris")
    trend = plots.lines({"level": [1, 2, 3]}, "Trend", x=times).event("repair", times[1])
    report.section("pump 12", trend, anchor="asset-12", folded=True)
    page = open_report(report.write(tmp_path, {}))
    assets = page.locator("tbody tr:visible td:first-child")

    for first in ("pump 29", "pump 1", "pump 0"):
        page.get_by_text("level", exact=True).click()
        assert assets.first.text_content() == first
    page.get_by_label("Filter rows").fill("PUMP 12")
    assert assets.count() == 1 and page.locator(".main-svg").count() == 0

    page.get_by_role("link", name="pump 12").click()
    page.locator("svg").get_by_text("repair").wait_for()
    assert "Mar 1, 2025" in "".join(page.locator(".xtick").all_text_contents())
