"""Rarefault's side of `training.py`: record a method's training for its twin, or time it."""

import argparse
import json
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import jax
import numpy as np

import rarefault
from rarefault import nn

CHECKED_STEPS = 3
Arrays = dict[str, np.ndarray]


class Recorder:
    """Stands in for `nn.train`: makes a few steps of each stage, and keeps what a twin needs."""

    def __init__(self) -> None:
        self.train = nn.train
        self.arrays: Arrays = {}
        self.steps: list[int] = []

    def __call__(self, schedule: nn.Schedule, rng: np.random.Generator) -> Any:
        batches = CHECKED_STEPS * sum(update.repeats for update in schedule.updates)
        drawn = schedule.draw(rng, batches * schedule.batch_size)
        updates = [
            replace(update, loss=partial(_reported_whole, update, str(number)))
            for number, update in enumerate(schedule.updates)
        ]
        brief = replace(schedule, updates=updates, steps=CHECKED_STEPS, draw=partial(_first, drawn))
        networks, losses = self.train(brief, rng)
        stage = len(self.steps)
        self.steps.append(schedule.steps)
        self.arrays[f"losses{stage}"] = np.column_stack([losses[key] for key in sorted(losses)])
        self.keep(f"batches{stage}", drawn)
        self.keep("weights", nn.weights_of(schedule.networks))
        self.keep("examples", _examples(schedule.draw))
        return networks, {}

    def keep(self, section: str, arrays: Arrays) -> None:
        """Earlier stages come first: the twin must reach a later stage's weights by itself."""
        self.arrays = {f"{section}/{name}": array for name, array in arrays.items()} | self.arrays


def _reported_whole(update: nn.Update, name: str, networks: Any, batch: Any) -> nn.Losses:
    loss, _ = update.loss(networks, batch)
    return loss, {name: loss}


def _first(drawn: Arrays, rng: np.random.Generator, count: int) -> Arrays:
    return {name: part[:count] for name, part in drawn.items()}


def _examples(draw: Any) -> Arrays:
    if isinstance(draw, nn.Draw):
        return {"X": draw.X, "codes": draw.codes.astype(np.int64)}
    return _examples(draw.source) | {"target": draw.target}


def record(estimator: Any, data: Arrays, path: Path) -> dict[str, int]:
    with patch.object(nn, "train", Recorder()) as recorder:
        estimator.fit(**data)
    np.savez(path, steps=recorder.steps, **recorder.arrays)
    return {"steps": recorder.steps[-1]}


def timed(estimator: Any, data: Arrays) -> dict[str, float]:
    """The seconds of `fit`, split into making programs (or fetching them) and the rest."""
    spans: list[tuple[float, float]] = []

    def note(event: str, start: float, end: float, **_: Any) -> None:
        if event.startswith("/jax/core/compile/"):
            spans.append((start, end))

    jax.monitoring.register_event_time_span_listener(note)
    start = time.perf_counter()
    estimator.fit(**data)
    seconds, compiling = time.perf_counter() - start, _covered(spans)
    return {"compiling": compiling, "training": seconds - compiling}


def _covered(spans: list[tuple[float, float]]) -> float:
    """Spans nest, since tracing one function traces those that it calls."""
    total = reached = 0.0
    for start, end in sorted(spans):
        total += max(end - max(start, reached), 0)
        reached = max(reached, end)
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("method")
    parser.add_argument("data", type=np.load, help="the arguments of `fit`, as NPZ")
    parser.add_argument("--steps", type=int)
    parser.add_argument("--record", type=Path, help="the NPZ to write for the twin")
    arguments = parser.parse_args()
    estimator = getattr(rarefault, arguments.method.upper())(steps=arguments.steps, random_state=0)
    if arguments.record:
        print(json.dumps(record(estimator, dict(arguments.data), arguments.record)))
    else:
        print(json.dumps(timed(estimator, dict(arguments.data))))


if __name__ == "__main__":
    main()
