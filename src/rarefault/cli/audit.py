"""rarefault audit"""

from pathlib import Path
from typing import Annotated

from typer import Argument

from rarefault import workflows
from rarefault.cli import options
from rarefault.cli.tables import table


def command(
    real: Annotated[Path, Argument(help="The real data.")],
    synthetic: Annotated[Path, Argument(help="A generator's output, or that of augment.")],
    output: options.OutputFolder,
    kind: options.Kind = None,
    label: options.Label = None,
    group: options.Group = None,
    channel: options.Channel = None,
    rate: options.Rate = None,
    skip_bad: options.SkipBad = False,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Judge whether synthetic data passes for real, covers its variety, copies, and teaches."""
    reading = {"kind": kind, "label": label, "group": group, "channel": channel, "rate": rate}
    results = workflows.audit(real, synthetic, output, seed=seed, skip_bad=skip_bad, **reading)
    text = "\n\n".join(
        [results["verdict"], table(results["overview"]), f"Report: {output / 'report.html'}"]
    )
    options.show(text, results, as_json)
