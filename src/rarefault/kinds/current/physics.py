"""What `analyze` finds in currents, as measurements."""

from functools import partial
from typing import Any, Final

import numpy as np
import pandas as pd

from rarefault.analysis import analyze_currents
from rarefault.data import Dataset
from rarefault.kinds.baseline import Measurements
from rarefault.machine import Machine

FAULTS: Final = ("rotor_bar", "stator")
QUIET_SIDEBAND: Final = -56.0  # dB. It stands for a sideband that does not show.


def sideband_levels(measurements: Measurements) -> np.ndarray:
    return np.fmax(measurements["rotor_bar"].to_numpy(float), QUIET_SIDEBAND)


def measure_physics(data: Dataset) -> Measurements:
    """For each fault, its level in dB (NaN where it does not show) and its evidence."""
    found = []
    for row, facts in enumerate(data.info.to_dict("records") or [{}] * len(data)):
        machine, signal = Machine.from_facts(facts, data.machine), data.signals[row]
        rate = float(facts.get("rate") or np.nan)
        measure = partial(_physics, signal, rate, machine)
        found.append(data.measured(row, ("physics", repr(rate), machine), measure))
    return pd.DataFrame(found)


def _physics(signal: np.ndarray, rate: float, machine: Machine) -> dict[str, Any]:
    # The stator's asymmetry needs no rate, but without one no sideband can be placed.
    analysis = analyze_currents(signal, rate if rate > 0 else signal.shape[1], machine)
    shown = {one.fault: one for one in analysis.findings if rate > 0 or one.fault == "stator"}
    cells: dict[str, Any] = {
        "rpm": analysis.rpm,
        "rms": signal[:3].std(1),
        "stopped": analysis.stopped,
    }
    for fault in FAULTS:
        cells[fault] = shown[fault].level if fault in shown else np.nan
        cells[f"{fault}_evidence"] = shown[fault].reason if fault in shown else ""
    return cells
