"""Rarefault's commands against their peers. Each time is of whole, fresh processes, in seconds.

    python benchmarks/speed.py [NAME...] [--scorecard FOLDER] [--maan-steps N]

augment    `augment` on two measured tables, against CTGAN
adapt      `fit --adapt maan` and `predict` on load-shift, against skada's DANN
diagnose   default `fit` and `predict` on the signal tasks, against aeon's MiniRocket
predict    `predict` on simulated one-second recordings, against MiniRocket
start      `--help`, and `predict` on one recording

All but `start` need the scorecard. MiniRocket runs once beforehand, so that its compiled code is
cached. MAAN starts with an empty compilation cache, which the task's later cases share.
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import harness
import numpy as np
import pandas as pd
import scorecard
from harness import FOLDER, Row, run, speed_up
from scorecard import RAREFAULT, Score

from rarefault import simulate

SIGNAL_TASKS = (
    "cwru-1shot",
    "cwru-5shot",
    "speed-shift",
    "unseen-bearing",
    "load-shift",
    "cross-machine",
    "motor-currents",
    "actuator",
)
TABLES = {
    "turn-faults": ("generator/turn_faults.csv", "label"),
    "dga": ("dga/gases.xlsx", "故障类型"),
}
CLASSES, TRAINING_RECORDINGS, REPEATS = 4, 40, 5
Options = argparse.Namespace


def augment(options: Options, folder: Path) -> Iterator[Row]:
    card, peer = options.scorecard, options.peer_python
    for name in options.tables:
        file, label = TABLES[name]
        job = (card.absolute().parent / "data" / file, "--label", label, "-o", folder / "new.csv")
        ours = run(*RAREFAULT, "augment", *job).seconds
        theirs = run(peer, FOLDER / "ctgan_augment.py", *job).seconds
        fidelity = {
            "detect / useful / near": scorecard.fidelity(card, name, "Synthesizer", sys.executable),
            "CTGAN's": scorecard.fidelity(card, name, "ctgan", peer),
        }
        yield {"table": name} | _times(ours, theirs, "CTGAN") | fidelity


def adapt(options: Options, folder: Path) -> Iterator[Row]:
    fit, empty = f"--adapt maan --steps {options.maan_steps}", harness.compilation_cache(folder)
    ours = scorecard.diagnose(options.scorecard, "load-shift", RAREFAULT, fit, **empty)
    theirs = scorecard.diagnose(options.scorecard, "load-shift", _baseline(options, "dann"))
    yield {"a case of load-shift": f"`{fit}`"} | _scores(ours, theirs, "DANN")


def diagnose(options: Options, folder: Path) -> Iterator[Row]:
    tools = RAREFAULT, _baseline(options, "minirocket")
    for tool in tools:
        _model(tool, folder)
    for task in options.tasks:
        ours, theirs = (scorecard.diagnose(options.scorecard, task, tool) for tool in tools)
        yield {"a case of": task} | _scores(ours, theirs, "MiniRocket")


def predict(options: Options, folder: Path) -> Iterator[Row]:
    manifest, answers = folder / "test.csv", folder / "answers.csv"
    truth = _write_recordings(manifest, options.recordings, seed=1)

    def score(tool: Sequence[object]) -> Score:
        seconds = run(*tool, "predict", _model(tool, folder), manifest, "-o", answers).seconds
        return Score((pd.read_csv(answers)["prediction"] == truth).mean(), seconds)

    ours, theirs = score(RAREFAULT), score(_baseline(options, "minirocket"))
    yield {"simulated recordings": f"{len(truth):,}"} | _scores(ours, theirs, "MiniRocket")


def start(options: Options, folder: Path) -> Iterator[Row]:
    model, manifest = _model(RAREFAULT, folder), folder / "one.csv"
    pd.read_csv(folder / "train.csv").head(1).to_csv(manifest, index=False)
    commands = {
        "`rarefault --help`": ("--help",),
        "`predict` on one recording": ("predict", model, manifest, "-o", folder / "answers.csv"),
    }
    for name, command in commands.items():
        seconds = median(run(*RAREFAULT, *command).seconds for _ in range(REPEATS))
        yield {"command": name, f"median of {REPEATS}": f"{seconds:.2f}"}


def _baseline(options: Options, name: str) -> tuple[object, ...]:
    return options.peer_python, options.scorecard / "baselines.py", name


def _model(tool: Sequence[object], folder: Path) -> Path:
    """Fit the tool's default model on simulated bearings."""
    manifest, model = folder / "train.csv", folder / "model"
    _write_recordings(manifest, TRAINING_RECORDINGS, seed=0)
    run(*tool, "fit", manifest, "-o", model, "--kind", "vibration")
    return model


def _write_recordings(manifest: Path, count: int, seed: int) -> np.ndarray:
    """One-second recordings in a form that both sides read. Returns their labels."""
    data = simulate.bearing(count // CLASSES, seconds=1, seed=seed)
    files = [f"{manifest.stem}-{row}.npy" for row in range(len(data))]
    for file, signal in zip(files, data.signals, strict=True):
        np.save(manifest.parent / file, signal[0].astype(np.float32))
    data.info.assign(file=files).astype({"rate": int}).to_csv(manifest, index=False)
    return data.labels


def _times(ours: float, theirs: float, peer: str) -> Row:
    return {"rarefault": f"{ours:.1f}", peer: f"{theirs:.1f}", "speed-up": speed_up(ours, theirs)}


def _scores(ours: Score, theirs: Score, peer: str) -> Row:
    accuracies = {"accuracy": f"{ours.accuracy:.3f}", f"{peer}'s": f"{theirs.accuracy:.3f}"}
    return _times(ours.seconds, theirs.seconds, peer) | accuracies


BENCHMARKS = {each.__name__: each for each in (augment, adapt, diagnose, predict, start)}


def main() -> None:
    parser = harness.parser_of(__doc__, BENCHMARKS)
    harness.add_peer_python(parser)
    scorecard.add_scorecard(parser)
    parser.add_argument("--maan-steps", type=int, default=100, help="enough to match DANN")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES, help="for `augment`")
    parser.add_argument("--tasks", nargs="+", default=SIGNAL_TASKS, help="for `diagnose`")
    parser.add_argument("--recordings", type=int, default=1000, help="for `predict`")
    options = parser.parse_args()
    for name in options.names:
        if name == "start" or scorecard.is_present(options.scorecard, name):
            with TemporaryDirectory() as folder:
                rows = harness.print_table(BENCHMARKS[name](options, Path(folder)))
            if name == "diagnose":
                print(f"Geometric mean speed-up: {harness.mean_speed_up(rows, 'speed-up')}.\n")


if __name__ == "__main__":
    main()
