"""rarefault audit"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from rarefault import workflows
from rarefault.cli import options
from rarefault.cli.tables import table


@options.reads_data(without=("healthy", "rpm"))
def command(
    real: Annotated[Path, Argument(help="The real data.")],
    synthetic: Annotated[Path, Argument(help="A generator's output, or that of augment.")],
    output: options.OutputFolder,
    seed: options.Seed = 0,
    as_json: options.Json = False,
    **reading: Any,
) -> None:
    """Judge whether synthetic data passes for real, covers its variety, copies, and teaches."""
    results = workflows.audit(real, synthetic, output, seed=seed, **reading)
    text = "\n\n".join(
        [results["verdict"], table(results["overview"]), f"Report: {output / 'report.html'}"]
    )
    options.show(text, results, as_json)
