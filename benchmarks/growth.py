"""How time and peak memory grow with the data, on simulated machines. Linux and macOS only.

    python benchmarks/growth.py [NAME...]

A kind's name times each command that reads data at a small size, and at ten times that.
`long` times `predict` on 10,000 recordings, and on one of an hour at 25.6 kHz.
"""

import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import harness
import numpy as np
import pandas as pd
from harness import Row
from scorecard import RAREFAULT

from rarefault import Dataset, io, simulate

SIMULATORS: dict[str, Callable[[int], Dataset]] = {
    "vibration": lambda times: simulate.bearing(10 * times, seconds=5),
    "current": lambda times: simulate.pmsm(8 * times, seconds=2),
    "transient": lambda times: simulate.breaker(25 * times, samples=1500),
    "table": lambda times: simulate.pmsm_table(450 * times),
    "series": lambda times: simulate.gearbox(turbines=times, overheat_days=20),
}
# A child's peak counts its parent's size when it began, so a small process stands in between.
METER = (
    "import resource, subprocess, sys;"
    "code = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode;"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss);"
    "sys.exit(code not in (0, 1))"  # `predict` exits 1 where a simulated turbine stands still.
)
UNITS_A_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10


def cost(*arguments: object) -> str:
    seconds, peak = harness.run(sys.executable, "-c", METER, *RAREFAULT, *arguments)
    return f"{seconds:.1f} s, {int(peak) // UNITS_A_MEGABYTE} MB"


def of_kind(kind: str, folder: Path) -> Iterator[Row]:
    suffix, model = ".csv" if kind in ("table", "series") else "", folder / "model"
    for times in (1, 10):
        data, path = SIMULATORS[kind](times), folder / f"data{times}{suffix}"
        io.write_dataset(data, path)
        values = data.table.size + sum(signal.size for signal in data.signals)
        more, read = folder / f"more{times}{suffix}", (path, "--kind", kind)
        yield {
            "data": f"{kind}, {values:,} values",
            "inspect": cost("inspect", *read),
            "fit": cost("fit", *read, "-o", model),
            "predict": cost("predict", model, path, "-o", folder / "answers.csv"),
            "augment": cost("augment", *read, "-o", more),
            "audit": cost("audit", *read, more, "-o", folder / "audit"),
            "compare": cost("compare", *read, "-o", folder / "comparison"),
        }


def long(folder: Path) -> Iterator[Row]:
    data, model = simulate.bearing(4, seconds=1, rate=25_600), folder / "model"
    io.write_dataset(data, folder / "rig")
    subprocess.run(
        [*RAREFAULT, "fit", folder / "rig", "-o", model], check=True, capture_output=True
    )
    manifest = pd.read_csv(folder / "rig" / "recordings.csv")
    manifest.sample(10_000, replace=True, random_state=0).to_csv(folder / "rig" / "many.csv")
    np.save(folder / "hour.npy", np.tile(np.concatenate(data.signals, axis=1)[0], 225))
    answers = ("-o", folder / "answers.csv")
    hour = (folder / "hour.npy", "--rate", 25_600, "--rpm", 1800, *answers)
    requests = {
        "10,000 recordings of a second": (folder / "rig" / "many.csv", *answers),
        "one hour": hour,
        "one hour, `--every 10`": (*hour, "--every", 10),
    }
    for name, request in requests.items():
        yield {"at 25.6 kHz": name, "predict": cost("predict", model, *request)}


def main() -> None:
    names = harness.parser_of(__doc__, [*SIMULATORS, "long"]).parse_args().names
    for name in names:
        with TemporaryDirectory() as folder:
            harness.print_table(
                long(Path(folder)) if name == "long" else of_kind(name, Path(folder))
            )


if __name__ == "__main__":
    main()
