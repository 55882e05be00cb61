"""Options that several commands share."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

Data = Annotated[
    Path, Argument(help="A manifest, a table, a folder of class folders or one recording.")
]
OutputFolder = Annotated[Path, Option("--output", "-o", help="The folder to write.")]
Target = Annotated[
    Path | None, Option(help="Unlabelled data from the machine or load to be diagnosed.")
]
Kind = Annotated[str | None, Option(help="table, vibration, current, transient or series.")]
Label = Annotated[str | None, Option(help="The column that holds the class.")]
Group = Annotated[str | None, Option(help="The column whose values must not straddle a split.")]
Healthy = Annotated[str | None, Option(help="The label that means healthy.")]
Channel = Annotated[
    str | None, Option(help="Variables or columns to read: names with commas, or a pattern.")
]
Rate = Annotated[float | None, Option(help="Samples a second, where the files do not say.")]
Rpm = Annotated[float | None, Option(help="Nominal shaft speed.")]
SkipBad = Annotated[bool, Option("--skip-bad", help="Go on without unreadable recordings.")]
Steps = Annotated[
    int | None, Option(min=1, help="Train every network for this many steps, not its usual number.")
]
Checkpoint = Annotated[
    Path | None, Option(help="A folder from which interrupted neural training resumes.")
]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="The same seed gives the same output.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]


def names(listed: str | None) -> tuple[str, ...]:
    """The items of an option such as `--unseen inner,outer`."""
    return tuple(name.strip() for name in (listed or "").split(",") if name.strip())


def show(text: str, facts: Any, as_json: bool) -> None:
    """Print a command's result."""
    print(json.dumps(facts, indent=2, default=str) if as_json else text)
