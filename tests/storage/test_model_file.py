import json
import zipfile
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from rarefault import InputError, __version__, limits
from rarefault.data import Windowing
from rarefault.storage import model_file, tags
from rarefault.storage.stored import Stored

plain = st.none() | st.booleans() | st.integers() | st.floats() | st.text()
types = st.sampled_from(["bool", "int8", "int64", "uint16", "float32", "float64", "U3"])
array = arrays.arrays(types, arrays.array_shapes(min_dims=0, max_side=3)).map(np.transpose)
values = st.recursive(
    plain | array,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.dictionaries(st.text() | st.integers(), inner, max_size=3)
    ),
)


@dataclass
class Chain(Stored):
    steps: list[Any]


@pytest.fixture(scope="module", autouse=True)
def stored_chain():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(tags.places(), "chain", f"{__name__}.Chain")
        yield


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("models") / "a.rarefault"


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    header = json.loads(members["model.json"])
    change(header)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (members | {"model.json": json.dumps(header)}).items():
            archive.writestr(name, data)


@pytest.mark.slow
@given(values)
def test_any_state_comes_back_whole(path, value):
    Chain([value, Chain([])]).save(path)
    found, inner = Chain.load(path).steps
    np.testing.assert_equal(found, value)
    assert (type(found), inner) == (type(value), Chain([]))


@given(st.data())
def test_a_damaged_file_gives_a_message_or_the_same_model(path, data):
    Chain([np.arange(50.0), "text"]).save(path)
    content = bytearray(path.read_bytes())
    place = data.draw(st.integers(0, len(content) - 1))
    content[place] ^= data.draw(st.integers(1, 255))
    path.write_bytes(content[:place] if data.draw(st.booleans()) else content)
    try:
        found = Chain.load(path)
    except InputError as error:
        assert path.name in str(error)
    else:
        np.testing.assert_equal(found.steps, [np.arange(50.0), "text"])


@pytest.mark.parametrize("name", ["os.system", "__main__.main", "io.load", "data.Dataset", ".x"])
@pytest.mark.parametrize("version", [1, 2])
def test_a_file_can_name_only_stored_types(path, name, version):
    Chain([]).save(path)
    content = {"class": name, "state": {}} if version == 1 else {"type": name, "fields": {}}
    rewrite(path, lambda header: header.update(content=content, version=version))
    with pytest.raises(InputError, match="not a rarefault model"):
        Chain.load(path)


def test_a_newer_format_asks_for_an_upgrade(path):
    Chain([]).save(path)
    rewrite(path, lambda header: header.update(version=model_file.FORMAT_VERSION + 1))
    with pytest.raises(InputError, match=f"from rarefault {__version__}.*Upgrade rarefault"):
        Chain.load(path)


def test_another_class_s_file_is_named(path):
    Chain([]).save(path)
    with pytest.raises(InputError, match="holds a Chain, not a Windowing"):
        Windowing.load(path)


def test_an_oversized_file_is_refused_before_unpacking(path, monkeypatch):
    Chain([np.zeros(10_000)]).save(path)
    monkeypatch.setattr(limits, "MODEL_BYTES", 50_000)
    with pytest.raises(InputError, match="over the limit"):
        Chain.load(path)


def test_a_failed_save_keeps_the_earlier_file(path):
    Chain([1]).save(path)
    with pytest.raises(InputError, match="cannot hold a function"):
        Chain([lambda: 0]).save(path)
    assert Chain.load(path).steps == [1]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda fields: fields.pop("length"), "lacks its field length"),
        (lambda fields: fields.update(size=fields.pop("length")), "declares no field size"),
        (lambda fields: fields.update(length="long"), "length cannot be a str"),
    ],
)
def test_a_field_never_silently_takes_its_default(path, change, cause):
    Windowing("vibration", 1000.0, 64, 1).save(path)
    rewrite(path, lambda header: change(header["content"]["fields"]))
    with pytest.raises(InputError, match=cause):
        Windowing.load(path)


def test_a_class_and_its_field_can_be_renamed_without_changing_files(path, monkeypatch):
    Chain([1]).save(path)
    before = path.read_bytes()
    monkeypatch.setitem(tags.places(), "chain", f"{__name__}.Renamed")
    assert Stored.load(path) == Renamed(links=[1])
    Renamed([1]).save(path)
    assert path.read_bytes() == before


@dataclass
class Renamed(Stored):
    links: list[Any]
    stored_names = {"links": "steps"}  # noqa: RUF012


def test_every_tag_has_its_class():
    assert all(issubclass(tags.class_of(tag), Stored) for tag in tags.places())
