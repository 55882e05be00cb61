"""rarefault inspect"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from rarefault import workflows
from rarefault.cli import options


@options.reads_data(without=("skip_bad",))
def command(
    path: Annotated[Path, Argument(help="Data in any form that `fit` takes, or a model.")],
    manifest: Annotated[
        Path | None, Option(help="Draft a manifest of a folder's recordings in this new file.")
    ] = None,
    as_json: options.Json = False,
    **reading: Any,
) -> None:
    """Show what is read from data, or what a model expects and scored."""
    found = workflows.inspect(path, manifest=manifest, **reading)
    options.show(found.text, found.facts, as_json)
