"""Write simulated data in the form that the other commands read."""

import os
from collections.abc import Callable
from typing import Any

from rarefault import io
from rarefault import simulate as simulators
from rarefault.data import Dataset
from rarefault.errors import check_choice
from rarefault.storage.atomic import PathLike
from rarefault.workflows.own_options import own_options

MACHINES: dict[str, Callable[..., Dataset]] = {
    "bearing": simulators.bearing,
    "rotating": simulators.rotating,
    "fleet": simulators.fleet,
    "induction": simulators.induction,
    "pmsm": simulators.pmsm,
    "pmsm-table": simulators.pmsm_table,
    "breaker": simulators.breaker,
    "gearbox": simulators.gearbox,
}


def simulate(machine: str, output: PathLike, **options: Any) -> Dataset:
    """`options` are those of the machine's function in `rarefault.simulate`."""
    check_choice("machine", machine, MACHINES)
    simulator = MACHINES[machine]
    data = simulator(**own_options(simulator, machine, **options))
    description = options.get("description")
    io.write_dataset(
        data, output, [description] if isinstance(description, str | os.PathLike) else []
    )
    return data
