import json
import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

from rarefault import InputError
from rarefault.report import Command, Matrix, Note, Report, Table, plots
from rarefault.report.page import cell_text

LABELS = ["<script>alert(1)</script>", "$x$", "高温过热", "_hidden", '"a" & \\b']


class Page(HTMLParser):
    """The tags and the texts that a browser would see."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data.strip())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("label", LABELS)
def test_labels_stay_text_everywhere(label):
    report = Report(label, Note(label), Command(label))
    report.section(
        label,
        label,
        Table(pd.DataFrame({label: [label]}), label),
        Matrix(pd.DataFrame([[1.0]], [label], [label]), label),
        plots.lines({label: [1, 2], "other": [2, 1]}, label, label, label),
        plots.bars({label: 0.5}, "bars"),
    )
    page = Page(report.html())
    assert "script" not in page.tags
    assert page.texts.count(label) == 16
    assert f"{label}: 0.5" in page.texts


def test_a_page_is_small_repeatable_and_needs_no_network():
    def html():
        noise = np.random.default_rng(0).normal(size=(100_000, 2))
        figures = plots.lines({"a": noise[:, 0]}, ""), plots.scatter({"a": noise[:5000]}, "")
        return Report("noise", *figures).html()

    page = html()
    assert page == html()
    assert len(page) < 200_000
    assert all(link.startswith(("#", "data:")) for link in re.findall(r'(?:href|src)="(.*)', page))


def test_thinning_a_long_curve_keeps_its_lone_peak():
    curve = np.zeros(100_003)
    curve[[54_321, -1]] = 700, -300
    ticks = Page(plots.lines({"a": curve}, "").svg).texts
    assert "600" in ticks and "\N{MINUS SIGN}200" in ticks


def test_results_are_strict_json_and_other_files_stay(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    table = pd.DataFrame({"class": ["正常"], "auc": [np.nan], "rows": [3]})
    results = {"table": table, np.int64(7): np.array([np.inf, 0.5], "float32"), "ok": np.True_}
    page = Report("title").write(tmp_path, results)
    assert json.loads((tmp_path / "results.json").read_bytes()) == {
        "table": [{"class": "正常", "auc": None, "rows": 3}],
        "7": [None, 0.5],
        "ok": True,
    }
    assert {path.name for path in tmp_path.iterdir()} == {page.name, "results.json", "notes.txt"}


@pytest.mark.parametrize("name", ["report.html", "results.json"])
def test_a_report_never_replaces_the_users_file(tmp_path, name):
    mine = tmp_path / name
    mine.write_text("mine")
    with pytest.raises(InputError, match="not from a rarefault report"):
        Report("title").write(tmp_path, {})
    assert list(tmp_path.iterdir()) == [mine] and mine.read_text() == "mine"


def test_a_report_replaces_an_earlier_one_unless_that_is_an_input(tmp_path):
    Report("first").write(tmp_path, {"run": 1})
    page = Report("second").write(tmp_path, {"run": 2})
    with pytest.raises(InputError, match="would replace the input"):
        Report("third").write(tmp_path, {"run": 3}, inputs=[page])
    assert json.loads((tmp_path / "results.json").read_bytes()) == {"run": 2}


def test_cells_show_a_useful_number_of_digits():
    cells = [0.98765, 1234.56, 2e-6, 0.0, 12, np.nan, None, True, "007"]
    shown = ["0.988", "1234.6", "2.0e-06", "0.000", "12", "–", "–", "yes", "007"]
    assert list(map(cell_text, cells)) == shown
