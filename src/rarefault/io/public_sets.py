"""Public data sets, from the form of the bearing-datasets library to recordings with a manifest."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from platformdirs import user_cache_path

from rarefault.errors import InputError, check_choice, need_extra, warn
from rarefault.machine.faults import FAULTS
from rarefault.progress import progress_bar

OUR_COLUMNS = {"fs": "rate", "speed_rpm": "rpm", "fault_type": "label"}
KEPT_COLUMNS = [
    *("file", "label", "fault", "group", "rate", "rpm", "bpfo", "bpfi", "bsf", "ftf", "unit"),
    *("channel_names", "recording_id", "native_label", "labelled_by", "load", "load_unit"),
    *("fault_size_mm", "fault_severity", "operating_condition", "time_s"),
]
OUR_WORDS = {
    "normal": "healthy",
    "rolling_element": "ball",
    "rolling element": "ball",
    "inner race": "inner",
    "outer race": "outer",
}
# Run-to-failure snapshots, by their RMS as a multiple of that in the first tenth of the run.
HEALTHY_BELOW, FAULTY_ABOVE = 1.2, 2.0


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
            rows.append(parts.iloc[0].to_dict() | own)
            advance(len(parts))
    manifest = pd.DataFrame(rows).rename(columns=OUR_COLUMNS)
    manifest["channel_names"] = ",".join(names)
    for column in ("run_id", "bearing_id"):
        if column in manifest:
            manifest["group"] = manifest[column]
    return _with_labels(manifest).filter(KEPT_COLUMNS)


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
    if chosen["sensor_at_fault"].any():
        # Another bearing's fault would not strike at the orders in the manifest.
        in_bearing = chosen["fault_type"].replace(OUR_WORDS).isin(FAULTS[1:])
        keep &= ~in_bearing | recordings["sensor_at_fault"].transform("any")
    if not keep.any():
        raise InputError(f"No recording has all of {', '.join(names)}. Choose fewer channels.")
    if left_out := signals["recording_id"].nunique() - chosen[keep]["recording_id"].nunique():
        warn(
            f"{left_out} recordings are left out: they lack {', '.join(names)}, or their fault is "
            "in another bearing. --channel chooses other sensors."
        )
    return chosen[keep]


def _with_labels(manifest: pd.DataFrame) -> pd.DataFrame:
    manifest["label"] = [_in_our_words(label.split("+")) for label in manifest["label"]]
    manifest["labelled_by"] = "authors"
    if {"run_id", "time_s"} <= set(manifest):
        for _, run in manifest[manifest["label"] == "unknown"].groupby("run_id"):
            labels = _life_stages(run.sort_values("time_s"))
            manifest.loc[labels.index, "label"] = labels
            manifest.loc[labels.index, "labelled_by"] = "rms rule"
    manifest.loc[manifest["label"] == "unknown", ["label", "labelled_by"]] = None
    manifest["fault"] = manifest["label"].where(manifest["label"].isin(FAULTS))
    return manifest


def _life_stages(run: pd.DataFrame) -> pd.Series:
    """Healthy early on; from the last lasting rise, the fault that was found afterwards."""
    level = run["rms"] / run["rms"].head(max(1, len(run) // 10)).median()
    failing = (level > FAULTY_ABOVE)[::-1].cummin()[::-1]
    early = np.arange(len(run)) < (~failing).sum() / 2
    found = _in_our_words(run["failure"].iloc[0].split("; ")) if "failure" in run else ""
    fault = found if set(found.split("+")) <= set(FAULTS) else "degraded"
    labels = pd.Series("unknown", run.index)
    return labels.mask(early & (level < HEALTHY_BELOW), "healthy").mask(failing, fault)


def _in_our_words(parts: list[str]) -> str:
    return "+".join(OUR_WORDS.get(part, part) for part in parts)
