"""Check or time one twin on what `our_training.py --record` wrote. Prints JSON."""

import argparse
import json
import time
from collections import deque
from dataclasses import replace
from importlib import import_module

import numpy as np
import torch
from numpy.lib.npyio import NpzFile
from torch import Tensor, nn

from twins.layers import copy_weights
from twins.loop import Examples, Schedule, train


def section(record: NpzFile, name: str) -> dict[str, Tensor]:
    keys = (key for key in record if key.startswith(f"{name}/"))
    return {key.removeprefix(f"{name}/"): torch.from_numpy(record[key]) for key in keys}


def channels_first(arrays: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name: x.mT.contiguous() if x.ndim == 3 else x for name, x in arrays.items()}


def build(method: str, record: NpzFile, device: str) -> nn.Module:
    arrays = channels_first(section(record, "examples"))
    examples = Examples(**{name: array.to(device) for name, array in arrays.items()})
    twin = import_module(f"twins.{method}").Twin(examples)
    copy_weights(twin, section(record, "weights"))
    return twin.to(device)


def replay(schedule: Schedule, drawn: dict[str, Tensor], steps: int) -> list[list[float]]:
    """Train on rarefault's batches. Gives each update's mean loss at each step."""
    repeats = [update.repeats for update in schedule.updates]
    chunks = zip(*(part.chunk(steps * sum(repeats)) for part in drawn.values()), strict=True)
    batches = (dict(zip(drawn, chunk, strict=True)) for chunk in chunks)
    history = train(replace(schedule, draw=batches.__next__), steps)
    return [[own.mean().item() for own in torch.stack(step).split(repeats)] for step in history]


def check(twin: nn.Module, record: NpzFile) -> dict[str, float]:
    """The largest difference between the two sides' losses, relative to each update's largest."""
    differences = []
    for stage, schedule in enumerate(twin.schedules()):
        ours = record[f"losses{stage}"]
        drawn = channels_first(section(record, f"batches{stage}"))
        theirs = np.array(replay(schedule, drawn, len(ours)))
        differences.append((np.abs(theirs - ours) / np.abs(ours).max(0)).max())
    return {"difference": np.max(differences)}


def timed(twin: nn.Module, record: NpzFile, share: float) -> dict[str, float]:
    """Seconds of training, and those that the steps left out would have added."""
    training = left_out = 0.0
    for schedule, steps in zip(twin.schedules(), record["steps"].tolist(), strict=True):
        count = min(steps, max(2, round(share * steps)))
        history, start = train(schedule, count), time.perf_counter()
        # The first step, which sets things up, is slower than the rest and must not be scaled.
        finish(next(history))
        settled = time.perf_counter()
        finish(deque(history, maxlen=1)[0])
        end = time.perf_counter()
        training += end - start
        left_out += (steps - count) * (end - settled) / (count - 1)
    return {"training": training, "left_out": left_out}


def finish(losses: list[Tensor]) -> None:
    """Wait for the device to get this far."""
    if not torch.stack(losses).isfinite().all():
        raise SystemExit("The twin diverged.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["check", "time"])
    parser.add_argument("method")
    parser.add_argument("record", type=np.load)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--share", type=float, default=1.0)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    twin = build(arguments.method, arguments.record, arguments.device)
    if arguments.action == "check":
        print(json.dumps(check(twin, arguments.record)))
    else:
        print(json.dumps(timed(twin, arguments.record, arguments.share)))


if __name__ == "__main__":
    main()
