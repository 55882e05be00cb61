"""Rarefault's balanced accuracy on the scorecard's tasks, beside target and best baseline.

    python benchmarks/scorecard.py [TASK...] [--scorecard FOLDER]

The scorecard and its measured data are not part of this repository.
"""

import argparse
import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import harness
import pandas as pd
from harness import FOLDER, Row

RAREFAULT = (sys.executable, "-m", "rarefault")
# For each task, whether its test faults come from units that training saw.
SAME_UNITS = {
    "cwru-1shot": True,
    "cwru-5shot": True,
    "speed-shift": True,
    "uestc-speed": True,
    "faults-at-one-speed": True,
    "unseen-bearing": False,
    "load-shift": True,
    "cross-machine": False,
    "healthy-only": False,
    "run-up": False,
    "rotor-unseen": False,
    "unknown-fault": True,
    "detector": False,
    "motor-currents": True,
    "actuator": True,
    "hydraulic": True,
    "screws": False,
    "turn-faults": True,
    "dga-scarce": False,
}


class Score(NamedTuple):
    accuracy: float
    seconds: float  # Of `fit` and `predict` together, as a mean over the task's cases.


def add_scorecard(parser: argparse.ArgumentParser) -> None:
    default = FOLDER.parent.parent / "shared" / "scorecard"
    parser.add_argument("--scorecard", type=Path, default=default, help="the scorecard's folder")


def is_present(scorecard: Path, benchmark: str) -> bool:
    if not scorecard.is_dir():
        print(f"Skipped {benchmark}: it needs the scorecard, and there is no {scorecard}.\n")
    return scorecard.is_dir()


def diagnose(
    scorecard: Path, task: str, tool: Sequence[object], fit: str = "", **environment: str
) -> Score:
    options = ("--tool", shlex.join(map(str, tool)), f"--fit={fit}")
    command = (sys.executable, scorecard / "diagnosis.py", task, *options)
    output = harness.run(*command, may_fall_short=True, **environment).output
    if not (found := re.match(r"\S+ +([\d.]+) .* ([\d.]+) s a case", output)):
        raise SystemExit(output)
    return Score(*map(float, found.groups()))


def fidelity(scorecard: Path, name: str, method: str, python: object) -> str:
    """The scorecard's figures, as "detect / useful / near"."""
    command = (python, scorecard / "fidelity.py", name, "--method", method)
    output = harness.run(*command, may_fall_short=True).output
    return " / ".join(re.findall(r"(?:detect|useful|near) (\S+)", output))


def rows(scorecard: Path, tasks: Sequence[str]) -> Iterator[Row]:
    targets = pd.read_csv(scorecard / "targets.csv", index_col="task")
    for task in tasks:
        goal, score = targets.loc[task], diagnose(scorecard, task, RAREFAULT)
        yield {
            "task": task + " †" * SAME_UNITS[task],
            "rarefault": f"{score.accuracy:.3f}",
            "target": f"{goal.target:.3f}" + " (missed)" * bool(score.accuracy < goal.target),
            "best baseline": f"{goal.baseline:.3f} ({goal.best_baseline})",
        }


def main() -> None:
    parser = harness.parser_of(__doc__, SAME_UNITS)
    add_scorecard(parser)
    options = parser.parse_args()
    if is_present(options.scorecard, "the accuracy table"):
        harness.print_table(rows(options.scorecard, options.names))
        print("† The test faults come from the same bearings or machines as the training data.\n")


if __name__ == "__main__":
    main()
