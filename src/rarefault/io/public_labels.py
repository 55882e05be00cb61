"""Labels for the recordings of a public data set."""

import numpy as np
import pandas as pd

from rarefault.machine import fault_names

OUR_WORDS = {
    "normal": "healthy",
    "rolling_element": "ball",
    "rolling element": "ball",
    "roller element": "ball",
    "inner race": "inner",
    "outer race": "outer",
}
# Run-to-failure snapshots, by their RMS as a multiple of that in the first tenth of the run.
HEALTHY_BELOW, FAULTY_ABOVE = 1.2, 2.0


def with_labels(manifest: pd.DataFrame) -> pd.DataFrame:
    """The authors' labels in our words, and a rule's for the snapshots of a run to failure."""
    manifest["label"] = [_in_our_words(label.split("+")) for label in manifest["label"]]
    manifest["labelled_by"] = "authors"
    if {"run_id", "time_s"} <= set(manifest):
        histories = [name for name in ("run_id", "sensor") if name in manifest]
        for _, run in manifest[manifest["label"] == "unknown"].groupby(histories):
            labels = _life_stages(run.sort_values("time_s"))
            manifest.loc[labels.index, "label"] = labels
            manifest.loc[labels.index, "labelled_by"] = "rms rule"
    manifest.loc[manifest["label"] == "unknown", ["label", "labelled_by"]] = None
    manifest["fault"] = manifest["label"].where(manifest["label"].isin(fault_names()))
    return manifest


def _life_stages(run: pd.DataFrame) -> pd.Series:
    """Healthy early on; from the last lasting rise, the fault that was found afterwards."""
    level = run["rms"] / run["rms"].head(max(1, len(run) // 10)).median()
    failing = (level > FAULTY_ABOVE)[::-1].cummin()[::-1]
    early = np.arange(len(run)) < (~failing).sum() / 2
    labels = pd.Series("unknown", run.index)
    return labels.mask(early & (level < HEALTHY_BELOW), "healthy").mask(failing, _failure(run))


def _failure(run: pd.DataFrame) -> str:
    if "failure" not in run:
        return "degraded"
    if not (stated := run["failure"].iloc[0]):
        return "unknown"  # This bearing survived, so the rise comes from another on its shaft.
    found = _in_our_words(stated.split("; "))
    return found if set(found.split("+")) <= set(fault_names()) else "degraded"


def _in_our_words(parts: list[str]) -> str:
    return "+".join(OUR_WORDS.get(part, part) for part in parts)
