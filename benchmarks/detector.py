"""The healthy-only detector at 1 % false alarms, beside an isolation forest.

    python benchmarks/detector.py ../shared/data [SET...]

Both learn from healthy data alone and see the same windows. The forest gets rarefault's features
for the kind, and its threshold from the same kind of held-out healthy data.
"""

import argparse
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import IsolationForest

import rarefault
from rarefault import Dataset
from rarefault.data import folds
from rarefault.data.held_out import alarm_threshold, held_out_segments
from rarefault.data.segments import by_recording, segments
from rarefault.kinds import kind_of

RATE = 0.01
TRAINING_DAYS, OVERHEATING = 100, 5.0
# Healthy data to learn from, other healthy data, and faulty data.
Cases = Iterator[tuple[Dataset, Dataset, Dataset]]


def by_health(data: Dataset) -> tuple[Dataset, Dataset]:
    return data.take(data.labels == "healthy"), data.take(data.labels != "healthy")


def bearings(folder: Path) -> Cases:
    """Clips of 0.08 s at three speeds; the earlier half of each healthy recording trains."""
    data = rarefault.load(folder / "hit")
    healthy, faulty = by_health(replace(data, info=data.info.drop(columns=["group", "file"])))
    clips = segments(healthy, 4096)[0]
    early = clips.numbers("first_sample") < np.median(clips.numbers("first_sample"))
    yield clips.take(early), clips.take(~early), segments(faulty, 4096, 10)[0]


def by_group(data: Dataset, count: int) -> Cases:
    healthy, faulty = by_health(data)
    for fold in folds(healthy, count):
        yield fold.train, fold.test, faulty


def motor(folder: Path) -> Cases:
    """Each of the five healthy runs is held out in turn."""
    return by_group(rarefault.load(folder / "motor"), 5)


def generator(folder: Path) -> Cases:
    """Half of the runs are held out, then the other half."""
    return by_group(rarefault.load(folder / "generator/turn_faults.csv"), 2)


def actuators(folder: Path) -> Cases:
    """The earlier half of each healthy unit's strokes trains."""
    strokes = np.load(folder / "actuator/strokes.npz")
    data = Dataset.from_arrays(strokes["X"][:, 1:], strokes["label"], kind="transient")
    healthy, faulty = by_health(data)
    units = pd.Series(strokes["unit"][data.labels == "healthy"])
    early = (units.index.to_series().groupby(units).rank(pct=True) <= 0.5).to_numpy()
    yield healthy.take(early), healthy.take(~early), faulty


def turbine(folder: Path) -> Cases:
    """Half days after the first 100, as measured and with the gearbox's oil and bearing hotter."""
    data = rarefault.load(folder / "scada/R80721.csv")
    elapsed = (data.info["start"] - data.info["start"].min()).dt.total_seconds().to_numpy()
    borders = ((TRAINING_DAYS * 86_400 - elapsed) * data.numbers("rate")).astype(int)
    lengths = np.array([signal.shape[1] for signal in data.signals])
    before, after = np.flatnonzero(borders > 0), np.flatnonzero(borders < lengths)
    later = segments(data.cut(after, borders[after].clip(min=0), lengths[after]), 72)[0]
    heat = OVERHEATING * np.isin(data.channels, ["Gost_avg", "Gb1t_avg"])[:, None]
    yield (
        data.cut(before, 0, borders[before]),
        later,
        replace(later, signals=[x + heat for x in later.signals]),
    )


SETS: dict[str, Callable[[Path], Cases]] = {
    "vibration": bearings,
    "current": motor,
    "transient": actuators,
    "table": generator,
    "series": turbine,
}


def forest_scorer(train: Dataset) -> Callable[[Dataset], np.ndarray]:
    extractor = kind_of(train.kind).fit_extractor(train)
    windows = extractor.windows(train)[0]
    forest = IsolationForest(random_state=0).fit(extractor.rows(windows))

    def score(data: Dataset) -> np.ndarray:
        X, recordings = extractor.windows(data)
        return by_recording(-forest.score_samples(extractor.rows(X)), recordings)

    return score


def alarms(train: Dataset, healthy: Dataset, faulty: Dataset) -> Iterator[pd.DataFrame]:
    """Both methods' alarms, on the examples in which the machine was running."""
    detector = rarefault.Diagnoser(false_alarms=RATE).fit(train)
    held = [forest_scorer(f.train)(held_out_segments(f.test)[0]) for f in folds(train, 5)]
    threshold = alarm_threshold(np.concatenate(held), RATE) or np.concatenate(held).max()
    forest = forest_scorer(train)
    for outcome, data in (("false alarms", healthy), ("detected", faulty)):
        said = detector.predict(data)
        raised = {"rarefault": said == "abnormal", "isolation forest": forest(data) > threshold}
        yield pd.DataFrame(raised).assign(outcome=outcome)[pd.notna(said)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder of measured data")
    parser.add_argument("sets", nargs="*", help=", ".join(SETS))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in arguments.sets or SETS:
        found = pd.concat(part for case in SETS[name](arguments.folder) for part in alarms(*case))
        for outcome, rows in found.groupby("outcome"):
            ours, theirs = rows["rarefault"].mean(), rows["isolation forest"].mean()
            print(
                f"{name:10} {outcome:13} rarefault {ours:6.1%}  isolation forest {theirs:6.1%}"
                f"  of {len(rows)}"
            )


if __name__ == "__main__":
    main()
