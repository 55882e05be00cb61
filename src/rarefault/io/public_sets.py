"""Public data sets, from the form of the bearing-datasets library to recordings with a manifest."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from platformdirs import user_cache_path

from rarefault.errors import InputError, check_choice, need_extra, option, warn
from rarefault.io.public_labels import with_labels
from rarefault.progress import progress_bar

OUR_COLUMNS = {"fs": "rate", "fault_type": "label"}
KEPT_COLUMNS = [
    *("file", "label", "fault", "group", "rate", "rpm", "bpfo", "bpfi", "bsf", "ftf", "unit"),
    *("channel_names", "recording_id", "native_label", "labelled_by", "load", "load_unit"),
    *("fault_size_mm", "fault_severity", "operating_condition", "time_s", "speed_profile"),
    *("stated_rpm", "sensor", "sensor_position", "measured_at"),
]
# The library's columns that identify a machine, a run or a bearing. The last that a set has wins.
GROUPS = ("case", "run_id", "bearing_id")
BEARING_FAULTS = ("inner", "outer", "rolling_element", "cage", "bearing")


def fetch(name: str) -> Any:
    """Open a set in the library's folder, downloading it first if it is not there."""
    library = need_extra("bearing_datasets", "datasets")
    root = library.get_root()[0] or user_cache_path("rarefault") / "datasets"
    built = {file.parent.name for file in root.glob("*/manifest.json")}
    # Names only: given a path, the library would run the Python file that it finds there.
    check_choice("data set", name, sorted({*library.list_datasets(), *built}))
    if name not in built:
        try:
            library.build(name, root)
        except Exception as error:
            raise InputError(
                f"{name} could not be fetched ({error}). Check the connection and the space in "
                f"{root}, then run this again: finished files are kept."
            ) from error
    return library.open(name, root)


def export(source: Any, channel: str | None, folder: Path) -> pd.DataFrame:
    """Write one NPY file a recording, and return their manifest. Unknown labels are empty."""
    signals = source.metadata()
    if "failed_bearing" in signals:
        signals = _by_failed_bearing(signals, only_failed=not channel)
    names = _channel_names(signals, channel)
    chosen = _usable(signals, names)
    rows = []
    with progress_bar("Writing", len(chosen)) as advance:
        for number, (_, parts) in enumerate(chosen.groupby("recording_id", sort=False), 1):
            parts = parts.set_index("channel").loc[names]
            samples = np.column_stack([source.signal(id_, dtype="f4") for id_ in parts.signal_id])
            np.save(folder / f"{number:05}.npy", samples)
            unit = ",".join(parts.get("unit", "")).replace("unknown", "")
            own = {"file": f"{number:05}.npy", "unit": unit, "rms": samples.std(axis=0).mean()}
            if "failure" in parts:
                own["failure"] = "; ".join(parts["failure"].dropna().unique())
            rows.append(parts.iloc[0].to_dict() | own)
            advance(len(parts))
    manifest = pd.DataFrame(rows).rename(columns=OUR_COLUMNS)
    manifest["channel_names"] = ",".join(names)
    for column in filter(manifest.__contains__, GROUPS):
        manifest["group"] = manifest[column]
    return with_labels(_with_speeds(manifest)).filter(KEPT_COLUMNS)


def _by_failed_bearing(signals: pd.DataFrame, *, only_failed: bool) -> pd.DataFrame:
    """Where a shaft has several test bearings, give each sensor the failure of its own.

    The library writes "bearing 3 inner race; bearing 4 roller element", and names the channels
    `bearing3` or `bearing3_x`. With `only_failed`, each failed bearing's first sensor becomes a
    recording of its own.
    """
    bearings = signals["channel"].str.extract(r"bearing(\d+)", expand=False)
    found = signals["failure"].str.findall(r"bearing (\d+) ([^;]+)").map(dict)
    signals = signals.assign(failure=list(map(dict.get, found, bearings)))
    if not only_failed:
        return signals
    first = ~signals.assign(bearing=bearings).duplicated(["recording_id", "bearing"])
    failed = signals[first & signals["failure"].notna()]
    return failed.assign(
        recording_id=failed["recording_id"] + " " + failed["channel"],
        sensor=failed["channel"],
        channel="failed_bearing",
    )


def _channel_names(signals: pd.DataFrame, channel: str | None) -> list[str]:
    """Those asked for, or else the accelerometer that most recordings have."""
    if channel:
        names = [name.strip() for name in channel.split(",")]
        for name in names:
            check_choice("channel", name, signals["channel"].unique().tolist())
        return names
    if "quantity" in signals and (signals["quantity"] == "acceleration").any():
        signals = signals[signals["quantity"] == "acceleration"]
    return [str(signals["channel"].value_counts(sort=False).idxmax())]


def _usable(signals: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """The chosen channels of the recordings that have them all, at the faulty bearing."""
    chosen = signals[signals["channel"].isin(names)]
    recordings = chosen.groupby("recording_id")
    if recordings[["fs", "n_samples"]].nunique().gt(1).any(axis=None):
        raise InputError(f"{', '.join(names)} differ in rate or length. Choose fewer channels.")
    keep = recordings["channel"].transform("size") == len(names)
    keep &= ~chosen["recording_id"].isin(_with_fault_elsewhere(chosen, names[0]))
    if not keep.any():
        raise InputError(f"No recording has all of {', '.join(names)}. Choose fewer channels.")
    if left_out := signals["recording_id"].nunique() - chosen[keep]["recording_id"].nunique():
        warn(
            f"{left_out} recordings are left out: they lack {', '.join(names)}, or their fault is "
            f"in another bearing. {option('channel')} chooses other sensors."
        )
    return chosen[keep]


def _with_fault_elsewhere(signals: pd.DataFrame, first: str) -> pd.Index:
    """The recordings whose faulty bearing would not show the orders of the `first` channel's."""
    at_fault = need_extra("bearing_datasets.schema", "datasets").at_fault
    if "bpfo" in signals:
        orders = signals[signals["channel"] == first].set_index("recording_id")["bpfo"]
        signals = signals[signals["bpfo"] == signals["recording_id"].map(orders)]
    # Several faults, and their places, are joined with + in the same order.
    joined = ["fault_type", "fault_location"]
    placed = signals[signals["fault_location"] != "unknown"]
    faults = placed.assign(**{name: placed[name].str.split("+") for name in joined})
    faults = faults.explode(joined, ignore_index=True)
    faults = faults[faults["fault_type"].isin(BEARING_FAULTS)]
    at_sensor = at_fault(faults["sensor_location"], faults["fault_location"])
    seen = at_sensor.groupby(faults["recording_id"]).any()
    # In some sets no sensor is on a bearing, and the orders are then the faulty one's.
    return seen.index[~seen & seen.any()]


def _with_speeds(manifest: pd.DataFrame) -> pd.DataFrame:
    """Where the speed changes, the library's figure may be only its peak, so it is no `rpm`."""
    if "speed_rpm" not in manifest:
        return manifest
    stated = manifest["speed_rpm"]
    if "speed_profile" not in manifest:
        return manifest.assign(rpm=stated.where(stated > 0))
    steady = manifest["speed_profile"].isin(["constant", "unknown"])
    return manifest.assign(rpm=stated.where(steady & (stated > 0)), stated_rpm=stated)
