"""rarefault download"""

from typing import Annotated

from typer import Argument, Option

from rarefault import workflows
from rarefault.cli import options


def command(
    name: Annotated[str, Argument(help="A set of bearing-datasets, such as cwru or xjtu_sy.")],
    output: options.OutputFolder,
    channel: Annotated[
        str | None, Option(help="Sensors, with commas. By default, one accelerometer.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Fetch a public data set, and write it with a manifest."""
    facts = workflows.download(name, output, channel=channel)
    counts = [f"{count} {label}" for label, count in facts["classes"].items()]
    counts += [f"{facts['unlabelled']} unlabelled"] if facts["unlabelled"] else []
    lines = [
        f"Wrote {facts['manifest']}: {', '.join(counts)}.",
        f"Labels by: {', '.join(facts['labelled_by']) or 'nobody'}",
        f"Terms: {facts['terms']}",
        f"Cite: {facts['citation']}",
    ]
    options.show("\n".join(lines), facts, as_json)
