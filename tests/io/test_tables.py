import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rarefault import InputError, io, limits
from rarefault.errors import RarefaultWarning

CLEAN = "id,h2,ch4,oil,label\n1,1200.25,3,ester,正常\n2,-0.5,,mineral,内圈\n3,7.125,12,ester,NA\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED_AS = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "each line in quotes": "".join(f'"{line}"\n' for line in CLEAN.split()).encode(),
    "old mac line ends": CLEAN.replace("\n", "\r").encode(),
    "decimal commas": GERMAN.encode(),
    "thousands points": GERMAN.replace("1200", "1.200").encode(),
    "thousands commas": CLEAN.replace("1200.25", '"1,200.25"').encode(),
    "title rows": f"Oil samples,,,,\nExported,2024-01-31\n\n{CLEAN}".encode(),
    "units row": CLEAN.replace("label\n", "label\n,ppm,ppm,,\n").encode(),
    "empty rows": CLEAN.replace("\n2", "\n\n,,,,\n2").encode(),
    "stray spaces": CLEAN.replace(",", " , ").encode(),
    "capitals": CLEAN.replace("label", "LABEL").encode(),
    "trailing separator": CLEAN.replace("\n", ",\n").encode(),
    "typographic minus": CLEAN.replace("-", "−").encode(),
}


@pytest.fixture
def table(tmp_path):
    def write(content):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_way_of_saving_gives_the_same_table(table, form):
    data = io.load(table(SAVED_AS[form]))
    expected = {"h2": [1200.25, -0.5, 7.125], "ch4": [3, np.nan, 12]}
    expected["oil"] = ["ester", "mineral", "ester"]
    pd.testing.assert_frame_equal(data.table, pd.DataFrame(expected))
    assert list(data.labels) == ["正常", "内圈", "NA"]


def test_identifiers_times_groups_and_remarks_are_not_features(table):
    path = table(
        "Sample No,taken,Machine,id,opening_time,rpm,Notes,Class,label,synthetic\n"
        "7,01/02/2024,M1,0.5,31,1500,worn,a,x,False\n"
        "3,02/02/2024,M2,0.7,33,1490,fine,b,y,True\n"
    )
    data = io.load(path, label="class", healthy="b")
    assert list(data.table) == ["id", "opening_time", "rpm"]  # This id is a d-axis current.
    assert list(data.info["group"]) == ["M1", "M2"]
    assert list(data.synthetic) == [False, True]
    assert data.meanings() == {"b": "healthy"}
    assert list(io.identity(data)) == ["Sample No", "taken", "Machine"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "empty"),
        ("a,label\n", {}, "no rows"),
        ("a,a,label\n1,2,x\n", {}, "two columns are named 'a'"),
        ("a,b,label\n1,5,2,x\n1,2,y\n", {}, "more cells than the header"),
        ("a,label\nlow,x\n2,y\n3,y\n", {}, "row 2 has 'low' in column 'a'"),
        ("a,label\n" + "low,x\n" * 9 + "2.5,y\n3,y\n", {}, "row 2 has 'low' in column 'a'"),
        (CLEAN, {"encoding": "klingon"}, "no encoding 'klingon'"),
        ("a,label\n1,x\ninf,y\n3,y\n", {}, "row 3 has 'inf'"),
        ("a\tlabel\n1,234\tx\n2,500\ty\n", {}, "'1,234'"),
        (CLEAN, {"label": "state"}, "lacks the column state. Its columns are: id, h2"),
        (CLEAN, {"healthy": "ok"}, "one of: 正常, 内圈, NA"),
        (CLEAN, {"kind": "vibration"}, "several labels"),
    ],
)
def test_doubtful_tables_are_refused_with_the_cause(table, content, options, message):
    with pytest.raises(InputError, match=message):
        io.load(table(content), **options)


def test_totals_and_lookalike_labels_are_pointed_out(table):
    with pytest.warns(RarefaultWarning, match="totals"):
        assert len(io.load(table(f"{CLEAN}Total,1206.875,15,,\n"))) == 3
    with pytest.warns(RarefaultWarning, match="both 'worn' and 'Worn'"):
        data = io.load(table("a,label\n1,Worn\n2,worn\n3,worn\n4,a\n5,A\n"))
    assert list(data.labels) == ["worn"] * 3 + ["a", "A"]


def test_a_model_finds_its_columns_by_name(table):
    columns = {"H2": True, "code": False}
    path = table("extra,CODE,h2\nx,7,1.5\ny,007,oops\nz,8,2\n")
    (batch,) = io.stream(path, kind="table", columns=columns)
    assert batch.table.iloc[[0, 2]].to_dict("list") == {"H2": [1.5, 2], "code": ["7", "8"]}
    assert [bool(problem) for problem in batch.info["problem"]] == [False, True, False]
    with pytest.raises(InputError, match="lacks the columns H2, code"):
        list(io.stream(table("a,b\n1,2\n"), kind="table", columns=columns))


def test_the_largest_sheet_of_a_workbook_is_read(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"about": ["oil", "samples"]}).to_excel(book, sheet_name="Notes", index=False)
        rows = pd.DataFrame({"a": [0.1, 2, 3], "label": [1, 2, "007"]})
        rows.to_excel(book, sheet_name="Data", index=False, startrow=3, startcol=2)
    with pytest.warns(RarefaultWarning, match="'Data'"):
        data = io.load(tmp_path / "book.xlsx")
    assert list(data.labels) == ["1", "2", "007"]
    assert list(data.table["a"]) == [0.1, 2, 3]


def test_a_table_past_the_limit_is_refused(table, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_CELLS", 10)
    with pytest.raises(InputError, match="over the limit of 10"):
        io.load(table(CLEAN))


@pytest.mark.slow
@given(
    values=st.lists(st.tuples(*[st.floats(-1e9, 1e9)] * 2), min_size=1, max_size=8),
    dialect=st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", "."), ("|", ".")]),
    title=st.sampled_from(["", "Report\n\n", "sep=;\n", "Made: Jan 1, 2024\n"]),
)
def test_numbers_come_back_exactly_in_any_dialect(tmp_path_factory, values, dialect, title):
    frame = pd.DataFrame(values, columns=["a", "b"])
    path = tmp_path_factory.mktemp("dialect") / "table.csv"
    text = frame.assign(label="x").to_csv(sep=dialect[0], decimal=dialect[1], index=False)
    path.write_text(title + text, newline="")
    assert io.load(path).table.astype(float).equals(frame)


@pytest.mark.filterwarnings("ignore")
@given(st.lists(st.sampled_from([*',;\t \n\n"-.a1', "label", "file", "time", "2024-01-31", "0,5"])))
def test_any_text_is_read_or_refused_but_never_crashes(tmp_path_factory, pieces):
    path = tmp_path_factory.mktemp("noise") / "noise.csv"
    path.write_text("".join(pieces))
    try:
        assert len(io.load(path)) > 0
    except InputError as error:
        assert "noise.csv" in str(error)
