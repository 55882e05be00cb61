"""The options that say where a command's work runs."""

from typing import Annotated

from typer import Option

Jobs = Annotated[
    int | None,
    Option(help="Processes on this machine. [default: all cores, unless the work is short]"),
]
Scheduler = Annotated[str | None, Option(help="The address of a Dask cluster to do the work on.")]
