"""Balanced accuracy of the default vibration recipe on simulated rigs drawn at random.

    python benchmarks/simulated_rigs.py [--rigs 12] [--seed 1000]

Each rig has its own bearing, speed, sampling rate, resonances, gear tones and noise, and a nominal
speed that is up to 3 % off. Every test recording is of a bearing that training never saw. Rigs
from seed 1000 on were not used in developing the recipe.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rarefault import io, simulate
from rarefault.data import Dataset
from rarefault.diagnosis import VibrationRecipe
from rarefault.evaluation import scores

DEFECTS = ("inner", "outer", "ball", "cage")
CLASSES = ("healthy", *DEFECTS)
ORDERS = ["bpfo", "bpfi", "bsf", "ftf"]
TESTED = 4  # Recordings of each class.
# Amplitudes in g at multiples of shaft speed, and how loud each is on three axes.
SHAFT_FAULTS = {
    "healthy": ({}, (0, 0, 0)),
    "unbalance": ({1: 0.25}, (1, 0.8, 0.1)),
    "misalignment": ({1: 0.08, 2: 0.15, 3: 0.05}, (0.6, 0.4, 1)),
    "looseness": ({0.5: 0.03, 1.5: 0.02, 3: 0.05, 4: 0.04, 5: 0.03, 6: 0.03}, (0.5, 1, 0.2)),
    "tooth": ({}, (1, 0.7, 0.5)),
}


class Rig:
    def __init__(self, seed: int) -> None:
        self.rng = rng = np.random.default_rng(seed)
        self.rate = float(rng.choice([8000, 12_800, 20_000, 25_600, 48_000]))
        self.rpm = rng.uniform(500, 3200)
        self.orders = io.bearing_orders(int(rng.integers(7, 17)), rng.uniform(0.12, 0.28), 1.0)
        self.resonance = self.rate * rng.uniform(0.2, 0.4)
        self.noise = rng.uniform(0.7, 2.2)
        self.mesh = int(rng.integers(17, 40))

    def record(self, labels: tuple[str, ...], count: int, speed: float = 1.0) -> Dataset:
        data = simulate.bearing(
            dict.fromkeys(labels, count),
            seconds=1.5,
            rate=self.rate,
            rpm=self.rpm * speed,
            orders=self.orders,
            resonance=self.resonance,
            noise=self.noise,
            seed=int(self.rng.integers(2**31)),
        )
        gear = {self.mesh: 0.1, self.mesh - 1: 0.02, self.mesh + 1: 0.02}
        signals = [speed**2 * (x + self.tones(gear, x.shape[1], speed)) for x in data.signals]
        nominal = data.info["rpm"] * self.rng.uniform(0.97, 1.03)
        return replace(data, signals=signals, info=data.info.assign(rpm=nominal))

    def record_shaft_faults(self, count: int, speed: float = 1.0) -> Dataset:
        labels = np.repeat(list(SHAFT_FAULTS), count)
        signals = []
        for label in labels:
            healthy = np.concatenate(self.record(("healthy",), 3, speed).signals)
            amplitudes, axes = SHAFT_FAULTS[label]
            fault = self.tones(amplitudes, healthy.shape[1], speed)
            if label == "tooth":
                fault += self.knocks(healthy.shape[1], speed)
            signals.append(healthy + speed**2 * np.outer(axes, fault))
        return Dataset.from_arrays(signals, labels, rate=self.rate, rpm=self.rpm * speed)

    def tones(self, amplitudes: dict, samples: int, speed: float) -> np.ndarray:
        turns = np.arange(samples) / self.rate * self.rpm * speed / 60
        total = np.zeros(samples)
        for order, amplitude in amplitudes.items():
            phase = 2 * np.pi * (order * turns + self.rng.random())
            total += amplitude * self.rng.lognormal(0, 0.3) * np.sin(phase)
        return total

    def knocks(self, samples: int, speed: float) -> np.ndarray:
        """A broken tooth strikes once a turn, without slip."""
        facts = {"rate": self.rate, "rpm": self.rpm * speed, "resonance": 0.7 * self.resonance}
        strikes = simulate.impacts(
            "outer", samples, orders={"bpfo": 1}, slip=0, rng=self.rng, **facts
        )
        return 0.04 * strikes


@dataclass
class Case:
    train: Dataset
    test: Dataset
    target: Dataset | None = None
    unseen: tuple[str, ...] = ()

    def without(self, *columns: str) -> "Case":
        train, test = (
            replace(data, info=data.info.drop(columns=list(columns)))
            for data in (self.train, self.test)
        )
        return replace(self, train=train, test=test)

    def score(self) -> float:
        recipe = VibrationRecipe(self.unseen, random_state=0).fit(self.train, self.target)
        said = recipe.classes_[recipe.probabilities(self.test.without_labels()).argmax(axis=1)]
        return scores(self.test.labels, said)["balanced_accuracy"]


def one_each(rig: Rig, speed: float = 1.0) -> Case:
    return Case(rig.record(CLASSES, 1), rig.record(CLASSES, TESTED, speed))


def clips(rig: Rig) -> Case:
    train, test = rig.record(CLASSES[:3], 10), rig.record(CLASSES[:3], TESTED)
    return Case(*(data.cut(np.arange(len(data)), 0, 1024) for data in (train, test)))


def another_rig(rig: Rig, target: dict[tuple[str, ...], int]) -> Case:
    other = Rig(int(rig.rng.integers(2**31)))
    unlabelled = Dataset.concat([other.record(*part) for part in target.items()]).without_labels()
    return Case(rig.record(CLASSES, 2), other.record(CLASSES, TESTED), unlabelled)


def shuffled(rig: Rig) -> Case:
    case = Case(rig.record(CLASSES, 6), rig.record(CLASSES, TESTED)).without("fault")
    labels = rig.rng.permutation(case.train.labels)
    names = {label: f"class {number}" for number, label in enumerate(CLASSES)}
    case.train.info["label"] = [names[label] for label in labels]
    case.test.info["label"] = case.test.info["label"].map(names)
    return case


SCENARIOS: dict[str, Callable[[Rig], Case]] = {
    "one recording a class": one_each,
    "tested at 0.6 of the speed": lambda rig: one_each(rig, 0.6),
    "no bearing orders, 0.6 of the speed": lambda rig: one_each(rig, 0.6).without(*ORDERS),
    "no orders and no speed": lambda rig: one_each(rig).without("rpm", *ORDERS),
    "one healthy recording, four unseen defects": lambda rig: Case(
        rig.record(("healthy",), 1), rig.record(CLASSES, TESTED), unseen=DEFECTS
    ),
    "real inner faults, three unseen defects": lambda rig: Case(
        rig.record(CLASSES[:2], 2), rig.record(CLASSES, TESTED), unseen=DEFECTS[1:]
    ),
    "another rig as target": lambda rig: another_rig(rig, {CLASSES: 2}),
    "another rig, target 90 % healthy": lambda rig: another_rig(
        rig, {("healthy",): 9, ("outer",): 1}
    ),
    "shaft and gear faults, three axes, 0.8 of the speed": lambda rig: Case(
        rig.record_shaft_faults(2), rig.record_shaft_faults(TESTED, 0.8)
    ),
    "1024-sample clips, ten of each of three classes": clips,
    "shuffled labels (chance is 0.2)": shuffled,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rigs", type=int, default=12)
    parser.add_argument("--seed", type=int, default=1000, help="the first rig's")
    args = parser.parse_args()
    seeds = range(args.seed, args.seed + args.rigs)
    results = pd.DataFrame(
        {name: [make(Rig(seed)).score() for seed in seeds] for name, make in SCENARIOS.items()}
    )
    print(results.agg(["mean", "min"]).T.round(3).to_string())


if __name__ == "__main__":
    main()
