"""Deciding which examples a model learns from, and which of them are healthy."""

from dataclasses import replace
from typing import Any

import numpy as np

from rarefault.data import Dataset, encode_labels
from rarefault.errors import InputError, option, warn
from rarefault.kinds.sensors import SensorCheck
from rarefault.machine import as_machine

MOST_NAMED = 3


def described(data: Dataset, machine: Any, bearing: str | None = None) -> Dataset:
    """The data with its machine, given as a Machine, as plain data or as the path of a file."""
    machine = as_machine(machine, bearing)
    return data if machine is None else replace(data, machine=machine)


def labelled(data: Dataset) -> Dataset:
    """Data without labels is taken to be healthy. A lone class must be known to be."""
    if "label" not in data.info or data.info["label"].isna().all():
        if texts := data.table.select_dtypes(exclude="number").columns.tolist():
            warn(
                "All rows are taken as healthy. If a column is the class, name it, as in "
                f"{option('label', texts[0])}."
            )
        return replace(data, info=data.info.assign(label="healthy"))
    classes, _ = encode_labels(data.labels, len(data))
    if len(classes) == 1 and data.meanings().get(classes[0]) != "healthy":
        label = classes.tolist()[0]
        raise InputError(
            f"The data holds one class, '{label}'. Add healthy ones to these examples, or if they "
            f"are healthy, give {option('healthy', label)}."
        )
    return data


def without_needless_synthetic(data: Dataset) -> Dataset:
    """Synthetic examples stay only in classes that have no measured ones.

    Others may have been made from held-out examples, so no score could show what they do.
    """
    labels = data.info["label"]
    return data.take(~(data.synthetic & labels.isin(labels[~data.synthetic]).to_numpy()))


def without_bad_recordings(data: Dataset, sensors: SensorCheck) -> Dataset:
    """Healthy ones would blunt the baseline. Those of a fault stay, since they are few."""
    problems = sensors.problems(data)
    bad = problems != ""
    if not bad.any():
        return data
    healthy = data.info["label"].map(data.meanings()).eq("healthy").to_numpy(bool)
    left_out = bad & healthy & (healthy & ~bad).any()
    for chosen, outcome in (
        (left_out, "They are left out"),
        (bad & ~left_out, "They are trained on, so check them"),
    ):
        if rows := np.flatnonzero(chosen).tolist():
            named = [f"{data.name(row)}: {problems[row]}" for row in rows[:MOST_NAMED]]
            warn("\n  ".join([f"Recordings that look unsound: {len(rows)}. {outcome}.", *named]))
    return data.take(~left_out)
