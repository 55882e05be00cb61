"""Add synthetic examples to a data set."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rarefault import generators, io, limits, nn
from rarefault.data import Dataset
from rarefault.errors import InputError, check_choice
from rarefault.kinds import kind_of
from rarefault.storage.atomic import PathLike, check_output
from rarefault.workflows.new_examples import Order, new_examples

METHODS = [*(name for name in generators.METHODS if name != "undersample"), "graft"]
USUAL_GRAFTS = 20


def augment(
    data: Dataset | PathLike,
    output: PathLike | None = None,
    *,
    method: str = "synthesizer",
    per_class: int | None = None,
    seconds: float | None = None,
    at_rpm: float | None = None,
    unseen: Sequence[str] = (),
    steps: int | None = None,
    checkpoint: PathLike | None = None,
    seed: int = 0,
    **reading: Any,
) -> Dataset:
    """Return the data followed by new examples marked `synthetic`, and write it to `output`.

    Each class gets `per_class` new examples, or else enough to match the largest. `seconds` is
    the length of a new recording, and `at_rpm` its shaft speed. The method `graft` simulates the
    `unseen` bearing defects. `steps` is a neural method's training length.
    `reading` holds options of `rarefault.load`.
    """
    order = Order(method, per_class, seconds, at_rpm, steps, seed)
    _check(order, unseen)
    data = io.as_dataset(data, **reading)
    if output is not None:
        check_output(output, data.sources, folder=data.kind not in ("table", "series"))
    data = replace(data, info=data.info.assign(synthetic=data.synthetic))
    if method == "graft":
        if data.labels is None:
            data = replace(data, info=data.info.assign(label="healthy"))
        new = kind_of(data.kind).simulated_faults(
            data, unseen, per_class or USUAL_GRAFTS, np.random.default_rng(seed)
        )
    else:
        with nn.checkpoints(checkpoint):
            new = new_examples(data, order)
    augmented = Dataset.concat([data, new])
    if output is not None:
        io.write_dataset(augmented, output)
    return augmented


def _check(order: Order, unseen: Sequence[str]) -> None:
    check_choice("method", order.method, METHODS)
    amounts = {
        "--per-class": order.per_class,
        "--seconds": order.seconds,
        "--at-rpm": order.at_rpm,
        "--steps": order.steps,
    }
    for option, amount in amounts.items():
        if amount is not None and not 0 < amount < np.inf:
            raise InputError(f"{option} is {amount}. Give a number above 0.")
    if (order.method == "graft") != bool(unseen):
        raise InputError(
            "--method graft and --unseen go together, as in --method graft --unseen inner,outer."
        )
    if order.steps and (
        unseen or "steps" not in generators.make(order.method, "table").get_params()
    ):
        raise InputError(f"{order.method} trains no network. Leave out --steps.")
    if unseen and order.per_class:
        limits.check(
            order.per_class * len(unseen),
            limits.GENERATED_RECORDINGS,
            "New recordings",
            "Ask for fewer.",
        )
    if order.method != "synthesizer" and (order.seconds or order.at_rpm):
        raise InputError(
            f"{order.method} cannot choose a length or a speed. "
            "Leave out --seconds and --at-rpm, or use --method synthesizer."
        )
