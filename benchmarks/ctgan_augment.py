"""What `rarefault augment` does to a table, done with CTGAN at its defaults."""

import argparse
from pathlib import Path

import pandas as pd
from ctgan import CTGAN

POOL = 20  # Rows to draw for each real one, since CTGAN cannot promise a row's class.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--label", required=True)
    options = parser.parse_args()
    read = pd.read_excel if options.table.suffix == ".xlsx" else pd.read_csv
    real = read(options.table).drop(columns="group", errors="ignore")
    model = CTGAN()
    model.set_random_state(0)
    model.fit(real, [options.label])
    counts, pool = real[options.label].value_counts(), model.sample(POOL * len(real))
    lacking = pool[options.label].map(counts.max() - counts)
    new = pool[pool.groupby(options.label).cumcount() < lacking]
    pd.concat([real, new]).to_csv(options.output, index=False)


if __name__ == "__main__":
    main()
