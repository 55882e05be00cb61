"""Balanced accuracy of the default diagnoser on simulated vibration rigs drawn at random.

    python benchmarks/simulated_rigs.py [--rigs 12] [--seed 2000] [WORD...]

A bearing rig has its own bearing, speed, sampling rate, resonances, gear tones and noise, and a
nominal speed that is up to 3 % off. Every test recording is of a bearing that training never saw.
A machine is a motor with a pump, a belt fan or a gearbox, recorded on different days.
Seeds below 100 were used in development. Words choose the scenarios whose names hold them.
"""

import argparse
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rarefault import Diagnoser, io, simulate
from rarefault.data import Dataset
from rarefault.errors import RarefaultWarning

DEFECTS = ("inner", "outer", "ball", "cage")
CLASSES = ("healthy", *DEFECTS)
MACHINE_FAULTS = ("inner", "outer", "unbalance", "misalignment", "looseness", "rub", "gear")
MACHINE_CLASSES = ("healthy", *MACHINE_FAULTS)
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


class Plant:
    """One whole machine, whose description the diagnoser is given."""

    def __init__(self, seed: int) -> None:
        self.seed, self.rng = seed, np.random.default_rng(seed)
        self.machine = simulate.random_machine(seed, MACHINE_FAULTS)

    def record(
        self, labels: tuple[str, ...], count: int, speed: float | tuple[float, float] = 1.0
    ) -> Dataset:
        rpm = self.machine.rpm * np.array(speed)
        signals = [
            simulate.record_vibration(
                self.machine,
                () if label == "healthy" else label,
                rpm=rpm.tolist(),
                seconds=1.5,
                rate=20_000,
                individual=self.seed,
                seed=int(self.rng.integers(2**31)),
            )
            for label in np.repeat(labels, count).tolist()
        ]
        data = Dataset.from_arrays(signals, np.repeat(labels, count), rate=20_000, rpm=rpm.mean())
        return replace(data, machine=self.machine)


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

    def answers(self) -> pd.DataFrame:
        """A fault that training lacked and that was not announced is rightly `abnormal`."""
        model = Diagnoser(unseen=self.unseen, random_state=0).fit(self.train, target=self.target)
        answers = model.diagnose(self.test.without_labels())
        known = self.test.info["label"].isin([*self.train.labels, *self.unseen])
        truth = self.test.info["label"].where(known, "abnormal")
        return answers.assign(truth=truth, right=answers["prediction"] == truth)

    def scores(self) -> tuple[float, float]:
        """The balanced accuracy, and the share that is wrong at a confidence of 0.9 or more."""
        answers = self.answers()
        rash = ~answers["right"] & (answers["confidence"] >= 0.9)
        return tuple(
            own.groupby(answers["truth"]).mean().mean() for own in (answers["right"], rash)
        )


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


def disturbed(plant: Plant) -> Case:
    """Healthy recordings only: a third each with 3 dB of gain, with noise, and at another speed."""
    louder, noisier = plant.record(("healthy",), TESTED), plant.record(("healthy",), TESTED)
    noise = [plant.rng.normal(0, x.std() / 10**0.5, x.shape) for x in noisier.signals]
    parts = [
        replace(louder, signals=[x * 2**0.5 for x in louder.signals]),
        replace(noisier, signals=list(map(np.add, noisier.signals, noise))),
        *(plant.record(("healthy",), TESTED // 2, speed) for speed in (0.7, 1.3)),
    ]
    return Case(plant.record(("healthy",), 8), Dataset.concat(parts))


def known_and_new(plant: Plant, known: tuple[str, ...], speed: float = 1.0) -> Case:
    train = [plant.record(("healthy",), 8), *([plant.record(known, 1)] if known else [])]
    return Case(Dataset.concat(train), plant.record(MACHINE_CLASSES, 2, speed))


def in_a_run_up(plant: Plant) -> Case:
    test = plant.record(CLASSES[:3], 2, (0.85, 1.15))
    return Case(plant.record(("healthy",), 8), test, unseen=CLASSES[1:3])


MACHINE_SCENARIOS: dict[str, Callable[[Plant], Case]] = {
    "machine: healthy with gain, noise or another speed": disturbed,
    "machine: detector, seven faults": lambda plant: known_and_new(plant, ()),
    "machine: seven unseen faults": lambda plant: replace(
        known_and_new(plant, ()), unseen=MACHINE_FAULTS
    ),
    "machine: three faults known, four not": lambda plant: known_and_new(
        plant, ("outer", "misalignment", "gear")
    ),
    "machine: one recording a fault, 0.8 of the speed": lambda plant: known_and_new(
        plant, MACHINE_FAULTS, 0.8
    ),
    "machine: two unseen defects in a run-up": in_a_run_up,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("words", nargs="*")
    parser.add_argument("--rigs", type=int, default=12)
    parser.add_argument("--seed", type=int, default=2000, help="the first rig's")
    args = parser.parse_args()
    warnings.simplefilter("ignore", RarefaultWarning)
    print(f"{'':56} mean worst sure and wrong")
    for draw, scenarios in ((Rig, SCENARIOS), (Plant, MACHINE_SCENARIOS)):
        for name, make in scenarios.items():
            if not args.words or any(word in name for word in args.words):
                cases = (make(draw(args.seed + number)) for number in range(args.rigs))
                right, rash = np.transpose([case.scores() for case in cases])
                print(
                    f"{name:55} {right.mean():.3f} {right.min():.2f}  {rash.mean():.3f}", flush=True
                )


if __name__ == "__main__":
    main()
