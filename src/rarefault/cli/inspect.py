"""rarefault inspect"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rarefault import workflows
from rarefault.cli import options


def command(
    path: Annotated[Path, Argument(help="Data in any form that `fit` takes, or a model.")],
    manifest: Annotated[
        Path | None, Option(help="Draft a manifest of a folder's recordings in this new file.")
    ] = None,
    kind: options.Kind = None,
    label: options.Label = None,
    group: options.Group = None,
    healthy: options.Healthy = None,
    channel: options.Channel = None,
    rate: options.Rate = None,
    rpm: options.Rpm = None,
    as_json: options.Json = False,
) -> None:
    """Show what is read from data, or what a model expects and scored."""
    found = workflows.inspect(
        path,
        manifest=manifest,
        kind=kind,
        label=label,
        group=group,
        healthy=healthy,
        channel=channel,
        rate=rate,
        rpm=rpm,
    )
    options.show(found.text, found.facts, as_json)
