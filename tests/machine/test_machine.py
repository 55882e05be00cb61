import csv
import json
import subprocess
import sys
from importlib.resources import files

import pytest

from rarefault.errors import InputError
from rarefault.machine import FAULT_TABLE, Machine, as_machine, look_up_bearing

DESCRIPTION = """
rpm = 1470
iso_group = 1
bearing_table = "own.csv"
shafts = [{name = "motor"}]
belts = [{shaft = "middle", pulley = 100, driven = "fan", driven_pulley = 200, length = 1000}]
gears = [{teeth = 20, driven = "middle", driven_teeth = 50}]
vanes = [{count = 7, shaft = "fan"}]
sensors = [{channel = "z", direction = "axial"}, {channel = 1, direction = "vertical"}]
motor = {supply = 50}
bearings = [
    {designation = 6205},
    {name = "fan end", designation = "X-1", shaft = "fan"},
    {name = "idler", balls = 8, ball_diameter = 1, pitch_diameter = 4, shaft = "middle"},
]
"""


@pytest.fixture
def machine(tmp_path):
    (tmp_path / "own.csv").write_text("designation,bpfo,bpfi\nX1,4,6\n")
    (tmp_path / "fan.toml").write_text(DESCRIPTION)
    return Machine.load(tmp_path / "fan.toml")


def test_every_frequency_follows_its_own_shaft(machine):
    found = {(s.fault, s.component, s.impacts): s for s in machine.fault_signatures()}
    assert {fault for fault, _, _ in found} == set(FAULT_TABLE)
    assert machine.shaft_orders == pytest.approx({"motor": 1, "middle": 0.4, "fan": 0.2})
    inner, mesh = found["inner", "fan end", True], found["gear", "gear on middle", False]
    assert (inner.order, inner.sidebands) == pytest.approx((1.2, 0.2))
    assert (mesh.order, mesh.sidebands) == pytest.approx((20, 0.4))
    assert found["outer", "idler", True].order == pytest.approx(3 * 0.4)
    assert found["outer", "idler", True].tolerance < found["outer", "6205", True].tolerance
    assert found["rotor_bar", "motor", False].sidebands == pytest.approx(2 * 0.02)
    assert machine.known_tones()["pass of 7 vanes"] == pytest.approx(1.4)
    assert machine.directions(["x", "y", "Z"]) == ["vertical", "radial", "axial"]


def test_a_machine_survives_json(machine):
    again = Machine.from_dict(json.loads(json.dumps(machine.to_dict())))
    assert (again, hash(again)) == (machine, hash(machine))


def test_a_manifests_cells_add_to_the_description(machine):
    row = {"rpm": 980.0, "bpfo": 3.1, "bpfi": float("nan"), "iso_support": "Flexible", "load": 3}
    found = Machine.from_facts(row, machine)
    assert (found.rpm, found.iso_group, found.iso_support) == (980, 1, "flexible")
    assert found.bearings[-1].orders == {"bpfo": 3.1}
    assert Machine.from_facts({"bearing": 6205.0}).bearings[0].name == "6205"
    assert Machine.from_facts({"bearing": "drive end"}) == Machine()


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("SKF 6205-2RS JEM", "6205"),
        ("6205ZZ", "6205"),
        ("62052RSH", "6205"),
        ("nu 205 ECP", "NU205"),
        ("MB ER-16K", "ER16K"),
    ],
)
def test_makers_and_suffixes_are_passed_over(written, name):
    assert look_up_bearing(written).name == name


@pytest.mark.parametrize("written", ["16205", "62050", "NU 2206", "205", ""])
def test_a_bearing_that_is_not_listed_is_never_taken_for_another(written):
    with pytest.raises(InputError, match="not in the table"):
        as_machine(None, written)


def test_every_listed_bearing_has_a_source_and_obeys_the_kinematics():
    for row in csv.DictReader((files("rarefault.machine") / "bearings.csv").open()):
        bearing = look_up_bearing(row["designation"])
        balls = round(bearing.bpfo + bearing.bpfi)
        assert row["data_set"]
        assert bearing.bpfo + bearing.bpfi == pytest.approx(balls, abs=0.01)
        assert bearing.bpfo == pytest.approx(balls * bearing.ftf, rel=0.01)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rmp = 1500", "`rmp` is not a known key"),
        ("rpm = -1", "positive"),
        ("rpm = nan", "finite"),
        ("iso_group = 3", "1 or 2"),
        ("[[bearings]]\nbpfo = 'three'", "bearings 1 bpfo"),
        ("[[bearings]]\nbfpo = 3", "bearings 1 bfpo"),
        ("[[bearings]]\nballs = 9", "ball_diameter"),
        ("[[bearings]]\nbpfo = 3\nshaft = 'pump'", "shaft 'pump' is not known"),
        ("[[gears]]\nteeth = 20\ndriven = 'out'", "driven_teeth"),
        ("[motor]\npoles = 3", "not pairs"),
        ("bearing_table = 'no.csv'\n[[bearings]]\ndesignation = 1", "not a table of bearings"),
        ("rpm: 1500", "TOML"),
    ],
)
def test_a_mistake_in_a_description_is_named(text, message, tmp_path):
    (tmp_path / "pump.toml").write_text(text)
    with pytest.raises(InputError, match=f"pump.toml.*{message}"):
        Machine.load(tmp_path / "pump.toml")


def test_pydantic_is_loaded_only_for_a_file():
    code = "import sys, rarefault.machine as m; m.as_machine(None, '6205'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "rarefault.machine.facts" in loaded
    assert "pydantic" not in loaded
