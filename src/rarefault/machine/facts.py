"""A machine from the columns of a manifest."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

from rarefault.errors import InputError, check_choice
from rarefault.machine.catalogue import Table, find_bearing, look_up_bearing
from rarefault.machine.components import Bearing, GearMesh, Motor, Sensor, Vanes
from rarefault.machine.kinematics import GEOMETRY, ORDERS, bearing_orders
from rarefault.machine.machine import Machine

NUMBER_COLUMNS = ("rpm", "supply", *ORDERS, *GEOMETRY, "gear_teeth", "vanes", "poles", "iso_group")
TEXT_COLUMNS = ("bearing", "sensor_direction", "iso_support")


def with_facts(machine: Machine, facts: Mapping[Any, Any]) -> Machine:
    cells = {key: str(facts.get(key)).strip() for key in (*NUMBER_COLUMNS, *TEXT_COLUMNS)}
    stated = {key: cell for key, cell in cells.items() if cell not in ("", "None", "nan", "<NA>")}
    numbers = {key: _number(key, stated[key]) for key in NUMBER_COLUMNS if key in stated}
    changes: dict[str, Any] = {}
    if numbers.get("rpm"):  # A stopped machine has no nominal speed.
        changes["rpm"] = numbers["rpm"]
    if bearing := _bearing(numbers, stated.get("bearing")):
        others = [b for b in machine.bearings if b.name != bearing.name]
        if all(b.orders != bearing.orders for b in others):
            changes["bearings"] = [*others, bearing]
    if "gear_teeth" in numbers and not machine.gears:
        changes["gears"] = [GearMesh(int(numbers["gear_teeth"]))]
    if "vanes" in numbers and not machine.vanes:
        changes["vanes"] = [Vanes(int(numbers["vanes"]))]
    if "supply" in numbers or "poles" in numbers:
        motor = machine.motor or Motor()
        poles = int(numbers["poles"]) if "poles" in numbers else motor.poles
        changes["motor"] = replace(motor, supply=numbers.get("supply", motor.supply), poles=poles)
    if "sensor_direction" in stated:
        changes["sensors"] = _sensors(stated["sensor_direction"])
    if "iso_group" in numbers:
        check_choice("`iso_group`", numbers["iso_group"], (1, 2))
        changes["iso_group"] = int(numbers["iso_group"])
    if "iso_support" in stated:
        changes["iso_support"] = stated["iso_support"].lower()
        check_choice("`iso_support`", changes["iso_support"], ("rigid", "flexible"))
    return replace(machine, **changes)


def _number(key: str, cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        raise InputError(f"`{key}` is '{cell}'. Make it a number.") from None


def _bearing(numbers: dict[str, float], designation: str | None) -> Bearing | None:
    """Stated orders come first, then geometry, then the table."""
    orders: dict[str, Any] = {key: numbers[key] for key in ORDERS if key in numbers}
    if set(GEOMETRY[:3]) <= set(numbers):
        orders = bearing_orders(*(numbers.get(key, 0.0) for key in GEOMETRY)) | orders
    if orders:
        return Bearing(**orders)
    # A `bearing` column may also hold a name of the user's own, which says nothing of its orders.
    return find_bearing(designation.removesuffix(".0")) if designation else None


def _sensors(cell: str) -> list[Sensor]:
    directions: list[Any] = [word.strip().lower() for word in cell.split(",")]
    for direction in directions:
        check_choice("`sensor_direction`", direction, ("radial", "horizontal", "vertical", "axial"))
    if len(directions) == 1:
        return [Sensor("*", directions[0])]
    return [Sensor(number, direction) for number, direction in enumerate(directions, 1)]


def as_machine(
    machine: Machine | Mapping[str, Any] | str | PathLike[str] | None,
    bearing: str | None = None,
    bearing_table: Table = None,
) -> Machine | None:
    """What the options `machine` and `bearing` describe, or None if neither is given.

    `machine` is a Machine, its `to_dict`, or the path of a description. `bearing` holds
    designations, with commas between.
    """
    if isinstance(machine, Mapping):
        machine = Machine.from_dict(machine)
    elif machine is not None and not isinstance(machine, Machine):
        machine = Machine.load(machine)
    if bearing is None:
        return machine
    machine = machine or Machine()
    named = [look_up_bearing(name, bearing_table) for name in str(bearing).split(",")]
    return replace(
        machine, bearings=tuple({b.name: b for b in (*named, *machine.bearings)}.values())
    )
